"""Which letters of a word spell each of its sounds."""

import functools
import itertools
import unicodedata
from collections.abc import Iterable, Iterator

from liveclf.lexicon.phones import VOWELS, Pronunciation, plain
from liveclf.practice.guide import guide

Span = tuple[int, int]
"""From the first letter to just after the last, as indexes into the word."""

# What each departure from the known spellings costs. A known spelling costs nothing.
_SILENT, _SILENT_E = 1.0, 0.5
_ODD_LETTER, _ODD_KIND = 1.4, 3.0  # for another vowel or consonant; for one in place of the other
_NO_LETTER = 1.6
_VOWEL_LETTERS = "aeiouy"


def _bare(word: str) -> str:
    """In lower case and without accents, with one character for each of the word's."""
    return "".join(unicodedata.normalize("NFD", letter.lower())[0] for letter in word)


def _steps(text: str, phones: Pronunciation, lang: str) -> Iterator[tuple[int, int, float]]:
    """The ways to go on: how many letters and how many phones each takes, and its cost."""
    for count in range(1, min(2, len(phones)) + 1):
        for spelling in guide(lang).spellings.get(" ".join(phones[:count]), "").split():
            if text.startswith(spelling):
                yield len(spelling), count, 0.0
    if text[:1].isalpha():
        if phones:
            same_kind = (text[0] in _VOWEL_LETTERS) == (phones[0] in VOWELS)
            yield 1, 1, _ODD_LETTER if same_kind else _ODD_KIND
        yield 1, 0, _SILENT_E if text[0] == "e" else _SILENT
    elif text:
        yield 1, 0, 0.0
    if phones:
        yield 0, 1, _NO_LETTER


def letters_of(word: str, phones: Pronunciation, lang: str) -> list[Span]:
    """A span for each phone. Silent letters are in none, and the sounds of an x share one."""
    text = _bare(word)
    sounds = plain(phones)

    @functools.cache
    def best(letter: int, phone: int) -> tuple[float, tuple[Span, ...]]:
        """The cheapest reading of the rest, and its cost."""
        readings = []
        for letters, count, cost in _steps(text[letter:], sounds[phone:], lang):
            later_cost, later = best(letter + letters, phone + count)
            readings.append((cost + later_cost, ((letter, letter + letters),) * count + later))
        return min(readings, key=lambda reading: reading[0], default=(0.0, ()))

    return [_whole_letters(word, span) for span in best(0, 0)[1]]


def _whole_letters(word: str, span: Span) -> Span:
    """At least one letter, with any accent that is written separately."""
    first, end = span
    if first == end:
        first = min(first, len(word) - 1)
        end = first + 1
    while end < len(word) and unicodedata.combining(word[end]):
        end += 1
    return first, end


def silent_letter(word: str, spans: list[Span], before: int, phone: str, lang: str) -> Span | None:
    """The silent letter, just before the phone `before`, that would be read as `phone`."""
    first = spans[before - 1][1] if before else 0
    end = spans[before][0] if before < len(spans) else len(word)
    spellings = guide(lang).spellings.get(plain([phone])[0], "").split()
    return next(((i, i + 1) for i in range(first, end) if _bare(word[i]) in spellings), None)


def pieces(word: str, marked: Iterable[Span]) -> list[tuple[str, bool]]:
    """The word in runs of letters, each with whether it is marked."""
    inside = {i for first, end in marked for i in range(first, end)}
    runs = itertools.groupby(range(len(word)), inside.__contains__)
    return [("".join(word[i] for i in run), is_marked) for is_marked, run in runs]


def bracketed(word: str, marked: Iterable[Span]) -> str:
    """For plain text: [th]in."""
    return "".join(f"[{text}]" if is_marked else text for text, is_marked in pieces(word, marked))
