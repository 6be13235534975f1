"""How some speech sounds, as one vector, for the heads that tell its voice and its register."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.heads import Head
from liveclf.acoustic.track import Track
from liveclf.units import Floats

SUMMARY_FRAMES = 250
"""The most that is summarised at once, so that an utterance's length is no cue."""
_FRAMES_PER_PIECE = 800  # a long utterance is sampled, to save time


@dataclass(frozen=True)
class Voter:
    """One model's summary of a sound, with the heads that can read it."""

    heads: Mapping[str, Head]
    summary: Floats


def _mean_and_spread(rows: Floats) -> Floats:
    return np.concatenate([rows.mean(axis=0).ravel(), rows.std(axis=0).ravel()])


def summary(track: Track, checker: Checker | None, first: int, end: int) -> Floats:
    """Of those frames: from the checker's encoder, or without one from the CNN's inner layers.

    The encoder hears them by themselves, since any audio around them would change its output.
    """
    pieces = -(-(end - first) // _FRAMES_PER_PIECE)
    length = min(end - first, SUMMARY_FRAMES)
    summaries = []
    for piece in range(pieces):
        start = first + int((piece + 0.5) * (end - first) / pieces - length / 2)
        if checker:
            rows = checker.lower(track, start, start + length)
        else:
            rows = track.inner(start, start + length)
        summaries.append(_mean_and_spread(rows))
    return np.asarray(np.mean(summaries, axis=0))
