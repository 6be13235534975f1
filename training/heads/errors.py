"""Fit the heads that say how likely a phone and a word were mispronounced.

Real errors come from learners whom the models never heard, scored by speechocean762's five experts.
Fluent speakers' slips are constructed.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from liveclf.acoustic.heads import Head
from liveclf.acoustic.model import Model
from liveclf.lexicon.phones import sounds
from liveclf.lexicon.wordlist import Target, WordList, load_text
from liveclf.pronunciation.attempt import Attempt, attempt_at
from liveclf.pronunciation.measures import by_cnn_alone, phone_measures, word_measures
from liveclf.scorer import HeardClip, Scorer
from liveclf.units import RATE
from training import held_out
from training.corpora import learner_sentences, tokens
from training.heads.constructed import PAST, PLURAL, likely_error
from training.heads.fitting import Sources, clips, fit_head
from training.heads.samples import CHECKER, CNN
from training.prepare import load


@dataclass(frozen=True)
class Fluent:
    name: str
    lang: str
    column: str
    """That of the text."""
    is_cut: bool = False
    """Whether its slower words are cut out, to stand for lone ones."""


FLUENT = {
    "commands": Fluent("commands", "en", "text"),
    "read": Fluent("background", "en", "sentence"),
    "talk": Fluent("mothers", "en", "said"),
    "dutch": Fluent("dutch", "nl", "sentence"),
    "dutch-cut": Fluent("dutch", "nl", "sentence", is_cut=True),
}
# The weights of a word as it was said, and of a constructed error.
# A lone word is mostly a drill, where errors are common; in a fluent sentence they are rare.
WEIGHTS = {
    "learners": (1.0, 0),
    "commands": (3.0, 0.8),
    "read": (0.6, 0.02),
    "talk": (0.8, 0.012),
    "dutch": (0.8, 0.05),
    "dutch-cut": (1.5, 0.3),
}
VERSIONS = 3
"""Times that each clip is judged against a changed prompt."""
_CHANGED_EVERY = 4  # words
_ENDING_WEIGHT = 3  # even fluent speakers slip on endings, which change the meaning
_SLOW_FRAMES = 28


def _attempts(scorer: Scorer, clip: HeardClip, text: list[Target]) -> dict[int, Attempt]:
    found = scorer.place(clip, text)
    return {i: attempt_at(scorer.words.lang, word) for i, word in enumerate(found) if word}


def _in_context(attempts: dict[int, Attempt], words: WordList) -> dict[int, dict]:
    measures = phone_measures(list(attempts.values()), words) if attempts else []
    return dict(zip(attempts, measures, strict=True))


def _scored_sentences(sources: Sources) -> Iterator[tuple[np.ndarray, list[Target], list, str]]:
    """Each one's audio, text, the experts' score for each phone, and speaker."""
    for path, speaker, words in learner_sentences(sources.corpora):
        if held_out.calibrates("learners", speaker):
            said = "|".join(" ".join(word["phones"]) for word in words)
            text = load_text(" ".join(word["text"] for word in words), said, "en")
            yield load(path), text, [s for w in words for s in w["phones-accuracy"]], speaker
    for audio, row in clips(sources.speech / "learners"):
        text = load_text(row["text"], row["pronunciation"], "en")
        yield audio, text, list(map(float, row["phone_scores"].split())), row["speaker"]


def learner_rows(sources: Sources) -> Iterator[dict]:
    scorer = Scorer(WordList.of((), "en"), sources.model)
    for audio, text, scores, speaker in _scored_sentences(sources):
        ends = np.cumsum([len(sounds(target.ways[0])) for target in text])
        wrong = np.split(1 - np.array(scores) / 2, ends[:-1])
        about = {"set": "learners", "speaker": speaker, "is_constructed": False, "share": 1.0}
        attempts = _attempts(scorer, scorer.hear(audio), text)
        for i, measures in _in_context(attempts, scorer.words).items():
            yield about | {"measures": measures, "wrong": wrong[i]}


def _recordings(
    scorer: Scorer, speech: Path, source: Fluent
) -> Iterator[tuple[HeardClip, list[Target], str]]:
    for audio, row in clips(speech / source.name):
        if not (words := tokens(row[source.column])):
            continue
        text = load_text(" ".join(words), None, source.lang)
        clip = scorer.hear(audio)
        if not source.is_cut:
            yield clip, text, row["speaker"]
            continue
        for target, word in zip(text, scorer.place(clip, text), strict=True):
            if word and word.end - word.start > _SLOW_FRAMES:
                alone = np.pad(clip.track.samples(word.start, word.end), RATE // 5)
                yield scorer.hear(alone), [target], row["speaker"]


def _changed(
    rng: random.Random, text: list[Target], words: WordList
) -> tuple[list[Target], dict[int, int]]:
    """A prompt with errors, and for each changed word the phone to blame."""
    prompt, blamed = list(text), {}
    for i in range(rng.randrange(min(_CHANGED_EVERY, len(text))), len(text), _CHANGED_EVERY):
        way, blamed[i] = likely_error(rng, sounds(text[i].ways[0]), words, len(text) > 1)
        prompt[i] = Target(text[i].word, (way,))
    return prompt, blamed


def _differ_by_an_ending(*targets: Target) -> bool:
    shorter, longer = sorted((sounds(target.ways[0]) for target in targets), key=len)
    return longer[:-1] == shorter and longer[-1] in PLURAL + PAST


def fluent_rows(model: Model, speech: Path, name: str) -> Iterator[dict]:
    rng = random.Random(0)
    lang = FLUENT[name].lang
    scorer = Scorer(WordList.of((), lang), model)
    for clip, text, speaker in _recordings(scorer, speech, FLUENT[name]):
        changed = [_changed(rng, text, scorer.words) for _ in range(VERSIONS)]
        for prompt, blamed in [(text, dict.fromkeys(range(len(text)))), *changed]:
            is_constructed = prompt is not text
            share = min(_CHANGED_EVERY, len(text)) / VERSIONS if is_constructed else 1
            attempts = _attempts(scorer, clip, prompt)
            in_context = _in_context(attempts, scorer.words)
            about = {"set": name, "speaker": speaker, "is_constructed": is_constructed}
            for i in blamed.keys() & attempts.keys():
                wrong = (np.arange(len(attempts[i].phones)) == blamed[i]).astype(float)
                is_ending = _differ_by_an_ending(prompt[i], text[i])
                its_share = share * (_ENDING_WEIGHT if is_ending and len(text) > 1 else 1)
                # `listen` judges each word by itself.
                views = [in_context[i], *phone_measures([attempts[i]], scorer.words)][: len(text)]
                for measures in views:
                    yield about | {
                        "measures": measures,
                        "wrong": wrong,
                        "share": its_share / len(views),
                    }


def collect(sources: Sources) -> list[dict]:
    fluent = (row for name in FLUENT for row in fluent_rows(sources.model, sources.speech, name))
    return [*learner_rows(sources), *fluent]


def _fit_pair(measures: list[dict], rows: list[dict]) -> dict[str, Head]:
    wrong = [row["wrong"] for row in rows]
    weights = np.array([WEIGHTS[row["set"]][row["is_constructed"]] * row["share"] for row in rows])
    phone_weights = np.repeat(weights, list(map(len, wrong)))
    phone = fit_head(measures, np.hstack(wrong), phone_weights / 5, hidden=12)
    words = [word_measures(word, phone(word)) for word in measures]
    is_wrong = np.array([max(word) > 0.5 for word in wrong], int)
    return {"phone_error": phone, "word_error": fit_head(words, is_wrong, weights, hidden=4)}


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    measures = [{name: np.array(x) for name, x in row["measures"].items()} for row in rows]
    return {
        CNN: _fit_pair(list(map(by_cnn_alone, measures)), rows),
        CHECKER: _fit_pair(measures, rows),
    }
