"""Judge a passage's listed words anew, with its transcript."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from liveclf.acoustic.model import Model
from liveclf.acoustic.summary import SUMMARY_FRAMES
from liveclf.acoustic.track import Track
from liveclf.describe import Describer
from liveclf.events import NearMiss, Word
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import WordList
from liveclf.prosody.baselines import Baselines
from liveclf.prosody.meter import ProsodyMeter
from liveclf.search.found import Found
from liveclf.search.patterns import Pattern
from liveclf.spotting.text_evidence import is_real_word
from liveclf.stretch import NEAR_MISS_SHARE, Steps
from liveclf.transcription.claims import Claim, log_p_of, pair
from liveclf.transcription.mentions import Mentions, letters_of
from liveclf.transcription.passages import Passage
from liveclf.transcription.placing import Placer
from liveclf.transcription.recogniser import Reading
from liveclf.transcription.weighing import Evidence, probability
from liveclf.units import RATE, Floats

_LONE_WORD_SPARE_SECONDS = 0.3  # by which its utterance may be longer
_MOST_SHARED = 0.5  # of the shorter word's length, for two words that were both said


def middle(event: Word | NearMiss) -> float:
    return (event.start + event.end) / 2


@dataclass(frozen=True)
class _Verdict:
    event: Word | NearMiss
    """The first pass's, or the place of `found`."""
    found: Found | None
    """A new placing, where the first pass has no word of that form."""
    said_p: float

    def excludes(self, other: _Verdict) -> bool:
        """Two words cannot share their sounds, unless one is a phrase that holds the other."""
        one, two = self.event, other.event
        shared = min(one.end, two.end) - max(one.start, two.start)
        if shared <= _MOST_SHARED * min(one.end - one.start, two.end - two.start):
            return False
        ours, theirs = (f" {normalise(event.word)} " for event in (one, two))
        return ours == theirs or not (ours in theirs or theirs in ours)


class Reviser:
    def __init__(self, model: Model, words: WordList, steps: Steps) -> None:
        self._model = model
        self._lang = words.lang
        self._steps = steps
        self._mentions = Mentions(steps.patterns)
        self._placer = Placer(model.checker, steps.patterns)
        self._patterns = {(p.target.word, p.form): p for p in reversed(steps.patterns.items)}
        self._describer = Describer(model, model.checker, words)

    def revise(
        self,
        passage: Passage,
        samples: Floats,
        reading: Reading,
        heard: list[Word | NearMiss],
        baselines: Baselines,
    ) -> list[Word | NearMiss]:
        self._describer.baselines = baselines
        first = passage.samples.start
        offset = first / RATE
        track = functools.cache(lambda: self._model.track_of(samples, self._lang, first))
        claims = [Claim(self._pattern(e), e.start - offset, e.end - offset, e, None) for e in heard]
        verdicts = [
            verdict
            for claim in pair(claims, self._mentions.within(reading.words), reading)
            if (verdict := self._judge(claim, passage, reading, track))
        ]
        chosen: list[_Verdict] = []
        for verdict in sorted(verdicts, key=lambda verdict: -verdict.said_p):
            if not any(map(verdict.excludes, chosen)):
                chosen.append(verdict)
        return [self._event(verdict, passage, track) for verdict in chosen]

    def _pattern(self, event: Word | NearMiss) -> Pattern:
        plain = self._patterns[event.word, event.word]
        form = event.form if isinstance(event, Word) else event.word
        return self._patterns.get((event.word, form), plain)

    def _judge(
        self, claim: Claim, passage: Passage, reading: Reading, track: Callable[[], Track]
    ) -> _Verdict | None:
        """None if the word is not even a near miss."""
        heard = claim.heard
        offset = passage.samples.start / RATE
        times = offset + claim.start, offset + claim.end
        if not (heard or passage.holds(sum(times) / 2)):
            return None
        utterance = passage.nearest(sum(times) / 2)
        spare = (utterance.end - utterance.start) - (claim.end - claim.start)
        needed = self._steps.needed
        evidence = Evidence(
            heard_p=self._heard_p(heard),
            was_heard=heard is not None,
            log_p=log_p_of(claim, reading),
            likeness=claim.mention.likeness if claim.mention else 0,
            is_exact=bool(claim.mention and claim.mention.is_exact),
            lead=self._lead(claim, reading, track, times),
            is_beyond_it=spare <= _LONE_WORD_SPARE_SECONDS
            or not is_real_word(claim.pattern, self._lang),
        )
        said_p = probability(evidence)
        if heard and (
            said_p < needed or (isinstance(heard, Word) and heard.form == claim.pattern.form)
        ):
            # What the first pass took for a word stays in sight of whoever checks the recording.
            is_shown = isinstance(heard, Word) or said_p >= needed * NEAR_MISS_SHARE
            return _Verdict(heard, None, said_p) if is_shown else None
        if said_p < needed * NEAR_MISS_SHARE:
            return None
        if not (found := self._placer.place(track(), claim.pattern, times)):
            return _Verdict(heard, None, said_p) if heard else None
        if not heard:
            said_p = probability(replace(evidence, heard_p=found.said_p))
        place = NearMiss(track().seconds(found.start), track().seconds(found.end), found.word, 0)
        return _Verdict(place, found, said_p) if said_p >= needed * NEAR_MISS_SHARE else None

    def _lead(
        self, claim: Claim, reading: Reading, track: Callable[[], Track], times: tuple[float, float]
    ) -> float | None:
        if not ((mention := claim.mention) and mention.may_be_misspelt):
            return None
        written = [letters_of(word.text) for word in reading.words[mention.first : mention.end]]
        return self._placer.lead(track(), claim.pattern, written, times)

    def _heard_p(self, heard: Word | NearMiss | None) -> float:
        """An unheard word has the benefit of the doubt until the checker has listened."""
        if isinstance(heard, Word):  # its confidence may be shared with a homophone
            return max(heard.confidence, self._steps.needed)
        return heard.confidence if heard else 1.0

    def _event(
        self, verdict: _Verdict, passage: Passage, track: Callable[[], Track]
    ) -> Word | NearMiss:
        event = verdict.event
        confidence = round(verdict.said_p, 3)
        if verdict.said_p < self._steps.needed:
            return NearMiss(event.start, event.end, event.word, confidence)
        if not (found := verdict.found):
            return replace(event, confidence=confidence)
        found = found.rated(verdict.said_p)
        found = self._steps.own_words.rename(track(), found, (found.start, found.end))
        spoken_from = max(0, track().frame_at(passage.nearest(middle(event)).start))
        meter = ProsodyMeter(track(), min(spoken_from, found.start))
        manner = self._describer.manner(track(), meter, found.end, found.end - SUMMARY_FRAMES)
        return self._describer.words(track(), [found], manner)[0]
