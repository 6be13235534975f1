"""Look up how a word is said: in a dictionary, by a letter model, or by espeak-ng's rules."""

import re
import unicodedata
from collections.abc import Collection

from liveclf.lexicon import cmudict, espeak, phones
from liveclf.lexicon.language import Voice, language
from liveclf.lexicon.letter_model import letter_model
from liveclf.lexicon.phones import Pronunciation

_TWO_PHONES = {"n̩": "ən", "ɲ": "nj", "c": "tj", "ʲ": "j"}


def normalise(text: str) -> str:
    """The form under which a word is looked up and compared."""
    text = unicodedata.normalize("NFKC", text).lower()
    return " ".join(re.sub("[’‘ʼ`]", "'", text).split())


def in_dictionary(words: Collection[str], lang: str) -> dict[str, list[list[str]]]:
    """Stress-marked phones for each of the words that the language's dictionary has."""
    return cmudict.look_up(words) if language(lang).dictionary == "cmudict" else {}


def _by_language(words: Collection[str], lang: str) -> dict[str, list[list[str]]]:
    """Stress-marked phones for each of the words that need not be left to espeak-ng."""
    record = language(lang)
    found = in_dictionary(words, lang)
    spelt_out = record.weak_words | record.own_words
    for word in spelt_out.keys() & words:
        found[word] = [phones.from_ipa(way) for way in spelt_out[word].split()]
    if record.letter_model and (rest := set(words) - found.keys()):
        found |= letter_model(record.letter_model).read(rest)
    return found


def by_rule(word: str, voice: Voice) -> list[str]:
    """Stress-marked phones by espeak-ng. Raises ValueError for a sound outside the phone set."""
    symbols = [symbol for part in espeak.ipa(word, voice.name) for symbol in part]
    for one, two in _TWO_PHONES.items():
        symbols = [symbol.replace(one, two) for symbol in symbols]
    known = phones.SYMBOLS | phones.table(voice.symbols)
    return [phone for symbol in symbols for phone in phones.from_ipa(symbol, known)]


def in_second_accent(
    words: list[str], usual: list[Pronunciation], lang: str
) -> Pronunciation | None:
    """How the language's second voice says a phrase, if that is not one of the usual ways."""
    if not (voice := language(lang).second_voice):
        return None
    try:
        said = [by_rule(word, voice) for word in words]
    except ValueError:
        return None
    # The voice ends "happy" in ɪ, which few speakers still do.
    said = [[*marked[:-1], "i"] if marked[-1:] == ["ɪ"] else marked for marked in said]
    way = phones.join(phones.in_language(marked, lang) for marked in said)
    is_new = phones.sounds(way) and phones.plain(way) not in map(phones.plain, usual)
    return way if is_new else None


def with_variants(word: str, said: Pronunciation, lang: str) -> list[Pronunciation]:
    ways = [said]
    for rule in language(lang).variants:
        sounds = tuple(rule["sounds"].split())
        if not word.endswith(rule["ending"]) or said[-len(sounds) :] != sounds:
            continue
        stem = said[: -len(sounds)]
        if set(stem) & set(phones.VOWELS):  # "een" and "den" keep their n
            ways.append((*stem, *rule["instead"].split()))
    return ways


def pronounce(words: Collection[str], lang: str) -> dict[str, list[Pronunciation]]:
    """The pronunciations of each normalised word; none for a word that cannot be said."""
    known = _by_language(words, lang)
    result: dict[str, list[Pronunciation]] = {}
    for word in words:
        try:
            marked = known.get(word) or [by_rule(word, language(lang).voice)]
        except ValueError:
            marked = []
        said = [phones.in_language(way, lang) for way in marked]
        ways = [variant for way in said for variant in with_variants(word, way, lang)]
        result[word] = [way for way in dict.fromkeys(ways) if phones.sounds(way)]
    return result
