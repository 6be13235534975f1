"""Infant- or adult-directed, from how the speech sounds and from its prosody.

Pitch height counts only against the speaker's own baseline: a child is not infant-directed.
"""

import math
from collections.abc import Sequence

from liveclf.acoustic.heads import SUMMARY, Measures
from liveclf.acoustic.summary import Voter
from liveclf.events import Register
from liveclf.prosody.baselines import STYLE, Baseline, style
from liveclf.prosody.meter import Measured
from liveclf.units import Floats

OWN_REGISTER = "own_register"
"""The head that a lab has fitted to its own clips."""
_NEVER = 0.001  # probabilities are rounded to this
_MIN_SPEECH = 0.25  # seconds, below which nothing is judged
_FULL_SPEECH = 1.2  # seconds, below which the odds are drawn towards even
_DOUBT = 0.2  # on either side of even odds
_WORTH_A_SECOND_VOTE = 0.6  # seconds; less speech in doubt stays unsure, whoever votes


def head_name(baseline: Baseline | None) -> str:
    if not baseline:
        return "register"
    return "register_with_baseline" if len(baseline) == len(STYLE) else "register_with_low_pitch"


def head_inputs(measures: dict[str, float], summary: Floats, baseline: Baseline | None) -> Measures:
    """Each measure that the baseline has is taken relative to it."""
    baseline = baseline or {}
    relative = {name: value - baseline.get(name, 0) for name, value in measures.items()}
    if "pitch" not in baseline:
        del relative["pitch"]
    return {SUMMARY: summary} | relative


def own_inputs(measures: dict[str, float], shipped_p: float) -> dict[str, float]:
    """A lab's few clips need only correct what the shipped head says."""
    inputs = {name: value for name, value in measures.items() if name != "pitch"}
    return inputs | {"shipped": math.log((shipped_p + _NEVER) / (1 - shipped_p + _NEVER))}


def _vote(voter: Voter, measures: dict[str, float], baseline: Baseline | None) -> float:
    """A lab's model with an older CNN has no head for every kind of baseline."""
    if head_name(baseline) not in voter.heads:
        baseline = None
    return float(voter.heads[head_name(baseline)](head_inputs(measures, voter.summary, baseline)))


def is_register_in_doubt(voter: Voter, measured: Measured, baseline: Baseline | None) -> bool:
    """Whether a second voter could well change the verdict."""
    measures = style(measured.prosody)
    if not measures or measured.speech_seconds < _WORTH_A_SECOND_VOTE:
        return False
    return abs(_vote(voter, measures, baseline) - 0.5) < _DOUBT


def judge_register(
    voters: Sequence[Voter], margin: float, measured: Measured, baseline: Baseline | None
) -> tuple[float | None, Register]:
    """The CNN is the first voter. It is unsure within `margin` of even odds."""
    if not (measures := style(measured.prosody)) or measured.speech_seconds < _MIN_SPEECH:
        return None, "unsure"

    def shrunk(p: float) -> float:
        return round(0.5 + (p - 0.5) * min(1, measured.speech_seconds / _FULL_SPEECH), 3)

    p = shrunk(sum(_vote(voter, measures, baseline) for voter in voters) / len(voters))
    if own := voters[0].heads.get(OWN_REGISTER):
        p = shrunk(float(own(own_inputs(measures, p))))
    if abs(p - 0.5) < margin:
        return p, "unsure"
    return p, "infant" if p > 0.5 else "adult"
