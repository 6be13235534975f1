"""Guess a word's inflected forms, which the lexicon lacks. The caller keeps those that exist."""

import re
from collections.abc import Iterator

from liveclf.lexicon import phones
from liveclf.lexicon.phones import STRESS, VOWELS
from training.dutch.lexicon import Entry

_SHORT = set("ɑɛɪɔʏ")
_LONG = set("aeoy")
_VOICELESS = phones.table("b=p d=t v=f z=s ʒ=ʃ ʋ=w")
_PARTICLES = {
    "aan": "ˈ a ŋ",
    "af": "ˈ ɑ f",
    "bij": "b ˈ ɛi",
    "binnen": "b ˈ ɪ n ə",
    "door": "d ˈ o r",
    "in": "ˈ ɪ ŋ",
    "los": "l ˈ ɔ s",
    "mee": "m ˈ e",
    "na": "n ˈ a",
    "neer": "n ˈ e r",
    "om": "ˈ ɔ m",
    "onder": "ˈ ɔ n d ə r",
    "op": "ˈ ɔ p",
    "open": "ˈ o p ə",
    "over": "ˈ o v ə r",
    "samen": "s ˈ a m ə",
    "tegen": "t ˈ e x ə",
    "terug": "t ə r ˈ ʏ x",
    "toe": "t ˈ u",
    "uit": "ˈ œy t",
    "vast": "v ˈ ɑ s t",
    "voor": "v ˈ o r",
    "weg": "ʋ ˈ ɛ x",
}
# How strong verbs change their vowel: as written and said, before and after.
_ABLAUT = [
    change.split()
    for change in (
        "ij ɛi e e, ie i o o, ui œy o o, i ɪ o ɔ, e ɛ o ɔ, e e o o, e e a a, o o ie i, "
        "a a oe u, a a ie i, a ɑ i ɪ, e ɛ ie i"
    ).split(",")
]


def _last_vowel(said: str) -> str:
    return next((phone for phone in reversed(said.split()) if phone in VOWELS), "")


def _add(entry: Entry, written: str, said: str) -> Entry:
    """Two like consonants are said as one."""
    return entry[0] + written, re.sub(r"\b([tdsx]) \1\b", r"\1", f"{entry[1]} {said}".strip())


def _before_a_vowel(entry: Entry) -> Iterator[Entry]:
    """The word as it stands before -e, -en and -er."""
    spelt, said = entry
    vowel = _last_vowel(said)
    if re.search("[aeiouy]$|ij$", spelt) and said.endswith(vowel):
        if spelt.endswith(("ie", "ee", "ij", "ei", "ui")):
            yield spelt, f"{said} j"
        return
    if spelt.endswith("w"):
        yield spelt, said.removesuffix(" w") + " ʋ"
        return
    if vowel in _SHORT and re.search("[aeiou][bdfgklmnprst]$", spelt):
        spelt += spelt[-1]
    elif vowel in _LONG:
        spelt = re.sub(r"([aeou])\1([^aeiouw])$", r"\1\2", spelt)
    if spelt[-1] in "bd":
        said = re.sub("[pt]$", spelt[-1], said)
    yield spelt, said
    if spelt[-1] == said[-1] and (voiced := {"f": "v", "s": "z"}.get(spelt[-1])):
        yield spelt[:-1] + voiced, said[:-1] + voiced


def diminutive(entry: Entry) -> Entry:
    spelt, said = entry
    vowel = _last_vowel(said)
    if re.search("[aeiou].*ing$", spelt) and re.search(f"{STRESS} \\S+( [^ə ]+)* ɪ ŋ$", said):
        return _add((spelt[:-1], said), "kje", "k j ə")
    if spelt.endswith("ng"):
        return _add(entry, "etje", "ə t j ə")
    if vowel in _SHORT and re.search("[aeiou][lmnr]$", spelt):
        return _add(entry, f"{spelt[-1]}etje", "ə t j ə")
    if spelt.endswith("m"):
        return _add(entry, "pje", "p j ə")
    if re.search("[^aeiou][aou]$", spelt):
        return _add(entry, f"{spelt[-1]}tje", "t j ə")
    if said.split()[-1] in (*VOWELS, *"lnrjw"):
        return _add(entry, "tje", "t j ə")
    return _add(entry, "je", "j ə")


def _of_noun_or_adjective(entry: Entry) -> Iterator[Entry]:
    spelt, said = entry
    for written, sounds in (("s", "s"), ("'s", "s"), ("st", "s t"), ("ste", "s t ə")):
        yield _add(entry, written, sounds)
    for stem in _before_a_vowel(entry):
        for written, sounds in (("e", "ə"), ("en", "ə n"), ("er", "ə r"), ("ere", "ə r ə")):
            yield _add(stem, written, sounds)
    if spelt.endswith("e") and said.endswith("ə"):
        yield _add(entry, "n", "n")
    if spelt.endswith("heid"):
        yield spelt[:-2] + "den", re.sub("ɛi t$", "e d ə n", said)
    if spelt.endswith("or") and said.endswith("ɔ r") and said[-5:] != STRESS + " ɔ r":
        yield spelt + "en", said.replace(f"{STRESS} ", "")[:-3] + f"{STRESS} o r ə n"
    small = diminutive(entry)
    yield small
    yield _add(small, "s", "s")


def _stem(verb: Entry) -> Entry:
    """Without -en. Its last consonant is still voiced."""
    spelt, said = verb[0][:-2], verb[1].removesuffix(" ə n")
    if _last_vowel(said) in _LONG:
        spelt = re.sub(r"(?<![aeou])([aeou])([^aeiouwjx])$", r"\1\1\2", spelt)
    spelt = re.sub(r"([^aeiou])\1$", r"\1", spelt)
    said = re.sub("aʊ ʋ$", "aʊ", said) if spelt.endswith("w") else said
    said = re.sub("(ɛi|œy) j$", r"\1", said)
    return re.sub("z$", "s", re.sub("v$", "f", spelt)), re.sub("ʋ$", "w", said)


def _devoiced(entry: Entry) -> Entry:
    spelt, said = entry
    return spelt, said[:-1] + _VOICELESS.get(said[-1], said[-1])


def _with_ge(participle: Entry) -> Iterator[Entry]:
    spelt, said = participle
    yield participle
    yield f"ge{spelt}", f"x ə {said}"
    unstressed = said.replace(f"{STRESS} ", "")
    for particle, sounds in _PARTICLES.items():
        yield f"{particle}ge{spelt}", f"{sounds} x ə {unstressed}"


def _of_verb(verb: Entry) -> Iterator[Entry]:
    stem = _stem(verb)
    bare = _devoiced(stem)
    ending = "t" if re.search("([tkfspx]|[cs]h)en$", verb[0]) else "d"
    yield bare
    yield _add(bare, "t", "t")
    yield _add(stem, f"{ending}e", f"{ending} ə")
    yield _add(stem, f"{ending}en", f"{ending} ə n")
    yield _add(verb, "d", "t")
    yield _add(verb, "de", "d ə")
    weak = bare if bare[0].endswith(ending) else _add(bare, ending, "t")
    yield from _with_ge(weak)
    for spelt, said in _before_a_vowel(weak):
        yield from _with_ge((f"{spelt}e", f"{said} ə"))
    yield from _with_ge(verb)
    for written, sound, new_written, new_sound in _ABLAUT:
        spelt = re.sub(f"(?<![aeiou]){written}(?=[^aeiouj]+en$)", new_written, verb[0])
        if spelt != verb[0] and _last_vowel(stem[1]) == sound:
            said = new_sound.join(verb[1].rsplit(sound, 1))
            yield _devoiced(_stem((spelt, said)))
            yield from _with_ge((spelt, said))


def possible_forms(entry: Entry) -> Iterator[Entry]:
    spelt, said = entry
    if len(spelt) < 3 or not _last_vowel(said):
        return
    yield from _of_noun_or_adjective(entry)
    if spelt.endswith("en") and said.endswith(" ə n") and _last_vowel(said[:-4]):
        yield from _of_verb(entry)


def real_forms(entry: Entry, real: dict[str, list[str]]) -> list[Entry]:
    return [form for form in dict.fromkeys(possible_forms(entry)) if form[0] in real]
