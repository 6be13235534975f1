"""Settle between listed words that claim the same speech."""

from collections.abc import Iterable
from dataclasses import replace

from liveclf.search.found import Found

_NEVER_SURE = 1.001  # keeps the odds of a sure word finite


def settle(rated: Iterable[Found], least_p: float) -> list[Found]:
    """The likeliest word in each place, with a confidence that its rivals have lowered."""
    ranked = sorted(rated, key=lambda found: -found.said_p)
    chosen: list[Found] = []
    for i, found in enumerate(ranked):
        if found.said_p < least_p or any(map(found.excludes, chosen)):
            continue
        rivals = filter(found.excludes, ranked[i + 1 :])
        their_odds = sum(rival.said_p / (_NEVER_SURE - rival.said_p) for rival in rivals)
        shared = found.said_p / (1 + (_NEVER_SURE - found.said_p) * their_odds)
        chosen.append(replace(found, confidence=round(shared, 3)))
    return chosen
