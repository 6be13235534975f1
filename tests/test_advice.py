"""Feedback that needs no IPA."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners import judged

from liveclf.lexicon.language import LANGUAGES, language
from liveclf.lexicon.phones import PHONES, VOWELS, sounds, table
from liveclf.lexicon.wordlist import WordList, load_text, load_words
from liveclf.practice.advice import advise, articulation
from liveclf.practice.guide import guide
from liveclf.practice.letters import bracketed, letters_of
from liveclf.practice.vowels import VOWEL_PLACES


def spelt(word, lang):
    """Each phone with its letters."""
    phones = sounds(load_text(word, None, lang)[0].ways[0])
    spans = letters_of(word, phones, lang)
    return [(phone, word[slice(*span)]) for phone, span in zip(phones, spans, strict=True)]


@pytest.mark.parametrize(
    ("lang", "word", "letters"),
    [
        ("en", "Through", "Th r ough"),
        ("en", "knee", "n ee"),
        ("en", "ridge", "r i dge"),
        ("en", "box", "b o x x"),
        ("en", "psychology", "s y ch o l o g y"),
        ("en", "cafe\u0301", "c a f e\u0301"),
        ("en", "red-ball", "r e d b a ll"),
        ("nl", "schuur", "s ch uu r"),
        ("nl", "IJs", "IJ s"),
        ("nl", "rijdt", "r ij dt"),
    ],
)
def test_each_sound_finds_its_letters(lang, word, letters):
    assert [its for _, its in spelt(word, lang)] == letters.split()


@given(st.text(min_size=1, max_size=12), st.lists(st.sampled_from(PHONES), min_size=1, max_size=8))
def test_any_spelling_gives_every_sound_a_letter_in_order(word, phones):
    spans = letters_of(word, tuple(phones), "en")
    assert len(spans) == len(phones)
    assert all(0 <= first < end <= len(word) for first, end in spans)
    assert all(a[0] <= b[0] for a, b in itertools.pairwise(spans))


@pytest.mark.parametrize(
    ("word", "marks", "marked", "message"),
    [
        ("bad", "b æ→ɛ d", "b[a]d", 'Your "bad" sounded like "bed". Say the "a" as in "cat".'),
        ("cat", "kʰ æ→ʌ t", "c[a]t", 'Your "cat" sounded like "cut". Say the "a" as in "black".'),
        (
            "teeth",
            "tʰ i θ→s",
            "tee[th]",
            'The "th" sounded like the "s" in "see". Say it as in "thin".',
        ),
        (
            "busy",
            "b ɪ z→s i",
            "bu[s]y",
            'The "s" sounded like the "s" in "see". Say it like the "z" in "zoo".',
        ),
        (
            "card",
            "kʰ→k ɑ ɹ d",
            "[c]ard",
            'The "c" had no puff of air after it. Say it as in "cat".',
        ),
        ("desk", "d ɛ s k→∅", "des[k]", 'The "k" was left out. Say it as in "sky".'),
        ("rope", "ɹ→r oʊ p", "[r]ope", 'The "r" sounded like a rolled "r". Say it as in "red".'),
        ("bomb", "b ɑ m +b", "bom[b]", 'The "b" was spoken, but it is silent here.'),
        (
            "dog",
            "d ɔ ɡ? +ə",
            "do[g]",
            'There was an extra sound after the "g", like the "a" in "about".',
        ),
    ],
)
def test_a_wrong_word_is_explained_by_letters_and_known_words(word, marks, marked, message):
    advice = advise(judged(word, marks), WordList.of((), "en"))
    assert (bracketed(word, advice.letters), advice.message) == (marked, message)


def test_dutch_is_explained_by_dutch_words():
    words = WordList.of((), "nl")
    advice = advise(judged("vuur", "v y→u r", error="uu-as-oe"), words)
    assert advice.message == 'Your "vuur" sounded like "voer". Say the "uu" as in "uur".'
    assert "round your lips" in advice.tip
    assert 'the English "g" in "go"' in advise(judged("groen", "x→ɡ r u n"), words).message


def test_a_listed_word_counts_as_known():
    said = judged("blicket", "b l ɪ k ɪ t→d")
    assert "blickid" not in advise(said, WordList.of((), "en")).message
    assert '"blickid"' in advise(said, load_words("blicket,blickid")).message


def test_an_unsure_word_names_the_sound_in_doubt_with_its_tip_but_states_no_fact():
    words = WordList.of((), "en")
    changed = advise(judged("wet", "w→v ɛ t", "unsure"), words)
    assert changed.message.startswith('Your "wet" may have sounded like "vet".')
    assert "teeth off your lower lip" in changed.tip
    unclear = advise(judged("wet", "w ɛ? t", "unsure"), words)
    assert (unclear.letters, unclear.sound, unclear.tip) == (((1, 2),), "ɛ", articulation()["ɛ"])
    assert unclear.message == 'The "e" may not have been clear. Say it as in "bed".'
    assert advise(judged("wet", "w ɛ t", "right"), words) is None


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_message_or_tip_needs_ipa(lang):
    words = WordList.of((), lang)
    for expected, heard in itertools.product(PHONES, (*PHONES, "∅")):
        advice = advise(judged("x", f"{expected}→{heard}"), words)
        assert (advice.message + advice.tip).isascii()
    assert all(error.tip.isascii() for error in words.errors)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_key_word_has_its_sound_spelt_as_it_is_named(lang):
    names = guide(lang)
    assert sorted([*names.key_words, *names.other_sounds]) == sorted(PHONES)
    assert table(language(lang).per_mille).keys() <= names.key_words.keys()
    for phone, entry in names.key_words.items():
        letters, *words = entry.split()
        for word in words:
            assert (phone, letters) in spelt(word, lang), word
    for phone, entry in names.other_key_words.items():
        for letters, word in table(entry).items():
            assert (phone, letters) in spelt(word, lang), word


def test_every_phone_has_a_tip_and_every_vowel_a_place():
    assert set(articulation()) == set(PHONES)
    assert set(VOWEL_PLACES) == set(VOWELS)
