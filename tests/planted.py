"""Words and phone probabilities that a test places by hand."""

import numpy as np

from liveclf.acoustic.hearing import Heard, Hearing
from liveclf.acoustic.tokens import SILENCE, TOKENS
from liveclf.lexicon.wordlist import Target
from liveclf.search.align import Alignment
from liveclf.search.found import Found
from liveclf.search.patterns import Hit, Pattern
from liveclf.units import FRAMES_PER_STEP


def found(word, first, last, said_p=0.8, form=None, is_alone=False):
    """A word from step `first` to step `last`."""
    pattern = Pattern(Target(word), form or word, (), (), None, 0.0)
    edges = np.array([first, last]) * FRAMES_PER_STEP
    hit = Hit(pattern, 0.0, first, last)
    alignment = Alignment(edges=edges, fit=np.zeros(1), score=0.0)
    return Found(None, hit, slice(first, last + 1), 0, None, alignment, said_p, said_p, is_alone)


def hearing(sounding_from, steps=1000):
    """Silence, and from that step on a sound."""
    frames = np.zeros((steps * FRAMES_PER_STEP, SILENCE + 2))
    frames[: sounding_from * FRAMES_PER_STEP, SILENCE] = 1
    frames[sounding_from * FRAMES_PER_STEP :, SILENCE + 1] = 1
    heard = Hearing(FRAMES_PER_STEP, steps)
    heard.append(Heard(np.zeros((steps, len(TOKENS))), frames))
    return heard
