"""The one phone set for English and Dutch, and how IPA and ARPAbet map onto it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from liveclf.lexicon.language import language

Pronunciation = tuple[str, ...]
"""Phones in order, with BOUNDARY between a phrase's words, and perhaps STRESS before a vowel."""

BOUNDARY = "|"
CONSONANTS = tuple("p pʰ b t tʰ d k kʰ ɡ tʃ dʒ f v θ ð s z ʃ ʒ x h m n ŋ l ɹ r j w ʋ".split())
VOWELS = tuple("i ɪ e eɪ ɛ æ a ɑ ɔ o oʊ ʊ u ʌ ə ɝ y ʏ ø aɪ aʊ ɔɪ ɛi œy".split())
PHONES = CONSONANTS + VOWELS
STRESS = "ˈ"


def table(text: str) -> dict[str, str]:
    """Read `from=to` pairs."""
    return dict(pair.split("=") for pair in text.split())


ARPABET = table(
    "AA=ɑ AE=æ AH=ʌ AO=ɔ AW=aʊ AX=ə AXR=ɝ AY=aɪ B=b CH=tʃ D=d DH=ð DX=t EH=ɛ ER=ɝ EY=eɪ F=f G=ɡ "
    "HH=h IH=ɪ IX=ɪ IY=i JH=dʒ K=k L=l M=m N=n NG=ŋ OW=oʊ OY=ɔɪ P=p R=ɹ S=s SH=ʃ T=t TH=θ UH=ʊ "
    "UW=u V=v W=w Y=j Z=z ZH=ʒ"
)

# Other ways to write a phone, and sounds too near one of ours to tell apart.
_SAME = table(
    "g=ɡ ʧ=tʃ ʤ=dʒ ɣ=x χ=x ç=x ɦ=h ɫ=l ɱ=m ɲ=n ʁ=r ʀ=r ɾ=r ɻ=ɹ ʍ=w ɒ=ɑ ɐ=ə ᵻ=ɪ ɨ=ɪ ɚ=ɝ ɜ=ɝ ɵ=ʏ "
    "œ=ʏ əʊ=oʊ ou=oʊ ei=eɪ ai=aɪ au=aʊ ɑu=aʊ ʌu=aʊ ʌʊ=aʊ ɔu=aʊ ɔi=ɔɪ ɛɪ=ɛi œʏ=œy"
)
SYMBOLS = {phone: phone for phone in PHONES} | _SAME
_NO_SYLLABLE, _SYLLABIC = set("\u032f\u0311"), set("\u0329\u030d")
_GLIDES = table("i=j ɪ=j u=w ʊ=w y=w")
_FROM_KEYBOARD = str.maketrans("'’:", "ˈˈː")  # as many dictionaries mark stress and length
_MARKS = re.compile("[ːˑˌ.\u0300-\u036f]")  # length, weak stress, syllable breaks, diacritics


def from_ipa(token: str, symbols: Mapping[str, str] = SYMBOLS) -> list[str]:
    """The phones in a run of IPA, longest symbol first. A stress mark is kept as its own item."""
    rest = _MARKS.sub("", unicodedata.normalize("NFC", token))
    phones = []
    while rest:
        symbol = rest[:2] if rest[:2] in symbols else rest[0]
        if symbol != STRESS and symbol not in symbols:
            raise ValueError(f"{token!r} is not a phone of English or Dutch")
        phones.append(symbols.get(symbol, STRESS))
        rest = rest[len(symbol) :]
    return phones


def from_arpabet(token: str) -> list[str]:
    name = token.upper().rstrip("012")
    if name not in ARPABET:
        raise ValueError(f"{token!r} is not an ARPAbet phone")
    phone = "ə" if token.upper() == "AH0" else ARPABET[name]
    return [STRESS, phone] if token.endswith("1") else [phone]


def without_stress(marked: Iterable[str]) -> Pronunciation:
    return tuple(phone for phone in marked if phone != STRESS)


def sounds(way: Iterable[str]) -> Pronunciation:
    """The phones alone."""
    return tuple(phone for phone in way if phone not in (STRESS, BOUNDARY))


def written(way: Pronunciation) -> str:
    """As a user would write it, and as `parse` reads it."""
    return " ".join(way).replace(f"{STRESS} ", STRESS)


def plain(way: Iterable[str]) -> Pronunciation:
    """The phones with aspiration left out too: what makes two words the same word."""
    return tuple(phone.rstrip("ʰ") for phone in sounds(way))


def stressed_vowel(way: Pronunciation) -> int | None:
    """Its index among the sounds, if the pronunciation marks one or has only one."""
    start = len(sounds(way[: way.index(STRESS)])) if STRESS in way else 0
    vowels = [i for i, phone in enumerate(sounds(way)) if phone in VOWELS and i >= start]
    return vowels[0] if vowels and (STRESS in way or len(vowels) == 1) else None


def stress_on_vowel(marked: list[str]) -> list[str]:
    """IPA puts the mark before the syllable; here it stands before the vowel."""
    for i in range(len(marked) - 1):
        if marked[i] == STRESS and marked[i + 1] in CONSONANTS:
            marked[i : i + 2] = marked[i + 1], STRESS
    return marked


def aspirated(marked: list[str]) -> Pronunciation:
    """One word's phones with p, t and k aspirated where they open it or its stressed syllable."""
    phones = list(marked)
    for i, phone in enumerate(marked):
        if phone in ("p", "t", "k") and marked[i - 1 : i] != ["s"]:
            after = marked[i + 1 :]
            if after and after[0] in ("l", "ɹ", "r", "w", "j") and (phone, after[0]) != ("t", "l"):
                after = after[1:]
            if after and (after[0] == STRESS or (i == 0 and after[0] in VOWELS)):
                phones[i] += "ʰ"
    return tuple(phones)


def in_language(marked: list[str], lang: str) -> Pronunciation:
    """One word's phones, with the detail that the language adds and dictionaries leave out."""
    return aspirated(marked) if language(lang).aspirates else tuple(marked)


def _one_phone_each(tokens: list[str], lang: str) -> list[str]:
    """Dictionaries split diphthongs, as in `h œ y̯ s`, and leave out the schwa of `b ʌ t n̩`."""
    record = language(lang)
    result: list[str] = []
    for token in tokens:
        bare = _MARKS.sub("", token)
        pair = _MARKS.sub("", result[-1]).lstrip(STRESS) + bare if result else ""
        is_glide = bool(_NO_SYLLABLE & {*token})
        is_diphthong = bare != pair and SYMBOLS.get(pair) in table(record.per_mille)
        if pair in record.split_diphthongs.split() or (is_glide and is_diphthong):
            result[-1] += token
        elif is_glide and bare in _GLIDES:
            result.append(_GLIDES[bare])
        elif _SYLLABIC & {*token} and bare in CONSONANTS:
            result += ["ə", bare]
        else:
            result.append(token)
    return result


def parse(text: str, lang: str) -> Pronunciation:
    """Read a user's IPA or ARPAbet, with spaces between its phones."""
    text = text.strip().strip("/[]").translate(_FROM_KEYBOARD)
    if "?" in text:
        raise ValueError('Excel writes ? for IPA unless the file is saved as "CSV UTF-8"')
    # Every ARPAbet vowel has two letters, so "b i t" can only be IPA.
    names = text.replace(BOUNDARY, " ").upper().split()
    arpabet = "".join(names).isascii() and (
        text.isupper() or all(name.rstrip("012") in ARPABET for name in names)
    )
    symbols = SYMBOLS | table(language(lang).typed_symbols)
    words = []
    for word in text.split(BOUNDARY):
        marked = []
        for token in word.split() if arpabet else _one_phone_each(word.split(), lang):
            phones = from_arpabet(token) if arpabet else from_ipa(token, symbols)
            if len(without_stress(phones)) > 1:
                raise ValueError(f"{token!r} is more than one phone; put spaces between phones")
            marked += phones
        if not without_stress(marked):
            raise ValueError("a word in it has no phones")
        marked = stress_on_vowel(marked)
        words.append(in_language(marked, lang))
    return join(words)


def words_of(way: Pronunciation) -> list[Pronunciation]:
    return [tuple(word.split()) for word in " ".join(way).split(BOUNDARY)]


def join(words: Iterable[Pronunciation]) -> Pronunciation:
    return tuple(phone for word in words for phone in (BOUNDARY, *word))[1:]
