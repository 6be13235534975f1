"""Turn what the user typed (words, a file or a preset) into target words with phones."""

import itertools
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from liveclf.errors import UsageError
from liveclf.lexicon import phones, spelling
from liveclf.lexicon.entries import check_entry
from liveclf.lexicon.forms import Form, automatic_forms
from liveclf.lexicon.language import DEFAULT_LANGUAGE, check_language, language
from liveclf.lexicon.list_file import COLUMNS, read_list
from liveclf.lexicon.other_language import OTHER, words_in_other_language
from liveclf.lexicon.phones import Pronunciation
from liveclf.lexicon.typical_errors import TypicalError, typical_errors
from liveclf.storage import tables

MAX_WORDS, MAX_PHONES, MAX_WAYS, MAX_FORMS = 2000, 60, 8, 20
PRESETS = {"dutch-12": "nl", "english-49": "en", "vowels-12": "en"}
_PUNCTUATION = '.,;:!?"“”„()[]…–—-'
_SURELY_OTHER = 3  # words that look like the other language; made-up ones seldom give so many
_NO_FORMS = "-–—"  # a spreadsheet may turn the hyphen into a dash
_LIST_FIX = (
    "Respell, or use a table with the columns word and pronunciation (blicket,B L IH K IH T). "
    f"The presets are {', '.join(PRESETS)}."
)


@dataclass(frozen=True)
class Target:
    word: str
    """As the user spelt it."""
    ways: tuple[Pronunciation, ...] = ()
    british: Pronunciation | None = None
    """Also correct, where the lexicon gave the ways and this differs from them."""
    pronunciation: str | None = None
    """As the user gave it."""
    error: str | None = None
    """The typical error to watch for."""
    recording: Path | None = None
    """A model to imitate."""
    pair: str | None = None
    """The word to drill it against."""
    heard: tuple[Pronunciation, ...] = ()
    """How the CNN hears a lab's own clips of it."""
    given_forms: tuple[str, ...] | None = None
    """From the list's `forms` column. They replace the automatic ones."""
    forms: tuple[Form, ...] = ()
    """Its other forms, such as the plural, which count as this word."""


Learned = Mapping[str, Target]
"""The words of a lab's own model, by their normalised spelling."""


@dataclass(frozen=True)
class WordList:
    targets: tuple[Target, ...]
    lang: str
    errors: tuple[TypicalError, ...]
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What the list's maker may not have meant."""

    @classmethod
    def of(cls, targets: Iterable[Target], lang: str, errors: Path | None = None) -> WordList:
        return cls(tuple(targets), lang, typical_errors(lang, errors))


def load_words(
    words: str | Path | Sequence[str],
    lang: str | None = None,
    errors: Path | None = None,
    learned: Learned | None = None,
) -> WordList:
    """`words` is a preset's name, a file, words separated by commas, or a sequence of words."""
    lang = check_language(lang)
    warnings: list[str] = []
    if isinstance(words, str) and (preset := words.strip().lower()) in PRESETS:
        if lang not in (None, PRESETS[preset]):
            raise UsageError(f"The preset {preset} is in {PRESETS[preset]!r}. Leave out --lang.")
        lang = PRESETS[preset]
        entries, _ = _read(Path(__file__).parent / f"presets/{preset}.csv")
    elif isinstance(words, Path) or (isinstance(words, str) and _is_file(words)):
        entries, warnings = _read(Path(words))
    else:
        entries = _typed(re.split("[,;\n]", words) if isinstance(words, str) else words)
    if not entries:
        raise UsageError("The word list is empty. Give words such as ball,cup, a file or a preset.")
    targets = list_of(entries, lang or DEFAULT_LANGUAGE, learned)
    warnings += _check_language_fits(targets, lang, learned)
    listed = WordList.of(targets, lang or DEFAULT_LANGUAGE, errors)
    names = dict.fromkeys(error.name for error in listed.errors)
    if unknown := [t for t in listed.targets if t.error and t.error not in names]:
        raise UsageError(
            f"{unknown[0].word!r} has the unknown error {unknown[0].error!r}. "
            f"Use one of {', '.join(names)}, or define it in a file for --errors."
        )
    return replace(listed, warnings=tuple(warnings))


def _check_language_fits(
    targets: Sequence[Target], given: str | None, learned: Learned | None
) -> list[str]:
    """A language that the user gave is kept, with a warning. One that was only assumed is not."""
    lang = given or DEFAULT_LANGUAGE
    looked_up = (spelling.normalise(t.word) for t in targets if not t.pronunciation)
    phrases = [text for text in looked_up if text not in (learned or {})]
    words = dict.fromkeys(part for text in phrases for part in _parts(text, "nl"))
    if not (foreign := words_in_other_language(words, lang)):
        return []
    code, name = OTHER[lang]
    message = f"The list looks {name} ({', '.join(foreign[:3])}). If it is, give --lang {code}"
    if not given and len(foreign) >= _SURELY_OTHER:
        raise UsageError(f"{message}. If these are made-up words, give --lang {lang}.")
    return [f"{message}."]


def list_of(entries: Sequence[Target], lang: str, learned: Learned | None) -> tuple[Target, ...]:
    """Entries for the same word become one target."""
    if len(entries) > MAX_WORDS:
        raise UsageError(
            f"The word list has {len(entries)} entries; the limit is {MAX_WORDS}. Split it."
        )
    same_word: dict[str, Target] = {}
    for target in spell(entries, lang, learned, listed=True):
        first = same_word.setdefault(key := spelling.normalise(target.word), target)
        ways = tuple(dict.fromkeys(first.ways + target.ways))
        same_word[key] = replace(
            first,
            ways=ways,
            error=first.error or target.error,
            recording=first.recording or target.recording,
            pair=first.pair or target.pair,
            given_forms=target.given_forms if first.given_forms is None else first.given_forms,
        )
    return tuple(replace(target, forms=_forms(target, lang)) for target in same_word.values())


def _forms(target: Target, lang: str) -> tuple[Form, ...]:
    """A form that the rules know is built on the word's own pronunciation."""
    automatic = automatic_forms(Form(target.word, target.ways), lang)
    if target.given_forms is None:
        return automatic
    if len(target.given_forms) > MAX_FORMS:
        raise UsageError(f"{target.word!r} has over {MAX_FORMS} forms. Keep those that are said.")
    known = {spelling.normalise(form.text): form.ways for form in automatic}
    texts = [
        t for t in target.given_forms if spelling.normalise(t) != spelling.normalise(target.word)
    ]
    fix = f"Respell the forms of {target.word!r}, with spaces between them."
    return tuple(
        Form(form.word, known.get(spelling.normalise(form.word), form.ways))
        for form in spell([Target(text) for text in texts], lang, fix=fix, listed=True)
    )


def load_text(
    text: str, pronunciation: str | None, lang: str, learned: Learned | None = None
) -> list[Target]:
    """The words of a prompt, in order. A pronunciation has | between its words."""
    words = [word.strip(_PUNCTUATION) for word in text.split() if word.strip(_PUNCTUATION)]
    if not words:
        raise UsageError("The text is empty. Give the words that the recording should say.")
    given = pronunciation.split(phones.BOUNDARY) if pronunciation else [None] * len(words)
    if len(given) != len(words):
        raise UsageError(
            f"The text has {len(words)} word(s) and its pronunciation {len(given)}. "
            "Put | between words."
        )
    entries = [Target(w, pronunciation=p) for w, p in zip(words, given, strict=True)]
    return spell(entries, lang, learned, "Respell the text, or give its pronunciation.")


def _typed(words: object) -> list[Target]:
    if isinstance(words, bytes) or not isinstance(words, Iterable):
        raise UsageError(f"The words are {type(words).__name__}. Give a list such as ['ball'].")
    entries = []
    for n, word in enumerate(words, 1):
        if not isinstance(word, str):
            raise UsageError(f"Word {n} of the list is {word!r}, not text. Remove or correct it.")
        if word.strip():
            entries.append(Target(word.strip()))
    return entries


def _is_file(words: str) -> bool:
    looks_like_one = words.lower().endswith(tables.SUFFIXES) or re.search(r"\w[/\\]\w", words)
    return bool(looks_like_one and "," not in words) or os.path.isfile(words)


def _read(path: Path) -> tuple[list[Target], list[str]]:
    """The entries, and a warning about any columns that were left out."""
    rows, ignored = read_list(path)
    entries = [
        Target(
            cells["word"],
            pronunciation=cells.get("pronunciation"),
            error=cells.get("error", "").lower() or None,
            recording=tables.path_in(cells["recording"], path) if "recording" in cells else None,
            pair=cells.get("pair"),
            given_forms=_split_forms(cells["forms"], cells["word"]) if "forms" in cells else None,
        )
        for cells in rows
    ]
    warning = (
        f"{path}: ignoring {', '.join(map(repr, ignored))}. "
        f"The columns that count are {', '.join(COLUMNS)}."
    )
    return entries, [warning] if ignored else []


def _split_forms(cell: str, word: str) -> tuple[str, ...]:
    """Spaces separate forms, except in a run with a phrase's own initials, such as "red balls"."""
    letter = r"[^\s,;/]"
    phrase = r"\s+".join(f"{re.escape(part[0])}{letter}*" for part in word.split())
    texts = re.findall(f"{phrase}|{letter}+", cell, re.IGNORECASE)
    return tuple(" ".join(text.split()) for text in texts if text.strip(_NO_FORMS))


def _parts(word: str, lang: str) -> list[str]:
    """The words of a phrase, as the lexicon spells them."""
    text = spelling.normalise(word)
    if any(c.isnumeric() or c in "&%@#" or unicodedata.category(c)[0] == "S" for c in text):
        raise ValueError("spell out numbers and symbols")
    if any(c.isalpha() and not unicodedata.name(c, "").startswith("LATIN") for c in text):
        raise ValueError("it is not in the Latin alphabet")
    if not language(lang).keeps_accents:
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    if not (parts := re.findall(r"'?[^\W_]+(?:'[^\W_]+)*", text)):
        raise ValueError("it has no letters")
    # An opening apostrophe belongs to 't and 's; before other words it is a quotation mark.
    return [part if part in language(lang).weak_words else part.lstrip("'") for part in parts]


def spell(
    entries: Sequence[Target],
    lang: str,
    learned: Learned | None = None,
    fix: str = _LIST_FIX,
    listed: bool = False,
) -> list[Target]:
    """One target for each entry. The error names every entry that cannot be used.

    A prompt's punctuation is passed over, but in a `listed` entry it may mean something else.
    """
    own = {e.word: t for e in entries if learned and (t := learned.get(spelling.normalise(e.word)))}
    parts: dict[str, list[str]] = {}
    problems: dict[str, str] = {}
    for entry in entries:
        try:
            if len(entry.word) > 2 * MAX_PHONES:
                raise ValueError("it is too long")
            if not (entry.pronunciation or entry.word in own):
                if listed:
                    check_entry(entry.word)
                parts[entry.word] = _parts(entry.word, lang)
        except ValueError as error:
            problems[entry.word] = str(error)
    known = spelling.pronounce({part for word in parts.values() for part in word}, lang)
    targets = []
    for entry in entries:
        if entry.word not in problems:
            try:
                if entry.pronunciation:
                    ways, british = [phones.parse(entry.pronunciation, lang)], None
                elif entry.word in own:
                    ways, british = list(own[entry.word].ways), None
                else:
                    ways = _combine([known[part] for part in parts[entry.word]])
                    british = spelling.in_second_accent(parts[entry.word], ways, lang)
                if len(phones.sounds(ways[0])) > MAX_PHONES:
                    raise ValueError(f"it has over {MAX_PHONES} phones")
                heard = own.get(entry.word, entry).heard
                targets.append(replace(entry, ways=tuple(ways), british=british, heard=heard))
            except ValueError as error:
                problems[entry.word] = str(error)
    if problems:
        causes = "; ".join(f"{word[:40]!r} ({why})" for word, why in problems.items())
        raise UsageError(f"Cannot use {causes}. {fix}")
    return targets


def _combine(choices: list[list[Pronunciation]]) -> list[Pronunciation]:
    if not all(choices):
        raise ValueError("its spelling gives a sound that English and Dutch lack")
    while math.prod(map(len, choices)) > MAX_WAYS:
        longest = max(range(len(choices)), key=lambda i: len(choices[i]))
        choices[longest] = choices[longest][:-1]
    return [phones.join(words) for words in itertools.product(*choices)]
