"""Tell speech from the noise that the VAD let through."""

import numpy as np

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import IS_VOWEL

MAX_UTTERANCE_STEPS = 667
"""20 s. Longer speech is reported in parts."""
# The expected numbers of vowels, and of phones and boundaries, in the shortest word.
_LEAST_VOWELS, _LEAST_TOKENS = 0.7, 1.5


def speaking(hearing: Hearing, steps: range) -> list[bool]:
    """Whether a phone was heard in most of each step."""
    size = hearing.frames_per_step
    frames = hearing.is_sounding(steps.start * size, steps.stop * size).reshape(-1, size)
    return list((2 * frames.sum(axis=1) > size).tolist())


def is_speech(hearing: Hearing, first: int, end: int) -> bool:
    """A knock can pass for a consonant and a hum for a nasal; speech has a clear vowel too."""
    size = hearing.frames_per_step
    probs = np.exp(hearing.tokens[first // size : end // size + 1])
    return bool(probs[:, IS_VOWEL].sum() > _LEAST_VOWELS and probs[:, 1:].sum() > _LEAST_TOKENS)
