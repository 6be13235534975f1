"""One stretch of audio, and what the front end and the CNN made of it."""

import numpy as np

from liveclf.acoustic.cnn import DUTCH, ENGLISH, CnnStream, with_language
from liveclf.acoustic.mfcc import Mfcc, RelativeLevel
from liveclf.acoustic.model import Model
from liveclf.acoustic.probe import embedding, steps_of
from liveclf.units import FRAMES_PER_STEP, HOP, RATE, STEP, WINDOW, Floats


class Tape:
    """Rows numbered from the start of the stretch. Only the last `keep` are sure to remain."""

    def __init__(self, keep: int) -> None:
        self._keep = keep
        self._rows: Floats = np.empty(0)
        self._first = self.end = 0

    def append(self, rows: Floats) -> None:
        if self.end + len(rows) - self._first > len(self._rows):
            kept = self[max(0, self.end - self._keep) : self.end]
            self._rows = np.empty((2 * (len(kept) + len(rows)), *rows.shape[1:]), rows.dtype)
            self._first = self.end - len(kept)
            if len(kept):
                self._rows[: len(kept)] = kept
        self._rows[self.end - self._first :][: len(rows)] = rows
        self.end += len(rows)

    def __getitem__(self, span: slice) -> Floats:
        assert span.start >= self._first, "these rows are gone"
        return self._rows[span.start - self._first : min(span.stop, self.end) - self._first]


class Track:
    def __init__(
        self, model: Model, lang: str, start: int, keep_steps: int, keep_inner: bool = False
    ) -> None:
        """`start` is the stretch's first sample in the whole stream."""
        self._start, self._length = start, 0
        self.filters, self._language = model.filters, DUTCH if lang == "nl" else ENGLISH
        self._mfcc, self._level = Mfcc(model.filters), RelativeLevel(model.filters)
        self._cnn, self._look_ahead = (
            CnnStream(model.cnn, model.look_ahead, keep_inner or model.has_probes),
            model.look_ahead,
        )
        self.audio = Tape(keep_steps * STEP)
        self.mfccs, self.frames = (
            Tape(keep_steps * FRAMES_PER_STEP),
            Tape(keep_steps * FRAMES_PER_STEP),
        )
        self.tokens, self._inner = Tape(keep_steps), Tape(keep_steps)

    def feed(self, samples: Floats, last: bool = False) -> range:
        """Returns the steps that are new."""
        self._length += len(samples)
        if last:  # the CNN needs audio past a word's end to hear that it ended
            samples = np.concatenate([samples, np.zeros((self._look_ahead + 4) * STEP, np.float32)])
        before = self.tokens.end
        self.audio.append(samples)
        self.mfccs.append(mfccs := self._mfcc.feed(samples))
        if heard := self._cnn.feed(with_language(self._level.feed(mfccs), self._language)):
            self.tokens.append(heard.tokens)
            self.frames.append(heard.frames)
            if heard.inner is not None:
                self._inner.append(heard.inner)
        return range(before, self.tokens.end)

    def embedding(self, first: int, end: int) -> Floats:
        """Those frames as a lab's own heads see them."""
        return embedding(self._inner[steps_of(first, end)])

    def speech_span(self) -> tuple[int, int]:
        """In a clip of one word: the frames of its longest speech, bridging short pauses."""
        speech = np.flatnonzero(self.frames[0 : self.frames.end].argmax(axis=1))
        longest = max(np.split(speech, np.flatnonzero(np.diff(speech) > 20) + 1), key=len)
        return (int(longest[0]), int(longest[-1]) + 1) if len(longest) else (0, self.frames.end)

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
