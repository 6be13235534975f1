"""Turn the newest audio into what the level meter and the spectrogram show."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.mfcc import Filters, Mfcc
from liveclf.audio.health import CLIPPED
from liveclf.audio.resample import Resampler
from liveclf.prosody.pitch import MARGIN, PITCH_STEP, pitch
from liveclf.units import HOP, Floats

COLUMN = 3 * PITCH_STEP
"""Samples in one column of the spectrogram: 60 ms."""
MAX_COLUMNS = 400
_RANGE_DB = 55.0
_QUIETEST_PEAK_DB = -25.0  # so that room noise alone stays dark


@dataclass(frozen=True)
class Column:
    brightness: Floats
    """0 to 1 for each mel band, lowest first."""
    hertz: float
    """NaN where there is no pitch."""


class Scope:
    """`take` runs on the audio thread and only queues. A slow screen skips old audio."""

    def __init__(self, rate: int, filters: Filters) -> None:
        self._rate, self._filters = rate, filters
        self._queue: deque[Floats] = deque(maxlen=200)
        self._resampler, self._mfcc = Resampler(rate), Mfcc(filters)
        self._audio: Floats = np.zeros(2 * MARGIN, np.float32)
        self._peak_db = _QUIETEST_PEAK_DB
        self.columns: deque[Column] = deque(maxlen=MAX_COLUMNS)
        self.level_db: float | None = None
        self.clipping = False

    @property
    def hertz(self) -> float | None:
        """The pitch just now."""
        recent = (self.columns[-i].hertz for i in range(1, min(4, len(self.columns))))
        return next((hertz for hertz in recent if not np.isnan(hertz)), None)

    def take(self, samples: Floats) -> None:
        self._queue.append(samples)

    def update(self) -> bool:
        """Whether there was new audio."""
        blocks = [self._queue.popleft() for _ in range(len(self._queue))]
        if not blocks or not len(new := np.concatenate(blocks)[-10 * self._rate :]):
            return False
        peak = float(np.abs(new).max())
        self.level_db, self.clipping = 20 * np.log10(peak + 1e-5), peak > CLIPPED
        audio = np.concatenate([self._audio, self._resampler.feed(np.nan_to_num(new))])
        count = (len(audio) - 2 * MARGIN) // COLUMN
        self._audio = audio[count * COLUMN :]
        if count:
            self._add_columns(audio[: count * COLUMN + 2 * MARGIN], count)
        return True

    def _add_columns(self, audio: Floats, count: int) -> None:
        decibels = self._mfcc.feed(audio[MARGIN:-MARGIN]) @ self._filters.dct.T
        decibels = np.resize(decibels, (count, COLUMN // HOP, decibels.shape[1])).max(axis=1)
        self._peak_db = max(decibels.max(), self._peak_db - 0.05 * count, _QUIETEST_PEAK_DB)
        brightness = np.clip(1 + (decibels - self._peak_db) / _RANGE_DB, 0, 1)
        loud = brightness.max(axis=1) > 0.6
        hertz = pitch(audio)[1::3] if loud.any() else np.full(count, np.nan)
        self.columns.extend(
            map(Column, brightness, np.where(loud, hertz, np.nan).tolist(), strict=True)
        )
