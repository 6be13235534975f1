"""One stretch of audio, and what the front end and the live model made of it."""

from typing import Protocol

import numpy as np

from liveclf.acoustic.hearing import Heard, Hearing, Tape
from liveclf.acoustic.mfcc import Filters, Mfcc
from liveclf.units import HOP, RATE, WINDOW, Floats

_CLOSING_STEPS = 4  # of silence, after which a model has heard that the last word ended
_BRIDGED_FRAMES = 20  # the longest pause inside a word


class LiveModel(Protocol):
    """Hears one stream as it comes."""

    frames_per_step: int
    look_ahead: int
    """In steps."""

    def feed(self, mfccs: Floats) -> Heard | None: ...


class Track:
    def __init__(self, filters: Filters, model: LiveModel, start: int, keep_steps: int) -> None:
        """`start` is the stretch's first sample in the whole stream."""
        self.filters = filters
        self._model = model
        self._start = start
        self._length = 0
        self._mfcc = Mfcc(filters)
        self._step = model.frames_per_step * HOP
        self.audio = Tape(keep_steps * self._step)
        self.mfccs = Tape(keep_steps * model.frames_per_step)
        self.hearing = Hearing(model.frames_per_step, keep_steps)
        self._inner = Tape(keep_steps)

    def feed(self, samples: Floats, last: bool = False) -> range:
        """Returns the steps that are new."""
        self._length += len(samples)
        if last:
            silence = np.zeros((self._model.look_ahead + _CLOSING_STEPS) * self._step, np.float32)
            samples = np.concatenate([samples, silence])
        before = self.hearing.tokens.end
        self.audio.append(samples)
        self.mfccs.append(mfccs := self._mfcc.feed(samples))
        if heard := self._model.feed(mfccs):
            self.hearing.append(heard)
            if heard.inner is not None:
                self._inner.append(heard.inner)
        return range(before, self.hearing.tokens.end)

    @property
    def audio_frames(self) -> int:
        """How many frames hold audio, and not the silence that closes the stretch."""
        return self.frame_at(self.seconds(self.hearing.frames.end))

    def inner(self, first: int, end: int) -> Floats:
        """The model's inner layers in the steps that hold those frames."""
        size = self.hearing.frames_per_step
        return self._inner[first // size : max(first + 1, end - 1) // size + 1]

    def loudness(self, first: int, end: int) -> Floats:
        """Each of those frames' loudest band, in dB."""
        return np.asarray((self.mfccs[first:end] @ self.filters.dct.T).max(axis=1))

    def frames_known_at(self, heard_until: int) -> int:
        """How many frames had come when the model gave the step before `heard_until`."""
        return (heard_until + self._model.look_ahead) * self.hearing.frames_per_step

    def speech_span(self) -> tuple[int, int]:
        """In a clip of one word: the frames of its longest speech, bridging short pauses."""
        end = self.hearing.frames.end
        if not (runs := self.hearing.sounding_runs(end, _BRIDGED_FRAMES)):
            return 0, end
        longest = max(runs, key=len)
        return int(longest[0]), int(longest[-1]) + 1

    def samples(self, first: int, end: int) -> Floats:
        """The audio of those frames."""
        return self.audio[_sample(first) : _sample(end)]

    def seconds(self, frame: int) -> float:
        """When that frame starts, in the whole stream."""
        return round((self._start + min(_sample(int(frame)), self._length)) / RATE, 3)

    def frame_at(self, seconds: float) -> int:
        return round((seconds * RATE - self._start - _sample(0)) / HOP)


def _sample(frame: int) -> int:
    return frame * HOP + (WINDOW - HOP) // 2
