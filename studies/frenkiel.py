"""Frenkiel: a CNN and an LSTM name twelve words, with a model for each register."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import ttest_ind_from_stats

from liveclf.cli.learn import make_task
from liveclf.errors import UsageError
from liveclf.learn import metrics
from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.units import Ints
from studies import command, frenkiel_model

WORDS = 12
PUBLISHED = {"adult": (0.796, 0.612), "infant": (0.785, 0.605)}  # tables 3.2 and 3.5
PUBLISHED_P = (0.172, 0.499)
SYSTEMS = (*frenkiel_model.MODELS, "liveclf")
Results = dict[str, list[list[tuple[LabelledClip, str]]]]
"""For each system and repeat, the test clips with the word that it named."""


def by_register(clips: list[LabelledClip], most: int) -> dict[str | None, list[LabelledClip]]:
    """The commonest words, each with as many clips in one register as in the other."""
    registers = sorted({clip.register for clip in clips if clip.register}) or [None]
    have = Counter((clip.register, clip.text) for clip in clips)
    counts = Counter({c.text: min(most, *(have[r, c.text] for r in registers)) for c in clips})
    kept = {word: n for word, n in counts.most_common(WORDS) if n > 1}
    if len(kept) < 2:
        raise UsageError("Two words need two clips each in every register. Add clips.")
    shuffled = [clips[i] for i in np.random.default_rng(0).permutation(len(clips))]
    return {
        register: [
            clip
            for word, n in kept.items()
            for clip in [c for c in shuffled if (c.register, c.text) == (register, word)][:n]
        ]
        for register in registers
    }


def stratified_split(labels: list[str], seed: int) -> tuple[Ints, Ints]:
    """70% to train on and 20% to test. The thesis's 10% for validation decides nothing."""
    rng, train, test = np.random.default_rng(seed), [], []
    for word in dict.fromkeys(labels):
        own = rng.permutation(np.flatnonzero(np.array(labels) == word))
        tested = max(1, round(0.2 * len(own)))
        test.extend(own[:tested])
        train.extend(own[tested + round(0.1 * len(own)) :])
    return np.array(train), np.array(test)


def run_systems(args: argparse.Namespace, table: Path, clips: list[LabelledClip]) -> Results:
    task = make_task("words", *command.setup(args, table), clips)
    splits = [stratified_split(task.labels, seed) for seed in range(args.repeats)]

    def rebuilt() -> dict[str, list[list[str]]]:
        inputs = np.array([frenkiel_model.features(clip.audio()) for clip in task.clips])
        return {
            name: [
                frenkiel_model.fit_and_predict(name, inputs, task.labels, *split, args.epochs, seed)
                for seed, split in enumerate(splits)
            ]
            for name in frenkiel_model.MODELS
        }

    named = command.cached(args.work, "frenkiel", task.clips, [splits, args.epochs], rebuilt)
    named["liveclf"] = [[p.predicted for p in task.test(*split)] for split in splits]
    return {
        name: [
            [(task.clips[i], word) for i, word in zip(test, words, strict=True)]
            for (_, test), words in zip(splits, repeats, strict=True)
        ]
        for name, repeats in named.items()
    }


def accuracies(results: Results, system: str) -> list[float]:
    return [float(np.mean([c.text == word for c, word in repeat])) for repeat in results[system]]


def register_test(adult: Results, infant: Results, system: str) -> float | str:
    """The thesis's t-test over repeats. It is undefined if no repeat differs from another."""
    a, b = accuracies(adult, system), accuracies(infant, system)
    if len(set(a)) == len(set(b)) == 1:
        return command.NONE
    summaries = [(np.mean(side), np.std(side, ddof=1), len(side)) for side in (a, b)]
    return float(ttest_ind_from_stats(*summaries[0], *summaries[1]).pvalue)


def word_rows(data: str, results: Results) -> list[list[object]]:
    rows: dict[str, list[object]] = {}
    for system in SYSTEMS:
        clips, named = zip(*(pair for repeat in results[system] for pair in repeat), strict=True)
        true, speakers = [c.text for c in clips], [c.speaker for c in clips]
        for c in metrics.scores(true, named, [1.0] * len(true), speakers).classes:
            figures = (
                command.NONE if x is None else f"{x:.2f}" for x in (c.precision, c.recall, c.f)
            )
            rows.setdefault(c.label, [data, c.label]).append(" / ".join(figures))
    return list(rows.values())


def main() -> None:
    options = command.parser(__doc__)
    options.add_argument("tables", type=Path, nargs="+", help="file, text, and perhaps register")
    options.add_argument("--repeats", type=command.count, default=6, help="the thesis has 50")
    options.add_argument("--epochs", type=command.count, default=50)
    options.add_argument("--clips", type=command.count, default=40, help="the most clips a word")
    options.add_argument("--per-word", action="store_true", help="add precision / recall / F")
    args = options.parse_args()
    rows, per_word = [], []
    for table in args.tables:
        command.require(clips := load_clips(table), "text")
        results, name = {}, command.name_of(table)
        for register, own in by_register(clips, args.clips).items():
            results[register] = run_systems(args, table, own)
            *rebuilt, ours = (float(np.mean(accuracies(results[register], s))) for s in SYSTEMS)
            data = name + f", {register}-directed" * bool(register)
            size = f"{len({clip.text for clip in own})} / {len(own)}"
            goal = command.verdict(1 - max(rebuilt), 1 - ours)
            rows.append([data, size, *PUBLISHED[register or "adult"], *rebuilt, ours, goal])
            per_word += word_rows(data, results[register])
        if len(results) == 2:
            p = [register_test(results["adult"], results["infant"], s) for s in SYSTEMS]
            rows.append([f"{name}, p between registers", "", *PUBLISHED_P, *p, ""])
    models = [f"{kind} {m}" for kind in ("Published", "Rebuilt") for m in frenkiel_model.MODELS]
    command.print_table(["Accuracy", "Words / clips", *models, "liveclf", "Half the errors"], rows)
    size = frenkiel_model.parameters(frenkiel_model.cnn(WORDS))
    command.print_goal(
        [row[-1] for row in rows],
        f"{args.repeats} splits, {args.epochs} epochs; the 12-word CNN has {size:,} parameters.",
    )
    if args.per_word:
        print()
        command.print_table(["Precision / recall / F", "Word", *SYSTEMS], per_word)


if __name__ == "__main__":
    command.run(main)
