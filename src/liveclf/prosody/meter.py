"""Measure how an utterance is spoken: its pitch, tempo and voice."""

from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.tokens import IS_PHONE, IS_SONORANT, IS_VOWEL
from liveclf.acoustic.track import Track
from liveclf.events import Prosody
from liveclf.prosody.pitch import MARGIN, PITCH_STEP, pitch, without_jumps
from liveclf.prosody.word_measures import intensity_db
from liveclf.units import FRAMES_PER_STEP, HOP, RATE, Floats

_PITCH_BLOCK = 100  # frames analysed together, and kept
_FRAMES_PER_PITCH, _MARGIN_FRAMES = PITCH_STEP // HOP, MARGIN // HOP
_MIN_VOICED = 5  # pitch values
_LAG = 3  # frames or pitch values over which change is measured
_JUMP_SEMITONES = 10  # a change this large over _LAG is a tracking error
_LOW_BANDS, _HIGH_BANDS = slice(0, 8), slice(14, 32)  # up to 0.6 kHz, and 1.1 to 4.3 kHz


@dataclass(frozen=True)
class Measured:
    speech_seconds: float
    prosody: Prosody


class ProsodyMeter:
    """Follows one utterance, which starts at frame `first` of the track."""

    def __init__(self, track: Track, first: int) -> None:
        self._track = track
        self.first = max(first, _MARGIN_FRAMES)
        self._blocks: list[Floats] = []

    def _pitch(self, end: int) -> Floats:
        def between(first: int, end: int) -> Floats:
            return pitch(self._track.samples(first - _MARGIN_FRAMES, end + _MARGIN_FRAMES))

        while (at := self.first + len(self._blocks) * _PITCH_BLOCK) + _PITCH_BLOCK <= end:
            self._blocks.append(between(at, at + _PITCH_BLOCK))
        return np.concatenate([*self._blocks, between(at, end)])[
            : (end - self.first) // _FRAMES_PER_PITCH
        ]

    def measure(self, end: int) -> Measured:
        """From the utterance's start to frame `end`."""
        track = self._track
        end = max(end, self.first + 1)
        labels = track.hearing.frames[self.first : end].argmax(axis=1)
        best = track.hearing.tokens[
            self.first // FRAMES_PER_STEP : -(-end // FRAMES_PER_STEP)
        ].argmax(axis=1)
        phones = np.count_nonzero((np.diff(best, prepend=0) != 0) & IS_PHONE[best])
        seconds = max(1, int(np.count_nonzero(labels))) * HOP / RATE
        measures: dict[str, float] = {}
        hertz = self._pitch(end)
        # Outside vowels and sonorants, Praat finds pitch in hiss and hum too.
        hertz = np.where(IS_SONORANT[labels[::_FRAMES_PER_PITCH][: len(hertz)]], hertz, np.nan)
        semitones = 12 * np.log2(without_jumps(hertz))
        if len(voiced := semitones[~np.isnan(semitones)]) >= _MIN_VOICED:
            low, middle, high = np.percentile(voiced, [10, 50, 90])
            measures |= {"f0_median_hz": 2 ** (middle / 12), "f0_range_st": high - low}
            moves = np.abs(semitones[_LAG:] - semitones[:-_LAG])
            if len(moves := moves[moves < _JUMP_SEMITONES]):
                measures["f0_movement_st_per_s"] = moves.mean() * RATE / (_LAG * PITCH_STEP)
        if len(labels) > _LAG and (in_vowel := IS_VOWEL[labels])[_LAG:].any():
            mfccs = track.mfccs[self.first : end]
            change = np.linalg.norm(mfccs[_LAG:, 1:13] - mfccs[:-_LAG, 1:13], axis=1)
            spectra = mfccs[in_vowel] @ track.filters.dct.T
            tilt = spectra[:, _LOW_BANDS].max(axis=1) - spectra[:, _HIGH_BANDS].max(axis=1)
            measures |= {
                "spectral_change": change[labels[_LAG:] > 0].mean(),
                "spectral_tilt_db": tilt.mean(),
            }
        rounded = {name: round(float(value), 1) for name, value in measures.items()}
        level = intensity_db(track.samples(self.first, end))
        return Measured(
            seconds,
            Prosody(intensity_db=level, phones_per_s=round(float(phones / seconds), 1), **rounded),
        )
