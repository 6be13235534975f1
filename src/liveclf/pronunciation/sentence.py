"""A recording judged against its text: each word, and the whole."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liveclf.events import Verdict, Word
from liveclf.lexicon.phones import VOWELS, sounds
from liveclf.lexicon.wordlist import Target
from liveclf.pronunciation.stress import Stress

SHORTEST_PAUSE = 0.3
"""In seconds. A shorter silence may be the closure of a stop."""


@dataclass(frozen=True)
class ScoredWord(Word):
    stress: Stress | None = None
    """For a word of several syllables."""

    @classmethod
    def of(cls, word: Word, stress: Stress | None) -> ScoredWord:
        return cls(**{k: value for k, value in vars(word).items() if k != "type"}, stress=stress)


@dataclass(frozen=True)
class Between:
    """A stretch between two words of the text, in seconds."""

    start: float
    end: float
    before: int
    """The index of the next word."""


@dataclass(frozen=True)
class Scored:
    text: Sequence[Target]
    words: list[ScoredWord | None]
    """None for a word that was not spoken."""
    extra: list[Between]
    """Speech that was put into the text."""

    @property
    def spoken(self) -> list[ScoredWord]:
        return [word for word in self.words if word]

    @property
    def verdict(self) -> Verdict:
        verdicts = {word.verdict if word else "wrong" for word in self.words}
        if "wrong" in verdicts or self.extra:
            return "wrong"
        return "unsure" if "unsure" in verdicts else "right"

    @property
    def accuracy(self) -> float:
        """The expected share of the text's phones that were said rightly."""
        errors: list[float] = []
        for target, word in zip(self.text, self.words, strict=True):
            if word:
                errors += [phone.error_p or 0 for phone in word.phones]
            else:
                errors += [1] * len(sounds(target.ways[0]))
        return round(1 - float(np.mean(errors)), 3)

    @property
    def completeness(self) -> float:
        """The share of the words that were spoken."""
        return round(len(self.spoken) / len(self.words), 3)

    @property
    def syllables_per_s(self) -> float | None:
        """From the first word's start to the last word's end, pauses included."""
        if not (spoken := self.spoken) or spoken[-1].end <= spoken[0].start:
            return None
        syllables = sum(phone.phone in VOWELS for word in spoken for phone in word.phones)
        return round(syllables / (spoken[-1].end - spoken[0].start), 2)

    @property
    def pauses(self) -> list[Between]:
        filled = {extra.before for extra in self.extra}
        spoken = [(i, word) for i, word in enumerate(self.words) if word]
        return [
            Between(earlier.end, later.start, i)
            for (_, earlier), (i, later) in itertools.pairwise(spoken)
            if later.start - earlier.end >= SHORTEST_PAUSE and i not in filled
        ]
