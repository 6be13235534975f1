"""Measure whichever labels the clips have."""

from dataclasses import dataclass

from liveclf.acoustic.model import Model
from liveclf.errors import UsageError
from liveclf.learn import metrics, predict
from liveclf.learn.clips import LabelledClip, refuse
from liveclf.learn.predict import Prediction
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import WordList


@dataclass(frozen=True)
class Group:
    name: str
    clips: int
    accuracy: metrics.Estimate


@dataclass(frozen=True)
class Comparison:
    by: str
    groups: list[Group]
    p: float | None
    test: str | None


@dataclass(frozen=True)
class Result:
    task: str
    scores: metrics.Scores
    comparison: Comparison | None


def _group(clip: LabelledClip, by: str) -> str | None:
    return {"register": clip.register, "text": clip.text}.get(by, clip.cells.get(by))


def compare(predictions: list[Prediction], by: str) -> Comparison:
    rows = [
        (group, p.true == p.predicted, p.clip.speaker)
        for p in predictions
        if (group := _group(p.clip, by))
    ]
    groups = []
    for name in sorted(
        {row[0] for row in rows}, key=lambda name: name.zfill(12) if name.isdigit() else name
    ):
        _, right, speakers = zip(*(row for row in rows if row[0] == name), strict=True)
        groups.append(Group(name, len(right), metrics.share(right, speakers)))
    if len(groups) < 2:
        return Comparison(by, groups, None, None)
    names, right, speakers = zip(*rows, strict=True)
    return Comparison(by, groups, *metrics.compare_groups(right, names, speakers))


def evaluate(
    model: Model, words: WordList, clips: list[LabelledClip], by: str | None
) -> list[Result]:
    """Words are measured if the list has two or more."""
    if by and not any(_group(clip, by) for clip in clips):
        raise UsageError(f"No clip has a {by!r}. Give --by the name of a column.")
    listed, tasks = {normalise(target.word) for target in words.targets}, {}
    with_text = [clip for clip in clips if clip.text] if len(listed) > 1 else []
    with_error = [clip for clip in clips if clip.error]
    refuse(
        [
            f"{c.where}: {c.text!r} is not in the word list. Add it, or correct it."
            for c in with_text
            if normalise(c.text or "") not in listed
        ]
        + [
            f"{c.where}: the text is missing. Add what it should say."
            for c in with_error
            if not c.text
        ]
    )
    if with_error:
        tasks["error"] = predict.predict_errors(model, words, with_error)
    if with_text:
        tasks["word"] = predict.predict_words(model, words, with_text)
    if with_register := [clip for clip in clips if clip.register]:
        tasks["register"] = predict.predict_register(model, words.lang, with_register)
    if not tasks:
        raise UsageError(
            "There is nothing to measure. Add a column text (with two words or more), "
            "register or error."
        )
    return [
        Result(task, predict.scored(task, its), compare(its, by) if by else None)
        for task, its in tasks.items()
    ]
