"""Which plurals and diminutives a word list gives its words."""

from pathlib import Path

import pytest
from helpers import error_of

from liveclf import LiveclfError
from liveclf.lexicon.phones import written
from liveclf.lexicon.wordlist import MAX_FORMS, load_words


def forms_of(words, lang=None):
    return {t.word: [form.text for form in t.forms] for t in load_words(words, lang).targets}


def sounds_of(words, lang=None):
    """Of the first word's forms."""
    target = load_words(words, lang).targets[0]
    return {form.text: [written(way) for way in form.ways] for form in target.forms}


def table(*rows, header="word,forms"):
    path = Path("words.csv")
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("word", "plural", "ending"),
    [
        ("cat", "cats", "t s"),
        ("dog", "dogs", "ɡ z"),
        ("bus", "buses", "s ɪ z"),
        ("horse", "horses", "s ɪ z"),
        ("baby", "babies", "i z"),
        ("toy", "toys", "ɔɪ z"),
        ("blicket", "blickets", "t s"),
        ("red ball", "red balls", "l z"),
        ("foot", "feet", "f ˈi t"),
        ("Mouse", "mice", "m ˈaɪ s"),
        ("leaf", "leaves", "v z"),
        ("big foot", "big feet", "ɡ | f ˈi t"),
    ],
)
def test_an_english_word_gains_its_plural(word, plural, ending):
    sounds = sounds_of(word)
    assert list(sounds) == [plural]
    assert sounds[plural][0].endswith(ending)


def test_a_plural_that_spells_another_word_is_left_out():
    assert forms_of("hi") == {"hi": []}


@pytest.mark.parametrize(
    ("word", "plural", "diminutive"),
    [
        ("appel", "appels", "appeltje"),
        ("boek", "boeken", "boekje"),
        ("bal", "ballen", "balletje"),
        ("boom", "bomen", "boompje"),
        ("huis", "huizen", "huisje"),
        ("auto", "auto's", "autootje"),
        ("emoe", "emoes", "emoetje"),
        ("café", "cafés", "cafeetje"),
        ("koning", "koningen", "koninkje"),
        ("kind", "kinderen", "kindje"),
        ("glas", "glazen", "glaasje"),
    ],
)
def test_a_dutch_word_gains_its_plural_and_its_diminutives(word, plural, diminutive):
    assert forms_of(word, "nl") == {word: [plural, diminutive, f"{diminutive}s"]}


def test_a_dutch_plural_voices_the_last_consonant_and_may_drop_its_n():
    assert sounds_of("hond", "nl")["honden"] == ["h ˈɔ n d ə n", "h ˈɔ n d ə"]


@pytest.mark.parametrize(
    ("word", "diminutive"), [("bal", "balletje"), ("bloem", "bloemetje"), ("jongen", "jongetje")]
)
def test_the_dutch_ending_etje_has_a_schwa(word, diminutive):
    (way,) = sounds_of(word, "nl")[diminutive]
    assert way.endswith("ə t j ə")


def test_a_plural_is_built_on_the_pronunciation_that_was_given():
    header = "word,pronunciation,forms"
    for cell in ("", "modis"):
        assert sounds_of(table(f"modi,m u d i,{cell}", header=header)) == {"modis": ["m u d i z"]}


def test_a_word_in_another_script_takes_no_english_ending():
    assert forms_of(table("луна,m u n", header="word,pronunciation")) == {"луна": []}


def test_the_forms_column_replaces_the_automatic_forms():
    assert forms_of(table("dog,doggy  doggies", "cat,", "sheep,-", "ball,ball balls")) == {
        "dog": ["doggy", "doggies"],
        "cat": ["cats"],
        "sheep": [],
        "ball": ["balls"],
    }


@pytest.mark.parametrize(
    ("cell", "forms"),
    [('"dogs, doggy"', ["dogs", "doggy"]), ("dogs/doggy", ["dogs", "doggy"]), ("–", [])],
)
def test_the_forms_column_may_be_typed_in_other_ways(cell, forms):
    assert forms_of(table(f"dog,{cell}")) == {"dog": forms}


def test_the_form_of_a_phrase_is_not_cut_into_its_words():
    assert forms_of(table("red ball,red balls red ballies", "teddy bear,teddy teddies")) == {
        "red ball": ["red balls", "red ballies"],
        "teddy bear": ["teddy", "teddies"],
    }


@pytest.mark.parametrize(
    ("row", "header", "message"),
    [
        ("dog,dogs 2", "word,forms", r"'2' \(spell out numbers.*Respell the forms of 'dog'"),
        ("dog,dogs,doggy", "word,forms", "line 2: more cells than the header has"),
        ("dog,dogs", "word,form", "'form' would be ignored. Name it 'forms'"),
        ("dog," + "dogs " * (MAX_FORMS + 1), "word,forms", f"'dog' has over {MAX_FORMS} forms"),
    ],
)
def test_an_unusable_forms_column_is_refused_with_the_cause(row, header, message):
    with pytest.raises(LiveclfError, match=message):
        load_words(table(row, header=header))


def test_a_bad_form_is_one_line_on_the_command_line():
    assert "forms of 'dog'" in error_of("words", table("dog,собаки"), status=2)
