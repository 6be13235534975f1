"""Join the first pass's probability with the recogniser's, as log odds."""

from dataclasses import dataclass

from scipy.special import expit, logit

_SUREST = 0.999


@dataclass(frozen=True)
class Evidence:
    heard_p: float
    """The first pass's probability, or where it reported nothing, the checker's by sound."""
    was_heard: bool
    log_p: float
    """That the recogniser would write the word there."""
    likeness: float
    """Of the word to what it did write; 0 for anything far off."""
    is_exact: bool
    lead: float | None
    is_beyond_it: bool
    """The recogniser misses made-up words and lone ones, so its silence on them says nothing."""


def probability(evidence: Evidence) -> float:
    heard = float(logit(min(max(evidence.heard_p, 1 - _SUREST), _SUREST)))
    written = max(evidence.log_p, -12) * 0.6 + 3 + 2 * evidence.is_exact
    if evidence.is_beyond_it:
        written = max(written, 0)
    return float(expit(heard * (1 if evidence.was_heard else 0.5) + written))
