"""Who or what is sounding: an adult, a child, an infant, or something else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.heads import SUMMARY, Measures, softmax
from liveclf.acoustic.summary import Voter
from liveclf.events import Prosody, Voice
from liveclf.units import Floats

SOURCES = ("adult", "child", "infant", "other")
"""The head's outputs."""
# Between these shares of child among the speakers, the voice is unsure. Calling a mother a child
# would take her speech out of a lab's comparison, so doubt counts for the adult.
_ADULT_BELOW, _CHILD_FROM = 0.62, 0.7
_SURELY_ADULT = 0.9
_UNPITCHED_INFANT_FROM = 0.9  # a tick or a bark without a pitch easily passes for a baby's gasp
_USUAL_HZ = 200.0


@dataclass(frozen=True)
class Source:
    speech_p: float
    speaker: Voice
    """If it is speech."""
    is_infant: bool
    """If it is not."""
    is_surely_adult: bool


def voice_inputs(summary: Floats, prosody: Prosody) -> Measures:
    return {
        SUMMARY: summary,
        "pitch": math.log((prosody.f0_median_hz or _USUAL_HZ) / _USUAL_HZ),
        "unpitched": float(prosody.f0_median_hz is None),
    }


def judge_source(voters: Sequence[Voter], prosody: Prosody) -> Source:
    """A lab's model with an older CNN has no such head. Alone, it takes everything for speech."""
    logits = [
        voter.heads["voice"].logits(voice_inputs(voter.summary, prosody))
        for voter in voters
        if "voice" in voter.heads
    ]
    if not logits:
        return Source(1.0, "unsure", is_infant=False, is_surely_adult=False)
    adult, child, infant, other = softmax(np.mean(logits, axis=0)).tolist()
    share = child / (adult + child + 1e-300)
    speaker: Voice = "unsure"
    if share < _ADULT_BELOW:
        speaker = "adult"
    elif share >= _CHILD_FROM:
        speaker = "child"
    is_infant = infant > other if prosody.f0_median_hz else infant >= _UNPITCHED_INFANT_FROM
    return Source(adult + child, speaker, is_infant, adult >= _SURELY_ADULT)
