"""Constructed errors: a word said rightly, and a prompt that differs from it by one phone."""

import random
from collections.abc import Iterator

from liveclf.acoustic.tokens import TOKENS
from liveclf.lexicon.likeness import likeness
from liveclf.lexicon.phones import CONSONANTS, VOWELS, Pronunciation
from liveclf.lexicon.typical_errors import TypicalError
from liveclf.lexicon.wordlist import WordList

INVENTORY = {
    "en": [p for p in CONSONANTS + VOWELS if p not in "p t k x r ʋ e a o ə y ʏ ø ɛi œy".split()],
    "nl": "p b t d k f v s z x h m n l r j ʋ i ɪ e ɛ a ɑ ɔ o u y ʏ ø ɛi œy aʊ".split(),
}
_NEIGHBOURS = [
    set(group.split())
    for group in (
        "p b, t d, k ɡ, p t k, b d ɡ, f v, s z, tʃ dʒ, θ s f t, ð d z v, s ʃ, ʃ tʃ, z ʒ, v w ʋ, "
        "m n, n ŋ, n l, l ɹ r w, j dʒ, h x k, i ɪ, ɪ ɛ e, ɛ æ, ɛ eɪ, eɪ aɪ ɛi, æ ʌ ɑ a, ɑ ɔ, "
        "ɔ oʊ o, oʊ aʊ, u ʊ oʊ, ʊ ʌ, ɝ ʌ ɔ, ə ɛ ɔ, y u i, ø o ʏ, œy aʊ ɔɪ"
    ).split(",")
]


PLURAL, PAST = ("s", "z"), ("t", "d")
"""Each ending as it is after a voiceless sound, and after any other."""
_VOICELESS = "p t k f θ s ʃ tʃ".split()
_TYPICAL_SHARE = 0.5  # of the errors in a word that allows a typical one


def random_error(rng: random.Random, said: Pronunciation, lang: str) -> tuple[Pronunciation, int]:
    """The prompt, and the index of its phone that is to blame."""
    at, kind = rng.randrange(len(said)), rng.random()
    if kind < 0.1 and len(said) > 2:  # the speaker added a sound
        return (*said[:at], *said[at + 1 :]), max(0, at - 1)
    same = likeness(TOKENS, lang, lenient=True)[TOKENS.index(said[at])]
    others = [p for p in INVENTORY[lang] if not same[TOKENS.index(p)]]
    if kind < 0.2:  # the speaker dropped one
        at += rng.randrange(2)
        return (*said[:at], rng.choice([p for p in others if p in CONSONANTS]), *said[at:]), at
    # Real errors mostly land on a neighbouring sound.
    near = [
        p
        for p in others
        if any({p.rstrip("ʰ"), said[at].rstrip("ʰ")} <= group for group in _NEIGHBOURS)
    ]
    alike = [p for p in others if (p in VOWELS) == (said[at] in VOWELS)]
    other = rng.choice(near if near and rng.random() < 0.75 else alike)
    return (*said[:at], other, *said[at + 1 :]), at


def prompts_for(error: TypicalError, said: Pronunciation) -> Iterator[tuple[Pronunciation, int]]:
    """Each prompt against which `said` has this typical error, and the phone to blame."""
    for expected, instead in error.changes:
        for at in range(len(said)):
            if said[at : at + len(instead)] == instead:
                yield (*said[:at], expected, *said[at + len(instead) :]), at


def other_ending(said: Pronunciation, ending: tuple[str, str]) -> tuple[Pronunciation, int]:
    """The speaker added the PLURAL or PAST ending, or left it out."""
    if said[-1] in ending and len(said) > 2:
        return said[:-1], len(said) - 2
    return (*said, ending[said[-1] not in _VOICELESS]), len(said)


def likely_error(
    rng: random.Random, said: Pronunciation, words: WordList, is_in_text: bool
) -> tuple[Pronunciation, int]:
    """As `random_error`, but often a wrong ending or one of the language's typical errors."""
    if is_in_text and words.lang == "en" and len(said) > 2:
        ending = PLURAL if said[-1] in PLURAL or rng.random() < 0.65 else PAST
        if rng.random() < (0.9 if said[-1] in ending else 0.3):
            return other_ending(said, ending)
    typical = [prompt for error in words.errors for prompt in prompts_for(error, said)]
    if typical and rng.random() < _TYPICAL_SHARE:
        return rng.choice(typical)
    return random_error(rng, said, words.lang)
