"""What the accuracy benchmarks share: hearing each clip with heads that never met its speaker."""

import argparse
import functools
from pathlib import Path

import numpy as np

from liveclf import Pipeline, Word
from liveclf.acoustic.model import Model
from liveclf.learn.clips import LabelledClip
from liveclf.lexicon.wordlist import WordList
from liveclf.scorer import Scorer


def arguments(description: str | None, parts: dict) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("speech", type=Path, help="the development sets")
    parser.add_argument("folds", type=Path, help="the folder from training.heads.fit --folds")
    parser.add_argument("--quick", action="store_true", help="the CNN alone")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    return parser


@functools.cache
def _models(folds: Path) -> list[Model]:
    return [Model.load(folder) for folder in sorted(folds.iterdir())]


def model_without(folds: Path, speaker: str | None) -> Model:
    """A speaker outside the development sets is new to every fold."""
    models = _models(folds)
    return next((model for model in models if speaker in model.card["left_out"]), models[0])


@functools.cache
def _scorer(model: Model, lang: str) -> Scorer:
    return Scorer(WordList.of((), lang), model)


def scorer_without(folds: Path, speaker: str | None, lang: str) -> Scorer:
    return _scorer(model_without(folds, speaker), lang)


class Listener:
    def __init__(self, args: argparse.Namespace, words, lang: str = "en", **options) -> None:
        self._folds = args.folds
        self._pipeline = functools.cache(
            lambda model: Pipeline(words, lang=lang, quick=args.quick, model=model, **options)
        )
        self.words = self._pipeline(model_without(args.folds, None)).words

    def events(self, clip: LabelledClip, change=np.asarray) -> list:
        pipeline = self._pipeline(model_without(self._folds, clip.speaker))
        return pipeline.feed(change(clip.audio())) + pipeline.finish()

    def heard(self, clip: LabelledClip, change=np.asarray) -> list[Word]:
        return [event for event in self.events(clip, change) if isinstance(event, Word)]
