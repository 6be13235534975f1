"""Judge a passage's listed words anew, with its transcript."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from liveclf.acoustic.model import Model
from liveclf.acoustic.summary import SUMMARY_FRAMES
from liveclf.acoustic.track import Track
from liveclf.describe import Describer
from liveclf.events import NearMiss, Word
from liveclf.lexicon.wordlist import WordList
from liveclf.prosody.baselines import Baselines
from liveclf.prosody.meter import ProsodyMeter
from liveclf.search.found import Found, may_share_sounds
from liveclf.search.patterns import Pattern
from liveclf.spotting.text_evidence import is_real_word
from liveclf.stretch import NEAR_MISS_SHARE, Steps
from liveclf.transcription.claims import Claim, log_p_of, pair, written_over
from liveclf.transcription.mentions import Mentions, letters_of
from liveclf.transcription.passages import Passage
from liveclf.transcription.placing import Placer
from liveclf.transcription.recogniser import Reading
from liveclf.transcription.weighing import Evidence, probability
from liveclf.units import Floats

_LONE_WORD_SPARE_SECONDS = 0.3  # by which its utterance may be longer
_MOST_SHARED = 0.5  # of the shorter word's length, for two words that were both said


def middle(event: Word | NearMiss) -> float:
    return (event.start + event.end) / 2


@dataclass(frozen=True)
class _Scene:
    passage: Passage
    reading: Reading
    listen: Callable[[], Track]

    @functools.cached_property
    def track(self) -> Track:
        """Most passages need no word placed anew, and are spared the CNN."""
        return self.listen()

    def times(self, claim: Claim) -> tuple[float, float]:
        return self.passage.offset + claim.start, self.passage.offset + claim.end


@dataclass(frozen=True)
class _Verdict:
    claim: Claim
    event: Word | NearMiss
    """The first pass's, or the place of `found`."""
    found: Found | None
    """A new placing, where the first pass has no word of that form."""
    said_p: float

    def excludes(self, other: _Verdict) -> bool:
        """Two words cannot share their sounds, unless one is a phrase that holds the other."""
        if self.claim.is_written_apart_from(other.claim):
            return False
        one, two = self.event, other.event
        shared = min(one.end, two.end) - max(one.start, two.start)
        if shared <= _MOST_SHARED * min(one.end - one.start, two.end - two.start):
            return False
        return not may_share_sounds(one.word, two.word)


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
        listen = functools.partial(self._model.track_of, samples, self._lang, passage.samples.start)
        scene = _Scene(passage, reading, listen)
        offset = passage.offset
        claims = [Claim(self._pattern(e), e.start - offset, e.end - offset, e, None) for e in heard]
        claims = pair(claims, self._mentions.within(reading.words), reading)
        verdicts = filter(None, (self._judge(claim, scene) for claim in claims))
        chosen: list[_Verdict] = []
        for verdict in sorted(verdicts, key=lambda verdict: -verdict.said_p):
            if not any(map(verdict.excludes, chosen)):
                chosen.append(verdict)
        return [self._event(verdict, scene) for verdict in chosen]

    def _pattern(self, event: Word | NearMiss) -> Pattern:
        plain = self._patterns[event.word, event.word]
        form = event.form if isinstance(event, Word) else event.word
        return self._patterns.get((event.word, form), plain)

    def _judge(self, claim: Claim, scene: _Scene) -> _Verdict | None:
        """None if the word is not even a near miss."""
        heard = claim.heard
        times = scene.times(claim)
        if not (heard or scene.passage.holds(sum(times) / 2)):
            return None
        needed = self._steps.needed
        least = needed * NEAR_MISS_SHARE
        evidence = self._evidence(claim, scene)
        said_p = probability(evidence)
        # What the first pass took for a word stays in sight of whoever checks the recording.
        if isinstance(heard, Word) and (said_p < needed or heard.form == claim.pattern.form):
            return _Verdict(claim, heard, None, said_p)
        if said_p < least:
            return None
        found = None
        if not heard or said_p >= needed:
            found = self._placer.place(scene.track, claim.pattern, times)
        if not found:
            return _Verdict(claim, heard, None, said_p) if heard else None
        if not heard:
            said_p = probability(replace(evidence, heard_p=found.said_p))
        start, end = map(scene.track.seconds, (found.start, found.end))
        place = NearMiss(start, end, found.word, said_p)
        return _Verdict(claim, place, found, said_p) if said_p >= least else None

    def _evidence(self, claim: Claim, scene: _Scene) -> Evidence:
        reading = scene.reading
        mention = claim.mention
        times = scene.times(claim)
        utterance = scene.passage.nearest(sum(times) / 2)
        spare_seconds = (utterance.end - utterance.start) - (claim.end - claim.start)
        is_alone = spare_seconds <= _LONE_WORD_SPARE_SECONDS
        is_written = bool(mention and mention.is_exact)
        there = [letters_of(word.text) for word in written_over(claim, reading)]
        letters = letters_of(claim.pattern.form)
        is_part = any(letters in text and letters != text for text in there)
        is_real = is_real_word(claim.pattern, self._lang)
        return Evidence(
            heard_p=self._heard_p(claim.heard),
            was_heard=claim.heard is not None,
            log_p=log_p_of(claim, reading),
            is_written=is_written,
            is_in_longer_word=is_part and is_real and not is_written,
            is_at_a_loss=not there or bool(mention and mention.may_be_misspelt),
            is_beyond_it=is_alone or not is_real,
        )

    def _heard_p(self, heard: Word | NearMiss | None) -> float:
        """An unheard word has the benefit of the doubt until the checker has listened."""
        if isinstance(heard, Word):  # its confidence may be shared with a homophone
            return max(heard.confidence, self._steps.needed)
        return heard.confidence if heard else 1.0

    def _event(self, verdict: _Verdict, scene: _Scene) -> Word | NearMiss:
        event = verdict.event
        confidence = round(verdict.said_p, 3)
        if verdict.said_p < self._steps.needed:
            return NearMiss(event.start, event.end, event.word, confidence)
        if not (found := verdict.found):
            return replace(event, confidence=confidence)
        track = scene.track
        found = found.rated(verdict.said_p)
        found = self._steps.own_words.rename(track, found, (found.start, found.end))
        spoken_from = max(0, track.frame_at(scene.passage.nearest(middle(event)).start))
        meter = ProsodyMeter(track, min(spoken_from, found.start))
        manner = self._describer.manner(track, meter, found.end, found.end - SUMMARY_FRAMES)
        return self._describer.words(track, [found], manner)[0]
