"""How Dutch words are said."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveclf.lexicon import phones
from liveclf.lexicon.language import language
from liveclf.lexicon.letter_model import ALPHABET, letter_model
from liveclf.lexicon.wordlist import load_words

DUTCH = language("nl")


def ways_of(word):
    return ["".join(way) for way in load_words([word], "nl").targets[0].ways]


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("nadelige", "nadˈeləxə"),
        ("bedtijd", "bˈɛtɛit"),
        ("tandenborstel", "tˈɑndəbɔrstəl"),
        ("ziekenhuis", "zˈikəhœys"),
        ("appeltje", "ˈɑpəltjə"),
        ("vogeltje", "vˈoxəltjə"),
        ("cake", "kˈek"),
        ("computer", "kɔmpjˈutər"),
        ("cadeau", "kadˈo"),
        ("konijn", "konˈɛin"),
        ("wezel", "ʋˈezəl"),
        ("kapel", "kɑpˈɛl"),
        ("Café", "kafˈe"),
        ("vóór", "vˈor"),
        ("prinses", "prɪnsˈɛs"),
    ],
)
def test_vowels_and_stress_of_everyday_words(word, said):
    assert ways_of(word)[0] == said


def test_a_second_reading_adds_no_syllable():
    assert ways_of("scooter") == ["skˈutər"]


def test_small_words_have_their_weak_forms():
    assert ways_of("een") == ["ən", "ˈen"]
    assert ways_of("’t") == ["ət", "t"]
    assert ways_of("'s avonds")[0] == "s|ˈavɔnts"
    assert ways_of("'bal'") == ["bˈɑl"]


def test_an_abbreviation_is_spelt_out():
    assert ways_of("wc")[0].endswith("esˈe")


@pytest.mark.parametrize(
    ("word", "forms"),
    [("een", []), ("'t", []), ("flesje", ["flesjes"]), ("cake", ["cakes", "caketje", "caketjes"])],
)
def test_a_word_gets_only_forms_that_it_can_have(word, forms):
    assert [form.text for form in load_words([word], "nl").targets[0].forms] == forms


def test_a_word_that_is_spelt_out_has_its_stress_before_a_vowel():
    for word in DUTCH.own_words:
        for way in load_words([word], "nl").targets[0].ways:
            assert way[way.index(phones.STRESS) + 1] in phones.VOWELS, word


@given(st.lists(st.text(ALPHABET[1:] + "áñß", min_size=1, max_size=12), min_size=1, max_size=4))
def test_any_spelling_gets_known_phones_whatever_else_is_listed(words):
    model = letter_model(DUTCH.letter_model)
    for word, ways in model.read(words).items():
        assert ways == model.read([word])[word]
        for way in ways:
            assert way.count(phones.STRESS) <= 1
            assert set(phones.sounds(way)) <= set(phones.PHONES)
