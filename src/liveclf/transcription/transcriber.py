"""The second pass: hold a stream's events until the recogniser has heard their passage."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from liveclf.acoustic.hearing import Tape
from liveclf.events import Event, NearMiss, Speech, Utterance, Word
from liveclf.prosody.baselines import Baselines
from liveclf.prosody.utterances import MAX_UTTERANCE_STEPS
from liveclf.transcription.passages import LONGEST_PAUSE_SECONDS, Passage, first_passage
from liveclf.transcription.recogniser import Reading, Recogniser
from liveclf.transcription.revise import Reviser, middle
from liveclf.units import RATE, STEP, Floats

_LATEST_EVENT_SECONDS = 5.0  # after its end, by when the first pass has reported anything
_SETTLED_SECONDS = LONGEST_PAUSE_SECONDS + MAX_UTTERANCE_STEPS * STEP / RATE + _LATEST_EVENT_SECONDS
"""This long after a passage, every utterance that could belong to it is known."""
_KEPT_SECONDS = 150  # a passage, the wait for it, and the longest block of audio
_MOST_AT_ONCE = 30 * RATE


class Transcriber:
    """Events may be given at any time before they are due, and the result is the same."""

    def __init__(self, recogniser: Recogniser, reviser: Reviser | None) -> None:
        """Without a reviser, the words stay as they are."""
        self._recogniser = recogniser
        self._reviser = reviser
        self._audio = Tape(_KEPT_SECONDS * RATE)
        self._utterances: list[Utterance] = []
        self._words: deque[Word | NearMiss] = deque()
        self._done_until = 0.0
        self.baselines = Baselines()

    def _add(self, events: Iterable[Event]) -> None:
        """The first pass's words, near misses and utterances. Other events are passed over."""
        words = []
        for event in events:
            if isinstance(event, Utterance):
                self._utterances.append(event)
            elif isinstance(event, Word | NearMiss):
                words.append(event)
        if words:
            self._words = deque(sorted([*self._words, *words], key=middle))

    def feed(self, samples: Floats, heard: Iterable[Event] = ()) -> list[Speech]:
        """Takes audio at the pipeline's rate."""
        self._add(heard)
        events = []
        for at in range(0, len(samples), _MOST_AT_ONCE):
            self._audio.append(samples[at : at + _MOST_AT_ONCE])
            events += self._release(self._audio.end / RATE - _SETTLED_SECONDS)
        return events

    def finish(self, heard: Iterable[Event] = ()) -> list[Speech]:
        self._add(heard)
        return self._release(math.inf)

    def _release(self, settled: float) -> list[Speech]:
        events: list[Speech] = []
        while self._utterances:
            passage = first_passage(self._utterances, self._done_until)
            if passage.utterances[-1].end > settled:
                return [*events, *self._take_words(min(settled, passage.since))]
            events += self._take_words(passage.since)
            events += self._transcribed(passage, self._take_words(passage.until))
            del self._utterances[: len(passage.utterances)]
            self._done_until = passage.until
        return [*events, *self._take_words(settled)]

    def _take_words(self, until: float) -> list[Word | NearMiss]:
        taken = []
        while self._words and middle(self._words[0]) < until:
            taken.append(self._words.popleft())
        return taken

    def _transcribed(self, passage: Passage, words: list[Word | NearMiss]) -> list[Speech]:
        if passage.utterances[0].voice == "infant" or passage.samples.start >= self._audio.end:
            return [*words, *(replace(u, text="", text_times=()) for u in passage.utterances)]
        samples = self._audio[passage.samples]
        reading = self._recogniser.read(self._recogniser.encode(samples))
        if self._reviser:
            words = self._reviser.revise(passage, samples, reading, words, self.baselines)
        self.baselines.note(*passage.utterances)
        utterances = [_with_text(u, passage, reading) for u in passage.utterances]
        events: list[Word | NearMiss | Utterance] = [*words, *utterances]
        return [*sorted(events, key=lambda e: e.end if isinstance(e, Utterance) else middle(e))]


def _with_text(utterance: Utterance, passage: Passage, reading: Reading) -> Utterance:
    texts = []
    times = []
    for word in reading.words:
        at = passage.offset + word.middle
        if passage.holds(at) and passage.nearest(at) is utterance:
            texts.append(word.text)
            times.append(round(max(utterance.start, min(at, utterance.end - 0.001)), 3))
    return replace(utterance, text=" ".join(texts), text_times=tuple(times))
