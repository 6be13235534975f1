"""Place the words of a known text in a clip, however badly they were said."""

from collections.abc import Sequence

import numpy as np

from liveclf.lexicon.phones import sounds
from liveclf.search.patterns import (
    NO_PATH,
    Hit,
    Patterns,
    fixed,
    hit_from,
    outside_scores,
    score_of,
)
from liveclf.units import Floats

# Leaving a word out must be cheaper than finding it in silence, and dearer than any attempt at it.
_SKIP_COST, _SKIP_COST_PER_PHONE = 2.0, 4.0
_STRAY_COST = 4.0  # for a sound that belongs to none of the words


def place_words(log_probs: Floats, words: Sequence[Patterns]) -> list[Hit | None]:
    """`words` holds one word's patterns each. None stands for a word that was not spoken."""
    tokens, steps = words[0].token_scores(log_probs), np.arange(len(log_probs))
    between = np.concatenate([[0], np.cumsum(outside_scores(tokens, _STRAY_COST))])
    ready, trail = between, []  # the best score for all earlier words, before each step
    for patterns in words:
        ends = patterns.finished(patterns.advance(tokens, ready[:-1] + steps))[:, :-1] + tokens[-1]
        done = np.concatenate([[NO_PATH], score_of(ends.max(axis=0))]) - between
        spoken = np.maximum.accumulate(done) + between
        skipped = ready - fixed(
            _SKIP_COST + _SKIP_COST_PER_PHONE * len(sounds(patterns.items[0].way))
        )
        trail.append(
            (patterns, ready, ends.max(axis=0), ends.argmax(axis=0), done, spoken > skipped)
        )
        ready = np.maximum(spoken, skipped)
    boundaries = np.flatnonzero(log_probs.argmax(axis=1) == log_probs.shape[1] - 1)
    hits: list[Hit | None] = []
    until = len(steps)
    for patterns, ready, best, which, done, is_spoken in reversed(trail):
        if not is_spoken[until]:
            hits.append(None)
            continue
        last = int(done[: until + 1].argmax()) - 1
        pattern, path = patterns.items[which[last]], int(best[last])
        first = hit_from(pattern, path, last).first
        # Sounds added at its end, as in "cats" for "cat", lie before the boundary that was heard.
        heard = boundaries[(boundaries >= last) & (boundaries < min(until, last + 12))]
        hits.append(
            hit_from(pattern, path - int(ready[first]), int(heard[0]) if len(heard) else last)
        )
        until = first
    return hits[::-1]
