"""Place the words of a known text in a clip, however badly they were said."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import IS_PHONE, IS_VOWEL, WORD_END
from liveclf.lexicon.phones import sounds
from liveclf.search.found import Found, locate, with_joined_syllables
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
_SKIP_COST, _SKIP_COST_PER_PHONE = 4.0, 4.0
_UNMARKED_END_COST = 3.0  # a short word often leans on the next, with no boundary heard
# Other sounds cost more inside the text than around it, which keeps its words together.
_INSIDE_COST, _OUTSIDE_COST = 2.5, 1.5
_WAITING_COST = 0.03  # for each step between two words
_EXTRA_FRAMES, _EXTRA_VOWEL_FRAMES, _EXTRA_PHONES = 8, 3, 2  # the least that makes an extra word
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
    """That path's score before the next step, less what the steps so far cost between words."""
    is_spoken: NDArray[np.bool_]
    """Whether saying the word before the step beats leaving it out."""
    closing: int | None
    """The step at which it ends, if it is the last spoken word of the text up to it."""


def place_words(log_probs: Floats, words: Sequence[Patterns]) -> list[Hit | None]:
    """`log_probs` is steps by tokens, and `words` holds one word's patterns each.

    None stands for a word that was not spoken.
    """
    tokens = words[0].token_scores(log_probs)
    steps = np.arange(len(log_probs))
    inside = outside_scores(tokens, _INSIDE_COST) - fixed(_WAITING_COST)
    between = np.concatenate([[0], np.cumsum(inside)])
    around = np.concatenate([[0], np.cumsum(outside_scores(tokens, _OUTSIDE_COST))])
    boundary = np.maximum(tokens[WORD_END], -fixed(_UNMARKED_END_COST))
    ready = around
    best = 0  # for the text so far and the whole clip, beside a clip with none of it
    trail = []
    for patterns in words:
        reached = patterns.advance(tokens, ready[:-1] + steps)
        ends = patterns.finished(reached)[:, :-1] + boundary  # patterns by steps
        paths = ends.max(axis=0)
        ended = np.concatenate([[NO_PATH], score_of(paths)])
        spoken = np.maximum.accumulate(ended - between) + between
        skip = fixed(_SKIP_COST + _SKIP_COST_PER_PHONE * len(sounds(patterns.items[0].way)))
        as_last = ended - around
        closing = int(as_last.argmax()) - 1 if as_last.max() > best - skip else None
        best = max(as_last.max(), best - skip)
        which, is_spoken = ends.argmax(axis=0), spoken > ready - skip
        trail.append(_Choices(patterns, ready, paths, which, ended - between, is_spoken, closing))
        ready = np.maximum(spoken, ready - skip)
    return _trace_back(trail, np.flatnonzero(log_probs.argmax(axis=1) == WORD_END))


def _trace_back(trail: list[_Choices], boundaries: Ints) -> list[Hit | None]:
    hits: list[Hit | None] = []
    until = end = len(trail[0].paths)
    for word in reversed(trail):
        last = word.closing
        if until < end:
            last = int(word.done[: until + 1].argmax()) - 1 if word.is_spoken[until] else None
        if last is None:
            hits.append(None)
            continue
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


def locate_words(hearing: Hearing, lang: str, hits: Sequence[Hit | None]) -> list[Found | None]:
    """Align each word after the one before it."""
    found: list[Found | None] = []
    previous = None
    for hit in hits:
        found.append(locate(hearing, lang, hit, hearing.tokens.end, previous) if hit else None)
        previous = found[-1] or previous
    return [with_joined_syllables(previous)] if len(hits) == 1 and previous else found


def speech_between(earlier: Found, later: Found) -> range | None:
    """The frames of a syllable or more that belongs to neither word."""
    hearing = later.hearing
    sounding = earlier.end + np.flatnonzero(hearing.is_sounding(earlier.end, later.start))
    if len(sounding) < _EXTRA_FRAMES:
        return None
    vowels = IS_VOWEL[hearing.frames[earlier.end : later.start].argmax(axis=1)]
    # A drawn-out or badly placed word leaves frames over too, but no phones.
    heard = hearing.tokens[earlier.hit.first : later.hit.last + 1].argmax(axis=1)
    phones = np.count_nonzero(IS_PHONE[heard] & (np.diff(heard, prepend=-1) != 0))
    expected = sum(len(sounds(found.hit.pattern.said)) for found in (earlier, later))
    if vowels.sum() < _EXTRA_VOWEL_FRAMES or phones < expected + _EXTRA_PHONES:
        return None
    return range(sounding[0], sounding[-1] + 1)
