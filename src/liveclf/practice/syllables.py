"""Show word stress in a word's own letters: WIN-dow."""

import itertools

from liveclf.lexicon.phones import VOWELS, Pronunciation, plain, sounds, stressed_vowel
from liveclf.practice.letters import letters_of

# Pairs of consonants that stay together at the start of a syllable.
_ONSETS = {
    *itertools.product("p b t d k ɡ f v θ x".split(), "ɹ r".split()),
    *itertools.product("p b k ɡ f".split(), "l"),
    ("k", "w"),
    ("s", "x"),
}
_CLOSING = ("ng", "ck", "x", "dg")  # letters with which no syllable starts


def syllables(word: str, phones: Pronunciation, lang: str) -> list[str]:
    """One part of the word for each vowel. A part is empty if two vowels share a letter."""
    spans = letters_of(word, phones, lang)
    said = plain(phones)
    vowels = [i for i, phone in enumerate(said) if phone in VOWELS]
    cuts = [0]
    for earlier, later in itertools.pairwise(vowels):
        onset = max(earlier + 1, later - 1)
        # The j of "music" has no letter of its own, so it is no onset by itself.
        if onset - 1 > earlier and spans[onset] == spans[later]:
            onset -= 1
        while onset - 1 > earlier and said[onset - 1 : onset + 1] in _ONSETS:
            onset -= 1
        if onset - 2 > earlier and said[onset - 1] == "s":  # mon-ster, but whis-per
            onset -= 1
        first, end = spans[onset]
        letters = word[first:end].lower()
        if onset < later and letters in _CLOSING:
            first = end
        elif onset < later and letters == 2 * letters[0]:
            first += 1
        cuts.append(max(first, cuts[-1]))
    return [word[first:end] for first, end in itertools.pairwise([*cuts, len(word)])]


def stressed(word: str, phones: Pronunciation, syllable: int, lang: str) -> str:
    parts = [part.strip("- ") for part in syllables(word, phones, lang)]
    shown = (part.upper() if i == syllable else part.lower() for i, part in enumerate(parts))
    return "-".join(filter(None, shown))


def stress_pattern(word: str, way: Pronunciation, lang: str) -> str | None:
    """None for a word of one syllable, or one whose pronunciation marks no stress."""
    phones = sounds(way)
    vowels = [i for i, phone in enumerate(phones) if phone in VOWELS]
    vowel = stressed_vowel(way)
    if vowel is None or len(vowels) < 2:
        return None
    return stressed(word, phones, vowels.index(vowel), lang)
