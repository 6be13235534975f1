"""Group utterances into passages: a recogniser is quicker and better on several at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from liveclf.events import Utterance
from liveclf.units import RATE, STEP

LONGEST_SECONDS = 20.0
LONGEST_PAUSE_SECONDS = 2.0
_MARGIN_SECONDS = 0.4  # at least, heard on each side
_GRID = 16 * STEP  # samples; whole steps of the CNN and whole frames of the recogniser


@dataclass(frozen=True)
class Passage:
    utterances: list[Utterance]
    since: float
    until: float
    """It answers for the words whose middles lie between these times."""

    @property
    def samples(self) -> slice:
        """What the recogniser hears, which may overlap with the next passage."""
        first = math.floor((self.utterances[0].start - _MARGIN_SECONDS) * RATE / _GRID)
        end = math.ceil((self.utterances[-1].end + _MARGIN_SECONDS) * RATE / _GRID)
        return slice(max(0, first) * _GRID, end * _GRID)

    @property
    def offset(self) -> float:
        """The time at which the recogniser's own starts."""
        return float(self.samples.start / RATE)

    def holds(self, seconds: float) -> bool:
        return self.since <= seconds < self.until

    def nearest(self, seconds: float) -> Utterance:
        return min(self.utterances, key=lambda u: max(u.start - seconds, seconds - u.end))


def first_passage(waiting: Sequence[Utterance], done_until: float) -> Passage:
    """Of utterances in the order of time. An infant's sounds have no words, so they stand alone."""
    taken = [waiting[0]]
    following = math.inf
    for utterance in waiting[1:]:
        if (
            "infant" in (utterance.voice, taken[0].voice)
            or utterance.start - taken[-1].end > LONGEST_PAUSE_SECONDS
            or utterance.end - taken[0].start > LONGEST_SECONDS
        ):
            following = utterance.start
            break
        taken.append(utterance)
    since = max(done_until, taken[0].start - _MARGIN_SECONDS)
    until = min(taken[-1].end + _MARGIN_SECONDS, (taken[-1].end + following) / 2)
    return Passage(taken, since, until)
