"""The listed words as a tree of tokens, and the best path to each through phone probabilities.

A word's score is the log probability of its best path, from one word boundary to the next, less
that of the best free path: 0 when the model heard exactly that word, and lower the more it has to
be overruled. Scores are integers, so that the cut of the stream into blocks cannot change a sum.
"""

from dataclasses import dataclass, replace

import numpy as np

from liveclf.acoustic.tokens import BLANK, NUMBER, TOKENS, WORD_END
from liveclf.lexicon.likeness import likeness
from liveclf.lexicon.phones import BOUNDARY, Pronunciation, plain, stressed_vowel, without_stress
from liveclf.lexicon.typical_errors import slips
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.units import Floats, Ints

SLIP_COST = 2.0
"""For a word said with a typical error."""
_BRITISH_COST = 0.7
_FORM_COST = 1.0  # the word itself is said more often than its plural
_BREAK_COST = 3.0  # for a word boundary heard inside a word
_UNMARKED_START_COST = 5.0  # for a word with no boundary heard before it
_FLOOR = 0.002  # no single sound may decide a word's fate
_LEEWAY, _LEEWAY_PER_PHONE, _MOST_LEEWAY = 4.5, 1.3, 15  # how far below the best a hit may be
_UNHEARD_COST = 1.5  # for a sound that may lie beyond a clip's end

# A path is one int64: its score in the high bits, and the step it began at in the low ones.
# Taking maxima then carries each path's start along for free.
_START_BITS = 28
START_MASK = (1 << _START_BITS) - 1
_NAT = 64 << _START_BITS
NO_PATH = -(1 << 60)


def fixed(nats: float) -> int:
    return round(nats * 64) << _START_BITS


def gap_scores(tokens: Ints) -> Ints:
    """Each step's score as a blank or a boundary."""
    return np.asarray(np.maximum(tokens[BLANK], tokens[WORD_END]))


def outside_scores(tokens: Ints, stray_cost: float) -> Ints:
    """Each step's score if no word holds it: a blank, a boundary or a stray sound."""
    return np.asarray(np.maximum(gap_scores(tokens), -fixed(stray_cost)))


def score_of(paths: Ints) -> Ints:
    return paths & ~START_MASK


@dataclass(frozen=True)
class Pattern:
    target: Target
    form: str
    """The word itself, or the form of it that this is."""
    way: Pronunciation
    """The correct pronunciation."""
    said: Pronunciation
    """The same, or with one typical error. Neither has stress marks."""
    stressed: int | None
    cost: float

    @property
    def is_form(self) -> bool:
        return self.form != self.target.word


@dataclass(frozen=True)
class Hit:
    pattern: Pattern
    score: float
    first: int
    """The step of the first phone."""
    last: int
    """The step of the closing boundary."""

    def meets(self, other: Hit) -> bool:
        """Whether their sounds share any step."""
        return max(self.first, other.first) < min(self.last, other.last)


def _patterns(words: WordList) -> list[Pattern]:
    """A variant that is another listed word is left to that word."""

    def pattern(target: Target, way: Pronunciation, cost: float) -> Pattern:
        return Pattern(
            target, target.word, without_stress(way), without_stress(way), stressed_vowel(way), cost
        )

    usual = [pattern(target, way, 0) for target in words.targets for way in target.ways]
    listed = {plain(pattern.way) for pattern in usual}
    british = [pattern(t, t.british, _BRITISH_COST) for t in words.targets if t.british]
    slipped = [
        replace(right, said=said, cost=right.cost + SLIP_COST)
        for right in usual + british
        for _, said in slips(right.target.word, right.way, words.errors)
    ]
    heard = [
        replace(pattern(t, t.ways[0], 0), said=said)
        for t in words.targets
        for said in t.heard
        if said not in t.ways
    ]
    forms = [
        replace(pattern(target, way, _FORM_COST), form=form.text)
        for target in words.targets
        for form in target.forms
        for way in form.ways
    ]
    variants = british + forms + slipped
    return usual + heard + [variant for variant in variants if plain(variant.said) not in listed]


@dataclass(frozen=True)
class Reached:
    """The best paths before the first of some steps and after each, in the nodes that have any."""

    paths: Ints
    """Row 0 stands for every other node, and row 1 is the root."""
    rows: Ints
    """Each node's row."""


class Patterns:
    """One pass scores every word, and words that begin alike share the work."""

    @classmethod
    def of(cls, words: WordList, extra_leeway: float = 0) -> Patterns:
        return cls(_patterns(words), words.lang, extra_leeway)

    def __init__(self, items: list[Pattern], lang: str, extra_leeway: float = 0) -> None:
        """`extra_leeway`, in nats, lets poorer hits through for a checker to judge."""
        self._extra_leeway = extra_leeway
        self.items = items
        self.lang = lang
        self.likeness = likeness(TOKENS, lang, lenient=True)
        self._costs = np.array([fixed(pattern.cost) for pattern in self.items], np.int64)
        paths = [self._path(pattern.said) for pattern in self.items]
        prefixes = sorted(
            {path[:n] for path in paths for n in range(len(path) + 1)} | {()},
            key=lambda p: (len(p), p),
        )
        node = {prefix: i for i, prefix in enumerate(prefixes)}
        self.size = len(prefixes)
        self._ends = np.array([node[path] for path in paths], int)
        self._lowest = np.array([self._lowest_for(len(path)) for path in paths], np.int64)
        self._levels = []
        for depth in range(1, len(prefixes[-1]) + 1):
            level = [prefix for prefix in prefixes if len(prefix) == depth]
            self._levels.append(np.array([(node[p], node[p[:-1]], p[-1]) for p in level]))

    def _lowest_for(self, phones: int) -> int:
        """The least score that is worth a look. A long word stays distinct with more lost."""
        leeway = min(_LEEWAY + _LEEWAY_PER_PHONE * phones, _MOST_LEEWAY)
        return fixed(-leeway - self._extra_leeway)

    def is_within_usual_leeway(self, hit: Hit) -> bool:
        lowest = self._lowest_for(len(self._path(hit.pattern.said)))
        return fixed(hit.score - self._extra_leeway) >= lowest

    def _path(self, said: Pronunciation) -> tuple[int, ...]:
        """Token numbers, raised by the token count where a boundary may freely follow."""
        pairs = zip(said, (*said[1:], None), strict=True)
        return tuple(
            NUMBER[p] + len(TOKENS) * (then == BOUNDARY) for p, then in pairs if p != BOUNDARY
        )

    def token_scores(self, log_probs: Floats) -> Ints:
        """Tokens by steps, relative to each step's best."""
        probs = np.exp(log_probs, dtype=float) @ self.likeness
        nats = np.log(probs / probs.max(axis=1, keepdims=True) + _FLOOR)
        return np.ascontiguousarray(np.rint(nats.T * 64), np.int64) << _START_BITS

    def advance(self, tokens: Ints, entry: Ints, before: Ints | None = None) -> Reached:
        """`entry` is what starting a word at each step is worth.

        A path stays in a node through blanks and repeats. Less the running total of that, its
        recurrence is a running maximum, so the loop is over the tree's depth and not over time.
        A stream gives each node's path from `before`. Its hopeless paths are dropped, so that
        most of a long list costs nothing.
        """
        stay = np.maximum(tokens, tokens[BLANK])
        stay = np.concatenate(
            [
                np.maximum(stay, tokens[WORD_END] - fixed(_BREAK_COST)),
                np.maximum(stay, tokens[WORD_END]),
            ]
        )
        totals = np.zeros((len(stay), tokens.shape[1] + 1), np.int64)
        np.cumsum(stay, axis=1, out=totals[:, 1:])
        gains = np.concatenate([tokens, tokens]) - totals[:, 1:]
        paths, rows = np.empty((self.size + 1, totals.shape[1]), np.int64), np.zeros(self.size, int)
        paths[:2] = NO_PATH
        paths[1, :-1], rows[0], used = entry, 1, 2
        for depth, branches in enumerate(self._levels, 1):
            if before is not None:
                branches = branches[(rows[branches[:, 1]] > 0) | (before[branches[:, 0]] > NO_PATH)]
                if not len(branches):
                    continue
            nodes, parents, token = branches.T
            level = paths[used : used + len(nodes)]
            level[:, 0] = NO_PATH if before is None else before[nodes]
            np.add(paths[rows[parents], :-1], gains[token], out=level[:, 1:])
            np.maximum.accumulate(level, axis=1, out=level)
            level += totals[token]
            if before is not None:
                is_open = level >= self._lowest_for(depth)
                kept = is_open.any(axis=1)
                nodes = nodes[kept]
                level[: len(nodes)] = np.where(is_open[kept], level[kept], NO_PATH)
            rows[nodes] = np.arange(used, used := used + len(nodes))
        return Reached(paths[:used], rows)

    def opening(self, tokens: Ints, before: int) -> Ints:
        """What starting a word is worth before the first step, and after each step."""
        blanks = np.concatenate([[0], np.cumsum(tokens[BLANK])])
        marked = np.maximum(tokens[WORD_END], -fixed(_UNMARKED_START_COST)) - blanks[1:]
        return np.asarray(np.maximum.accumulate(np.concatenate([[before], marked])) + blanks)

    def finished(self, reached: Reached) -> Ints:
        """Each pattern's path to its last phone, before the first step and after each step."""
        return np.asarray(reached.paths[reached.rows[self._ends]] - self._costs[:, None])

    def closed(self, reached: Reached, tokens: Ints) -> tuple[Ints, Ints]:
        """Patterns by number, and their paths if ended at each step and still worth a look."""
        numbers = np.flatnonzero(rows := reached.rows[self._ends])
        ends = reached.paths[rows[numbers], :-1] + tokens[WORD_END] - self._costs[numbers, None]
        return numbers, np.where(ends >= self._lowest[numbers, None], ends, NO_PATH)

    def best_in(self, log_probs: Floats, first_step: int) -> Hit | None:
        """The best path of any pattern in those steps, however poor. None if they are too few."""
        tokens = self.token_scores(log_probs)
        entry = self.opening(tokens, 0)[:-1] + first_step + np.arange(len(log_probs))
        ends = self.finished(self.advance(tokens, entry))[:, :-1] + tokens[WORD_END]
        which, last = np.unravel_index(ends.argmax(), ends.shape)
        if ends[which, last] < NO_PATH // 2:
            return None
        return hit_from(self.items[which], int(ends[which, last]), first_step + int(last))

    def whole_clip(
        self, log_probs: Floats, first_step: int, stray_cost: float, cut_at: int
    ) -> list[Hit]:
        """Each pattern's best path in a clip in which any other sound costs up to `stray_cost`.

        From the step `cut_at`, anything may have been said.
        """
        tokens = self.token_scores(log_probs)
        unheard = tokens[:, max(0, cut_at - first_step) :]
        np.maximum(unheard, -fixed(_UNHEARD_COST), out=unheard)
        outside = outside_scores(tokens, stray_cost)
        so_far = np.concatenate([[0], np.cumsum(outside)])
        entry = so_far[:-1] + first_step + np.arange(len(outside))
        ends = self.finished(self.advance(tokens, entry)) + (so_far[-1] - so_far)
        paths, lasts = ends.max(axis=1).tolist(), (first_step + ends.argmax(axis=1)).tolist()
        return list(map(hit_from, self.items, paths, lasts, strict=True))


def hit_from(pattern: Pattern, path: int, last: int) -> Hit:
    return Hit(pattern, (path & ~START_MASK) / _NAT, path & START_MASK, last)
