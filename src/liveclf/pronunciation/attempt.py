"""Gather what a model heard in one word, for the judgement of its pronunciation."""

from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.tokens import numbers
from liveclf.lexicon.phones import Pronunciation, sounds
from liveclf.lexicon.wordlist import Target
from liveclf.pronunciation.goodness import Goodness, Odds
from liveclf.search.align import Alignment, align
from liveclf.search.found import Found
from liveclf.units import Floats

_PAUSE_FRAMES = 10


@dataclass(frozen=True)
class Attempt:
    """One word as it was said."""

    target: Target
    phones: Pronunciation
    odds: Odds
    alignment: Alignment
    lead: Floats
    """Over each phone's frames, its mean log probability less that of the best wrong phone."""
    after_pause: float
    """How much of the 100 ms before it is silence: a word by itself is said with more care."""
    embedding: Floats | None = None
    """Where a lab has fitted its own detector for the word."""


def attempt_at(lang: str, found: Found) -> Attempt:
    hearing = found.hearing
    pattern = found.hit.pattern
    phones = numbers(pattern.way)
    goodness = Goodness(lang)
    alignment = found.alignment if pattern.said == pattern.way else align(found.scores, phones)
    frames = hearing.frames[found.origin : found.origin + len(found.scores)]
    before = hearing.is_sounding(found.start - _PAUSE_FRAMES, found.start)
    return Attempt(
        pattern.target,
        sounds(pattern.way),
        goodness.odds(hearing.tokens[found.steps], phones),
        alignment,
        goodness.lead(frames, alignment.edges, phones),
        after_pause=1 - np.count_nonzero(before) / _PAUSE_FRAMES,
    )
