"""Everything that differs between languages, as one record for each file in `languages/`."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liveclf.errors import UsageError

_FOLDER = Path(__file__).with_name("languages")
LANGUAGES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
DEFAULT_LANGUAGE = "en"


@dataclass(frozen=True)
class Voice:
    """One of espeak-ng's accents."""

    name: str
    symbols: str
    """What it writes beyond the shared symbols, as `written=phone` pairs."""


@dataclass(frozen=True)
class Language:
    """`languages/en.toml` explains each field."""

    code: str
    model_input: int
    worth_checking: float
    dictionary: str | None
    letter_model: str | None
    compounds: str | None
    weak_words: dict[str, str]
    own_words: dict[str, str]
    possessive: str | None
    keeps_accents: bool
    aspirates: bool
    typed_symbols: str
    split_diphthongs: str
    correct: str
    same_word: str
    per_mille: str
    espeak_names: str
    voice: Voice
    second_voice: Voice | None
    variants: list[dict[str, str]]
    forms: list[dict[str, Any]]
    errors: list[dict[str, Any]]


def check_language(lang: str | None) -> str | None:
    if lang is not None and str(lang).lower() not in LANGUAGES:
        raise UsageError(f"Unknown language {lang!r}. Use {' or '.join(LANGUAGES)}.")
    return lang and lang.lower()


@functools.cache
def language(lang: str) -> Language:
    code = check_language(lang)
    fields = tomllib.loads((_FOLDER / f"{code}.toml").read_text(encoding="utf-8"))
    voices = {name: Voice(**fields[name]) for name in ("voice", "second_voice") if name in fields}
    optional: dict[str, Any] = dict.fromkeys(
        ("dictionary", "letter_model", "compounds", "possessive", "second_voice")
    )
    optional |= {"variants": [], "weak_words": {}, "own_words": {}}
    fields = optional | fields | voices | {"code": code}
    return Language(**fields)
