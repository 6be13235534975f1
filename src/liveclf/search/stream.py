"""Find listed words in token probabilities, as each word ends."""

import numpy as np

from liveclf.search.patterns import NO_PATH, START_MASK, Hit, Patterns, fixed, hit_from, score_of
from liveclf.units import Floats, Ints

_BEAM = 5.0  # a path this far below the best that ends with it is no rival
_LEAD = 0.5  # a path still under way must be this much better to hold a finished word back
_MAX_WAIT = 20  # steps
_NODES_BY_STEPS = 800_000  # at once: in a shorter time, less of a large tree is reached


class Search:
    """Follows one stretch of speech."""

    def __init__(self, patterns: Patterns, first_step: int = 0) -> None:
        self._patterns = patterns
        self._paths: Ints = np.full(patterns.size, NO_PATH)
        self._opening = 0  # the stretch's start counts as a boundary
        self._step = first_step
        self._waiting: dict[str, Hit] = {}
        self._decided: dict[str, Hit] = {}

    def feed(self, log_probs: Floats) -> dict[int, list[Hit]]:
        """By the step at which they were decided: rival hits, one for each form, best first."""
        tokens = self._patterns.token_scores(log_probs)
        decided: dict[int, list[Hit]] = {}
        size = max(16, _NODES_BY_STEPS // self._patterns.size)
        for at in range(0, len(log_probs), size):
            decided |= self._advance(tokens[:, at : at + size])
        return decided

    def _advance(self, tokens: Ints) -> dict[int, list[Hit]]:
        """`tokens` is tokens by steps."""
        patterns = self._patterns
        steps = self._step + np.arange(tokens.shape[1])
        opening = patterns.opening(tokens, self._opening)
        reached = patterns.advance(tokens, opening[:-1] + steps, self._paths)
        numbers, ends = patterns.closed(reached, tokens)
        ending = ends > score_of(ends.max(axis=0, initial=NO_PATH // 2)) - fixed(_BEAM)
        decided = {}
        for t, any_ending in enumerate(np.count_nonzero(ending, axis=0).tolist()):
            if any_ending:
                for i in np.flatnonzero(ending[:, t]).tolist():
                    hit = hit_from(patterns.items[numbers[i]], int(ends[i, t]), self._step + t)
                    self._consider(hit)
            if self._waiting and self._is_settled(reached.paths[2:, t + 1], self._step + t):
                decided[self._step + t] = self.finish()
        self._paths = reached.paths[reached.rows, -1]
        self._opening = int(opening[-1])
        self._step += len(steps)
        return decided

    def _consider(self, hit: Hit) -> None:
        word = hit.pattern.form
        rival = self._waiting.get(word) or self._decided.get(word)
        is_new = rival is None or (word not in self._waiting and hit.first >= rival.last)
        if is_new or (rival and hit.score > rival.score):
            self._waiting[word] = hit

    def _is_settled(self, paths: Ints, step: int) -> bool:
        """Whether no path over this speech can still do better, as "forward" may after "four"."""
        best = max(self._waiting.values(), key=lambda hit: hit.score)
        better = paths[paths > fixed(best.score + _LEAD)]
        return step - best.last >= _MAX_WAIT or not ((better & START_MASK) <= best.first + 1).any()

    def finish(self) -> list[Hit]:
        hits, self._waiting = self._waiting, {}
        self._decided |= hits
        return sorted(hits.values(), key=lambda hit: -hit.score)
