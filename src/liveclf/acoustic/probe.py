"""A lab's own classifier on a model's inner layers, as `liveclf train` fits it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.heads import matrix, softmax
from liveclf.acoustic.track import Track
from liveclf.units import Floats

PARTS = 3
_LONGEST_FRAMES = 1000  # that the checker hears of one word


def embedding(inner: Floats) -> Floats:
    """A word's steps as one vector: each layer's mean over each third of the word."""
    edges = np.linspace(0, len(inner), PARTS + 1)
    thirds = (inner[int(edges[i]) : int(np.ceil(edges[i + 1]))] for i in range(PARTS))
    return np.concatenate([third.mean(axis=0).ravel() for third in thirds])


def word_embeddings(track: Track, checker: Checker | None, first: int, end: int) -> list[Floats]:
    """The CNN's embedding of those frames, and the checker's if there is one."""
    layers = [track.inner(first, end)]
    if checker:
        layers.append(checker.lower(track, first, min(end, first + _LONGEST_FRAMES)))
    return list(map(embedding, layers))


@dataclass(frozen=True)
class Probe:
    classes: tuple[str, ...]
    weights: Floats
    """Inputs by classes, with the biases as a last row."""

    def logits(self, inputs: Floats) -> Floats:
        return np.asarray(inputs @ self.weights[:-1] + self.weights[-1])

    def __call__(self, inputs: Floats) -> Floats:
        return softmax(self.logits(inputs))

    def to_card(self) -> dict[str, Any]:
        return {"classes": self.classes, "weights": self.weights.astype(float).round(6).tolist()}

    @classmethod
    def from_card(cls, entry: dict[str, Any], inputs: int) -> Probe:
        probe = cls(tuple(map(str, entry["classes"])), matrix(entry["weights"]))
        if probe.weights.shape != (inputs + 1, len(probe.classes)) or len(probe.classes) < 2:
            raise ValueError("a head does not fit the CNN")
        return probe


def joint_chances(probes: Sequence[Probe], embeddings: Sequence[Floats]) -> Floats:
    """By each model that has both a probe and an embedding."""
    logits = [probe.logits(its) for probe, its in zip(probes, embeddings, strict=False)]
    return softmax(np.mean(logits, axis=0))
