"""Tell speech from the noise that the VAD let through, and describe each utterance."""

import numpy as np

from liveclf.acoustic.model import Model
from liveclf.acoustic.track import Track
from liveclf.events import Utterance
from liveclf.lexicon.phones import CONSONANTS
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.register import Baseline, judge_register
from liveclf.units import FRAMES_PER_STEP

MAX_UTTERANCE_STEPS = 667
"""20 s. Longer speech is reported in parts."""


def speaking(track: Track, steps: range) -> list[bool]:
    """Whether the CNN heard a phone in most of each step."""
    labels = track.frames[steps.start * FRAMES_PER_STEP : steps.stop * FRAMES_PER_STEP].argmax(
        axis=1
    )
    return list((np.count_nonzero(labels.reshape(-1, FRAMES_PER_STEP), axis=1) >= 2).tolist())


def is_speech(track: Track, first: int, end: int) -> bool:
    """A knock can pass for a consonant and a hum for a nasal; speech has a clear vowel too."""
    probs = np.exp(track.tokens[first // FRAMES_PER_STEP : end // FRAMES_PER_STEP + 1])
    vowel = probs[:, len(CONSONANTS) + 1 : -1].sum(axis=1)
    return bool(vowel.sum() > 0.7 and probs[:, 1:].sum() > 1.5)


def describe_utterance(
    model: Model, track: Track, meter: ProsodyMeter, end: int, baseline: Baseline | None
) -> Utterance:
    measured = meter.measure(end)
    register = judge_register(model, measured, baseline)
    return Utterance(
        track.seconds(meter.first), track.seconds(end), *register, **vars(measured.prosody)
    )
