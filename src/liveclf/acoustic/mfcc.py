"""Incremental MFCCs, equal to librosa's with `center=False, top_db=None`."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from liveclf.units import HOP, RATE, WINDOW, Floats

BANDS = 40
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_PEAK_DECAY_DB = 0.02  # per frame, so that one bang does not set the level for long


@dataclass(frozen=True)
class Filters:
    mel: Floats
    """FFT bins by bands."""
    dct: Floats
    """Bands by coefficients; orthonormal, so its transpose recovers the spectrum."""

    @classmethod
    def from_librosa(cls) -> Filters:
        """For training and export. The model card carries the result: librosa is slow to start."""
        from librosa.feature import mfcc
        from librosa.filters import mel

        bands = mel(sr=RATE, n_fft=WINDOW, n_mels=BANDS)
        return cls(bands.T, mfcc(S=np.eye(BANDS, dtype=np.float32), n_mfcc=BANDS).T)


def power_spectra(frames: Floats) -> Floats:
    """From frames by WINDOW samples to frames by FFT bins."""
    spectrum = np.fft.rfft(frames * _HANN)
    return np.asarray(spectrum.real**2 + spectrum.imag**2)


def cepstra(power: Floats, filters: Filters) -> Floats:
    """From frames by FFT bins to frames by MFCCs."""
    return np.asarray(10 * np.log10(np.maximum(power @ filters.mel, 1e-10)) @ filters.dct)


class Mfcc:
    """Samples in, one row per completed frame out."""

    def __init__(self, filters: Filters) -> None:
        self._filters = filters
        self._rest: Floats = np.empty(0, np.float32)

    def feed(self, samples: Floats) -> Floats:
        samples = np.concatenate([self._rest, samples])
        if len(samples) < WINDOW:
            self._rest = samples
            return np.empty((0, BANDS))
        frames = sliding_window_view(samples, WINDOW)[::HOP]
        self._rest = samples[len(frames) * HOP :]
        return cepstra(power_spectra(frames), self._filters)


class RelativeLevel:
    """Makes MFCCs independent of gain, from the first frame on: the CNN's input.

    The first coefficient becomes relative to the running peak. That hides how fast a new peak
    grows, so the peak's rise in dB is added as a last column.
    """

    def __init__(self, filters: Filters) -> None:
        self._dct = filters.dct
        self._peak: float | None = None

    def feed(self, mfccs: Floats) -> Floats:
        if not len(mfccs):
            return np.empty((0, BANDS + 1), np.float32)
        loudest = (mfccs @ self._dct.T).max(axis=1)
        levels = np.concatenate([[loudest[0] if self._peak is None else self._peak], loudest])
        decay = _PEAK_DECAY_DB * np.arange(len(levels))
        peaks = np.maximum.accumulate(levels + decay) - decay
        self._peak = peaks[-1]
        features = np.column_stack([mfccs, np.diff(peaks)])
        features[:, 0] -= peaks[1:] * BANDS**0.5
        return features.astype(np.float32)
