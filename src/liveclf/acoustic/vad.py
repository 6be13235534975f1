"""WebRTC VAD as a permissive gate: it spares the CNN silence; the CNN decides what is speech."""

from dataclasses import dataclass

import numpy as np
import webrtcvad

from liveclf.units import RATE, STEP, Floats

PRE_ROLL = 10
"""Steps kept from before the VAD fires, which can be 160 ms late."""
HANG = 18
"""Steps of no speech before the gate closes."""
_TARGET_PEAK, _MAX_GAIN, _PEAK_DECAY = 0.5, 100.0, 0.01


@dataclass(frozen=True)
class Passed:
    """Consecutive samples that the gate let through."""

    start: int
    samples: Floats
    closes: bool


class Gate:
    def __init__(self) -> None:
        self._vad = webrtcvad.Vad(2)
        self._held: Floats = np.empty(0, np.float32)  # pre-roll, then less than a step
        self._held_from = 0
        self._judged = 0  # steps of the held audio that the VAD has seen
        self._peak = 0.0
        self._hang = 0

    def _speech(self, steps: Floats) -> list[bool]:
        """The VAD depends on level, so its copy of the audio is levelled."""
        peaks = []
        for peak in np.abs(steps).max(axis=1).tolist():
            self._peak = max(peak, self._peak * (1 - _PEAK_DECAY), _TARGET_PEAK / _MAX_GAIN)
            peaks.append(self._peak)
        pcm = (steps * (32767 * _TARGET_PEAK / np.array(peaks, np.float32))[:, None]).astype(
            np.int16
        )
        return [self._vad.is_speech(step.tobytes(), RATE) for step in pcm]

    def feed(self, samples: Floats) -> list[Passed]:
        audio = self._held = np.concatenate([self._held, samples])
        count = len(audio) // STEP
        if count == self._judged:
            return []
        spans, first = [], 0
        new = audio[self._judged * STEP : count * STEP].reshape(-1, STEP)
        for i, speech in enumerate(self._speech(new), self._judged):
            if speech:
                if not self._hang:
                    first = max(first, i - PRE_ROLL)
                self._hang = HANG
            elif self._hang:
                self._hang -= 1
                if not self._hang:
                    spans.append((first, i + 1, True))
                    first = i + 1
        if self._hang:
            spans.append((first, count, False))
        passed = [
            Passed(self._held_from + a * STEP, audio[a * STEP : b * STEP], end)
            for a, b, end in spans
        ]
        keep = count if self._hang else max(first, count - PRE_ROLL)
        self._held, self._judged = audio[keep * STEP :], count - keep
        self._held_from += keep * STEP
        return passed

    def finish(self) -> list[Passed]:
        return [Passed(self._held_from, self._held, True)] if self._hang else []
