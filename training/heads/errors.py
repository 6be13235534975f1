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
from training.heads.fitting import clips, fit_head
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

Sample = tuple[dict[str, np.ndarray], np.ndarray, float]
"""A word's measures, how wrong each phone was from 0 to 1, and its weight."""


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
                yield measures, 1 - np.array(words[i]["phones-accuracy"]) / 2, 1.0


def _recordings(
    scorer: Scorer, folder: Path, column: str, cut: bool
) -> Iterator[tuple[np.ndarray, list[Target]]]:
    """With `cut`, the slower words by themselves."""
    for audio, row in clips(folder):
        text = load_text(" ".join(tokens(row[column])), None, scorer.words.lang)
        if not cut:
            yield audio, text
            continue
        track, found = scorer.find(audio, text)
        for target, word in zip(text, found, strict=True):
            if word and word.end - word.start > 28:
                yield np.pad(track.samples(word.start, word.end), RATE // 5), [target]


def fluent_samples(model: Model, speech: Path) -> Iterator[Sample]:
    rng = random.Random(0)
    for name, lang, column, cut, right_weight, wrong_weight in FLUENT:
        scorer = Scorer(WordList.of((), lang), model)
        for audio, text in _recordings(scorer, speech / name, column, cut):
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
                    yield in_context[i], wrong, weight / 2
                    # `listen` judges each word by itself.
                    yield scorer.describer.assessor.measures([attempts[i]])[0], wrong, weight / 2


def fit_errors(model: Model, corpora: Path, speech: Path) -> dict[str, Head]:
    samples = [*learner_samples(model, corpora), *fluent_samples(model, speech)]
    measures, wrong, weights = zip(*samples, strict=True)
    phone_weights = np.repeat(weights, [len(word) for word in wrong])
    phone = fit_head(list(measures), np.hstack(wrong), phone_weights, hidden=10, penalty=5)
    words = [Assessor.word_measures(word, phone(word)) for word in measures]
    is_wrong = np.array([word.max() > 0.5 for word in wrong], float)
    print(f"errors: {len(words)} words")
    return {
        "phone_error": phone,
        "word_error": fit_head(words, is_wrong, np.array(weights), hidden=3),
    }
