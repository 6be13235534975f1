"""How a language's sounds are named to a learner: by key words, from `languages/`."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liveclf.lexicon.phones import table
from liveclf.lexicon.spelling import normalise


def read_data(name: str) -> dict[str, Any]:
    """One of this package's own TOML files."""
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Guide:
    """`languages/en.toml` explains each field. A key word is never the word to `avoid`."""

    name: str
    chart_front: list[str]
    chart_back: list[str]
    everyday_words: str
    key_words: dict[str, str]
    other_key_words: dict[str, str]
    other_sounds: dict[str, str]
    spellings: dict[str, str]

    def key(self, phone: str, avoid: str = "") -> tuple[str, str]:
        """The usual letters for one of the language's own sounds, and a word that has it."""
        letters, first, second = self.key_words[phone].split()
        return letters, second if first == normalise(avoid) else first

    def label(self, phone: str) -> str:
        """For a table: th as in thin."""
        if phone in self.other_sounds:
            return self.other_sounds[phone]
        return " as in ".join(self.key(phone))

    def phrase(self, phone: str, avoid: str = "") -> str:
        """For a sentence: the "th" in "thin"."""
        if phone in self.other_sounds:
            return self.other_sounds[phone]
        letters, word = self.key(phone, avoid)
        return f'the "{letters}" in "{word}"'

    def manner(self, phone: str, letters: str, avoid: str) -> str:
        """How to say those letters: as in "thin", or like the "z" in "zoo"."""
        examples = table(self.other_key_words.get(phone, ""))
        if phone in self.key_words:
            examples |= [self.key(phone, avoid)]
        if (word := examples.get(letters)) and word != normalise(avoid):
            return f'as in "{word}"'
        return f"like {self.phrase(phone, avoid)}"


@functools.cache
def guide(lang: str) -> Guide:
    return Guide(**read_data(f"languages/{lang}"))
