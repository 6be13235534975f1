"""Notice that a hit is part of a longer word, as "ball" is in "football" and "ballroom".

The CNN hears a boundary inside most compounds, so only a lexicon can tell.
"""

from collections.abc import Callable, Collection

import numpy as np

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import NUMBER
from liveclf.lexicon import cmudict
from liveclf.lexicon.language import language
from liveclf.lexicon.phones import Pronunciation
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.search.align import frame_scores
from liveclf.search.patterns import Hit, Patterns, fixed, gap_scores

_LOOK_BACK, _MAX_WAIT = 30, 15  # steps
_PAUSE = 14  # frames of silence; a stop's closure is shorter
_LOWEST = -1.0  # the score, in nats, from which the other part counts as said
_MOST = 100  # a part of more words than this, such as "son", goes with almost anything

_LookUp = Callable[[str, Collection[Pronunciation]], tuple[Pronunciation, ...]]


class LongerWords:
    def __init__(self, words: WordList) -> None:
        self._lang = words.lang
        self._has_dictionary = language(words.lang).dictionary is not None
        self._parts: dict[tuple[Target, _LookUp], Patterns | None] = {}

    def _other_parts(self, hit: Hit, look_up: _LookUp) -> Patterns | None:
        """Looked up when the word is first heard, so that a long list starts no slower."""
        if (key := (target := hit.pattern.target, look_up)) not in self._parts:
            ways = look_up(normalise(target.word), target.ways) if self._has_dictionary else ()
            listed = WordList((Target(target.word, ways),), self._lang, ())
            self._parts[key] = Patterns.of(listed) if 0 < len(ways) <= _MOST else None
        return self._parts[key]

    def end_in(self, hearing: Hearing, hit: Hit) -> bool:
        if not (hit.first and (patterns := self._other_parts(hit, cmudict.beginnings))):
            return False
        frame = hit.first * hearing.frames_per_step
        if not hearing.is_sounding(frame - _PAUSE, frame).any():
            return False
        tokens = patterns.token_scores(hearing.tokens[max(0, hit.first - _LOOK_BACK) : hit.first])
        paths = patterns.finished(patterns.advance(tokens, patterns.opening(tokens, 0)[:-1]))
        # Only blanks and the mistaken boundary may lie between the two parts.
        rest = np.cumsum(gap_scores(tokens)[::-1])[::-1]
        return bool((paths + np.append(rest, 0)).max() > fixed(_LOWEST))

    def start_with(self, hearing: Hearing, hit: Hit, heard_until: int) -> bool | None:
        """None while the speech runs on as a longer word would. Most words need no such wait."""
        after = hearing.frames[
            (hit.last + 1) * hearing.frames_per_step - 1 : heard_until * hearing.frames_per_step
        ]
        if not after[0].argmax() or not (patterns := self._other_parts(hit, cmudict.endings)):
            return False
        # From the boundary's own step, so that there is at least one.
        tokens = patterns.token_scores(hearing.tokens[hit.last : heard_until])
        entry = np.concatenate([[0], np.cumsum(gap_scores(tokens))])
        reached = patterns.advance(tokens, entry[:-1])
        spoken = np.flatnonzero(np.append(after.argmax(axis=1), 0) == 0)[0]
        if patterns.finished(reached)[:, : spoken // hearing.frames_per_step + 4].max() > fixed(
            _LOWEST
        ):
            return True
        if spoken < len(after) or heard_until - hit.last > _MAX_WAIT:
            return False
        # A sound shows in the frames a little before its token comes.
        firsts = [NUMBER[pattern.said[0]] for pattern in patterns.items]
        is_starting = frame_scores(after[-1:], patterns.likeness)[0, firsts].max() > 2 * _LOWEST
        is_under_way = reached.paths[2:, -1].max() > fixed(_LOWEST)
        return None if is_under_way or (is_starting and entry[-1] > fixed(_LOWEST)) else False
