"""Settle between listed words that claim the same speech."""

from collections.abc import Iterable
from dataclasses import replace

from liveclf.search.found import Found
from liveclf.search.patterns import Hit

MAX_WORD_STEPS = 300
_RIVALS = 4
_NEVER_SURE = 1.001  # keeps the odds of a sure word finite


def best_rivals(hits: list[Hit]) -> list[Hit]:
    """Of hits that ended together, best first: those that are worth a closer look."""
    return [hit for hit in hits if hit.last - hit.first < MAX_WORD_STEPS][:_RIVALS]


def _odds(rated: Iterable[Found]) -> float:
    return sum(found.said_p / (_NEVER_SURE - found.said_p) for found in rated)


def settle(rated: Iterable[Found], least_p: float) -> list[Found]:
    """The likeliest word in each place, in the order of time.

    Its other forms add to its probability, and other words take from its confidence.
    """
    ranked = sorted(rated, key=lambda found: -found.said_p)
    chosen: list[Found] = []
    for i, found in enumerate(ranked):
        if any(map(found.excludes, chosen)):
            continue
        rivals = list(filter(found.excludes, ranked[i + 1 :]))
        own_odds = _odds([found, *(rival for rival in rivals if rival.word == found.word)])
        other_odds = _odds(rival for rival in rivals if rival.word != found.word)
        if (said_p := min(1.0, _NEVER_SURE * own_odds / (1 + own_odds))) >= least_p:
            confidence = said_p * (1 + own_odds) / (1 + own_odds + other_odds)
            chosen.append(replace(found, said_p=said_p, confidence=round(confidence, 3)))
    return sorted(chosen, key=lambda found: found.end)
