"""Samples in, events out: resample, VAD, MFCC, CNN, search, then pronunciation and register.

Nothing here does I/O or reads a clock, and events never depend on how the samples were cut up.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from liveclf.acoustic.model import Model
from liveclf.acoustic.vad import Gate, Passed
from liveclf.audio.resample import Resampler, as_floats, number
from liveclf.describe import Describer
from liveclf.errors import LiveclfError, UsageError
from liveclf.events import Alert, NearMiss, Speech, Utterance
from liveclf.lexicon.wordlist import WordList
from liveclf.prosody import utterances
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.register import Baseline
from liveclf.prosody.utterances import MAX_UTTERANCE_STEPS
from liveclf.search.found import Found
from liveclf.search.patterns import Hit, Patterns
from liveclf.search.stream import Search
from liveclf.spotting.one_word import best_of_list
from liveclf.spotting.own_words import OwnWords
from liveclf.spotting.quick import QuickRater
from liveclf.spotting.rivals import settle
from liveclf.units import BLOCK, FRAMES_PER_STEP, RATE, STEP, Floats

MAX_ONE_WORD_SECONDS = 30
_KEEP_STEPS = MAX_UTTERANCE_STEPS + 2 * BLOCK // STEP


class Pipeline:
    """Finds the listed words in one stream of mono audio after another.

    `words` is what `--words` takes, or a sequence of words. With `one_word`, each stream holds
    exactly one listed word, which `finish` reports. Otherwise a word is reported when the
    probability that it was said is at least `1 - sensitivity`. An utterance ends after
    `pause` seconds of silence, at most 0.6.
    """

    def __init__(
        self,
        words: WordList | str | Path | Sequence[str],
        *,
        lang: str | None = None,
        rate: float = RATE,
        one_word: bool = False,
        sensitivity: float = 0.5,
        pause: float = 0.6,
        model: Model | Path | str | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else Model.load(model)
        self.words = words if isinstance(words, WordList) else self.model.word_list(words, lang)
        if not 0 < number(sensitivity, "sensitivity") < 1:
            raise UsageError(
                f"A sensitivity of {sensitivity} is out of range. Give one between 0 and 1."
            )
        if not 0 <= number(pause, "pause") < math.inf:
            raise UsageError(f"A pause of {pause} s is out of range. Give one from 0 to 0.6.")
        self.one_word, self.sensitivity = one_word, sensitivity
        self.needed = 1 - sensitivity
        self.patterns = Patterns(self.words)
        self.rater = QuickRater(self.model.heads["confidence"], self.words, self.needed)
        self.own_words = OwnWords(self.model.word_probe, self.patterns)
        self.describer = Describer(self.model, self.words)
        self._pause_steps = round(pause * RATE / STEP)
        self.rate = RATE
        self.reset(rate)

    def reset(self, rate: float | None = None) -> None:
        """Forget the stream so far. The next one starts at time 0, at `rate` if that is given."""
        self._resampler, self._gate = Resampler(self.rate if rate is None else rate), Gate()
        self.rate = self._resampler.rate
        self._stretch: _Stretch | None = None
        self._clip: list[Floats] = []
        self._clip_length = 0
        self._baselines: dict[float, Baseline] = {}

    def use_baseline(self, baseline: Baseline, start: float = 0.0) -> None:
        """Judge register against this speaker's baseline, in utterances from `start` seconds on."""
        self._baselines[start] = baseline

    def _baseline_at(self, seconds: float) -> Baseline | None:
        return self._baselines.get(
            max((start for start in self._baselines if start <= seconds), default=-1)
        )

    @property
    def in_speech(self) -> bool:
        """Whether an utterance is under way."""
        return self._stretch is not None and self._stretch.in_speech

    def feed(self, samples: ArrayLike) -> list[Speech]:
        """Take the next samples, as floats from -1 to 1 or int16, and return what they complete."""
        audio, events = as_floats(samples), []
        size = BLOCK * self.rate // RATE
        for at in range(0, len(audio), size):
            events += self._take(self._resampler.feed(audio[at : at + size]))
        return events

    def finish(self) -> list[Speech]:
        """End the stream, return its last events, and be ready for the next."""
        try:
            events = self._take(self._resampler.feed(np.empty(0, np.float32), last=True))
            return events + (
                self._name_clip() if self.one_word else self._hear(self._gate.finish())
            )
        finally:
            self.reset()

    def _take(self, audio: Floats) -> list[Speech]:
        if not self.one_word:
            return self._hear(self._gate.feed(audio))
        self._clip.append(audio.copy())
        self._clip_length += len(audio)
        if self._clip_length > MAX_ONE_WORD_SECONDS * RATE:
            raise LiveclfError(
                f"It lasts over {MAX_ONE_WORD_SECONDS} s, too long for one word. "
                "Leave out --one-word."
            )
        return []

    def _hear(self, parts: list[Passed]) -> list[Speech]:
        events = []
        for part in parts:
            self._stretch = self._stretch or _Stretch(
                self, part.start, self._pause_steps, self._baseline_at
            )
            events += self._stretch.feed(part.samples, part.closes)
            if part.closes:
                self._stretch = None
        return events

    def _name_clip(self) -> list[Speech]:
        track = self.model.track(self.words.lang, 0, _KEEP_STEPS)
        track.feed(np.concatenate(self._clip), last=True)
        if not (found := best_of_list(track.hearing, self.patterns, track.audio_frames)):
            return [Alert(0.0, "no-speech", "No word can be named: it holds no speech.")]
        found = self.own_words.rename(track, found, track.speech_span())
        meter, baseline = ProsodyMeter(track, found.start), self._baseline_at(0)
        words = self.describer.words(track, [found], meter, baseline)
        return [
            *words,
            utterances.describe_utterance(self.model, track, meter, found.end, baseline),
        ]


class _Stretch:
    """The audio from the VAD's opening to its closing: any number of utterances."""

    def __init__(
        self,
        steps: Pipeline,
        start: int,
        pause_steps: int,
        baseline_at: Callable[[float], Baseline | None],
    ) -> None:
        self._model, self._steps, self._baseline_at = steps.model, steps, baseline_at
        self._track, self._search = (
            steps.model.track(steps.words.lang, start, _KEEP_STEPS),
            Search(steps.patterns),
        )
        self._meter: ProsodyMeter | None = None
        self._pause_steps, self._spoke_until = pause_steps, 0
        self._due: list[Hit] = []
        self._reported: deque[Found] = deque(maxlen=8)

    @property
    def in_speech(self) -> bool:
        return self._meter is not None

    def feed(self, samples: Floats, closes: bool) -> list[Speech]:
        events: list[Speech] = []
        if steps := self._track.feed(samples, closes):
            decided = self._search.feed(self._track.hearing.tokens[steps.start : steps.stop])
            for step, speaking in zip(
                steps, utterances.speaking(self._track.hearing, steps), strict=True
            ):
                if speaking:
                    self._meter = self._meter or ProsodyMeter(self._track, step * FRAMES_PER_STEP)
                    self._spoke_until = step + 1
                if step in decided:
                    events += self._words(self._due, step + 1)
                    self._due = decided[step]
                if self._due and not self._steps.rater.is_too_early(
                    self._track.hearing, self._due, step + 1
                ):
                    events += self._words(self._due, step + 1)
                    self._due = []
                if self._meter and (
                    step - self._spoke_until >= self._pause_steps
                    or step - self._meter.first // FRAMES_PER_STEP >= MAX_UTTERANCE_STEPS
                ):
                    events += self._end_utterance()
        if closes:
            for hits in (self._due, self._search.finish()):
                events += self._words(hits, steps.stop)
            events += self._end_utterance()
        return events

    def _words(self, hits: list[Hit], heard_until: int) -> list[Speech]:
        track, needed, events = self._track, self._steps.needed, list[Speech]()
        for settled in settle(self._steps.rater.rate(track.hearing, hits, heard_until), needed / 5):
            found = self._steps.own_words.rename(track, settled, (settled.start, settled.end))
            accepted = found.said_p >= needed
            # A near miss does not stand in the way of a word.
            if any(
                found.excludes(old) and (old.said_p >= needed or not accepted)
                for old in self._reported
            ):
                continue
            self._reported.append(found)
            if accepted:
                meter = self._meter or ProsodyMeter(track, found.start)
                events += self._steps.describer.words(track, [found], meter, self._baseline(meter))
            else:
                start, end = track.seconds(found.start), track.seconds(found.end)
                events.append(NearMiss(start, end, found.hit.pattern.target.word, found.confidence))
        return events

    def _end_utterance(self) -> list[Utterance]:
        meter, self._meter, end = self._meter, None, self._spoke_until * FRAMES_PER_STEP
        if meter and utterances.is_speech(self._track.hearing, meter.first, end):
            return [
                utterances.describe_utterance(
                    self._model, self._track, meter, end, self._baseline(meter)
                )
            ]
        return []

    def _baseline(self, meter: ProsodyMeter) -> Baseline | None:
        return self._baseline_at(self._track.seconds(meter.first))
