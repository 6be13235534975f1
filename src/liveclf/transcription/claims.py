"""Pair what the first pass heard with what the recogniser wrote, and ask it about the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from liveclf.events import NearMiss, Word
from liveclf.search.patterns import Pattern
from liveclf.transcription.mentions import Mention
from liveclf.transcription.recogniser import Reading, WrittenWord

_FARTHEST_SECONDS = 0.25  # between two placings of one word
_SURE_P = 0.9  # of a written word, from which no other is looked for in its place


@dataclass(frozen=True)
class Claim:
    """That one form of a listed word was said. Times are those of the reading."""

    pattern: Pattern
    start: float
    end: float
    heard: Word | NearMiss | None
    """What the first pass reported there."""
    mention: Mention | None

    def is_written_apart_from(self, other: Claim) -> bool:
        ours, theirs = self.mention, other.mention
        if not (ours and theirs):
            return False
        return ours.is_exact and theirs.is_exact and not ours.meets(theirs)


def _span(mention: Mention, reading: Reading) -> tuple[float, float]:
    return reading.words[mention.first].start, reading.words[mention.end - 1].end


def written_log_p(mention: Mention, reading: Reading) -> float:
    return sum(word.log_p for word in reading.words[mention.first : mention.end])


def pair(heard: Sequence[Claim], mentions: Sequence[Mention], reading: Reading) -> list[Claim]:
    """One to one, so that a word that was written once vouches for one that was heard."""
    pairs = []
    for i, claim in enumerate(heard):
        for j, mention in enumerate(mentions):
            start, end = _span(mention, reading)
            gap = max(start, claim.start) - min(end, claim.end)
            if mention.pattern.target is claim.pattern.target and gap <= _FARTHEST_SECONDS:
                pairs.append((not mention.is_exact, gap, i, j))
    claims = list(heard)
    unpaired = dict(enumerate(mentions))
    for *_, i, j in sorted(pairs):
        if not claims[i].mention and j in unpaired:
            claim = claims[i]
            mention = unpaired.pop(j)
            pattern = mention.pattern if mention.likeness == 1 else claim.pattern
            claims[i] = Claim(pattern, claim.start, claim.end, claim.heard, mention)
    return claims + [
        Claim(mention.pattern, *_span(mention, reading), None, mention)
        for mention in unpaired.values()
        if mention.likeness == 1 or written_log_p(mention, reading) < math.log(_SURE_P)
    ]


def written_over(claim: Claim, reading: Reading) -> list[WrittenWord]:
    return [word for word in reading.words if word.start < claim.end and claim.start < word.end]


def log_p_of(claim: Claim, reading: Reading) -> float:
    """That the recogniser would write the claim's word in that place."""
    mention = claim.mention
    if mention and mention.is_exact:
        return written_log_p(mention, reading)
    at = mention.first if mention else sum(word.middle < claim.start for word in reading.words)
    text = claim.pattern.form
    if any(word.text[0].isupper() for word in reading.words[at : at + 1]):
        texts = {text, text[0].upper() + text[1:]}
    else:
        texts = {text, text.lower()}
    # Up to the end of what was written there, or a longer word's ending would go unseen.
    end = max([claim.end, *(word.end for word in written_over(claim, reading))])
    return max(reading.log_p(text, at, claim.start, end) for text in texts)
