"""The Instituut voor de Nederlandse Taal's pronunciations in our phones, and OpenTaal's words.

An entry is a spelling and its phones, with spaces between them and the stress mark before a vowel.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from liveclf.lexicon import phones
from liveclf.lexicon.letter_model import without_accents

Entry = tuple[str, str]
# The acoustic models know no ɡ, tʃ or dʒ in Dutch.
_SYMBOLS = {s: p for s, p in phones.SYMBOLS.items() if s != "tʃ"} | phones.table("ʉ=ʏ ɒ=ɔ ɡ=k")
del _SYMBOLS["dʒ"]


def is_left_out(spelt: str) -> bool:
    """A fixed tenth of the words is kept for measuring."""
    return zlib.crc32(without_accents(spelt).encode()) % 10 == 0


def _in_our_phones(spelt: str, ipa: str) -> str:
    marked = []
    for syllable in ipa.strip("/").replace("ʤ", "dʒ").replace("'", phones.STRESS).split("."):
        # At the end of a syllable, ʋ is the glide of nieuw, and part of the vowel of blauw.
        syllable = re.sub("ʋ(?=[st]*$)", "w", syllable).replace("ɑuw", "ɑu")
        marked += phones.from_ipa(syllable, _SYMBOLS)
    said = " ".join(phones.stress_on_vowel(marked))
    # The lexicon leaves out this n. Here a rule of the language makes it optional.
    if spelt.endswith("en"):
        return re.sub("ə$", "ə n", said)
    return re.sub("ə s$", "ə n s", said) if spelt.endswith("ens") else said


def _entries(corpora: Path) -> Iterator[tuple[str, str]]:
    for line in (corpora / "ipa-dict/data/nl.txt").read_text(encoding="utf-8").splitlines():
        spelt, ipa = line.split("\t")
        yield spelt, ipa.lower()


def spelt_words(corpora: Path) -> set[str]:
    """Names are left out."""
    return {spelt for spelt, _ in _entries(corpora) if re.fullmatch("[a-z]+", spelt)}


def pronunciations(corpora: Path) -> dict[str, list[str]]:
    """It has no accents and few inflected forms. Entries with two stresses are left out."""
    found = defaultdict(list)
    for cased, ipa in _entries(corpora):
        spelt = cased.lower()
        if re.fullmatch("[a-z]{2,}", spelt) and ipa.count("'") == 1:
            said = _in_our_phones(spelt, ipa)
            if said not in found[spelt]:
                found[spelt].append(said)
    return dict(found)


def spellings(corpora: Path) -> dict[str, list[str]]:
    """Every real word and form, by its spelling without accents."""
    found = defaultdict(list)
    for word in (corpora / "opentaal/dutch").read_text(encoding="utf-8").splitlines():
        if word.islower():
            found[without_accents(word)].append(word)
    return dict(found)


def as_spelt(entry: Entry, real: dict[str, list[str]]) -> Iterator[Entry]:
    """With its accents, unless it is also a word without them, as saté and sate are."""
    spelt, said = entry
    known = real.get(spelt, [spelt])
    return ((word, said) for word in ([spelt] if spelt in known else known))
