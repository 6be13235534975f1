"""Find the listed words in a transcript, however it spelt or divided them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from liveclf.lexicon.phones import plain
from liveclf.lexicon.spelling import in_dictionary, normalise, pronounce
from liveclf.search.patterns import Pattern, Patterns
from liveclf.spotting.text_evidence import spellings
from liveclf.transcription.recogniser import WrittenWord

_MORE_PARTS = 2  # into which a word may have been split, beyond its own
_MISSPELT_PERCENT = 70  # how alike two spellings are
_NEAREST_SPELLINGS = 2
_LONG_WORD = 5  # letters; a shorter word is like too many others


@dataclass(frozen=True)
class Mention:
    """Some written words that may be one form of a listed word."""

    pattern: Pattern
    first: int
    end: int
    likeness: float
    """From 0 to 1, for the same letters."""
    is_exact: bool
    """Whether they are that form, as the list spells it or in digits."""

    may_be_misspelt: bool = False
    """Whether they may be no real words, but the recogniser's attempt at this one."""

    def meets(self, other: Mention) -> bool:
        return self.first < other.end and other.first < self.end


def _bare(text: str) -> str:
    """Without accents, hyphens or punctuation. "We'll" stays apart from "well"."""
    decomposed = unicodedata.normalize("NFKD", normalise(text))
    return re.sub(r"[^\w' ]|(?<!\w)'|'(?!\w)", "", decomposed)


def letters_of(text: str) -> str:
    return _bare(text).replace(" ", "")


class Mentions:
    def __init__(self, patterns: Patterns) -> None:
        self._lang = patterns.lang
        self._by_letters: dict[str, Pattern] = {}
        self._by_sound = {plain(pattern.way): pattern for pattern in reversed(patterns.items)}
        for pattern in patterns.items:  # a listed word comes before another's form
            for text in spellings(pattern, self._lang):
                self._by_letters.setdefault(letters_of(text), pattern)
        parts = (len(re.split("[ -]", pattern.form)) for pattern in patterns.items)
        self._longest_run = max(parts, default=0) + _MORE_PARTS

    def within(self, words: Sequence[WrittenWord]) -> list[Mention]:
        """Each listed word has a written one at most once."""
        mentions = [
            mention
            for first in range(len(words))
            for end in range(first + 1, min(first + self._longest_run, len(words)) + 1)
            for mention in self._of_run(words, first, end)
        ]
        chosen: list[Mention] = []
        for mention in sorted(mentions, key=lambda m: (-m.likeness, m.end - m.first)):
            if not any(
                old.pattern.target is mention.pattern.target and old.meets(mention)
                for old in chosen
            ):
                chosen.append(mention)
        return chosen

    def _of_run(self, words: Sequence[WrittenWord], first: int, end: int) -> Iterator[Mention]:
        texts = [letters_of(word.text) for word in words[first:end]]
        letters = "".join(texts)
        parts = end - first
        if letters.isdecimal() and parts == 1:
            ways = map(plain, pronounce([letters], self._lang)[letters])
            if number := next(filter(None, map(self._by_sound.get, ways)), None):
                yield Mention(number, first, end, 1.0, True)
                return
        for text, percent, _ in process.extract(
            letters,
            self._by_letters.keys(),
            scorer=fuzz.ratio,
            score_cutoff=_MISSPELT_PERCENT,
            limit=_NEAREST_SPELLINGS,
        ):
            pattern = self._by_letters[text]
            is_exact = text == letters and parts <= len(re.split("[ -]", pattern.form))
            is_odd = not is_exact and len(text) >= _LONG_WORD and not self._are_known(texts)
            yield Mention(pattern, first, end, percent / 100, is_exact, is_odd)

    def _are_known(self, texts: list[str]) -> bool:
        """In a language without a dictionary, none is."""
        return len(in_dictionary(set(texts), self._lang)) == len(set(texts))
