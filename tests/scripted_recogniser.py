"""A recogniser that writes what a test tells it to, at known times of known audio."""

import numpy as np

from liveclf.transcription.recogniser import WrittenWord

RATE = 16000


class ScriptedReading:
    def __init__(self, words):
        self.words = words

    def log_p(self, text, at, start, end):
        """It would never have written anything else."""
        return -20.0


class ScriptedRecogniser:
    fingerprint = "scripted"

    def __init__(self, audio, *words):
        """Each word is its text, start and end in `audio`."""
        self._audio = audio
        self._words = words
        self.heard = []
        """The start and end of each passage that it had to encode."""

    def encode(self, samples):
        starts = range(0, len(self._audio) - len(samples) + 1, 480)
        first = min(starts, key=lambda at: abs(self._audio[at : at + 4000] - samples[:4000]).sum())
        self.heard.append((first / RATE, (first + len(samples)) / RATE))
        return np.array(self.heard[-1])

    def read(self, encoded):
        first, last = encoded.tolist()
        return ScriptedReading(
            [
                WrittenWord(text, start - first, end - first, -0.01)
                for text, start, end in self._words
                if first <= start and end <= last
            ]
        )
