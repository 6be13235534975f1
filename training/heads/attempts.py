"""Fit the head that tells an attempt at a prompt, however poor, from some other word."""

import random
from difflib import SequenceMatcher

import numpy as np

from liveclf.acoustic.heads import Head
from liveclf.lexicon.phones import plain, sounds
from liveclf.lexicon.wordlist import Target, WordList, load_text
from liveclf.scorer import Scorer
from liveclf.spotting.evidence import attempt_measures
from training.heads.constructed import random_error
from training.heads.fitting import Sources, fit_head
from training.heads.samples import CHECKER, commands, cut_words

_UNRELATED_BELOW = 0.4  # the share of phones that two words have in common


def collect(sources: Sources) -> list[dict]:
    """Each word against itself, against itself with one or two errors, and against three others."""
    rng = random.Random(0)
    lone = {
        "en": [*commands(sources), *cut_words(sources, "learners", "en", "text", 4)],
        "nl": list(cut_words(sources, "dutch", "nl", "sentence", 1)),
    }
    rows = []
    for lang, said in lone.items():
        scorer = Scorer(WordList.of((), lang), sources.model)
        ways = {word: sounds(load_text(word, None, lang)[0].ways[0]) for _, word, _ in said}
        for audio, word, speaker in said:
            attempts = [ways[word]]
            for _ in range(2 if len(ways[word]) > 3 else 1):
                attempts.append(random_error(rng, attempts[-1], lang)[0])
            others = [
                way
                for way in rng.sample(list(ways.values()), len(attempts))
                if SequenceMatcher(None, plain(way), plain(ways[word])).ratio() < _UNRELATED_BELOW
            ]
            clip = scorer.hear(audio)
            for way in (*attempts, *others):
                (found,) = scorer.place(clip, [Target(word, (way,))])
                if found:
                    measures = attempt_measures(clip.track, lang, found)
                    rows.append(
                        {"speaker": speaker, "is_attempt": way in attempts, "measures": measures}
                    )
    return rows


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    targets = np.array([row["is_attempt"] for row in rows], int)
    return {CHECKER: {"attempt": fit_head([row["measures"] for row in rows], targets, hidden=3)}}
