"""The log mel spectrogram that Whisper takes, for one window and at any recording level."""

import functools

import numpy as np

from liveclf.units import FRAMES_PER_STEP, Floats

MEL_BANDS = 80
FRAMES_PER_POSITION = 2
"""Whisper's encoder has one position for every 20 ms."""
FRAMES_PER_GROUP = FRAMES_PER_POSITION * FRAMES_PER_STEP
"""The shortest span that holds whole positions and whole steps."""
MAX_POSITIONS = 1500
CHANNELS = 512
_SLOWEST_WAVE = 10000.0
_RANGE_BELS = 8.0  # Whisper's own floor, below the loudest value
_LOUDEST_BELS = 1.0  # as in a recording at a good level


def whisper_input(mel_power: Floats) -> Floats:
    """Frames by bands, followed by a little silence that fills the last group."""
    bels = np.log10(np.maximum(mel_power, 1e-20))
    bels = np.maximum(bels - bels.max(), -_RANGE_BELS)
    padding = FRAMES_PER_GROUP + -len(bels) % FRAMES_PER_GROUP
    bels = np.pad(bels, ((0, padding), (0, 0)), constant_values=-_RANGE_BELS)
    return np.asarray((bels + _LOUDEST_BELS + 4) / 4, np.float32)


@functools.cache
def _all_position_codes() -> Floats:
    half = CHANNELS // 2
    angles = np.outer(np.arange(MAX_POSITIONS), _SLOWEST_WAVE ** -(np.arange(half) / (half - 1)))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def position_codes(count: int) -> Floats:
    """The sinusoids that tell the encoder where each position lies, as positions by channels."""
    return _all_position_codes()[:count]
