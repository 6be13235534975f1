"""A lab's own classifier on the CNN's inner layers, as `liveclf train` fits it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from liveclf.acoustic.heads import matrix
from liveclf.units import FRAMES_PER_STEP, Floats

PARTS = 3


def embedding(inner: Floats) -> Floats:
    """A word's steps as one vector: each layer's mean over each third of the word."""
    edges = np.linspace(0, len(inner), PARTS + 1)
    thirds = (inner[int(edges[i]) : int(np.ceil(edges[i + 1]))] for i in range(PARTS))
    return np.concatenate([third.mean(axis=0).ravel() for third in thirds])


def steps_of(start: int, end: int) -> slice:
    """The steps that hold those frames."""
    return slice(start // FRAMES_PER_STEP, max(start + 1, end - 1) // FRAMES_PER_STEP + 1)


@dataclass(frozen=True)
class Probe:
    classes: tuple[str, ...]
    weights: Floats
    """Inputs by classes, with the biases as a last row."""

    def __call__(self, inputs: Floats) -> Floats:
        logits = inputs @ self.weights[:-1] + self.weights[-1]
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def to_card(self) -> dict[str, Any]:
        return {"classes": self.classes, "weights": self.weights.astype(float).round(6).tolist()}

    @classmethod
    def from_card(cls, entry: dict[str, Any], inputs: int) -> "Probe":
        probe = cls(tuple(map(str, entry["classes"])), matrix(entry["weights"]))
        if probe.weights.shape != (inputs + 1, len(probe.classes)) or len(probe.classes) < 2:
            raise ValueError("a head does not fit the CNN")
        return probe
