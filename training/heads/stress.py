"""Fit the head that tells a word's stressed syllable, on natives and their dictionary's stress."""

import numpy as np

from liveclf.acoustic.heads import Head
from liveclf.lexicon.phones import stressed_vowel
from liveclf.lexicon.wordlist import WordList, load_text
from liveclf.pronunciation.stress import expected_stress, syllable_measures
from liveclf.scorer import Scorer
from training.corpora import tokens
from training.heads.errors import FLUENT
from training.heads.fitting import Sources, clips, fit_head
from training.heads.samples import CHECKER

_ROW_WEIGHT = 0.5  # a word's syllables are not independent


def collect(sources: Sources) -> list[dict]:
    rows = []
    for source in (FLUENT["read"], FLUENT["talk"], FLUENT["dutch"]):
        scorer = Scorer(WordList.of((), source.lang), sources.model)
        for audio, row in clips(sources.speech / source.name):
            if not (words := tokens(row[source.column])):
                continue
            track, found = scorer.find(audio, load_text(" ".join(words), None, source.lang))
            for word in filter(None, found):
                pattern = word.hit.pattern
                has_one_stress = len(set(map(stressed_vowel, pattern.target.ways))) == 1
                stressed = expected_stress(word)
                if stressed is not None and has_one_stress and pattern.said == pattern.way:
                    about = {"set": source.name, "speaker": row["speaker"], "stressed": stressed}
                    rows.append(about | {"measures": syllable_measures(track, word)})
    return rows


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    targets = np.hstack([np.arange(len(r["measures"]["last"])) == r["stressed"] for r in rows])
    weights = np.full(len(targets), _ROW_WEIGHT)
    head = fit_head([row["measures"] for row in rows], targets.astype(int), weights, hidden=6)
    return {CHECKER: {"stress": head}}
