"""Fit the heads that say how likely a phone and a word were mispronounced.

Real errors come from learners whom the CNN never heard, scored by speechocean762's five experts.
Fluent speakers' slips are constructed.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from liveclf.acoustic.heads import Head
from liveclf.acoustic.model import Model
from liveclf.lexicon.phones import sounds
from liveclf.lexicon.wordlist import Target, WordList, load_text
from liveclf.pronunciation.assess import Assessor
from liveclf.pronunciation.attempt import Attempt
from liveclf.scorer import Scorer
from liveclf.units import RATE
from training import held_out
from training.corpora import learner_sentences, tokens
from training.heads.constructed import random_error
from training.heads.fitting import Sources, clips, fit_head
from training.heads.samples import CNN
from training.prepare import load

# Set, language, column of the text, whether words are cut out, and the weights of a right word
# and of a constructed error.
# A lone word is mostly a drill, where errors are common; in a fluent sentence they are rare.
FLUENT = (
    ("commands", "en", "text", False, 3.0, 1.5),
    ("background", "en", "sentence", False, 0.3, 0.02),
    ("dutch", "nl", "sentence", False, 0.6, 0.1),
    ("dutch", "nl", "sentence", True, 1.5, 0.45),
)
VERSIONS = 2
"""Times that each clip is judged against a changed prompt."""

Sample = tuple[dict[str, np.ndarray], np.ndarray, float, str]
"""A word's measures, how wrong each phone was from 0 to 1, its weight, and its speaker."""


def _attempts(scorer: Scorer, audio: np.ndarray, text: list[Target]) -> dict[int, Attempt]:
    track, found = scorer.find(audio, text)
    return {i: scorer.describer.attempt(track, word) for i, word in enumerate(found) if word}


def _in_context(scorer: Scorer, attempts: dict[int, Attempt]) -> dict[int, dict]:
    return dict(
        zip(attempts, scorer.describer.assessor.measures(list(attempts.values())), strict=True)
    )


def learner_samples(model: Model, corpora: Path) -> Iterator[Sample]:
    scorer = Scorer(WordList.of((), "en"), model)
    for path, speaker, words in learner_sentences(corpora):
        if held_out.calibrates("learners", speaker):
            said = "|".join(" ".join(word["phones"]) for word in words)
            text = load_text(" ".join(word["text"] for word in words), said, "en")
            for i, measures in _in_context(scorer, _attempts(scorer, load(path), text)).items():
                yield measures, 1 - np.array(words[i]["phones-accuracy"]) / 2, 1.0, speaker


def _recordings(
    scorer: Scorer, folder: Path, column: str, cut: bool
) -> Iterator[tuple[np.ndarray, list[Target], str]]:
    """With `cut`, the slower words by themselves."""
    for audio, row in clips(folder):
        text = load_text(" ".join(tokens(row[column])), None, scorer.words.lang)
        if not cut:
            yield audio, text, row["speaker"]
            continue
        track, found = scorer.find(audio, text)
        for target, word in zip(text, found, strict=True):
            if word and word.end - word.start > 28:
                yield (
                    np.pad(track.samples(word.start, word.end), RATE // 5),
                    [target],
                    row["speaker"],
                )


def fluent_samples(model: Model, speech: Path) -> Iterator[Sample]:
    rng = random.Random(0)
    for name, lang, column, cut, right_weight, wrong_weight in FLUENT:
        scorer = Scorer(WordList.of((), lang), model)
        for audio, text, speaker in _recordings(scorer, speech / name, column, cut):
            judged = [(text, dict.fromkeys(range(len(text))), right_weight)]
            for _ in range(VERSIONS):
                prompt, blamed = list(text), {}
                for i in range(rng.randrange(min(4, len(text))), len(text), 4):
                    way, blamed[i] = random_error(rng, sounds(text[i].ways[0]), lang)
                    prompt[i] = Target(text[i].word, (way,))
                judged.append((prompt, blamed, wrong_weight * min(4, len(text)) / VERSIONS))
            for prompt, blamed, weight in judged:
                attempts = _attempts(scorer, audio, prompt)
                in_context = _in_context(scorer, attempts)
                for i in blamed.keys() & attempts.keys():
                    wrong = (np.arange(len(attempts[i].phones)) == blamed[i]).astype(float)
                    yield in_context[i], wrong, weight / 2, speaker
                    # `listen` judges each word by itself.
                    yield (
                        scorer.describer.assessor.measures([attempts[i]])[0],
                        wrong,
                        weight / 2,
                        speaker,
                    )


def collect(sources: Sources) -> list[dict]:
    learnt = learner_samples(sources.model, sources.corpora)
    samples = [*learnt, *fluent_samples(sources.model, sources.speech)]
    return [dict(zip(("measures", "wrong", "weight", "speaker"), s, strict=True)) for s in samples]


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    measures = [{name: np.array(x) for name, x in row["measures"].items()} for row in rows]
    wrong = [row["wrong"] for row in rows]
    weights = np.array([row["weight"] for row in rows])
    phone_weights = np.repeat(weights, list(map(len, wrong)))
    phone = fit_head(measures, np.hstack(wrong), phone_weights / 5, hidden=10)
    words = [Assessor.word_measures(word, phone(word)) for word in measures]
    is_wrong = np.array([max(word) > 0.5 for word in wrong], int)
    return {CNN: {"phone_error": phone, "word_error": fit_head(words, is_wrong, weights, hidden=3)}}
