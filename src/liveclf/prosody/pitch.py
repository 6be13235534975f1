"""Praat's pitch every 20 ms, by autocorrelation of the low-passed sound."""

import functools

import numpy as np
import parselmouth

from liveclf.units import HOP, RATE, Floats

PITCH_STEP = 2 * HOP
MARGIN = 2 * HOP
"""Samples that Praat's window needs on each side."""
_FLOOR_HZ, _CEILING_HZ = 75.0, 1000.0  # parents reach 800 Hz
_ANALYSIS_RATE = 4000  # the lowest harmonics carry the pitch, and fewer samples are quicker
_FADED_HZ = 1400  # where the Gaussian low-pass has fallen to 3%
# In creak, the first formant's ringing passes for a high pitch, but is less regular than one.
_RINGING_HZ, _RINGING_STRENGTH = 400, 0.88
_JUMP_SEMITONES = 3.5  # more than a voice glides in one step
_LEAST_VALUES = 3  # in a stretch that is kept
_APART_SEMITONES = 8.5  # from the median; an octave error lies further


@functools.lru_cache(maxsize=64)
def _low_pass(size: int) -> Floats:
    """The gain at each FFT bin of that many samples."""
    return 0.03 ** ((np.arange(size // 2 + 1) * (_ANALYSIS_RATE / size / _FADED_HZ)) ** 2)


def pitch(samples: Floats) -> Floats:
    """Hertz, NaN where unvoiced. Value i covers the step from sample MARGIN + i * PITCH_STEP."""
    count = (len(samples) - 2 * MARGIN) // PITCH_STEP
    if count < 1:
        return np.empty(0)
    span = samples[: count * PITCH_STEP + 2 * MARGIN]
    size = len(span) * _ANALYSIS_RATE // RATE
    spectrum = np.fft.rfft(span)[: size // 2 + 1]
    spectrum *= _low_pass(size)
    # A little under the full span, so that Praat fits exactly `count` frames.
    sound = parselmouth.Sound(np.fft.irfft(spectrum, size)[4:-4].astype(float), _ANALYSIS_RATE)
    found = sound.to_pitch_ac(
        PITCH_STEP / RATE,
        _FLOOR_HZ,
        pitch_ceiling=_CEILING_HZ,
        silence_threshold=0.05,
        voicing_threshold=0.5,
        octave_cost=0.055,
    )
    best = found.selected_array
    is_ringing = (best["frequency"] > _RINGING_HZ) & (best["strength"] < _RINGING_STRENGTH)
    return np.where((best["frequency"] > 0) & ~is_ringing, best["frequency"], np.nan)


def standard_pitch(samples: Floats) -> Floats:
    """By Praat's own settings but for the ceiling: slower, and voiced more readily."""
    if len(samples) <= 3 * RATE / _FLOOR_HZ:  # its window holds three periods
        return np.empty(0)
    sound = parselmouth.Sound(samples.astype(float), RATE)
    hertz = sound.to_pitch_ac(None, _FLOOR_HZ, pitch_ceiling=_CEILING_HZ).selected_array[
        "frequency"
    ]
    return np.where(hertz > 0, hertz, np.nan)


def without_jumps(hertz: Floats) -> Floats:
    """Drop stretches that are very short, or lie apart from the rest: creak and tracking errors."""
    semitones = 12 * np.log2(hertz)
    if not len(voiced := semitones[~np.isnan(semitones)]):
        return hertz
    starts = np.flatnonzero(~(np.abs(np.diff(semitones, prepend=np.nan)) < _JUMP_SEMITONES))
    lengths = np.diff(starts, append=len(hertz))
    nearest = np.minimum.reduceat(np.abs(semitones - np.median(voiced)), starts)
    return np.where(
        np.repeat((lengths >= _LEAST_VALUES) & (nearest <= _APART_SEMITONES), lengths),
        hertz,
        np.nan,
    )
