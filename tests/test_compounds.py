"""Parts of longer words, in phone probabilities that are written by hand."""

import numpy as np
import pytest

from liveclf.acoustic.hearing import Heard, Hearing
from liveclf.acoustic.tokens import BLANK, NUMBER, SILENCE, TOKENS, WORD_END
from liveclf.lexicon.wordlist import load_words
from liveclf.search.longer_words import LongerWords
from liveclf.search.patterns import Patterns
from liveclf.units import FRAMES_PER_STEP


def hearing_of(said):
    """Each phone takes two steps. "|" is a word boundary, and "_" is a pause of 300 ms."""
    tokens, sounds = [], []
    for phone in f"_ {said} | _".split():
        if phone == "_":
            tokens += [BLANK] * 10
            sounds += [SILENCE] * 10
        elif phone == "|":
            tokens[-1] = WORD_END
        else:
            tokens += [NUMBER[phone], BLANK]
            sounds += [NUMBER[phone]] * 2
    sure = np.log(np.eye(len(TOKENS)) + 1e-6)
    hearing = Hearing(FRAMES_PER_STEP, len(tokens))
    hearing.append(Heard(sure[tokens], sure[np.repeat(sounds, FRAMES_PER_STEP), :-1]))
    return hearing


@pytest.mark.parametrize(
    ("lang", "word", "said", "is_whole"),
    [
        ("nl", "planken", "p l ɑ ŋ k ə | k o r t s", False),
        ("nl", "koorts", "p l ɑ ŋ k ə | k o r t s", False),
        ("nl", "planken", "p l ɑ ŋ k ə | _ k o r t s", True),
        ("nl", "koorts", "p l ɑ ŋ k ə | _ k o r t s", True),
        ("nl", "planken", "p l ɑ ŋ k ə | z a x ə", True),
        ("nl", "school", "v o r | s x o l", True),  # "voorschool" is a word, but a rare one
        ("en", "ball", "f ʊ t | b ɔ l", False),
        ("en", "ball", "b ɔ l | ɹ u m", False),
        ("en", "ball", "ɹ ɛ d | b ɔ l", True),
    ],
)
def test_a_word_is_whole_unless_the_rest_of_a_compound_runs_into_it(lang, word, said, is_whole):
    hearing = hearing_of(said)
    steps = hearing.tokens.end
    hit = Patterns.of(load_words(word, lang)).best_in(hearing.tokens[0:steps], 0)
    assert hit.score > -1
    assert (LongerWords(lang).whole_word_p(hearing, hit, steps) > 0.5) == is_whole
