"""Search, alignment and pronunciation, on planted answers and against brute force."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import TOKENS
from liveclf.lexicon.wordlist import load_words
from liveclf.pronunciation.assess import Assessor
from liveclf.pronunciation.attempt import Attempt, Evidence
from liveclf.pronunciation.goodness import Goodness, Odds
from liveclf.search.align import Alignment, align
from liveclf.search.known_text import place_words
from liveclf.search.patterns import SLIP_COST, Patterns
from liveclf.search.stream import Search


def heard(tokens):
    """The CNN's output, had it been sure of these tokens. `_` is a blank."""
    numbers = [TOKENS.index(token.strip("_")) for token in tokens.split()]
    return np.log(np.eye(len(TOKENS))[numbers] + 1e-5)


def hits(words, log_probs, cuts=()):
    search, found = Search(Patterns.of(load_words(words))), []
    for block in np.split(log_probs, cuts):
        if len(block):
            found += [(step, hit) for step, rivals in search.feed(block).items() for hit in rivals]
    return [(step, hit.pattern.target.word, hit.score, hit.first, hit.last) for step, hit in found]


def test_a_word_in_a_sentence_is_decided_at_its_boundary():
    assert hits("ball,cup", heard("_ ð ə | _ b _ ɔ ɔ _ l _ | ɪ z |")) == [(12, "ball", 0, 5, 12)]


def test_a_word_said_twice_is_found_twice():
    assert [hit[3] for hit in hits("ball", heard("b ɔ l | b ɔ l | _ _ _ |"))] == [0, 4]


@pytest.mark.parametrize("said", ["tʰ ɔ l |", "b ɔ l ɹ u m |", "b ɔ _ _ |", "b ɔ l d |"])
def test_other_words_score_low(said):
    assert all(score < -6 for _, _, score, _, _ in hits("ball", heard(said)))


def test_a_typical_error_is_a_hit_unless_it_is_another_listed_word():
    assert hits("wet", heard("v ɛ t |")) == [(3, "wet", -SLIP_COST, 0, 3)]
    assert hits("wet,vet", heard("v ɛ t |"))[0][1:3] == ("vet", 0)


def test_a_phrase_may_have_a_boundary_inside_or_not():
    assert [
        hits("red ball", heard(said))[0][2] for said in ("ɹ ɛ d | b ɔ l |", "ɹ ɛ d b ɔ l |")
    ] == [0, 0]


@given(st.integers(0, 1000), st.lists(st.integers(0, 60), max_size=20).map(sorted))
def test_hits_ignore_block_size(seed, cuts):
    rng = np.random.default_rng(seed)
    log_probs = heard(
        " ".join(rng.choice(["b ɔ l |", "_ _ _ _", "kʰ ʌ p |", "b ɔ _ _", "| l p _"], 15))
    )
    log_probs = log_probs / 3 + rng.normal(0, 0.7, log_probs.shape)
    assert hits("ball,cup,balloon", log_probs, cuts) == hits("ball,cup,balloon", log_probs)


def test_a_prompt_word_that_is_missing_is_left_out():
    words = [Patterns.of(load_words(word)) for word in ("red", "big", "ball")]
    placed = place_words(heard("_ ɹ ɛ d | _ _ _ _ _ b ɑ l | _"), words)
    assert [hit and (hit.first, hit.last) for hit in placed] == [(1, 4), None, (10, 13)]


@given(st.lists(st.integers(2, 12), min_size=3, max_size=8), st.integers(0, 100))
def test_alignment_finds_a_path_hidden_in_noise(lengths, seed):
    phones = list(range(1, len(lengths) - 1))
    labels = np.repeat([0, *phones, 0], lengths)
    scores = -np.random.default_rng(seed).uniform(2, 6, (len(labels), 10))
    scores[np.arange(len(labels)), labels] = 0
    assert align(scores, phones).edges.tolist() == np.cumsum(lengths)[:-1].tolist()


def test_odds_equal_a_sum_over_every_path():
    f, s, m, n = (TOKENS.index(phone) for phone in "fsmn")
    probs = np.zeros((6, len(TOKENS)))
    probs[:, [0, f, s, m, n]] = np.random.default_rng(0).dirichlet(np.ones(5), 6)
    likelihood = {}
    for path in itertools.product([0, f, s, m, n], repeat=6):
        said = tuple(token for token, _ in itertools.groupby(filter(None, path)))
        likelihood[said] = likelihood.get(said, 0) + probs[range(6), path].prod()
    odds = Goodness("en").odds(np.log(probs + 1e-30), [f, s, m])
    relative = {said: value / likelihood[f, s, m] for said, value in likelihood.items()}
    assert odds.changed[1, n] == pytest.approx(relative[f, n, m], rel=1e-3)
    assert odds.changed[2, f] == pytest.approx(relative[f, s, f], rel=1e-3)
    assert odds.changed[0, 0] == pytest.approx(relative[s, m], rel=1e-3)
    assert odds.added[3, n] / odds.added[0, n] == pytest.approx(
        relative[f, s, m, n] / relative[n, f, s, m], rel=1e-3
    )


def test_one_stray_sound_is_not_both_a_replacement_and_an_addition(model):
    words = load_words("ball")
    changed, added = np.zeros((3, len(TOKENS) - 1)), np.zeros((4, len(TOKENS) - 1))
    changed[0, TOKENS.index("k")], added[0, TOKENS.index("k")] = 5000, 9000
    alignment = Alignment(np.array([0, 8, 24, 34]), np.array([-5.0, 0, 0]), 0)
    evidence = Evidence(Odds(changed, added), alignment, alignment.fit, hiss_after=0)
    attempt = Attempt(words.targets[0], ("b", "ɔ", "l"), evidence, None, 1)
    strict = Model(model.tflite, model.card | {"thresholds": model.thresholds | {"wrong_alone": 0}})
    (judged,) = Assessor(strict, words).assess([attempt])
    assert (judged.error, judged.heard) == ("added", ["b", "ɔ", "l"])
    assert [sound.phone for sound in judged.added] == ["k"]
