"""Cross-validation folds that keep each speaker on one side."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from liveclf.units import Ints


def units(speakers: Sequence[str | None]) -> Ints:
    """What is kept together and resampled: the speaker, or the clip if there is no second one."""
    names = [speaker or f"\0{i}" for i, speaker in enumerate(speakers)]
    numbers = np.unique(np.array(names, object), return_inverse=True)[1]
    return numbers if numbers.any() else np.arange(len(names))


def folds(
    labels: Sequence[str], speakers: Sequence[str | None], count: int = 5, seed: int = 0
) -> list[tuple[Ints, Ints]]:
    """The indices to train and to test on. Every clip is tested once."""
    groups = units(speakers)
    count = min(count, len(set(groups)), max(Counter(labels).values()))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # a class with fewer clips than folds
        splits = list(
            StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(
                labels, labels, groups
            )
        )
    return [(train, test) for train, test in splits if len(test)]
