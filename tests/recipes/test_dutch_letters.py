"""The recipe of the Dutch letter model, on a lexicon of a few words."""

from pathlib import Path

import numpy as np

from liveclf.lexicon.letter_model import LetterModel
from training import loop
from training.dutch import examples, lexicon, train

ENTRIES = {"appel": "'ɑ.pəl", "konijn": "ko.'nɛin", "boek": "'buk", "kasteel": "kɑs.'tel"}
FORMS = ("appels", "boeken")


def write_corpora(entries):
    Path("ipa-dict/data").mkdir(parents=True)
    Path("opentaal").mkdir()
    lines = (f"{word}\t/{ipa}/\n" for word, ipa in entries.items())
    Path("ipa-dict/data/nl.txt").write_text("".join(lines), encoding="utf-8")
    Path("opentaal/dutch").write_text("\n".join([*entries, *FORMS]), encoding="utf-8")


def test_a_word_that_is_left_out_gives_no_example():
    assert lexicon.is_left_out("applaus")
    write_corpora(ENTRIES | {"applaus": "ɑ.'plɑus"})
    learnt = {entry[0] for entry, _ in examples.weighted(Path())}
    assert learnt == {*ENTRIES, *FORMS, "appeltje"}


def test_the_exported_network_says_what_it_learnt(monkeypatch):
    monkeypatch.setattr(loop, "WARM_UP", 2)
    monkeypatch.setattr(train, "LETTERS_A_BATCH", 64)
    write_corpora(ENTRIES)
    examples.main(Path(), Path("work"))
    train.main(Path("work"), Path("letters.npz"), 80)
    with np.load("letters.npz") as arrays:
        read = LetterModel(dict(arrays)).read(["konijn", "boeken"])
    assert {word: "".join(ways[0]) for word, ways in read.items()} == {
        "konijn": "konˈɛin",
        "boeken": "bˈukən",
    }
