"""An export is only written if it gives what torch gives."""

import numpy as np

from liveclf.cli.replay import DEMO
from training.prepare import load


def demo_audio() -> np.ndarray:
    return load(DEMO / "synthetic-speech.flac")


def within(difference: float, tolerance: float) -> float:
    if not difference <= tolerance:
        raise ValueError(
            f"The export differs from torch by {difference:.4f}; the limit is {tolerance}."
        )
    return difference
