"""A word's other forms, such as its plural, by the rules in its language's record."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from liveclf.lexicon import phones, spelling
from liveclf.lexicon.language import language
from liveclf.lexicon.phones import Pronunciation


@dataclass(frozen=True)
class Form:
    text: str
    ways: tuple[Pronunciation, ...]


def _by_rule(word: Form, rules: list[dict[str, str]], lang: str) -> Iterator[Form]:
    """Each pronunciation follows the first rule that fits it, since the sounds pick the ending."""
    for way in word.ways:
        for rule in rules:
            ending = re.compile(rule.get("ending", "") + "$", re.IGNORECASE)
            sounds = re.compile("(?: |^)" + rule["sounds"] + "$" if "sounds" in rule else "$")
            if ending.search(word.text) and sounds.search(" ".join(way)):
                text = ending.sub(rule["written"], word.text, count=1)
                said = sounds.sub(" " + rule["said"], " ".join(way), count=1)
                yield Form(text, tuple(spelling.with_variants(text, tuple(said.split()), lang)))
                break


def _with_last_word(phrase: Form, last: str, lang: str) -> Form:
    """A single word is replaced whole."""
    ways = [
        phones.join([*phones.words_of(way)[:-1], ending])
        for way in phrase.ways
        for ending in spelling.pronounce([last], lang)[last]
    ]
    return Form(" ".join([*phrase.text.split()[:-1], last]), tuple(ways))


def _is_another_word(form: Form, lang: str) -> bool:
    """The plural of "hi" is not "his". Their stressed vowels, at least, would be the same."""
    key = spelling.normalise(form.text)
    known = spelling.in_dictionary([key], lang).get(key, [])

    def first_vowels(ways: Sequence[Sequence[str]]) -> set[str]:
        return {next((phone for phone in way if phone in phones.VOWELS), "") for way in ways}

    return bool(known) and not first_vowels(known) & first_vowels(form.ways)


def automatic_forms(word: Form, lang: str) -> tuple[Form, ...]:
    """In a phrase, it is the last word that changes. Only a Latin letter takes an ending."""
    last = spelling.normalise(word.text).split()[-1]
    if last in language(lang).weak_words or not unicodedata.name(last[-1], "").startswith("LATIN"):
        return ()
    by_kind = {"": [word]}
    for kind in language(lang).forms:
        irregular = phones.table(kind.get("irregular", ""))
        made = by_kind[kind["name"]] = []
        if "unless" in kind and re.search(kind["unless"] + "$", last):
            continue
        for base in by_kind[kind.get("of", "")]:
            if text := irregular.get(spelling.normalise(base.text).split()[-1]):
                made.append(_with_last_word(base, text, lang))
            else:
                regular = _by_rule(base, kind["rules"], lang)
                made += [form for form in regular if not _is_another_word(form, lang)]
    ways: dict[str, dict[Pronunciation, None]] = {}
    for form in (form for name, forms in by_kind.items() if name for form in forms):
        ways.setdefault(form.text, {}).update(dict.fromkeys(form.ways))
    return tuple(Form(text, tuple(its)) for text, its in ways.items() if its)
