"""Samples in, events out: resample, VAD, MFCC, CNN, search and checker, then describe.

A pipeline reads no clock and writes nothing, and its events never depend on how the samples were
cut up. What only some settings need is imported when they do, for a quick start.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from liveclf.acoustic.model import Model
from liveclf.acoustic.track import Track
from liveclf.acoustic.vad import Gate, Passed
from liveclf.audio.resample import Resampler, as_floats, number
from liveclf.describe import HARDLY_SPEECH, Describer
from liveclf.errors import LiveclfError, UsageError
from liveclf.events import Alert, Speech
from liveclf.lexicon.wordlist import WordList
from liveclf.prosody.baselines import Baseline, Baselines
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.utterances import MAX_UTTERANCE_STEPS
from liveclf.search.patterns import Patterns
from liveclf.spotting.own_words import OwnWords
from liveclf.spotting.quick import QuickRater
from liveclf.spotting.schedule import WORTH_CHECKING_TRANSCRIBED, WorthChecking
from liveclf.stretch import Steps, Stretch
from liveclf.transcription.recogniser import Recogniser
from liveclf.units import BLOCK, RATE, STEP, Floats

if TYPE_CHECKING:
    from liveclf.transcription.transcriber import Transcriber

MAX_ONE_WORD_SECONDS = 30
NOT_FOR_ONE_WORD = "A word said alone needs no transcript. Leave out --one-word or --transcribe."
_CHECKED_LEEWAY = 3.5  # nats; the checker can find words that the CNN barely hears
_KEEP_STEPS = MAX_UTTERANCE_STEPS + 2 * BLOCK // STEP


class Pipeline:
    """Finds the listed words in one stream of mono audio after another.

    `words` is what `--words` takes, or a sequence of words. With `one_word`, each stream holds
    exactly one listed word, which `finish` reports. Otherwise a word is reported when the
    probability that it was said is at least `1 - sensitivity`. An utterance ends after
    `pause` seconds of silence, at most 0.6. With `quick`, the CNN works without the checker. With a
    `recogniser`, utterances get their text, and events come up to a minute of audio later.
    """

    def __init__(
        self,
        words: WordList | str | Path | Sequence[str],
        *,
        lang: str | None = None,
        rate: float = RATE,
        one_word: bool = False,
        sensitivity: float | None = None,
        pause: float = 0.6,
        quick: bool = False,
        model: Model | Path | str | None = None,
        recogniser: Recogniser | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else Model.load(model)
        self.words = words if isinstance(words, WordList) else self.model.word_list(words, lang)
        if sensitivity is None:
            sensitivity = self.model.usual_sensitivity(quick)
        if not 0 < number(sensitivity, "sensitivity") < 1:
            raise UsageError(
                f"A sensitivity of {sensitivity} is out of range. Give one between 0 and 1."
            )
        if not 0 <= number(pause, "pause") < math.inf:
            raise UsageError(f"A pause of {pause} s is out of range. Give one from 0 to 0.6.")
        if one_word and recogniser:
            raise UsageError(NOT_FOR_ONE_WORD)
        self.one_word = one_word
        self.sensitivity = sensitivity
        self.checker = None if quick else self.model.checker
        patterns = Patterns.of(self.words, 0 if quick else _CHECKED_LEEWAY)
        checked = None
        if self.checker:
            from liveclf.spotting.checked import CheckedRater

            by_sound = recogniser is not None  # it does the work of Whisper's decoder, and better
            checked = CheckedRater(self.checker, patterns, by_sound)
        worth_checking = WORTH_CHECKING_TRANSCRIBED if recogniser else WorthChecking.of(self.words)
        self.steps = Steps(
            patterns,
            QuickRater(self.model.heads["confidence"], self.words, 1 - sensitivity),
            checked,
            OwnWords(self.model.word_probes, self.checker, patterns),
            Describer(self.model, self.checker, self.words),
            needed=1 - sensitivity,
            worth_checking=worth_checking,
            pause_steps=round(pause * RATE / STEP),
        )
        self.recogniser = recogniser
        self._new_transcriber = self._transcribing(recogniser) if recogniser else None
        self.rate = RATE
        self.reset(rate)

    def _transcribing(self, recogniser: Recogniser) -> Callable[[], Transcriber]:
        from liveclf.transcription.revise import Reviser
        from liveclf.transcription.transcriber import Transcriber

        reviser = Reviser(self.model, self.words, self.steps)
        return lambda: Transcriber(recogniser, reviser)

    def reset(self, rate: float | None = None) -> None:
        """Forget the stream so far. The next one starts at time 0, at `rate` if that is given."""
        self._resampler = Resampler(self.rate if rate is None else rate)
        self.rate = self._resampler.rate
        self._gate = Gate()
        self._stretch: Stretch | None = None
        self._clip: list[Floats] = []
        self._clip_length = 0
        self.steps.describer.baselines = Baselines()
        self._transcriber = self._new_transcriber() if self._new_transcriber else None

    def use_baseline(self, baseline: Baseline, start: float = 0.0) -> None:
        """Judge register against this speaker's baseline, in utterances from `start` seconds on."""
        self.steps.describer.baselines.give(baseline, start)
        if self._transcriber:
            self._transcriber.baselines.give(baseline, start)

    @property
    def in_speech(self) -> bool:
        """Whether an utterance is under way."""
        stretch = self._stretch
        return stretch is not None and stretch.in_speech

    @property
    def guess(self) -> str | None:
        """The word that the CNN thinks it heard, until the checker has judged it."""
        stretch = self._stretch
        return stretch.guess if stretch else None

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
            if self.one_word:
                return self._name_clip()
            last = self._hear(self._gate.finish())
            return events + (self._transcriber.finish(last) if self._transcriber else last)
        finally:
            self.reset()

    def _take(self, audio: Floats) -> list[Speech]:
        if not self.one_word:
            events = self._hear(self._gate.feed(audio))
            return self._transcriber.feed(audio, events) if self._transcriber else events
        self._clip.append(audio.copy())
        self._clip_length += len(audio)
        if self._clip_length > MAX_ONE_WORD_SECONDS * RATE:
            raise LiveclfError(
                f"It lasts over {MAX_ONE_WORD_SECONDS} s, too long for one word. "
                "Leave out --one-word."
            )
        return []

    def _track(self, start: int) -> Track:
        return self.model.track(self.words.lang, start, _KEEP_STEPS)

    def _hear(self, parts: list[Passed]) -> list[Speech]:
        events = []
        for part in parts:
            self._stretch = self._stretch or Stretch(self.steps, self._track(part.start))
            events += self._stretch.feed(part.samples, part.closes)
            if part.closes:
                self._stretch = None
        return events

    def _name_clip(self) -> list[Speech]:
        from liveclf.spotting.one_word import OneWord

        track = self._track(0)
        track.feed(np.concatenate(self._clip), last=True)
        describer = self.steps.describer
        found = OneWord(self.steps.patterns, self.model, self.checker).name(track)
        if found:
            found = self.steps.own_words.rename(track, found, track.speech_span())
            meter = ProsodyMeter(track, found.start)
            manner = describer.manner(track, meter, found.end)
            if manner.source.speech_p >= HARDLY_SPEECH:
                utterance = describer.utterance(
                    track, meter.first, found.end, manner, is_speech=True
                )
                return [*describer.words(track, [found], manner), utterance]
        return [Alert(0.0, "no-speech", "No word can be named: it holds no speech.")]
