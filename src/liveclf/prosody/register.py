"""Infant- or adult-directed, from prosody.

Pitch height counts only against the speaker's own baseline: a child is not infant-directed.
"""

import math
from collections.abc import Iterable

from liveclf.acoustic.model import Model
from liveclf.events import Prosody, Register, Utterance
from liveclf.prosody.meter import Measured

BASELINE_SECONDS = 5.0
_MIN_SPEECH = 0.25  # seconds, below which nothing is judged
_FULL_SPEECH = 1.2  # seconds, below which the odds are drawn towards even

Baseline = dict[str, float]
"""The `style` of a speaker talking to adults."""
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
    measured = [(u.end - u.start, measures) for u in utterances if (measures := style(u))]
    if (total := sum(seconds for seconds, _ in measured)) < BASELINE_SECONDS:
        return None
    return {
        name: round(sum(seconds * m[name] for seconds, m in measured) / total, 4) for name in STYLE
    }


def head_inputs(measures: dict[str, float], baseline: Baseline | None) -> dict[str, float]:
    if baseline is None:
        return {name: value for name, value in measures.items() if name != "pitch"}
    return {name: value - baseline[name] for name, value in measures.items()}


def judge_register(
    model: Model, measured: Measured, baseline: Baseline | None
) -> tuple[float | None, Register]:
    if not (measures := style(measured.prosody)) or measured.speech_seconds < _MIN_SPEECH:
        return None, "unsure"
    if "register_with_baseline" not in model.heads:  # a lab's own head does without
        baseline = None
    p = float(
        model.heads["register_with_baseline" if baseline else "register"](
            head_inputs(measures, baseline)
        )
    )
    p = round(0.5 + (p - 0.5) * min(1, measured.speech_seconds / _FULL_SPEECH), 3)
    if abs(p - 0.5) < model.thresholds["register_margin"]:
        return p, "unsure"
    return p, "infant" if p > 0.5 else "adult"
