"""Fit a small classifier with scikit-learn, and keep it as plain matrices."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from liveclf.acoustic.probe import Probe
from liveclf.units import Floats, Ints


def fit_layers(
    inputs: Floats,
    labels: Sequence[str] | Ints,
    weights: Floats,
    scales: Floats | float = 1.0,
    hidden: int = 0,
    seed: int = 0,
) -> list[Floats]:
    """As a `Head` holds them, with one output for two classes. `inputs` is rows by measures.

    The penalty is fixed, so the rows' `weights` also say how closely they are fitted. A measure
    with a larger scale is penalised less.
    """
    mean = inputs.mean(axis=0)
    spread = (inputs.std(axis=0) + 1e-3) / scales
    if hidden:
        model = MLPClassifier(
            [hidden], "tanh", solver="lbfgs", alpha=1, max_iter=400, random_state=seed
        )
    else:
        model = LogisticRegression(max_iter=200, tol=1e-3)
    model.fit((inputs - mean) / spread, labels, sample_weight=weights)
    pairs = (
        zip(model.coefs_, model.intercepts_, strict=True)
        if hidden
        else [(model.coef_.T, model.intercept_)]
    )
    layers = [np.vstack(pair) for pair in pairs]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return layers


def fit_probe(
    inputs: Floats, labels: Sequence[str], strength: float, scales: Floats | float = 1.0
) -> Probe:
    classes = tuple(sorted(set(labels)))
    weights = np.zeros((inputs.shape[1] + 1, len(classes)))
    if len(classes) > 1:
        (layer,) = fit_layers(inputs, labels, np.full(len(labels), strength), scales)
        weights[:, -layer.shape[1] :] = layer
    return Probe(classes, weights)
