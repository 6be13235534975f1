"""When the checker runs, and on which steps. It follows from the CNN's output alone."""

import math
from dataclasses import dataclass

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import WORD_END
from liveclf.lexicon.language import language
from liveclf.lexicon.wordlist import WordList
from liveclf.search.found import Found

_SHORT_LIST, _MOST_RAISED = 12, 2.0  # words, and a factor
# All in steps of 30 ms.
_MOST_BEFORE, _LEAST_BEFORE, _AFTER = 38, 22, 18  # the decoder's context around the CNN's hits
_LONGEST_WAIT = 64  # so that a word inside talk is out within about two seconds
_PAUSE, _PAUSE_AFTER_LONE_WORD = 8, 2
_START_MARGIN, _END_MARGIN = 4, 8  # where a window cuts speech, a word may be part of a longer one
_QUIET_LEAD = 6  # silence that is kept before the first sound


@dataclass(frozen=True)
class WorthChecking:
    """The CNN's probability of a word from which the checker listens."""

    alone: float
    in_talk: float

    @classmethod
    def of(cls, words: WordList) -> WorthChecking:
        """A long list can ask more in talk: the windows of its many suspects take in the rest."""
        usual = language(words.lang).worth_checking
        raised = math.sqrt(max(1, len(words.targets) / _SHORT_LIST))
        return cls(usual, usual * min(raised, _MOST_RAISED))

    def holds(self, found: Found) -> bool:
        return found.said_p >= (self.alone if found.is_alone else self.in_talk)


WORTH_CHECKING_TRANSCRIBED = WorthChecking(0.05, 0.05)
"""Above any list's: a recogniser points out what the CNN barely hears."""


@dataclass(frozen=True)
class Request:
    steps: range
    trusted: range
    """The steps within which a word must lie to be judged in this window."""
    new_from: int
    """A word that ends before this step was judged in an earlier window."""
    suspects: list[Found]
    """What the CNN found there."""
    shortened: bool
    """Whether the checker may pass over parts of pauses and held sounds."""


class Schedule:
    """Follows one stretch of speech."""

    def __init__(self, hearing: Hearing, worth_checking: WorthChecking) -> None:
        self._worth_checking = worth_checking
        self._hearing = hearing
        self._checked_until = 0
        self.waiting: list[Found] = []

    def add(self, rated: list[Found]) -> None:
        self.waiting += filter(self._worth_checking.holds, rated)

    def due(self, heard_until: int, quiet_steps: int, at_once: bool = False) -> Request | None:
        """`quiet_steps` have passed since the last sound. `at_once` leaves nothing waiting."""
        if not self.waiting:
            return None
        is_alone = max(self.waiting, key=lambda found: found.said_p).is_alone
        is_paused = at_once or quiet_steps >= (_PAUSE_AFTER_LONE_WORD if is_alone else _PAUSE)
        ends = [found.hit.last for found in self.waiting]
        if not is_paused and heard_until - min(ends) < _LONGEST_WAIT:
            return None
        end = min(heard_until, max(ends) + _AFTER)
        trusted_end = end if is_paused and end == heard_until else end - _END_MARGIN
        suspects = [found for found in self.waiting if found.hit.last < trusted_end]
        self.waiting = [found for found in self.waiting if found.hit.last >= trusted_end]
        first, trusted_first = self._opening(min(found.hit.first for found in suspects))
        new_from, self._checked_until = self._checked_until, trusted_end
        trusted = range(trusted_first, trusted_end)
        # A lone word is heard whole, since a vowel's length may be all that tells it from another.
        return Request(range(first, end), trusted, new_from, suspects, shortened=not is_alone)

    def _opening(self, word_start: int) -> tuple[int, int]:
        """The window's first step, and the first at which a word may start."""
        first = max(0, word_start - _MOST_BEFORE)
        size = self._hearing.frames_per_step
        sounding = self._hearing.is_sounding(first * size, (word_start + 1) * size)
        silent_steps = int(sounding.argmax() if sounding.any() else len(sounding)) // size
        if first and silent_steps < _START_MARGIN:
            # Half a word at the start leads the decoder astray, so cut where one ends.
            first += int(
                self._hearing.tokens[first : word_start - _LEAST_BEFORE][:, WORD_END].argmax()
            )
            return first, first + _START_MARGIN
        first += max(0, silent_steps - _QUIET_LEAD)
        return first, first
