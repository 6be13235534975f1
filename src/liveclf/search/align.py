"""Place known phones on 10 ms frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.tokens import SILENCE
from liveclf.units import Floats, Ints

MIN_FRAMES = 2
"""For each phone, where there is room."""
FRAME_WEIGHT = 0.15
"""An alignment's score beside a hit's. Frames overlap and repeat each other."""
_OTHER_SPEECH_COST = 1.5  # per frame outside the phones that is not silence
_WORST_FRAME = -6.0  # so that a wrong phone still takes the place of the right one


@dataclass(frozen=True)
class Alignment:
    edges: Ints
    """Frames: each phone's start, then the last one's end."""
    fit: Floats
    """Each phone's mean log probability, less that of its frames' likeliest phone."""
    score: float
    """The same sum over every frame, those outside the phones too."""


def frame_scores(logits: Floats, likeness: Floats) -> Floats:
    """Log probabilities of silence and the language's phones, relative to each frame's best."""
    count = logits.shape[1]
    probs = np.exp(logits - logits.max(axis=1, keepdims=True)) @ likeness[:count, :count]
    return np.asarray(np.log(probs / probs.max(axis=1, keepdims=True) + np.exp(_WORST_FRAME)))


def align(scores: Floats, phones: Sequence[int]) -> Alignment:
    """The best path through anything, each phone in turn, then anything.

    `scores` is frames by phones, with at least a frame for each of `phones`.
    """
    least = min(MIN_FRAMES, len(scores) // len(phones))
    outside = np.maximum(scores[:, SILENCE], -_OTHER_SPEECH_COST)
    # totals[i, t] sums the frames before t, as anything (row 0) or as phone i - 1.
    totals = np.zeros((len(phones) + 1, len(scores) + 1))
    np.cumsum(np.vstack([outside, scores[:, phones].T]), axis=1, out=totals[:, 1:])
    # best[t] is the best path whose latest phone ends before frame t. entries[i][t] is what it is
    # worth to start phone i there, less that phone's total so far.
    best = totals[0]
    entries = []
    for total in totals[1:]:
        entries.append(best - total)
        best = np.full(len(total), -np.inf)
        best[least:] = np.maximum.accumulate(entries[-1])[:-least] + total[least:]
    closed = best - totals[0]
    backwards = [int(closed.argmax())]
    for entry in reversed(entries):
        backwards.append(int(entry[: backwards[-1] - least + 1].argmax()))
    edges = np.array(backwards[::-1])
    rows = np.arange(1, len(totals))
    fit = (totals[rows, edges[1:]] - totals[rows, edges[:-1]]) / np.diff(edges)
    return Alignment(edges, fit, float(closed.max() + totals[0, -1]))
