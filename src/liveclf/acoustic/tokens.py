"""How every acoustic model numbers its outputs."""

import numpy as np

from liveclf.lexicon.phones import BOUNDARY, PHONES, VOWELS, Pronunciation, sounds

TOKENS = ("", *PHONES, BOUNDARY)
"""CTC outputs, blank first. The frame output has the same order: silence first, and no boundary."""
NUMBER = {token: i for i, token in enumerate(TOKENS)}
BLANK = SILENCE = 0
WORD_END = NUMBER[BOUNDARY]

# Masks over the token numbers.
IS_PHONE = np.array([token in PHONES for token in TOKENS])
IS_VOWEL = np.array([token in VOWELS for token in TOKENS])
IS_SONORANT = IS_VOWEL | [token in "m n ŋ l ɹ r j w ʋ".split() for token in TOKENS]


def numbers(way: Pronunciation) -> list[int]:
    return [NUMBER[phone] for phone in sounds(way)]
