"""Typical errors, from the language's record and a teacher's own file, applied to a word."""

import functools
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liveclf.errors import UsageError
from liveclf.lexicon import phones
from liveclf.lexicon.language import LANGUAGES, language
from liveclf.lexicon.phones import Pronunciation
from liveclf.lexicon.spelling import normalise
from liveclf.storage import tables


@dataclass(frozen=True)
class TypicalError:
    name: str
    tip: str
    changes: tuple[tuple[str, Pronunciation], ...]
    spelling: str
    """A regular expression that the word must match."""

    def fits(self, word: str) -> bool:
        return bool(re.search(self.spelling, normalise(word)))


def _error(entry: Any) -> TypicalError:
    if not isinstance(entry, dict) or not {"name", "tip", "changes"} <= entry.keys():
        raise ValueError("it needs name, tip and changes")
    if unknown := entry.keys() - {"name", "tip", "changes", "spelling"}:
        raise ValueError(f"{min(unknown)!r} is not a known key")
    changes = []
    for change in entry["changes"] if isinstance(entry["changes"], list) else [entry["changes"]]:
        sides = [
            phones.sounds(p for token in side.split() for p in phones.from_ipa(token))
            for side in str(change).split(">")
        ]
        if len(sides) != 2 or len(sides[0]) != 1:
            raise ValueError(f"{change!r} is not of the form 'w > v'")
        changes.append((sides[0][0], sides[1]))
    spelling = re.compile(str(entry.get("spelling", ""))).pattern
    return TypicalError(str(entry["name"]).lower(), str(entry["tip"]), tuple(changes), spelling)


def _read(path: Path, lang: str) -> tuple[TypicalError, ...]:
    where = ""
    errors = []
    try:
        sections = tomllib.loads(tables.read_text(path))
        if sections.keys() - set(LANGUAGES) or not isinstance(sections.get(lang, []), list):
            headings = " or ".join(f"[[{code}]]" for code in LANGUAGES)
            raise ValueError(f"each error must start with {headings}")
        for number, entry in enumerate(sections.get(lang, []), 1):
            where = f", [[{lang}]] number {number}"
            errors.append(_error(entry))
    except (ValueError, re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"{path}{where}: {error}. Correct it, or leave out --errors.") from None
    return tuple(errors)


@functools.cache
def _built_in(lang: str) -> tuple[TypicalError, ...]:
    return tuple(map(_error, language(lang).errors))


def typical_errors(lang: str, extra: Path | None = None) -> tuple[TypicalError, ...]:
    """A teacher's come first, so that their names and tips win."""
    return (_read(extra, lang) if extra else ()) + _built_in(lang)


def slips(
    word: str, way: Pronunciation, errors: Iterable[TypicalError]
) -> Iterator[tuple[TypicalError, Pronunciation]]:
    """Each way of saying the word with one typical error."""
    for error in errors:
        for expected, said in error.changes:
            if expected in way and error.fits(word):
                for i, phone in enumerate(way):
                    if phone == expected and phones.sounds(
                        slip := (*way[:i], *said, *way[i + 1 :])
                    ):
                        yield error, slip
