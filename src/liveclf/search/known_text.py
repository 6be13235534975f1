"""Place the words of a known text in a clip, however badly they were said."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from liveclf.acoustic.tokens import WORD_END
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
from liveclf.units import Floats, Ints

# Leaving a word out must be cheaper than finding it in silence, and dearer than any attempt at it.
_SKIP_COST, _SKIP_COST_PER_PHONE = 2.0, 4.0
_STRAY_COST = 4.0  # for a sound that belongs to none of the words
_LATE_BOUNDARY = 12  # steps within which a boundary after a word's last phone is still its own


@dataclass(frozen=True)
class _Choices:
    """For one word, what the way back needs. Each array has one value for each step."""

    patterns: Patterns
    ready: Ints
    """The best score for all earlier words, before the step."""
    paths: Ints
    """The word's best path that ends at the step."""
    which: Ints
    """That path's pattern."""
    done: Ints
    """That path's score before the next step, less what the steps so far cost outside any word."""
    is_spoken: NDArray[np.bool_]
    """Whether saying the word before the step beats leaving it out."""


def place_words(log_probs: Floats, words: Sequence[Patterns]) -> list[Hit | None]:
    """`log_probs` is steps by tokens, and `words` holds one word's patterns each.

    None stands for a word that was not spoken.
    """
    tokens = words[0].token_scores(log_probs)
    steps = np.arange(len(log_probs))
    between = np.concatenate([[0], np.cumsum(outside_scores(tokens, _STRAY_COST))])
    ready = between
    trail = []
    for patterns in words:
        reached = patterns.advance(tokens, ready[:-1] + steps)
        ends = patterns.finished(reached)[:, :-1] + tokens[WORD_END]  # patterns by steps
        paths = ends.max(axis=0)
        done = np.concatenate([[NO_PATH], score_of(paths)]) - between
        spoken = np.maximum.accumulate(done) + between
        phones = len(sounds(patterns.items[0].way))
        skipped = ready - fixed(_SKIP_COST + _SKIP_COST_PER_PHONE * phones)
        trail.append(_Choices(patterns, ready, paths, ends.argmax(axis=0), done, spoken > skipped))
        ready = np.maximum(spoken, skipped)
    return _trace_back(trail, np.flatnonzero(log_probs.argmax(axis=1) == WORD_END))


def _trace_back(trail: list[_Choices], boundaries: Ints) -> list[Hit | None]:
    hits: list[Hit | None] = []
    until = len(trail[0].paths)
    for word in reversed(trail):
        if not word.is_spoken[until]:
            hits.append(None)
            continue
        last = int(word.done[: until + 1].argmax()) - 1
        pattern = word.patterns.items[word.which[last]]
        path = int(word.paths[last])
        first = hit_from(pattern, path, last).first
        # Sounds added at its end, as in "cats" for "cat", lie before the boundary that was heard.
        heard = boundaries[(boundaries >= last) & (boundaries < min(until, last + _LATE_BOUNDARY))]
        if len(heard):
            last = int(heard[0])
        hits.append(hit_from(pattern, path - int(word.ready[first]), last))
        until = first
    return hits[::-1]
