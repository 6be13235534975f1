"""What a model says of each clip, through the same stages as `replay` and `score`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from liveclf.acoustic.model import Model
from liveclf.errors import about
from liveclf.events import Utterance, Word
from liveclf.learn import metrics
from liveclf.learn.clips import RIGHT, LabelledClip
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import Target, WordList, load_text
from liveclf.pipeline import Pipeline
from liveclf.scorer import Scorer

NOTHING = "(nothing)"
POSITIVE = {"word": None, "register": "infant", "error": "wrong"}


@dataclass(frozen=True)
class Prediction:
    clip: LabelledClip
    true: str
    predicted: str
    probability: float
    """Of the task's POSITIVE class; for words, that the prediction is right."""


def scored(task: str, predictions: Sequence[Prediction]) -> metrics.Scores:
    true, predicted = [p.true for p in predictions], [p.predicted for p in predictions]
    speakers = [p.clip.speaker for p in predictions]
    return metrics.scores(
        true, predicted, [p.probability for p in predictions], speakers, POSITIVE[task]
    )


def predict_words(model: Model, words: WordList, clips: Sequence[LabelledClip]) -> list[Prediction]:
    pipeline, predictions = Pipeline(words, one_word=True, model=model), []
    listed = {normalise(target.word): target.word for target in words.targets}
    for clip in clips:
        heard = [e for e in pipeline.feed(clip.audio()) + pipeline.finish() if isinstance(e, Word)]
        guess = (heard[0].word, heard[0].confidence) if heard else (NOTHING, 0.0)
        predictions.append(Prediction(clip, listed[normalise(clip.text or "")], *guess))
    return predictions


def hear_utterances(
    model: Model, lang: str, clips: Sequence[LabelledClip]
) -> list[list[Utterance]]:
    """Each clip's utterances that are long enough to judge."""
    pipeline = Pipeline(WordList.of((), lang), model=model)
    heard = (pipeline.feed(clip.audio()) + pipeline.finish() for clip in clips)
    return [
        [e for e in events if isinstance(e, Utterance) and e.register_p is not None]
        for events in heard
    ]


def register_prediction(
    clip: LabelledClip, utterances: Sequence[Utterance], p: Sequence[float] | None = None
) -> Prediction:
    """The utterances' mean by length. With none, the odds are even, and the guess is adult."""
    each = [u.register_p or 0.0 for u in utterances] if p is None else p
    mean = (
        float(np.average(each, weights=[u.end - u.start for u in utterances]))
        if utterances
        else 0.5
    )
    return Prediction(clip, clip.register or "", "infant" if mean > 0.5 else "adult", mean)


def predict_register(model: Model, lang: str, clips: Sequence[LabelledClip]) -> list[Prediction]:
    return list(map(register_prediction, clips, hear_utterances(model, lang, clips), strict=True))


def prompt_of(clip: LabelledClip, words: WordList, model: Model) -> list[Target]:
    """The list's pronunciation of the clip's text, unless its own row gives one."""
    text, pronunciation = clip.text or "", clip.cells.get("pronunciation")
    listed = [t for t in words.targets if normalise(t.word) == normalise(text)]
    with about(clip.where):
        return (
            listed
            if listed and not pronunciation
            else load_text(text, pronunciation, words.lang, model.own_words)
        )


def error_prediction(clip: LabelledClip, is_wrong: bool, p: float) -> Prediction:
    return Prediction(
        clip, RIGHT if clip.error == RIGHT else "wrong", "wrong" if is_wrong else RIGHT, p
    )


def predict_errors(
    model: Model, words: WordList, clips: Sequence[LabelledClip]
) -> list[Prediction]:
    """A clip is as wrong as its worst word, and a word that was not spoken is wrong."""
    prompts = [prompt_of(clip, words, model) for clip in clips]
    scorer, predictions = Scorer(replace(words, targets=()), model), []
    for clip, prompt in zip(clips, prompts, strict=True):
        judged = scorer.score(clip.audio(), prompt).words
        is_wrong = any(word is None or word.verdict == "wrong" for word in judged)
        predictions.append(
            error_prediction(clip, is_wrong, max(word.error_p if word else 1 for word in judged))
        )
    return predictions
