"""Follow the audio from the VAD's opening to its closing: any number of words and utterances."""

from collections import deque
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from liveclf.acoustic.summary import SUMMARY_FRAMES
from liveclf.acoustic.track import Track
from liveclf.describe import Describer, Manner
from liveclf.events import NearMiss, Speech
from liveclf.prosody import utterances
from liveclf.prosody.cries import SHORTEST_CRY_FRAMES, WORDLESS_STEPS
from liveclf.prosody.meter import ProsodyMeter
from liveclf.search.found import Found
from liveclf.search.patterns import Hit, Patterns
from liveclf.search.stream import Search
from liveclf.spotting.own_words import OwnWords
from liveclf.spotting.quick import QuickRater
from liveclf.spotting.rivals import settle
from liveclf.spotting.schedule import Schedule, WorthChecking
from liveclf.units import Floats

if TYPE_CHECKING:
    from liveclf.spotting.checked import CheckedRater

_SURE = 0.9  # the CNN's confidence from which a lone word needs no checker
_RIVAL_FORM = 0.5  # the probability from which "cats" leaves doubt about "cat"
NEAR_MISS_SHARE = 0.2  # of the probability that a word needs
_SPEECH_FROM = 0.5  # the probability from which a sound without words is speech
_SURELY_SPEECH = 0.95
_LAST_WORDS_FRAMES = 100
_REMEMBERED_WORDS = 24


@dataclass(frozen=True)
class Steps:
    """What a pipeline's stretches share, in the order in which it is called."""

    patterns: Patterns
    quick: QuickRater
    checked: CheckedRater | None
    own_words: OwnWords
    describer: Describer
    needed: float
    """The probability from which a word is reported."""
    worth_checking: WorthChecking
    pause_steps: int


class Stretch:
    def __init__(self, steps: Steps, track: Track) -> None:
        self._steps = steps
        self._track = track
        self._search = Search(steps.patterns)
        self._schedule = Schedule(track.hearing, steps.worth_checking)
        self._meter: ProsodyMeter | None = None
        self._has_words = False
        self._spoke_until = 0
        self._wordless_from = 0
        self._undecided: list[Hit] = []
        self._manners: dict[tuple[int, int, int], Manner] = {}
        self._reported: deque[Found] = deque(maxlen=_REMEMBERED_WORDS)

    @property
    def in_speech(self) -> bool:
        return self._meter is not None

    @property
    def guess(self) -> str | None:
        """The word that the CNN would report, while the checker has yet to judge it."""
        likely = [found for found in self._schedule.waiting if found.said_p >= self._steps.needed]
        return likely[-1].hit.pattern.form if likely else None

    def feed(self, samples: Floats, closes: bool) -> list[Speech]:
        events: list[Speech] = []
        hearing = self._track.hearing
        if steps := self._track.feed(samples, closes):
            decided = self._search.feed(hearing.tokens[steps.start : steps.stop])
            for step, speaking in zip(steps, utterances.speaking(hearing, steps), strict=True):
                events += self._step(step, speaking, decided.get(step))
        if closes:
            for hits in (self._undecided, self._search.finish()):
                events += self._rate(hits, steps.stop)
            events += self._end_utterance(steps.stop) + self._wordless_cry(steps.stop)
        return events

    def _step(self, step: int, speaking: bool, hits: list[Hit] | None) -> list[Speech]:
        """Uses nothing that was heard after this step, so that block size cannot matter."""
        events: list[Speech] = []
        size = self._track.hearing.frames_per_step
        heard_until = step + 1
        if speaking:
            if not self._meter:
                self._meter = ProsodyMeter(self._track, step * size)
                self._manners.clear()
            self._spoke_until = heard_until
        if self._meter:
            self._wordless_from = heard_until
        if hits:
            events += self._rate(self._undecided, heard_until)
            self._undecided = hits
        if self._undecided and not self._steps.quick.is_too_early(
            self._track, self._undecided, heard_until
        ):
            events += self._rate(self._undecided, heard_until)
            self._undecided = []
        events += self._check(heard_until)
        if self._meter and (
            step - self._spoke_until >= self._steps.pause_steps
            or step - self._meter.first // size >= utterances.MAX_UTTERANCE_STEPS
        ):
            events += self._end_utterance(heard_until)
        if heard_until - self._wordless_from >= WORDLESS_STEPS.stop:
            events += self._wordless_cry(heard_until)
        return events

    def _wordless_cry(self, heard_until: int) -> list[Speech]:
        """The CNN may hear no phone at all in a cry, and so start no utterance for it."""
        first, self._wordless_from = self._wordless_from, heard_until
        if heard_until - first < WORDLESS_STEPS.start:
            return []
        size = self._track.hearing.frames_per_step
        cry = self._steps.describer.wordless_cry(self._track, first * size, heard_until * size)
        return [cry] if cry else []

    def _rate(self, hits: list[Hit], heard_until: int) -> list[Speech]:
        """Report what the CNN can answer for, and leave the rest to the checker."""
        rated = self._steps.quick.rate(self._track, hits, heard_until)
        settled = settle(rated, self._steps.needed * NEAR_MISS_SHARE)
        if not self._steps.checked:
            return self._report(settled)
        sure = max(_SURE, self._steps.needed)
        in_running = sum(found.said_p >= _RIVAL_FORM for found in rated)
        is_sure = len(settled) == 1 and settled[0].is_alone and settled[0].confidence >= sure
        if is_sure and in_running == 1 and (events := self._report(settled, least_p=sure)):
            return events
        self._schedule.add([found for found in rated if not self._is_taken(found)])
        return []

    def _check(self, heard_until: int, at_once: bool = False) -> list[Speech]:
        request = self._schedule.due(heard_until, heard_until - self._spoke_until, at_once)
        if not (request and self._steps.checked):
            return []
        rated = self._steps.checked.rate(self._track, request)
        return self._report(settle(rated, self._steps.needed * NEAR_MISS_SHARE))

    def _is_taken(self, found: Found) -> bool:
        """A near miss stands in the way of another near miss, but not of a word."""
        needed = self._steps.needed
        return any(
            found.excludes(old) and (old.said_p >= needed or found.said_p < needed)
            for old in self._reported
        )

    def _manner(self, meter: ProsodyMeter, end: int, since: int = 0) -> Manner:
        """A short utterance and its last words have the same one, which is judged once."""
        span = (meter.first, max(meter.first, since), end)
        if span not in self._manners:
            self._manners[span] = self._steps.describer.manner(self._track, meter, end, since)
        return self._manners[span]

    def _manner_of(self, found: Found) -> Manner:
        """Where little speech follows the word, that is judged too, unless it may be a cry."""
        end = self._spoke_until * self._track.hearing.frames_per_step
        if self._meter and end - _LAST_WORDS_FRAMES <= found.end and self._meter.first < end:
            manner = self._manner(self._meter, end, end - SUMMARY_FRAMES)
            if manner.source.speech_p >= _SURELY_SPEECH:
                return manner
        by_itself = ProsodyMeter(self._track, found.start)
        manner = self._manner(self._meter or by_itself, found.end, found.end - SUMMARY_FRAMES)
        if manner.source.speech_p < _SPEECH_FROM and not manner.source.is_infant:
            return self._manner(by_itself, found.end)  # a noise may have started the utterance
        return manner

    def _report(self, settled: list[Found], least_p: float = 0) -> list[Speech]:
        track = self._track
        describer = self._steps.describer
        events: list[Speech] = []
        for found in settled:
            if self._is_taken(found):
                continue
            manner = self._manner_of(found)
            # The confidence heads learnt from speech, and hear "yeah" in a cry.
            speech_p = manner.source.speech_p
            confidence = round(found.confidence * speech_p, 3)
            found = replace(found, said_p=found.said_p * speech_p, confidence=confidence)
            if found.said_p < max(least_p, self._steps.needed * NEAR_MISS_SHARE):
                continue
            found = self._steps.own_words.rename(track, found, (found.start, found.end))
            self._reported.append(found)
            if found.said_p >= self._steps.needed:
                events += describer.words(track, [found], manner)
                self._has_words = self._meter is not None
            else:
                times = track.seconds(found.start), track.seconds(found.end)
                events.append(NearMiss(*times, found.word, found.confidence))
        return events

    def _end_utterance(self, heard_until: int) -> list[Speech]:
        """Music and other sounds give no event."""
        events = self._check(heard_until, at_once=True)
        meter, has_words = self._meter, self._has_words
        self._meter = None
        self._has_words = False
        if not meter:
            return events
        track = self._track
        end = max(self._spoke_until * track.hearing.frames_per_step, meter.first + 1)
        has_vowel = utterances.is_speech(track.hearing, meter.first, end)
        if not (has_words or has_vowel or end - meter.first >= SHORTEST_CRY_FRAMES):
            return events
        manner = self._manner(meter, end)
        sounds_spoken = manner.source.speech_p >= _SPEECH_FROM
        is_speech = has_words or (has_vowel and sounds_spoken)
        if is_speech or (manner.source.is_infant and not sounds_spoken):
            events.append(
                self._steps.describer.utterance(track, meter.first, end, manner, is_speech)
            )
        return events
