"""Percentiles of a few values. NumPy's own take ten times as long, and import masked arrays."""

from collections.abc import Sequence

import numpy as np

from liveclf.units import Floats


def percentiles(values: Floats, percents: Sequence[float]) -> Floats:
    """Interpolated between the two nearest values."""
    places = np.multiply(percents, len(values) - 1) / 100
    return np.asarray(np.interp(places, np.arange(len(values)), np.sort(values)))


def median(values: Floats) -> float:
    return float(percentiles(values, [50])[0])
