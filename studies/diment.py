"""Diment and others: a detector for each word's error, judged by its gain over the zero rule."""

import argparse
import sys
from pathlib import Path

import numpy as np

from liveclf.cli.learn import make_task
from liveclf.errors import UsageError
from liveclf.learn import metrics
from liveclf.learn.clips import RIGHT, LabelledClip, load_clips
from liveclf.learn.splits import units
from liveclf.units import Ints
from studies import command, diment_model
from studies.diment_model import Split

PUBLISHED_GAIN = 12.21  # points over the zero rule, the mean of 49 words
RUNS, _SHUFFLES, _IMBALANCE = 3, 10_000, 0.1


def speaker_splits(clips: list[LabelledClip], wrong: Ints) -> list[Split]:
    """60%, 20% and 20% of the speakers, reshuffled until each part has a like share of errors.

    A speaker with `no` in the column `test` is never tested on.
    """
    rng, speaker, splits = np.random.default_rng(0), units([c.speaker for c in clips]), []
    barred = speaker[[clip.cells.get("test", "").lower() == "no" for clip in clips]]
    everyone = np.unique(speaker)
    fifth = max(1, round(len(everyone) / 5))
    for _ in range(_SHUFFLES):
        test = rng.permutation(np.setdiff1d(everyone, barred))[:fifth]
        rest = rng.permutation(np.setdiff1d(everyone, test))
        split = tuple(
            np.flatnonzero(np.isin(speaker, s)) for s in (rest[fifth:], rest[:fifth], test)
        )
        if all(
            len(set(wrong[part])) == 2 and abs(wrong[part].mean() - wrong.mean()) <= _IMBALANCE
            for part in split
        ):
            splits.append(split)
        if len(splits) == RUNS:
            return splits
    return []


def study_word(
    args: argparse.Namespace, clips: list[LabelledClip]
) -> tuple[str, list[float]] | None:
    """The chosen network; the zero rule; then accuracy and AUC, rebuilt and liveclf's."""
    wrong = np.array([clip.error != RIGHT for clip in clips], int)
    if not (splits := speaker_splits(clips, wrong)):
        return None
    theirs = command.cached(
        args.work,
        "diment",
        clips,
        [splits, args.trials, args.epochs],
        lambda: diment_model.search(
            [clip.audio() for clip in clips], wrong, splits, args.trials, args.epochs
        ),
    )
    task = make_task("errors", *command.setup(args, args.table), clips)
    # liveclf has nothing to tune, so it leaves the validation speakers unused.
    ours = [p for train, _, test in splits for p in task.test(train, test)]
    true, speakers = np.array([p.true != RIGHT for p in ours]), [p.clip.speaker for p in ours]
    figures = [float(max(true.mean(), 1 - true.mean()))]
    for flagged, chances in (
        (np.array(theirs["chances"]) > 0.5, theirs["chances"]),
        ([p.predicted != RIGHT for p in ours], [p.probability for p in ours]),
    ):
        figures += [float(np.mean(true == flagged)), metrics.auc(true, chances, speakers).value]
    return theirs["settings"]["kind"], figures


def cells(figures: list[float]) -> list[object]:
    zero, rebuilt, rebuilt_auc, ours, our_auc = figures
    return [
        zero,
        f"{100 * (rebuilt - zero):+.1f} ({rebuilt_auc:.2f})",
        f"{100 * (ours - zero):+.1f} ({our_auc:.2f})",
        command.verdict(1 - rebuilt, 1 - ours),
    ]


def main() -> None:
    options = command.parser(__doc__)
    options.add_argument("table", type=Path, help="file, speaker, text (one word) and error")
    options.add_argument("--trials", type=command.count, default=6, help="the paper has about 193")
    options.add_argument("--epochs", type=command.count, default=30, help="the paper has up to 500")
    args = options.parse_args()
    clips = [clip for clip in load_clips(args.table) if clip.error]
    command.require(clips, "speaker", "text")
    rows, studied = [], []
    for word in sorted({clip.text for clip in clips}):
        own = [clip for clip in clips if clip.text == word]
        if not (result := study_word(args, own)):
            print(f"warning: {word!r} has too few speakers or errors to split.", file=sys.stderr)
            continue
        kind, figures = result
        size = f"{sum(clip.error != RIGHT for clip in own)} / {len(own)}"
        rows.append([word, size, kind, "", *cells(figures)])
        studied.append(figures)
    if not rows:
        raise UsageError("No word has right and wrong clips from enough speakers. Add clips.")
    mean = ["Mean", "", "", f"{PUBLISHED_GAIN:+.1f}", *cells(np.mean(studied, axis=0).tolist())]
    header = ["Word", "Wrong / clips", "Network", "Published gain", "Zero rule"]
    gains = ["Rebuilt gain (AUC)", "liveclf gain (AUC)", "Half the errors"]
    command.print_table([*header, *gains], [*rows, mean])
    command.print_goal(
        [row[-1] for row in rows], f"{RUNS} splits, {args.trials} trials, {args.epochs} epochs."
    )


if __name__ == "__main__":
    command.run(main)
