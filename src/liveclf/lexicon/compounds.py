"""What may come before or after a word inside a longer one, as it sounds."""

import functools
import gzip
import re

from liveclf.lexicon import cmudict, phones, spelling
from liveclf.lexicon.language import language
from liveclf.lexicon.phones import Pronunciation
from liveclf.lexicon.wordlist import Target
from liveclf.storage.shipped import shipped

_MOST = 100  # a part of more words than this, such as "son", goes with almost anything
_SHORTEST = 4  # letters; a shorter Dutch part is too like a syllable of the next word


@functools.cache
def _listed(file: str) -> str:
    """Each compound's two parts, between line ends."""
    return "\n" + gzip.decompress((shipped() / file).read_bytes()).decode()


def _said(parts: list[str], lang: str) -> tuple[Pronunciation, ...]:
    parts = [part for part in parts if len(part) >= _SHORTEST]
    ways = spelling.pronounce(parts, lang).values() if len(parts) <= _MOST else ()
    return tuple(dict.fromkeys(phones.sounds(way) for its in ways for way in its))


def _if_few(ways: tuple[Pronunciation, ...]) -> tuple[Pronunciation, ...]:
    return ways if len(ways) <= _MOST else ()


def beginnings(target: Target, lang: str) -> tuple[Pronunciation, ...]:
    """Such as foot for ball."""
    word = spelling.normalise(target.word)
    if file := language(lang).compounds:
        text = _listed(file)
        ends = (match.start() for match in re.finditer(f" {re.escape(word)}\n", text))
        return _said([text[text.rfind("\n", 0, end) + 1 : end] for end in ends], lang)
    return _if_few(cmudict.beginnings(word, target.ways)) if language(lang).dictionary else ()


def endings(target: Target, lang: str) -> tuple[Pronunciation, ...]:
    """Such as room for ball."""
    word = spelling.normalise(target.word)
    if file := language(lang).compounds:
        return _said(re.findall(f"\n{re.escape(word)} (.+)", _listed(file)), lang)
    return _if_few(cmudict.endings(word, target.ways)) if language(lang).dictionary else ()
