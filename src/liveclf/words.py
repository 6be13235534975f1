"""Decide which of the search's hits were really said, and describe them."""

from dataclasses import dataclass, replace

import numpy as np

from liveclf.acoustic.model import TOKENS, Model
from liveclf.acoustic.track import Track
from liveclf.events import Phone, Word
from liveclf.lexicon.likeness import rarity
from liveclf.lexicon.phones import Pronunciation, sounds, words_of
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import WordList
from liveclf.pronunciation.assess import Assessor, Attempt
from liveclf.pronunciation.goodness import Goodness
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.register import Baseline, judge_register
from liveclf.prosody.word_measures import measure_word
from liveclf.search.align import Alignment, align, frame_scores
from liveclf.search.longer_words import LongerWords
from liveclf.search.patterns import Hit, Patterns
from liveclf.units import FRAMES_PER_STEP, Floats

MAX_WORD_STEPS = 300
_LOOK_BACK = 12  # steps by which a word may start before its first phone's token
RIVALS = 3
_STRAY_COST = 3.0  # in a one-word clip, for a sound that is not part of the word
_FRAME_WEIGHT = 0.1  # frames overlap and repeat each other, so each counts for little
_TWO_WORDS_AFTER_ALL = 0.2  # the chance that what sounds like "softball" was "soft ball"
_WORTH_A_WAIT = -6.0
_SHORTLIST = 8
_LEAST_PHONES = 0.5
_NONE_OF_THEM = -16.0


@dataclass(frozen=True)
class Found:
    hit: Hit
    steps: slice
    """The word, from the boundary before it to the one after."""
    origin: int
    """The frame at which `scores` and `alignment` start."""
    scores: Floats
    alignment: Alignment
    said_p: float = 1.0
    """The probability that the word was said, were it the only one listed."""
    confidence: float = 1.0
    """The same, shared with listed words that sound alike."""

    @property
    def start(self) -> int:
        return int(self.origin + self.alignment.edges[0])

    @property
    def end(self) -> int:
        return int(self.origin + self.alignment.edges[-1])

    def excludes(self, other: "Found") -> bool:
        """Two words cannot share their sounds, unless one is a phrase that holds the other."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        if shared <= 0.4 * min(self.end - self.start, other.end - other.start):
            return False
        ours, theirs = (f" {normalise(found.hit.pattern.target.word)} " for found in (self, other))
        return ours == theirs or not (ours in theirs or theirs in ours)


class WordJudge:
    def __init__(self, model: Model, words: WordList, needed: float) -> None:
        """A word is accepted from the probability `needed`, and a near miss from a fifth of it."""
        self._model, self.assessor, self.needed = model, Assessor(model, words), needed
        self._goodness, self._rarity = Goodness(words.lang), rarity(TOKENS, words.lang)
        self._longer = LongerWords(words)
        self.patterns, self.lang = Patterns(words, TOKENS), words.lang
        usual = {
            normalise(p.target.word): p for p in reversed(self.patterns.items) if p.said == p.way
        }
        classes = map(normalise, model.word_probe.classes if model.word_probe else ())
        self._own = {i: usual[word] for i, word in enumerate(classes) if word in usual}

    def _numbers(self, way: Pronunciation) -> list[int]:
        return [self.patterns.number[phone] for phone in sounds(way)]

    def locate(
        self, track: Track, hit: Hit, heard_until: int, previous: Found | None = None
    ) -> Found:
        """Align a hit, with only the steps before `heard_until`, whatever else the track holds."""
        first = max(hit.first - _LOOK_BACK, previous.hit.last if previous else 0)
        boundaries = np.flatnonzero(
            track.tokens[first : hit.first].argmax(axis=1) == len(TOKENS) - 1
        )
        first += int(boundaries[-1]) if len(boundaries) else 0
        phones, end = (
            self._numbers(hit.pattern.said),
            min(hit.last + 4, heard_until) * FRAMES_PER_STEP,
        )
        origin = max(0, first - 1) * FRAMES_PER_STEP  # a boundary's token may come a step late
        if previous:
            origin = min(max(origin, previous.end), end - 2 * len(phones))
        scores = frame_scores(track.frames[max(0, origin) : end], self.patterns.likeness)
        return Found(hit, slice(first, hit.last + 1), max(0, origin), scores, align(scores, phones))

    def measures(self, track: Track, found: Found) -> dict[str, float]:
        """What the confidence head knows. Stored models name these, so none may go."""
        fit, hit = found.alignment.fit, found.hit
        # A phrase gets no more leeway than its longest word, or "red doll" would be "red ball".
        longest = self._numbers(max(words_of(hit.pattern.said), key=len))
        return {
            "score": hit.score,
            # Rare sounds seldom match by chance, and in mumbled speech anything nearly matches.
            "rarity": float(self._rarity[longest].sum()),
            "clarity": float(track.tokens[hit.first : hit.last + 1].max(axis=1).sum()),
            "fit": float(fit.mean()),
            "worst_fit": float(fit.min()),
            "first_fit": float(fit[0]),
            "last_fit": float(fit[-1]),
            "phones": len(longest),
            "log_phones": float(np.log(len(longest))),
            "log_frames": float(np.log(min(found.end - found.start, 60))),
            "dutch": float(self.lang == "nl"),
        }

    def rated(self, track: Track, found: Found) -> Found:
        p = float(self._model.heads["confidence"](self.measures(track, found)))
        return replace(found, said_p=p, confidence=round(p, 3))

    def _spotted(self, track: Track, hit: Hit, heard_until: int) -> Found:
        found = self.rated(track, self.locate(track, hit, heard_until))
        if found.said_p >= self.needed and (
            self._longer.end_in(track, hit) or self._longer.start_with(track, hit, heard_until)
        ):
            return replace(found, said_p=found.said_p * _TWO_WORDS_AFTER_ALL)
        return found

    def is_too_early(self, track: Track, hits: list[Hit], heard_until: int) -> bool:
        """Whether the best of these hits may yet turn out to start a longer word."""
        return (
            hits[0].score > _WORTH_A_WAIT
            and self._longer.start_with(track, hits[0], heard_until) is None
        )

    def choose(self, track: Track, hits: list[Hit], heard_until: int) -> list[Found]:
        """The likeliest words and their confidence, from hits that ended together."""
        hits = [hit for hit in hits if hit.last - hit.first < MAX_WORD_STEPS][:RIVALS]
        rated = sorted(
            (self._spotted(track, h, heard_until) for h in hits), key=lambda f: -f.said_p
        )
        chosen: list[Found] = []
        for i, found in enumerate(rated):
            if (p := found.said_p) >= self.needed / 5 and not any(map(found.excludes, chosen)):
                rivals = sum(
                    f.said_p / (1.001 - f.said_p) for f in rated[i + 1 :] if found.excludes(f)
                )
                shared = replace(found, confidence=round(p / (1 + (1.001 - p) * rivals), 3))
                chosen.append(self._by_own_clips(track, shared, (found.start, found.end), p))
        return chosen

    def _by_own_clips(
        self, track: Track, found: Found, frames: tuple[int, int], said_p: float
    ) -> Found:
        """The search says that one of a lab's own words was said; their head says which."""
        probe = self._model.word_probe
        if not probe or found.hit.pattern.target.word not in {
            p.target.word for p in self._own.values()
        }:
            return found
        chances = probe(track.embedding(*frames))[list(self._own)]
        pattern = list(self._own.values())[chances.argmax()]
        if pattern.target != found.hit.pattern.target:
            if len(phones := self._numbers(pattern.way)) > len(found.scores):
                return found
            found = replace(
                found,
                hit=replace(found.hit, pattern=pattern),
                alignment=align(found.scores, phones),
            )
        return replace(
            found, confidence=round(said_p * float(chances.max() / (chances.sum() + 1e-12)), 3)
        )

    def best_of_list(self, track: Track) -> Found | None:
        """The likeliest listed word in a clip of one word, unless it holds no speech."""
        steps = slice(0, track.tokens.end)
        end = max(1, track.frame_at(track.seconds(track.frames.end)) - 2)
        if np.exp(track.tokens[steps][:, 1:-1]).sum() < _LEAST_PHONES:
            return None
        is_cut_off = track.frames[end - 1 : end].argmax() > 0
        cut_at = end // FRAMES_PER_STEP if is_cut_off else steps.stop
        hits = self.patterns.whole_clip(track.tokens[steps], _STRAY_COST, cut_at, _SHORTLIST)
        scores = frame_scores(track.frames[0 : track.frames.end], self.patterns.likeness)
        best: dict[str, tuple[float, Found]] = {}
        for hit in hits:
            if len(phones := self._numbers(hit.pattern.said)) <= steps.stop:
                found = Found(hit, steps, 0, scores, align(scores, phones))
                score, word = (
                    hit.score + _FRAME_WEIGHT * found.alignment.score,
                    hit.pattern.target.word,
                )
                if word not in best or score > best[word][0]:
                    best[word] = score, found
        if not best:
            return None
        top, found = max(best.values(), key=lambda pair: pair[0])
        # The clip may hold no listed word after all; then no word deserves much confidence.
        total = np.logaddexp.reduce([score for score, _ in best.values()] + [_NONE_OF_THEM])
        found = replace(found, confidence=round(float(np.exp(top - total)), 3))
        return self._by_own_clips(
            track, found, track.speech_span(), 1 - float(np.exp(_NONE_OF_THEM - total))
        )

    def attempt(self, track: Track, found: Found) -> Attempt:
        pattern = found.hit.pattern
        numbers = self._numbers(pattern.way)
        alignment = found.alignment if pattern.said == pattern.way else align(found.scores, numbers)
        odds = self._goodness.odds(track.tokens[found.steps], numbers)
        before = track.frames[max(0, found.start - 10) : found.start].argmax(axis=1)
        has_probe = normalise(pattern.target.word) in self._model.error_probes
        inner = track.embedding(found.start, found.end) if has_probe else None
        lead = self._goodness.lead(
            track.frames[found.origin : found.origin + len(found.scores)], alignment.edges, numbers
        )
        after_pause = 1 - np.count_nonzero(before) / 10
        return Attempt(
            pattern.target, sounds(pattern.way), odds, alignment, lead, after_pause, inner
        )

    def describe(
        self, track: Track, words: list[Found], meter: ProsodyMeter, baseline: Baseline | None
    ) -> list[Word]:
        """Words judged together are each other's context: they show how well this speaker does."""
        attempts, events = [self.attempt(track, found) for found in words], []
        for found, attempt, judged in zip(
            words, attempts, self.assessor.assess(attempts), strict=True
        ):
            phones, alignment = attempt.phones, attempt.alignment
            said = tuple(heard or phone for heard, phone in zip(judged.heard, phones, strict=True))
            if said != phones:  # a replaced phone lies where its replacement was heard
                alignment = align(found.scores, self._numbers(said))
            edges = (found.origin + alignment.edges).tolist()
            times = [track.seconds(edge) for edge in edges]
            columns = zip(
                phones, times[:-1], times[1:], judged.phone_error_p, judged.heard, strict=True
            )
            register_p, register = judge_register(self._model, meter.measure(found.end), baseline)
            events.append(
                Word(
                    times[0],
                    times[-1],
                    attempt.target.word,
                    found.confidence,
                    register_p,
                    register,
                    judged.error_p,
                    judged.verdict,
                    judged.error,
                    tuple(Phone(*column) for column in columns),
                    judged.added,
                    *measure_word(track, phones, edges, found.hit.pattern.stressed),
                )
            )
        return events
