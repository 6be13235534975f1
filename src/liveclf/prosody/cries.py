"""Find a cry in which the CNN heard no phone at all, and so started no utterance."""

import numpy as np

from liveclf.acoustic.heads import SUMMARY, Head, Measures
from liveclf.acoustic.summary import summary
from liveclf.acoustic.track import Track

SHORTEST_CRY_FRAMES = 20
WORDLESS_STEPS = range(30, 80)
"""How much sound outside utterances is judged at once."""
_RANGE_DB = 20  # below its peak
_LIKELY = 0.7


def loud_part(track: Track, first: int, end: int) -> tuple[int, int] | None:
    """Of those frames. None if too few of them are loud."""
    loudness = track.loudness(first, end)
    loud = first + np.flatnonzero(loudness > loudness.max() - _RANGE_DB)
    return (int(loud[0]), int(loud[-1]) + 1) if len(loud) >= SHORTEST_CRY_FRAMES else None


def cry_measures(track: Track, first: int, end: int) -> Measures:
    return {SUMMARY: summary(track, None, first, end)}


def cry_in(head: Head, track: Track, first: int, end: int) -> tuple[int, int] | None:
    """Its frames, if those hold one."""
    part = loud_part(track, first, end)
    return part if part and head(cry_measures(track, *part)) >= _LIKELY else None
