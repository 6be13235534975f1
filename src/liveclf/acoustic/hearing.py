"""Phone probabilities over time: all that search, alignment and pronunciation know of a model."""

from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.tokens import SILENCE
from liveclf.units import Floats, Ints


class Tape:
    """Rows numbered from `first`. Only the last `keep` are sure to remain."""

    def __init__(self, keep: int, first: int = 0) -> None:
        self._keep = keep
        self._rows: Floats = np.empty(0)
        self._first = self.end = first

    def append(self, rows: Floats) -> None:
        if self.end + len(rows) - self._first > len(self._rows):
            kept = self[max(self._first, self.end - self._keep) : self.end]
            self._rows = np.empty((2 * (len(kept) + len(rows)), *rows.shape[1:]), rows.dtype)
            self._first = self.end - len(kept)
            if len(kept):
                self._rows[: len(kept)] = kept
        self._rows[self.end - self._first :][: len(rows)] = rows
        self.end += len(rows)

    def __getitem__(self, span: slice) -> Floats:
        assert span.start >= self._first, "these rows are gone"
        return self._rows[span.start - self._first : min(span.stop, self.end) - self._first]


@dataclass(frozen=True)
class Heard:
    """A model's outputs for some steps."""

    tokens: Floats
    """CTC log probabilities, steps by tokens: which sounds came, in which order."""
    frames: Floats
    """Logits of silence and each phone, 10 ms frames by phones: when each sound came."""
    inner: Floats | None = None
    """Steps by layers by channels, from a model that gives its inner layers."""


class Hearing:
    """What one model heard from step `first` on, with the axes that `Heard` describes."""

    def __init__(self, frames_per_step: int, keep_steps: int, first: int = 0) -> None:
        self.frames_per_step = frames_per_step
        self.first = first
        self.first_frame = first * frames_per_step
        self.tokens = Tape(keep_steps, first)
        self.frames = Tape(keep_steps * frames_per_step, self.first_frame)

    def append(self, heard: Heard) -> None:
        self.tokens.append(heard.tokens)
        self.frames.append(heard.frames)

    def is_sounding(self, first: int, end: int) -> Floats:
        """For each of those frames that exists, whether it holds a phone."""
        return np.asarray(self.frames[max(first, self.first_frame) : end].argmax(axis=1) != SILENCE)

    def sounding_runs(self, end: int, longest_pause: int) -> list[Ints]:
        """The frames before `end` that hold a phone, split at each longer pause."""
        frames = self.first_frame + np.flatnonzero(self.is_sounding(self.first_frame, end))
        runs = np.split(frames, np.flatnonzero(np.diff(frames) > longest_pause) + 1)
        return [run for run in runs if len(run)]
