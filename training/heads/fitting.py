"""Fit the small heads that the pipeline evaluates, and read the labelled sets that they need."""

import csv
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.special

from liveclf.acoustic.heads import Head
from training.prepare import load


def clips(folder: Path) -> list[tuple[np.ndarray, dict[str, str]]]:
    with (folder / "clips.csv").open(encoding="utf-8") as table:
        return [(load(folder / row["file"]), row) for row in csv.DictReader(table)]


def fit_head(
    rows: list[dict],
    targets: np.ndarray,
    weights: np.ndarray | None = None,
    hidden: int = 0,
    penalty: float = 1.0,
) -> Head:
    """Minimise weighted cross-entropy. Targets may lie between 0 and 1; a row may hold arrays."""
    names = list(rows[0])
    raw = np.column_stack([np.hstack([row[name] for row in rows]) for name in names])
    mean, spread = raw.mean(axis=0), raw.std(axis=0) + 1e-6
    x = np.column_stack([(raw - mean) / spread, np.ones(len(raw))])
    weights = np.ones(len(x)) if weights is None else weights
    inner = x.shape[1] * hidden

    def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flat[:inner].reshape(x.shape[1], hidden), flat[inner:]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        first, last = unpack(flat)
        units = np.column_stack([np.tanh(x @ first), x[:, -1]]) if hidden else x
        logits = units @ last
        error = weights * (scipy.special.expit(logits) - targets)
        into_first = x.T @ (error[:, None] * last[:hidden] * (1 - units[:, :hidden] ** 2))
        shrunk = np.append(flat[:-1], 0)
        value = (
            weights @ (np.logaddexp(0, logits) - targets * logits) + penalty * shrunk @ shrunk / 2
        )
        return value, np.concatenate([into_first.ravel(), units.T @ error]) + penalty * shrunk

    start = np.random.default_rng(0).normal(0, 0.2, inner + (hidden + 1 if hidden else x.shape[1]))
    first, last = unpack(
        scipy.optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 400}
        ).x
    )
    layers = [first, last[:, None]] if hidden else [last[:, None]]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Head(names, [layer.round(5) for layer in layers])
