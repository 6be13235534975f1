"""Fit how much each model's evidence counts when a clip is known to hold one listed word."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from liveclf.acoustic.heads import Head
from liveclf.lexicon.wordlist import load_words
from liveclf.search.patterns import Patterns
from liveclf.spotting.one_word import OneWord
from training.heads.fitting import Sources, fit_head
from training.heads.samples import CHECKER, CNN, commands, cut_words, heard

_DOUBTED_PERCENT = 1  # of the right words score below a clip that holds no listed word


def _rows_of(sources: Sources, lone: list[tuple], lang: str, rng: Generator) -> Iterator[dict]:
    """Each clip is named from a list of all the words, so that it has near rivals."""
    surroundings = sources.surroundings()
    words = load_words(sorted({word for _, word, _ in lone}), lang)
    namer = OneWord(Patterns.of(words), sources.model, sources.model.checker)
    for audio, word, speaker in lone:
        options = namer.options(heard(sources.model, surroundings.around(rng, audio), lang))
        right = [measures for found, measures in options if found.hit.pattern.form == word]
        wrong = [measures for found, measures in options if found.word != word]
        if right:
            yield {"speaker": speaker, "right": right[0], "wrong": wrong}


def collect(sources: Sources) -> list[dict]:
    rng = np.random.default_rng(0)
    english = commands(sources)
    english += cut_words(sources, "mothers", "en", "said", 2)
    dutch = list(cut_words(sources, "dutch", "nl", "sentence", 1))
    return [*_rows_of(sources, english, "en", rng), *_rows_of(sources, dutch, "nl", rng)]


def _fit_leads(rows: list[dict], without: tuple[str, ...] = ()) -> Head:
    """On the differences between the right word and each rival, since only they decide."""
    names = [name for name in rows[0]["right"] if not name.startswith(without)]
    leads = [
        {name: sign * (row["right"][name] - wrong[name]) for name in names}
        for row in rows
        for wrong in row["wrong"]
        for sign in (1, -1)
    ]
    head = fit_head(leads, np.resize([1, 0], len(leads)), np.full(len(leads), 0.5))
    scores = [head.logits(row["right"])[0] for row in rows]
    head.layers[0][-1] -= np.percentile(scores, _DOUBTED_PERCENT)
    return head


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    return {
        CNN: {"one_word": _fit_leads(rows, without=("checker", "text"))},
        CHECKER: {"one_word": _fit_leads(rows)},
    }
