"""Fit the small heads to the exported models, and write them into their cards."""

import argparse
import shutil
from pathlib import Path

from liveclf.acoustic import checker
from liveclf.acoustic.heads import Head
from liveclf.acoustic.model import Model
from training import card as cards
from training.heads import (
    attempts,
    checked,
    confidence,
    cries,
    errors,
    one_word,
    register,
    stress,
    voice,
)
from training.heads.fitting import FOLDS, Sources, fold_of, table
from training.heads.samples import CHECKER, CNN

TASKS = {
    task.__name__.rpartition(".")[2]: task
    for task in (voice, cries, register, confidence, checked, one_word, errors, stress, attempts)
}
_CARDS = {CNN: cards.CNN, CHECKER: checker.CARD}


def _write(folder: Path, fitted: dict[str, dict[str, Head]], **notes: object) -> None:
    for part, heads in fitted.items():
        card = cards.read(folder, _CARDS[part]) | notes
        card["heads"] |= {name: head.to_card() for name, head in heads.items()}
        cards.write(folder, card, _CARDS[part])


def _left_out(speech: Path, fold: int) -> list[str]:
    rows = (row for path in speech.glob("*/clips.csv") for row in table(path.parent))
    return sorted(
        {row["speaker"] for row in rows if "speaker" in row and fold_of(row["speaker"]) == fold}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path, help="remove its *.rows.json after a new export")
    parser.add_argument("speech", type=Path, help="the development sets, each with a clips.csv")
    parser.add_argument("--model", type=Path, default=Path("models"))
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--folds", type=Path, help="also write models that each lack some speakers")
    args = parser.parse_args()
    for name in args.only:
        sources = Sources(Model.load(args.model), args.corpora, args.work, args.speech)
        rows = sources.rows(name, TASKS[name].collect)
        _write(args.model, TASKS[name].fit(rows))
        for fold in range(FOLDS if args.folds else 0):
            if not (folder := args.folds / str(fold)).exists():
                shutil.copytree(args.model, folder)
            left_out = _left_out(args.speech, fold)
            kept = [row for row in rows if row["speaker"] not in left_out]
            _write(folder, TASKS[name].fit(kept), left_out=left_out)
        if name == "register":
            register.report(rows)


if __name__ == "__main__":
    main()
