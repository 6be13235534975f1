"""Small fitted models that turn named measures into probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from liveclf.errors import LiveclfError
from liveclf.units import Floats

Measures = Mapping[str, float | Floats]
SUMMARY = "summary"
"""The name of the one measure that is a vector: see `acoustic/summary.py`."""


@dataclass(frozen=True)
class Head:
    """A logistic regression, with one hidden layer of tanh units if it has two layers."""

    inputs: list[str]
    layers: list[Floats]
    """Inputs by outputs, with the biases as a last row."""

    def logits(self, measures: Measures) -> Floats:
        """One for each output. Measures that are arrays give a row of them for each item."""
        try:
            values = [measures[name] for name in self.inputs]
        except KeyError as error:
            raise LiveclfError(
                f"The model asks for the unknown measure {error}. Upgrade liveclf, or train again."
            ) from None
        x = np.hstack(values) if SUMMARY in self.inputs else np.array(values).T
        for layer in self.layers[:-1]:
            x = np.tanh(x @ layer[:-1] + layer[-1])
        return np.asarray(x @ self.layers[-1][:-1] + self.layers[-1][-1])

    def __call__(self, measures: Measures) -> Floats:
        """The probability, from a head with one output."""
        return np.asarray(0.5 + 0.5 * np.tanh(self.logits(measures)[..., 0] / 2))

    def to_card(self) -> dict[str, Any]:
        rounded = [[[float(f"{x:.5g}") for x in row] for row in layer] for layer in self.layers]
        return {"inputs": self.inputs, "layers": rounded}

    @classmethod
    def from_card(cls, entry: dict[str, Any]) -> Head:
        head = cls(list(map(str, entry["inputs"])), list(map(matrix, entry["layers"])))
        taken = [len(layer) - 1 for layer in head.layers]
        given = [len(head.inputs), *(layer.shape[1] for layer in head.layers[:-1])]
        checked = slice(SUMMARY in head.inputs, None)  # a summary's size is its model's
        if not head.layers or taken[checked] != given[checked]:
            raise ValueError("a head's layers do not fit each other")
        return head


def read_heads(entries: dict[str, Any]) -> dict[str, Head]:
    return {name: Head.from_card(entry) for name, entry in entries.items()}


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def matrix(rows: object) -> Floats:
    numbers = np.array(rows, float)
    if numbers.ndim != 2 or not numbers.size or not (abs(numbers) < 1e9).all():
        raise ValueError("a matrix is malformed")
    return numbers
