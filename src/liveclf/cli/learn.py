"""`liveclf evaluate` and `liveclf train`."""

import dataclasses
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from liveclf.acoustic.model import Model
from liveclf.cli.words import load_setup
from liveclf.errors import LiveclfError, UsageError
from liveclf.learn import predict, tasks
from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.learn.evaluation import Result, evaluate
from liveclf.lexicon.wordlist import Target, WordList, list_of
from liveclf.recording.manifest import NAME
from liveclf.storage.jsonl import as_dict
from liveclf.storage.text import padded, printable, tell

_LONGEST_LABEL = 3  # words; a longer text is a sentence to score, not a class
_FEW_CLIPS = 10
_TITLES = {"word": "Words", "register": "Register", "error": "Pronunciation"}


def _with_their_words(clips: list[LabelledClip], words: WordList, model: Model) -> WordList:
    """Without --words, the clips' own texts are the list."""
    entries = list(
        dict.fromkeys(
            Target(c.text, pronunciation=c.cells.get("pronunciation")) for c in clips if c.text
        )
    )
    if (
        words.targets
        or not entries
        or any(len(entry.word.split()) > _LONGEST_LABEL for entry in entries)
    ):
        return words
    return dataclasses.replace(words, targets=list_of(entries, words.lang, model.own_words))


def _lines(result: Result) -> Iterator[str]:
    s = result.scores
    yield f"{_TITLES[result.task]}: {s.clips} clips, accuracy {s.accuracy}"
    yield f"  always guessing the commonest class: {s.commonest:.3f}"
    if s.auc:
        yield f"  AUC {'of the confidence ' * (result.task == 'word')}{s.auc}"
    yield f"  {'':18} clips  precision  recall     F  most often taken for"
    for i, (c, row) in enumerate(zip(s.classes, s.confusion, strict=True)):
        count, other = max((n * (j != i), j) for j, n in enumerate(row))
        p, r, f = ("–" if x is None else f"{x:.2f}" for x in (c.precision, c.recall, c.f))
        yield (
            f"  {padded(c.label, 18)} {c.clips:5}  {p:>9}  {r:>6}  {f:>4}"
            + f"  {s.classes[other].label} ({count})" * bool(count)
        )
    if comparison := result.comparison:
        yield f"  by {comparison.by}" + f": p = {comparison.p} ({comparison.test})" * bool(
            comparison.test
        )
        yield from (f"  {padded(g.name, 18)} {g.clips:5}  {g.accuracy}" for g in comparison.groups)


def _detection_lines(sources: list[Path], as_json: bool) -> list[str]:
    from liveclf.learn.detections import compare_detections
    from liveclf.recording.folder import find_folders

    d = compare_detections(find_folders(sources))
    if as_json:
        print(json.dumps({"task": "detections"} | as_dict(d)))
    return [
        f"{d.words} listed words in {d.minutes} minutes of {d.recordings} recording(s)."
        + f" Left out {d.left_out} that nobody has corrected or checked." * bool(d.left_out),
        f"Found: {'–' if d.found is None else f'{d.found:.1%}'}. "
        f"False per minute: {d.false_per_minute}.",
        f"Mean boundary error: {'–' if d.boundary_error_ms is None else d.boundary_error_ms} ms; "
        f"{d.moved} boundaries were moved.",
    ]


def run_evaluate(
    sources: list[Path],
    words: str | None,
    lang: str | None,
    model_file: Path | None,
    by: str | None,
    page: str | None,
    as_json: bool,
) -> None:
    from liveclf.report.html import page_path, write_html

    out = page_path(page, "evaluation.html") if page else None
    results, lines = [], []
    if any(source.is_dir() and any(source.rglob(NAME)) for source in sources):
        if words or lang or model_file or by:
            tell(
                "warning: Recordings are measured by the detections that they hold, "
                "so --words, --lang, --model and --by are ignored."
            )
        lines = _detection_lines(sources, as_json)
    elif len(sources) > 1:
        raise UsageError("Only recordings can be given together. List all the clips in one table.")
    else:
        clips, (listed, model) = (
            load_clips(sources[0]),
            load_setup(words, lang, None, model_file, needs_words=False),
        )
        results = evaluate(model, _with_their_words(clips, listed, model), clips, by and by.lower())
    if as_json:
        for result in results:
            print(json.dumps(result, ensure_ascii=False, default=as_dict))
    else:
        print(
            "\n".join(
                map(printable, [*lines, *(line for result in results for line in _lines(result))])
            )
        )
    if out:
        from liveclf.report.charts import calibration

        pictures = [
            calibration(
                [dataclasses.astuple(b) for b in r.scores.calibration],
                predict.POSITIVE[r.task] or "being right",
            )
            for r in results
        ]
        write_html(
            out,
            "evaluation.html",
            source=", ".join(map(str, sources)),
            results=list(zip(results, pictures, strict=True)),
            lines=lines,
        )
        tell(f"Wrote {out}.")


def make_task(name: str, model: Model, words: WordList, clips: list[LabelledClip]) -> tasks.Task:
    if name == "words":
        spelt = bool(words.targets) or any("pronunciation" in clip.cells for clip in clips)
        try:
            words = _with_their_words(clips, words, model)
        except UsageError:
            if spelt:  # otherwise any language will do
                raise
        return tasks.Words(model, words, clips, spelt)
    return (tasks.Register if name == "register" else tasks.Errors)(model, words, clips)


def run_train(
    source: Path,
    name: str,
    words: str | None,
    lang: str | None,
    model_file: Path | None,
    out: Path,
    as_json: bool,
) -> None:
    if name not in ("words", "register", "errors"):
        raise UsageError(f"Unknown task {name!r}. Use words, register or errors.")
    if os.path.lexists(out):
        raise LiveclfError(f"{out} exists, and is never overwritten. Give another --out.")
    if not out.parent.is_dir():
        raise LiveclfError(
            f"The folder {out.parent} does not exist. Make it, or give another --out."
        )
    clips, (listed, model) = (
        load_clips(source),
        load_setup(words, lang, None, model_file, needs_words=False),
    )
    task = make_task(name, model, listed, clips)
    before = predict.scored(task.kind, task.before) if task.before else None
    after = predict.scored(task.kind, task.cross_validate())
    Model(model.tflite, task.fitted(model.card) | {"own_lang": listed.lang}).save(out)
    speakers = len({clip.speaker for clip in task.clips} - {None})
    if speakers < 2:
        tell(
            "warning: Speakers could not be kept apart, "
            "so the figure after training is too high for new ones. "
            "Name two speakers or more in a column 'speaker'."
        )
    if few := [f"{label!r} has {n}" for label, n in Counter(task.labels).items() if n < _FEW_CLIPS]:
        tell(
            f"warning: Too few clips to rely on: {', '.join(few)}. "
            f"Aim for {_FEW_CLIPS} or more of each."
        )
    helped = before and after.accuracy.value > before.accuracy.value
    if before and not helped:
        tell("warning: Training did not help. Keep using the model you had, or add clips.")
    if as_json:
        figures = {"before": before and before.accuracy, "after": after.accuracy, "helped": helped}
        print(
            json.dumps(
                {"task": name, "model": str(out), "clips": after.clips, "speakers": speakers}
                | figures,
                default=as_dict,
            )
        )
    else:
        who = "1 speaker" if speakers == 1 else f"{speakers or 'unnamed'} speakers"
        print(f"Accuracy on {after.clips} clips by {who}")
        print(f"  before  {before.accuracy if before else 'none: these words cannot be spelt'}")
        print(f"  after   {after.accuracy}, cross-validated")
        print(
            printable(f"Wrote {out}." + f" Use it with --model {out}" * bool(helped or not before))
        )
