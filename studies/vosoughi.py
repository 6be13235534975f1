"""Vosoughi and Roy: tell infant- from adult-directed speech by sound, then words, then context."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from liveclf.cli.learn import make_task
from liveclf.errors import UsageError
from liveclf.learn import metrics
from liveclf.learn.clips import LabelledClip, labelled, load_clips
from liveclf.learn.splits import folds
from liveclf.units import Floats, Ints
from studies import command
from studies import vosoughi_features as features
from studies.vosoughi_model import CLASSIFIERS, infant_chances

# Naive Bayes's accuracy and AUC in tables 2 to 4.
PUBLISHED = {"Acoustic": "0.74 (0.80)", "+ linguistic": "0.82 (0.88)", "+ context": "0.88 (0.92)"}
# Not in the paper, whose three speakers are all trained on. A new speaker's name says nothing.
PER_SPEAKER = "Acoustic, centred per speaker"


class Detector:
    """The paper's detector, with as many of its three feature sets as the table allows."""

    def __init__(self, clips: list[LabelledClip], acoustic: list[list[float]]) -> None:
        self.clips, self._acoustic = clips, np.array(acoustic)
        self.steps = [PER_SPEAKER, "Acoustic"] + ["+ linguistic"] * any(c.text for c in clips)
        if any("room" in clip.cells and "time" in clip.cells for clip in clips):
            command.require(clips, "room", "time")
            self._context = list(map(features.context, clips))
            self.steps.append("+ context")

    def chances(self, step: str, train: Ints, test: Ints) -> list[Floats]:
        numbers, categories = self._acoustic, [[clip.speaker or ""] for clip in self.clips]
        if step == PER_SPEAKER:
            numbers = features.per_speaker(numbers, self.clips)
        elif step != "Acoustic" and "+ linguistic" in self.steps:
            numbers = np.hstack([numbers, features.linguistic(self.clips, train)])
        if step == "+ context":
            categories = [a + b for a, b in zip(categories, self._context, strict=True)]
        infant = np.array([self.clips[i].register == "infant" for i in train])
        if len(set(infant)) < 2:
            raise UsageError("Each register needs clips from two speakers or more. Add clips.")
        return infant_chances(numbers, categories, infant, train, test)


def balanced(clips: list[LabelledClip]) -> Ints:
    """As in the paper, the commoner register is cut to the size of the other."""
    rng = np.random.default_rng(0)
    sides = [[i for i, c in enumerate(clips) if c.register == r] for r in features.REGISTERS]
    return np.sort([i for s in sides for i in rng.permutation(s)[: min(map(len, sides))]])


def judged(clips: Sequence[LabelledClip], chances: Floats) -> tuple[float, str]:
    """The error, and a cell with accuracy and AUC."""
    infant = [clip.register == "infant" for clip in clips]
    accuracy = float(np.mean((chances > 0.5) == infant))
    area = metrics.auc(infant, chances, [clip.speaker for clip in clips])
    return 1 - accuracy, f"{accuracy:.2f} ({area.value:.2f})"


def compare(args: argparse.Namespace, detector: Detector) -> None:
    used = balanced(detector.clips)
    task = make_task(
        "register", *command.setup(args, args.table), [detector.clips[i] for i in used]
    )
    speakers, rows = [clip.speaker for clip in task.clips], []
    constructed = any(clip.cells.get("context") == "constructed" for clip in task.clips)
    for name, groups in (("Random", [None] * len(used)), ("By speaker", speakers)):
        splits = folds(task.labels, groups)
        tested = [task.clips[i] for _, test in splits for i in test]
        chances = np.array([p.probability for split in splits for p in task.test(*split)])
        our_error, ours = judged(tested, chances)
        for step in detector.steps:
            each = np.hstack([detector.chances(step, used[a], used[b]) for a, b in splits])
            errors, cells = zip(*(judged(tested, chances) for chances in each), strict=True)
            published = PUBLISHED.get(step, command.NONE) if name == "Random" else command.NONE
            if step == "+ context" and constructed:
                rows.append([name, "+ constructed context", published, *cells, *[command.NONE] * 2])
            else:
                goal = command.verdict(min(errors), our_error)
                rows.append([name, step, published, *cells, ours, goal])
    header = ["Folds", "Features", "Published", *CLASSIFIERS, "liveclf", "Half the errors"]
    command.print_table(header, rows)
    command.print_goal(
        [row[-1] for row in rows], f"Accuracy (AUC) on {len(used)} utterances, {len(splits)} folds."
    )


def label(detector: Detector, out: Path) -> None:
    """Naive Bayes on every feature at hand, the paper's best, fills in the empty registers."""
    everything = np.arange(len(detector.clips))
    chances = detector.chances(detector.steps[-1], balanced(detector.clips), everything)[0]
    rows = []
    for clip, p in zip(detector.clips, chances, strict=True):
        guess = {"register": features.REGISTERS[int(p > 0.5)], "register_p": round(p, 3)}
        added = {} if clip.register else guess | {"register_source": "model-labelled"}
        rows.append(clip.cells | {"file": clip.path.resolve()} | added)
    command.write_table(out, rows)


def main() -> None:
    options = command.parser(__doc__)
    options.add_argument("table", type=Path, help="file, speaker, register; text, room and time")
    options.add_argument("--label", type=Path, help="a new table, with empty registers filled in")
    args = options.parse_args()
    if args.label and args.label.exists():
        raise UsageError(f"{args.label} exists, and is never overwritten. Give another --label.")
    command.require(clips := load_clips(args.table), "speaker")
    labelled(clips, lambda clip: clip.register, "register")
    acoustic = command.cached(
        args.work,
        "vosoughi",
        clips,
        args.lang,
        lambda: features.acoustic(*command.setup(args, args.table), clips),
    )
    compare(args, detector := Detector(clips, acoustic))
    if args.label:
        label(detector, args.label)


if __name__ == "__main__":
    command.run(main)
