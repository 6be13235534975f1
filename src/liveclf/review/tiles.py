"""A recording's sound and picture, in tiles of equal length that the page joins."""

import numpy as np
import parselmouth

from liveclf.audio.files import AudioFile
from liveclf.prosody.pitch import MARGIN, PITCH_STEP, pitch
from liveclf.review.sound import stretch_of
from liveclf.units import RATE, Floats

SECONDS = 2
PLAY_RATE = 48000
COLUMNS, ROWS = 800, 140  # of a tile's spectrogram: 2.5 ms by 50 Hz
TOP_HZ = 7000
LEVELS_PER_DB = 2
SHAPE = {
    "seconds": SECONDS,
    "rate": PLAY_RATE,
    "columns": COLUMNS,
    "rows": ROWS,
    "top_hz": TOP_HZ,
    "levels_per_db": LEVELS_PER_DB,
}

_AROUND = 5 * PITCH_STEP / RATE  # seconds heard on each side, for the analyses' windows
_WINDOW_SECONDS = 0.005  # Praat's broad band, which shows formants and bursts
_LOWEST_DB = -110  # in Praat's units, where a full-scale tone of 1 kHz has 12 dB
_VOWEL_SHARE = 0.03  # of the loudest step's power, or -15 dB
_QUIETEST_VOWEL = 1e-5  # -50 dB
_FORMANTS = 3
_FORMANT_CEILING_HZ = 5500
_WIDEST_FORMANT_HZ = 700


def sound_tile(audio: AudioFile, number: int) -> bytes:
    """32-bit floats at PLAY_RATE."""
    samples = stretch_of(audio, number * SECONDS, (number + 1) * SECONDS, PLAY_RATE)
    return samples.astype("<f4").tobytes()


def picture_tile(audio: AudioFile, number: int) -> dict[str, object]:
    """Praat's spectrogram, and for each step of speech its time, pitch (or 0) and formants."""
    start = number * SECONDS
    samples = stretch_of(audio, start - _AROUND, start + SECONDS + _AROUND, RATE)
    sound = parselmouth.Sound(samples.astype(float), RATE, start_time=start - _AROUND)
    return {"levels": _levels(sound, start), "steps": _steps(sound, samples, start)}


def _levels(sound: parselmouth.Sound, start: float) -> bytes:
    """ROWS by COLUMNS, the highest frequency first, raised by 6 dB an octave as in Praat."""
    found = sound.to_spectrogram(_WINDOW_SECONDS, TOP_HZ, SECONDS / COLUMNS, TOP_HZ / ROWS)
    hertz = (np.arange(ROWS, 0, -1) - 0.5) * TOP_HZ / ROWS
    times = start + (np.arange(COLUMNS) + 0.5) * SECONDS / COLUMNS
    rows = np.round((hertz - found.y1) / found.dy).astype(int).clip(0, found.ny - 1)
    columns = np.round((times - found.x1) / found.dx).astype(int)
    power = found.values[np.ix_(rows, columns)] * (hertz[:, None] / 1000) ** 2
    levels = (10 * np.log10(power + 1e-30) - _LOWEST_DB) * LEVELS_PER_DB
    return bytes(levels.clip(0, 255).astype(np.uint8).tobytes())


def _steps(sound: parselmouth.Sound, samples: Floats, start: float) -> list[list[float]]:
    hertz = np.nan_to_num(pitch(samples))
    times = sound.xmin + (MARGIN + (np.arange(len(hertz)) + 0.5) * PITCH_STEP) / RATE
    # A creaky vowel has no pitch, but it is loud, and its energy lies low.
    steps = samples[MARGIN:][: len(hertz) * PITCH_STEP].reshape(len(hertz), PITCH_STEP)
    power = steps.var(axis=1)
    is_loud = power > max(_VOWEL_SHARE * float(power.max()), _QUIETEST_VOWEL)
    is_vowel = is_loud & (np.diff(steps).var(axis=1) < power / 2)
    is_shown = ((hertz > 0) | is_vowel) & (start <= times) & (times < start + SECONDS)
    if not is_shown.any():
        return []
    found = sound.to_formant_burg(PITCH_STEP / RATE, 5, _FORMANT_CEILING_HZ)
    shown = []
    for at, f0 in zip(times[is_shown].tolist(), hertz[is_shown].tolist(), strict=True):
        formants = [
            round(found.get_value_at_time(n, at))
            for n in range(1, _FORMANTS + 1)
            if found.get_bandwidth_at_time(n, at) < _WIDEST_FORMANT_HZ
        ]
        shown.append([round(at, 3), round(f0, 1), *formants])
    return shown
