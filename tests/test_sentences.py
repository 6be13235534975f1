"""A recording judged against a sentence (F43, F44). The speech is synthetic."""

import numpy as np
import pytest
from helpers import RATE, clip, demo, speech

from liveclf.lexicon.wordlist import WordList, load_text
from liveclf.scorer import Scorer


@pytest.fixture(scope="module")
def score(model):
    scorer = Scorer(WordList.of((), "en"), model)
    return lambda audio, text, said=None: scorer.score(audio, load_text(text, said, "en"))


def verdicts(scored):
    return [word and word.verdict for word in scored.words]


def test_a_wrong_ending_is_caught(score):
    assert verdicts(score(speech("red", "cats", every=0.82), "red cats")) == ["right", "right"]
    assert verdicts(score(speech("red", "cats", every=0.82), "red cat"))[1] == "wrong"
    assert verdicts(score(speech("red", "cat", every=0.82), "red cats"))[1] == "wrong"


def test_an_extra_word_is_reported_with_its_place(score):
    audio = speech("red", "banana", "cup", every=1.2)
    assert score(audio, "red banana cup").extra == []
    scored = score(audio, "red cup")
    (extra,) = scored.extra
    assert (extra.before, scored.verdict, scored.pauses) == (1, "wrong", [])
    assert 1.6 < extra.start < extra.end < 2.9


def test_a_skipped_word_lowers_completeness_and_accuracy(score):
    scored = score(speech("red", "cup", every=1.5), "red banana cup")
    assert verdicts(scored) == ["right", None, "right"]
    assert scored.completeness == 0.667
    assert 0.4 < scored.accuracy <= 0.5  # half of the phones are the missing word's
    assert [pause.before for pause in scored.pauses] == [2]


def test_the_text_is_found_as_one_stretch_after_other_talk(score):
    talk = np.concatenate([demo(), speech("red", "moon", "doll")])
    scored = score(np.concatenate([talk, speech("red", "wet", "cup", every=0.8)]), "red wet cup")
    assert all(word.start > len(talk) / RATE for word in scored.words)
    assert scored.verdict != "wrong"


@pytest.mark.parametrize(("said", "expected"), [("b ə ˈn æ n ə", 1), ("ˈb ə n æ n ə", 0)])
def test_the_heard_stress_does_not_follow_the_prompt(score, said, expected):
    (word,) = score(clip("banana"), "banana", said).words
    assert (word.stress.expected, word.stress.heard) == (expected, 1)
