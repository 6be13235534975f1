"""Synthetic sounds that are not speech."""

import numpy as np
from helpers import RATE

from training.sounds import melody


def _in_a_quiet_room(sound):
    padded = np.pad(0.3 * sound / abs(sound).max(), (RATE // 2, RATE))
    return (padded + np.random.default_rng(0).normal(0, 3e-4, len(padded))).astype(np.float32)


def tune(seed):
    """The seed picks the instrument, the key and the notes."""
    return _in_a_quiet_room(melody(np.random.default_rng(seed), 4 * RATE))


def cry():
    """A rough wail that rises and falls near 450 Hz, with the resonances of a short throat."""
    seconds = np.arange(int(1.2 * RATE)) / RATE
    arch = np.sin(np.pi * seconds / 1.2)
    noise = np.random.default_rng(0).normal(0, 60, len(seconds))
    hertz = 450 * (0.85 + 0.25 * arch) * (1 + 0.01 * np.sin(2 * np.pi * 9 * seconds))
    hertz += np.convolve(noise, np.ones(80) / 80, "same")
    harmonics = np.arange(1, 13)[:, None] * hertz
    gains = 1 / (1 + ((harmonics - 1200) / 350) ** 2) + 0.5 / (1 + ((harmonics - 3200) / 500) ** 2)
    waves = np.sin(2 * np.pi * harmonics.cumsum(axis=1) / RATE)
    return _in_a_quiet_room((gains * waves).sum(axis=0) * np.sqrt(arch))
