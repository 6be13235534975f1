"""Join what our own models heard with what the recogniser would write, by adding log odds.

Both sides are probabilities, so the weights below hold for any calibrated phone models. They are
round values, chosen on the development sets.
"""

import math
from dataclasses import dataclass

_SUREST = 0.999
_UNHEARD_WEIGHT = 0.5  # a sound that the first pass missed is mumbled, and its rating says less
_WEIGHT, _NEUTRAL_LOG_P = 0.6, -4.0  # the recogniser is too sure of itself, so -4 says nothing
_LEAST_LOG_P = -15.0
_LEAST_LOG_P_AT_A_LOSS = -7.0
_WRITTEN_ODDS = 2.5


@dataclass(frozen=True)
class Evidence:
    heard_p: float
    """The first pass's probability, or where it reported nothing, the checker's by sound."""
    was_heard: bool
    log_p: float
    """That the recogniser would write the word there."""
    is_written: bool
    is_in_longer_word: bool
    """It wrote "flagpole", in which "flag" is bound to be heard."""
    is_at_a_loss: bool
    """It skipped that speech, or wrote a near spelling that may be no word."""
    is_beyond_it: bool
    """It misses made-up words and lone ones, so it may speak for them but not against them."""


def probability(evidence: Evidence) -> float:
    if evidence.is_in_longer_word:
        return math.exp(evidence.log_p)
    heard_p = min(max(evidence.heard_p, 1 - _SUREST), _SUREST)
    heard = math.log(heard_p / (1 - heard_p))
    if not evidence.was_heard:
        heard *= _UNHEARD_WEIGHT
    least = _LEAST_LOG_P_AT_A_LOSS if evidence.is_at_a_loss else _LEAST_LOG_P
    written = _WEIGHT * (max(evidence.log_p, least) - _NEUTRAL_LOG_P)
    if evidence.is_written:
        written += _WRITTEN_ODDS
    if evidence.is_beyond_it:
        written = max(written, 0)
    return 1 / (1 + math.exp(-heard - written))
