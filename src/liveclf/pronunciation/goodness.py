"""The evidence that a phone was not the one intended.

Segmentation-free goodness of pronunciation (arXiv 2507.16838): the likelihood of the whole word
with one phone kept, replaced, dropped or joined by another. One forward and one backward pass
serve every such change.
"""

from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.tokens import TOKENS
from liveclf.lexicon.likeness import likeness
from liveclf.units import Floats, Ints

_WORST_FRAME = -10.0
_FLOOR = 1e-7  # no sound is impossible at any step
_ADDED_PRIOR = 0.3  # a stray sound says less about a speaker than a changed one


@dataclass(frozen=True)
class Odds:
    """The likelihood of each single change, relative to the word as it should be said."""

    changed: Floats
    """Phones by what stands there instead; column 0 is nothing."""
    added: Floats
    """Places (before each phone, and after the last) by the phone put in."""


def _passes(enter: Floats, stay: Floats) -> tuple[Floats, Floats]:
    """State 0 precedes the first phone. Returns the mass in each state before each step, and the
    mass that follows from leaving it at each step; leaving the last state is reaching the end."""
    steps, states = stay.shape
    forward, backward = np.zeros((steps + 1, states)), np.zeros((steps + 1, states))
    forward[0, 0] = backward[steps, -1] = 1
    for t, u in zip(range(steps), reversed(range(steps)), strict=True):
        forward[t + 1] = forward[t] * stay[t]
        forward[t + 1, 1:] += forward[t, :-1] * enter[t]
        backward[u] = backward[u + 1] * stay[u]
        backward[u, :-1] += backward[u + 1, 1:] * enter[u]
    leaving = np.zeros_like(forward)
    leaving[:-1, :-1] = backward[1:, 1:] * enter
    leaving[-1, -1] = 1
    return forward, leaving


class Goodness:
    def __init__(self, lang: str) -> None:
        self._correct = likeness(TOKENS, lang, lenient=False)[:-1, :-1]

    def odds(self, log_probs: Floats, phones: list[int]) -> Odds:
        """`log_probs` are the CTC steps that hold these phones and nothing else."""
        probs = np.exp(log_probs[:, :-1], dtype=float) + _FLOOR
        probs[:, 0] += np.exp(log_probs[:, -1])  # word boundaries do not matter here
        probs /= probs.max(axis=1, keepdims=True)
        correct, blank = self._correct[:, phones].T, probs[:, :1]
        enter = probs @ correct.T
        forward, leaving = _passes(enter, np.hstack([blank, blank + enter]))
        # inside[t, i, q]: the first i phones are done by step t, and phone q has followed them.
        inside = np.zeros((*forward.shape, probs.shape[1]))
        arriving, staying = forward[:-1, :, None] * probs[:, None], probs + blank
        for t in range(len(probs)):
            inside[t + 1] = inside[t] * staying[t] + arriving[t]
        changed = np.einsum("tiq,ti->iq", inside[:, :-1], leaving[:, 1:])
        changed[:, 0] = np.einsum("ti,ti->i", forward[:, :-1], leaving[:, 1:])
        added = np.einsum("tiq,ti->iq", inside, leaving)
        changed[correct > 0] = 0
        # Twice a phone is once that phone: such paths are the word, or the word less a phone.
        neighbours = np.pad(correct > 0, ((1, 1), (0, 0)))
        changed[neighbours[:-2] | neighbours[2:]] = 0
        added[neighbours[:-1] | neighbours[1:]] = added[:, 0] = 0
        kept = max(forward[-1, -1], 1e-300)
        return Odds(changed / kept, added * _ADDED_PRIOR / kept)

    def lead(self, logits: Floats, edges: Ints, phones: list[int]) -> Floats:
        """`edges` count from the first of these frames."""
        logits = logits[edges[0] : edges[-1]]
        log_probs = np.maximum(logits - logits.max(axis=1, keepdims=True), _WORST_FRAME)
        means = np.add.reduceat(log_probs, edges[:-1] - edges[0]) / np.diff(edges)[:, None]
        correct = self._correct[:, phones].T
        right = np.log((np.exp(means) * correct).sum(axis=1))
        return np.asarray(right - np.where(correct > 0, -np.inf, means).max(axis=1))
