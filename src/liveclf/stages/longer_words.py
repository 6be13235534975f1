"""Notice that a hit is the end of a longer word, as "ball" is in "football".

The CNN hears a boundary inside most compounds, so only a lexicon can tell. The start of a longer
word gets no such check: the rest has not been said by the time that a word is due.
"""

import numpy as np

from liveclf.lexicon import spelling
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.model import TOKENS
from liveclf.stages.patterns import Hit, Patterns, hit_from
from liveclf.stages.track import Track
from liveclf.units import FRAMES_PER_STEP

_LOOK_BACK = 30  # steps
_PAUSE = 14  # frames of silence; a stop's closure is shorter
_LOWEST = -1.0
_MOST = 100  # an ending of more words than this, such as "son", follows almost anything


class LongerWords:
    def __init__(self, words: WordList) -> None:
        self._lang = words.lang
        self._beginnings: dict[Target, Patterns | None] = {}

    def _before(self, target: Target) -> Patterns | None:
        """Looked up when the word is first heard, so that a long list starts no slower."""
        if target not in self._beginnings:
            ways = spelling.beginnings(target.word, target.ways) if self._lang == "en" else ()
            listed = WordList((Target(target.word, ways),), self._lang, ())
            self._beginnings[target] = Patterns(listed, TOKENS) if 0 < len(ways) <= _MOST else None
        return self._beginnings[target]

    def end_in(self, track: Track, hit: Hit) -> bool:
        if not (hit.first and (patterns := self._before(hit.pattern.target))):
            return False
        frame = hit.first * FRAMES_PER_STEP
        if not track.frames[max(0, frame - _PAUSE) : frame].argmax(axis=1).any():
            return False
        tokens = patterns.token_scores(track.tokens[max(0, hit.first - _LOOK_BACK) : hit.first])
        paths = patterns.finished(patterns.advance(tokens, patterns.opening(tokens, 0)[:-1]))
        # Only blanks and the mistaken boundary may lie between the two parts.
        between = np.cumsum(np.maximum(tokens[0], tokens[-1])[::-1])[::-1]
        best = int((paths + np.append(between, 0)).max())
        return hit_from(hit.pattern, best, 0).score > _LOWEST
