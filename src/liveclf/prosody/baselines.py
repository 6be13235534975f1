"""How a speaker talks to adults: as a person gave it, or as far as the recording shows it."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from liveclf.events import Prosody, Utterance

BASELINE_SECONDS = 5.0
_LOW_PERCENTILE = 15
_REMEMBERED = 200  # utterances

Baseline = dict[str, float]
"""The `style` of a speaker talking to adults. One learnt from the recording has only its pitch."""
STYLE = ("pitch", "range", "movement", "rate", "change", "tilt")


def style(p: Prosody) -> dict[str, float] | None:
    """The measures on scales where a difference means the same for every voice."""
    if not (p.f0_median_hz and p.spectral_change):
        return None
    if p.f0_range_st is None or p.f0_movement_st_per_s is None or p.spectral_tilt_db is None:
        return None
    logs = (
        p.f0_median_hz,
        p.f0_range_st + 1,
        p.f0_movement_st_per_s + 2,
        p.phones_per_s + 1,
        p.spectral_change,
    )
    return dict(zip(STYLE, (*map(math.log, logs), p.spectral_tilt_db), strict=True))


def baseline_of(utterances: Iterable[Utterance]) -> Baseline | None:
    """Means weighted by length; None from too little speech."""
    spoken = (u for u in utterances if u.voice != "infant")
    measured = [(u.end - u.start, measures) for u in spoken if (measures := style(u))]
    if (total := sum(seconds for seconds, _ in measured)) < BASELINE_SECONDS:
        return None
    return {
        name: round(sum(seconds * m[name] for seconds, m in measured) / total, 4) for name in STYLE
    }


def learnt_baseline(utterances: Iterable[Utterance]) -> Baseline | None:
    """Nobody has said which utterances were to an adult, but the lowest ones most likely were."""
    pitched = [(math.log(u.f0_median_hz), u.end - u.start) for u in utterances if u.f0_median_hz]
    if sum(seconds for _, seconds in pitched) < BASELINE_SECONDS:
        return None
    pitches, seconds = zip(*pitched, strict=True)
    low = np.percentile(pitches, _LOW_PERCENTILE, weights=seconds, method="inverted_cdf")
    return {"pitch": float(low)}


class Baselines:
    """Those of one stream."""

    def __init__(self) -> None:
        self._given: dict[float, Baseline] = {}
        self._heard: deque[Utterance] = deque(maxlen=_REMEMBERED)
        self._learnt: Baseline | None = None

    def give(self, baseline: Baseline, start: float) -> None:
        self._given[start] = baseline

    def note(self, *utterances: Utterance) -> None:
        if adults := [utterance for utterance in utterances if utterance.voice == "adult"]:
            self._heard.extend(adults)
            self._learnt = learnt_baseline(self._heard)

    def at(self, seconds: float) -> Baseline | None:
        starts = [start for start in self._given if start <= seconds]
        return self._given[max(starts)] if starts else self._learnt
