"""A word's pitch and intensity, and its stressed vowel's length and formants, by Praat."""

from dataclasses import dataclass

import numpy as np
import parselmouth
import soxr

from liveclf.acoustic.track import Track
from liveclf.events import Unmeasured, Vowel
from liveclf.lexicon.phones import VOWELS, Pronunciation
from liveclf.prosody.pitch import MARGIN, pitch, standard_pitch
from liveclf.units import HOP, RATE, Floats

_FORMANT_WINDOW = 0.025  # seconds; Praat's Gaussian window is twice as long
_ROUNDED_BACK = ("ɔ", "o", "oʊ", "ɔɪ")
_MAX_BANDWIDTH_HZ = {1: 1200, 2: 700, 3: 700, 4: 700}  # breathy voice broadens the first
_BACK_F2_LIMIT_HZ = 2400
_MARGIN_FRAMES = 3
_LOW_VOICE_HZ = 160


@dataclass(frozen=True)
class WordMeasures:
    """Named as in the `Word` event."""

    f0_median_hz: float | None
    intensity_db: float
    vowel: Vowel | None
    unmeasured: Unmeasured | None


def intensity_db(samples: Floats) -> float:
    return round(
        float(10 * np.log10(np.square(samples).sum(dtype=float) / max(1, len(samples)) + 1e-12)), 1
    )


def _median(values: Floats) -> float | None:
    values = values[~np.isnan(values)]
    return round(float(np.median(values)), 1) if len(values) else None


def formants(samples: Floats, f0_hz: float | None, vowel: str) -> tuple[float | None, float | None]:
    """Median F1 and F2, with Praat's advised ceilings for a low and a high voice."""
    ceiling = 5000 if f0_hz and f0_hz < _LOW_VOICE_HZ else 5500
    if vowel in _ROUNDED_BACK:  # with more poles to the kilohertz, their close F1 and F2 stay apart
        ceiling -= 800
    sound = parselmouth.Sound(soxr.resample(samples, RATE, 2 * ceiling).astype(float), 2 * ceiling)
    found = sound.to_formant_burg(HOP / RATE, 5, ceiling, _FORMANT_WINDOW)
    f1, f2 = [], []
    for t in found.xs():
        # A broad pole shapes the spectrum's slope; counted as a formant, it shifts the others up.
        sharp = [
            n for n, most in _MAX_BANDWIDTH_HZ.items() if found.get_bandwidth_at_time(n, t) < most
        ]
        lowest = [found.get_value_at_time(n, t) for n in sharp[:2]]
        # Where they merge all the same, F3 would pass for F2.
        if len(lowest) == 2 and not (vowel in _ROUNDED_BACK and lowest[1] > _BACK_F2_LIMIT_HZ):
            f1.append(lowest[0])
            f2.append(lowest[1])
    return _median(np.array(f1)), _median(np.array(f2))


def _median_pitch(track: Track, edges: list[int], vowels: list[int]) -> float | None:
    """Of the vowels; or, if none is found there, of the whole word by Praat's own settings."""
    margin = MARGIN // HOP
    hertz = pitch(track.samples(max(0, edges[vowels[0]] - margin), edges[vowels[-1] + 1] + margin))
    if np.count_nonzero(hertz > 0) < 2:  # one alone is often wrong
        hertz = standard_pitch(track.samples(max(0, edges[0] - margin), edges[-1] + margin))
    return _median(hertz)


def measure_word(
    track: Track, phones: Pronunciation, edges: list[int], stressed: int | None
) -> WordMeasures:
    """`edges` are the phones' frames in the track."""
    intensity = intensity_db(track.samples(edges[0], edges[-1]))
    vowels = [i for i, phone in enumerate(phones) if phone in VOWELS]
    if not vowels:
        return WordMeasures(None, intensity, None, "no-vowel")
    f0 = _median_pitch(track, edges, vowels)
    if stressed is None:
        stressed = max(vowels, key=lambda i: (phones[i] != "ə", edges[i + 1] - edges[i]))
    start, end = edges[stressed : stressed + 2]
    third = (end - start) // 3  # the middle third is furthest from the consonants
    middle = track.samples(max(0, start + third - _MARGIN_FRAMES), end - third + _MARGIN_FRAMES)
    is_long_enough = len(middle) > 2 * _FORMANT_WINDOW * RATE
    f1, f2 = formants(middle, f0, phones[stressed]) if is_long_enough else (None, None)
    unmeasured: Unmeasured | None = None
    if f0 is None:
        unmeasured = "unvoiced"
    elif f1 is None:
        unmeasured = "unclear-formants" if is_long_enough else "too-short"
    vowel = Vowel(phones[stressed], round((end - start) * HOP / RATE, 3), f1, f2)
    return WordMeasures(f0, intensity, vowel, unmeasured)
