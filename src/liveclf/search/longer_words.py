"""Notice that a hit is part of a longer word, as "ball" is in "football" and "ballroom".

The CNN hears a boundary inside most compounds, so only a lexicon can tell.
"""

from collections.abc import Callable

import numpy as np

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import NUMBER
from liveclf.lexicon import compounds
from liveclf.lexicon.language import language
from liveclf.lexicon.phones import Pronunciation
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.search.align import frame_scores
from liveclf.search.patterns import Hit, Patterns, fixed, gap_scores

_LOOK_BACK, _MAX_WAIT = 30, 15  # steps
_PAUSE = 14  # frames of silence; a stop's closure is shorter
_LOWEST = -1.0  # the score, in nats, from which the other part counts as said
_LOWEST_LISTED = -4.0  # the same for a listed compound, whose other part is a whole word
_NOT_A_COMPOUND = 0.2  # the chance that what sounds like "softball" was "soft ball"

_LookUp = Callable[[Target, str], tuple[Pronunciation, ...]]


class LongerWords:
    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._said_from = fixed(_LOWEST_LISTED if language(lang).compounds else _LOWEST)
        self._parts: dict[tuple[Target, _LookUp], Patterns | None] = {}

    def _other_parts(self, hit: Hit, look_up: _LookUp) -> Patterns | None:
        """Looked up when the word is first heard, so that a long list starts no slower."""
        if (key := (target := hit.pattern.target, look_up)) not in self._parts:
            ways = look_up(target, self._lang)
            listed = WordList((Target(target.word, ways),), self._lang, ())
            self._parts[key] = Patterns.of(listed) if ways else None
        return self._parts[key]

    def whole_word_p(self, hearing: Hearing, hit: Hit, heard_until: int) -> float:
        """The probability that the hit is no part of a longer word."""
        is_part = self.end_in(hearing, hit) or self.start_with(hearing, hit, heard_until)
        return _NOT_A_COMPOUND if is_part else 1.0

    def end_in(self, hearing: Hearing, hit: Hit) -> bool:
        frame = hit.first * hearing.frames_per_step
        if not hearing.is_sounding(frame - _PAUSE, frame).any():
            return False
        if not (patterns := self._other_parts(hit, compounds.beginnings)):
            return False
        first = max(hearing.first, hit.first - _LOOK_BACK)
        tokens = patterns.token_scores(hearing.tokens[first : hit.first])
        paths = patterns.finished(patterns.advance(tokens, patterns.opening(tokens, 0)[:-1]))
        # Only blanks and the mistaken boundary may lie between the two parts.
        rest = np.cumsum(gap_scores(tokens)[::-1])[::-1]
        return bool((paths + np.append(rest, 0)).max() > self._said_from)

    def start_with(self, hearing: Hearing, hit: Hit, heard_until: int) -> bool | None:
        """None while the speech runs on as a longer word would. Most words need no such wait."""
        after = hearing.frames[
            (hit.last + 1) * hearing.frames_per_step - 1 : heard_until * hearing.frames_per_step
        ]
        if not after[:1].argmax(axis=1).any():
            return False
        if not (patterns := self._other_parts(hit, compounds.endings)):
            return False
        # From the boundary's own step, so that there is at least one.
        tokens = patterns.token_scores(hearing.tokens[hit.last : heard_until])
        entry = np.concatenate([[0], np.cumsum(gap_scores(tokens))])
        reached = patterns.advance(tokens, entry[:-1])
        spoken = np.flatnonzero(np.append(after.argmax(axis=1), 0) == 0)[0]
        in_speech = patterns.finished(reached)[:, : spoken // hearing.frames_per_step + 4]
        if in_speech.max() > self._said_from:
            return True
        if spoken < len(after) or heard_until - hit.last > _MAX_WAIT:
            return False
        # A sound shows in the frames a little before its token comes.
        firsts = [NUMBER[pattern.said[0]] for pattern in patterns.items]
        is_starting = frame_scores(after[-1:], patterns.likeness)[0, firsts].max() > 2 * _LOWEST
        is_under_way = reached.paths[2:, -1].max() > fixed(_LOWEST)
        return None if is_under_way or (is_starting and entry[-1] > fixed(_LOWEST)) else False
