"""What every study's command has in common: options, the cache and the printed table."""

import argparse
import csv
import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from liveclf.acoustic.model import Model
from liveclf.errors import LiveclfError, UsageError
from liveclf.learn.clips import LabelledClip, refuse
from liveclf.lexicon.wordlist import WordList

NONE = "–"
MET, MISSED = "met", "**missed**"


def count(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return number


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--work", type=Path, help="a folder to cache the rebuilt models' results")
    options.add_argument("--model", type=Path, help="a liveclf model; default: the shipped one")
    options.add_argument("--lang", help="en or nl")
    return options


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except (LiveclfError, OSError) as error:
        sys.exit(f"error: {error}")


def setup(args: argparse.Namespace, table: Path) -> tuple[Model, WordList]:
    """A `words.csv` beside the table gives the pronunciations."""
    model, listed = Model.load(args.model), table.with_name("words.csv")
    return model, model.word_list(listed if listed.is_file() else None, args.lang)


def require(clips: Sequence[LabelledClip], *columns: str) -> None:
    refuse(
        [
            f"{clip.where}: the {column} is missing. Add it."
            for clip in clips
            for column in columns
            if not (clip.text if column == "text" else clip.cells.get(column))
        ]
    )


def is_child(clip: LabelledClip) -> bool:
    """By `age` in years, or else by `group`. With neither, the speaker counts as an adult."""
    if "age" not in clip.cells:
        return clip.cells.get("group", "").lower() in ("boy", "girl", "child")
    try:
        return float(clip.cells["age"]) < 18
    except ValueError:
        raise UsageError(f"{clip.where}: the age is not a number. Give it in years.") from None


def cached(
    work: Path | None,
    name: str,
    clips: Sequence[LabelledClip],
    settings: Any,
    compute: Callable[[], Any],
) -> Any:
    """`compute()` as JSON, kept for these clips and settings. A change of code goes unnoticed."""
    if work is None:
        return compute()
    files = [(str(c.path.resolve()), c.path.stat().st_size, c.cells) for c in clips]
    key = json.dumps([files, settings], default=np.ndarray.tolist)
    path = work / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.json"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def write_table(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    with path.open("x", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        table.writeheader()
        table.writerows(rows)


def name_of(table: Path) -> str:
    return f"`{table.resolve().parent.name if table.stem == 'clips' else table.stem}`"


def verdict(rebuilt_error: float, liveclf_error: float) -> str:
    if rebuilt_error == liveclf_error == 0:
        return "no errors to halve"
    return MET if liveclf_error <= rebuilt_error / 2 + 1e-9 else MISSED


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in row) + " |")


def print_goal(verdicts: Sequence[object], settings: str) -> None:
    met, missed = verdicts.count(MET), verdicts.count(MISSED)
    print(f"\n{settings} Half the best rebuilt model's errors: met in {met} of {met + missed}.")
