"""Small fitted models that turn named measures into a probability."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from liveclf.errors import LiveclfError
from liveclf.units import Floats

Measures = Mapping[str, float | Floats]


@dataclass(frozen=True)
class Head:
    """A logistic regression, with one hidden layer of tanh units if it has two layers."""

    inputs: list[str]
    layers: list[Floats]
    """Inputs by outputs, with the biases as a last row."""

    def __call__(self, measures: Measures) -> Floats:
        try:
            x = np.array([measures[name] for name in self.inputs]).T
        except KeyError as error:
            raise LiveclfError(
                f"The model asks for the unknown measure {error}. Upgrade liveclf, or train again."
            ) from None
        for layer in self.layers[:-1]:
            x = np.tanh(x @ layer[:-1] + layer[-1])
        logit = x @ self.layers[-1][:-1, 0] + self.layers[-1][-1, 0]
        return np.asarray(0.5 + 0.5 * np.tanh(logit / 2))

    @classmethod
    def from_card(cls, entry: dict[str, Any]) -> "Head":
        head = cls(list(map(str, entry["inputs"])), list(map(matrix, entry["layers"])))
        widths = [len(head.inputs), *(layer.shape[1] for layer in head.layers)]
        if not head.layers or [len(layer) - 1 for layer in head.layers] != widths[:-1]:
            raise ValueError("a head's layers do not fit each other")
        return head


def matrix(rows: object) -> Floats:
    numbers = np.array(rows, float)
    if numbers.ndim != 2 or not numbers.size or not (abs(numbers) < 1e9).all():
        raise ValueError("a matrix is malformed")
    return numbers
