"""Settling between listed words that claim the same speech."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import found

from liveclf.spotting.rivals import settle


def test_a_word_without_rivals_keeps_its_probability():
    (cup,) = settle([found("cup", 0, 10, 0.8)], least_p=0.1)
    assert (cup.said_p, cup.confidence) == pytest.approx((0.8, 0.8), abs=0.002)


def test_an_unlikely_word_is_dropped():
    assert settle([found("cup", 0, 10, 0.05)], least_p=0.1) == []


def test_the_likelier_of_two_words_wins_and_the_other_takes_from_its_confidence():
    (winner,) = settle([found("cap", 1, 10, 0.5), found("cup", 0, 10, 0.8)], least_p=0.1)
    assert winner.word == "cup"
    assert winner.said_p == pytest.approx(0.8, abs=0.002)
    assert winner.confidence == pytest.approx(4 / (1 + 4 + 1), abs=0.005)  # from the odds


def test_two_sure_homophones_share_their_confidence():
    (winner,) = settle([found("ball", 0, 10, 1.0), found("bawl", 0, 10, 1.0)], least_p=0.1)
    assert (winner.said_p, winner.confidence) == pytest.approx((1, 0.5), abs=0.005)


def test_a_words_forms_add_up_and_the_likeliest_names_it():
    rated = [found("cat", 0, 10, 0.35), found("cat", 0, 12, 0.4, form="cats")]
    (cats,) = settle(rated, least_p=0.5)
    assert cats.hit.pattern.form == "cats"
    assert cats.confidence == pytest.approx(cats.said_p, abs=0.001)


def test_neighbours_are_both_kept_in_the_order_of_time():
    rated = [found("ball", 9, 20, 0.9), found("red", 0, 10, 0.6)]
    assert [word.word for word in settle(rated, least_p=0.1)] == ["red", "ball"]


def test_a_phrase_is_no_rival_of_its_own_word():
    settled = settle([found("red ball", 0, 20, 0.9), found("ball", 10, 20, 0.9)], least_p=0.1)
    assert [word.confidence for word in settled] == pytest.approx([0.9, 0.9], abs=0.002)


@given(
    st.lists(
        st.tuples(st.sampled_from(["cup", "cap"]), st.integers(0, 30), st.floats(0, 1)), max_size=6
    )
)
def test_settled_words_never_share_their_sounds_and_have_true_probabilities(claims):
    settled = settle([found(word, at, at + 10, p) for word, at, p in claims], least_p=0.1)
    assert bool(settled) or all(p < 0.101 for _, _, p in claims)
    for i, word in enumerate(settled):
        assert 0 <= word.confidence <= round(word.said_p, 3) + 0.001 <= 1.001
        assert not any(map(word.excludes, settled[:i]))
