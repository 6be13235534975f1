"""What the small heads share: the development sets, folds by speaker, and the fit."""

import csv
import json
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from liveclf.acoustic.heads import SUMMARY, Head
from liveclf.acoustic.model import Model
from liveclf.learn.fitting import fit_layers
from training.augment import Surroundings
from training.prepare import load, samples

FOLDS = 3
_SEEDS = 4  # on a voice unlike those it knows, a single small network's answer is partly chance


@dataclass(frozen=True)
class Sources:
    model: Model
    corpora: Path
    work: Path
    speech: Path
    """The development sets, each with a clips.csv."""

    def surroundings(self) -> Surroundings:
        return Surroundings(self.corpora, samples(self.work, "librispeech"))

    def rows(self, name: str, collect: Callable[[Sources], list[dict]]) -> list[dict]:
        """Listening takes minutes and fitting seconds, so the measures are kept in `work`."""
        if not (path := self.work / f"{name}.rows.json").exists():
            path.write_text(
                json.dumps(collect(self), default=lambda x: x.astype(float).round(4).tolist())
            )
        return json.loads(path.read_text())


def table(folder: Path) -> list[dict[str, str]]:
    with (folder / "clips.csv").open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def clips(folder: Path, every: int = 1) -> list[tuple[np.ndarray, dict[str, str]]]:
    return [(load(folder / row["file"]), row) for row in table(folder)[::every]]


def fold_of(speaker: str) -> int:
    return zlib.crc32(speaker.encode()) % FOLDS


def _averaged(networks: list[list[np.ndarray]]) -> list[np.ndarray]:
    """One wider network, whose output is the mean of theirs."""
    firsts, lasts = zip(*networks, strict=True)
    weights = np.vstack([last[:-1] for last in lasts])
    bias = sum(last[-1] for last in lasts)
    return [np.hstack(firsts), np.vstack([weights, bias]) / len(networks)]


def fit_head(
    rows: list[dict],
    targets: np.ndarray,
    weights: np.ndarray | None = None,
    hidden: int = 0,
    summary_scale: float = 1.0,
) -> Head:
    """Targets are class numbers, or for two classes anything from 0 to 1.

    A row may hold an array for each measure. With `summary_scale` below 1, each of a summary's
    many values is held nearer to 0 than the other measures are.
    """
    names = list(rows[0])
    scales = 1.0
    if SUMMARY in names:
        inputs = np.array([np.hstack([row[name] for name in names]) for row in rows])
        scales = np.hstack(
            [np.full(np.size(rows[0][n]), summary_scale ** (n == SUMMARY)) for n in names]
        )
    else:
        inputs = np.column_stack([np.hstack([row[name] for row in rows]) for name in names])
    weights = np.ones(len(inputs)) if weights is None else weights
    if (targets % 1).any():  # such a row is partly of each class
        inputs = np.concatenate([inputs, inputs])
        weights = np.concatenate([weights * (1 - targets), weights * targets])
        targets = np.repeat([0, 1], len(targets))
    kept = weights > 0
    task = inputs[kept], targets[kept].astype(int), weights[kept], scales, hidden
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [fit_layers(*task, seed) for seed in range(_SEEDS if hidden else 1)]
    return Head(names, _averaged(networks) if hidden else networks[0])
