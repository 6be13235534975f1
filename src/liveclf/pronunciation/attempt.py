"""Gather what the models heard in one word, for the judgement of its pronunciation."""

import functools
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.tokens import numbers
from liveclf.lexicon.phones import Pronunciation, sounds
from liveclf.lexicon.wordlist import Target
from liveclf.pronunciation.goodness import Goodness, Odds
from liveclf.search.align import Alignment, align
from liveclf.search.found import Found
from liveclf.units import Floats

HISSES = ("s", "z")
_PAUSE_FRAMES = 10
_AS_LIKELY = -0.5  # a phone's score in a frame that it may well fill


@dataclass(frozen=True)
class Evidence:
    """What one model made of the word."""

    odds: Odds
    alignment: Alignment
    lead: Floats
    """Over each phone's frames, its mean log probability less that of the best wrong phone."""
    hiss_after: int
    """Frames of s or z between its last phone and its closing boundary, as "cats" for "cat" has."""


@dataclass(frozen=True)
class Attempt:
    """One word as it was said."""

    target: Target
    phones: Pronunciation
    by_cnn: Evidence
    by_checker: Evidence | None
    after_pause: float
    """How much of the 100 ms before it is silence: a word by itself is said with more care."""
    embedding: Floats | None = None
    """Where a lab has fitted its own detector for the word."""

    @functools.cached_property
    def odds(self) -> Odds:
        """The geometric mean of the models' odds, so that a change counts if both hear it."""
        if not self.by_checker:
            return self.by_cnn.odds
        ours, theirs = self.by_cnn.odds, self.by_checker.odds
        return Odds(np.sqrt(ours.changed * theirs.changed), np.sqrt(ours.added * theirs.added))

    @property
    def models(self) -> list[Evidence]:
        return [self.by_cnn, self.by_checker] if self.by_checker else [self.by_cnn]

    @property
    def alignment(self) -> Alignment:
        return (self.by_checker or self.by_cnn).alignment


def _evidence(goodness: Goodness, found: Found, way: Pronunciation) -> Evidence:
    phones = numbers(way)
    alignment = found.alignment if found.hit.pattern.said == way else align(found.scores, phones)
    frames = found.hearing.frames[found.origin : found.origin + len(found.scores)]
    closing = found.steps.stop * found.hearing.frames_per_step - found.origin
    after = found.scores[alignment.edges[-1] : closing, numbers(HISSES)]
    return Evidence(
        goodness.odds(found.hearing.tokens[found.steps], phones),
        alignment,
        goodness.lead(frames, alignment.edges, phones),
        int(np.count_nonzero(after.max(axis=1) > _AS_LIKELY)),
    )


def attempt_at(lang: str, found: Found) -> Attempt:
    pattern = found.hit.pattern
    goodness = Goodness(lang)
    before = found.hearing.is_sounding(found.start - _PAUSE_FRAMES, found.start)
    return Attempt(
        pattern.target,
        sounds(pattern.way),
        by_cnn=_evidence(goodness, found.as_cnn_placed, pattern.way),
        by_checker=_evidence(goodness, found, pattern.way) if found.by_cnn else None,
        after_pause=1 - np.count_nonzero(before) / _PAUSE_FRAMES,
    )
