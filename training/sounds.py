"""Sounds that are not speech: babies' cries, household sounds, music and toys."""

import functools
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator

from liveclf.units import RATE
from training.prepare import load

CRY, OTHER = "cry", "other"
_TRAINING_CRIES = "56789abcdef"  # the first character of a baby's ID; the rest are for measuring
_LONGEST_SECONDS = 90


def cries(corpora: Path) -> list[Path]:
    donated = corpora.glob("donateacry/donateacry_corpus_cleaned_and_updated_data/*/*.wav")
    permitted = [path for path in donated if path.name[0].lower() in _TRAINING_CRIES]
    return sorted([*permitted, *corpora.glob("esc-10/*Baby cry/*.ogg")])


def _household(corpora: Path) -> list[Path]:
    """The community set's false activations are left out, since some of them are speech."""
    events = [path for path in corpora.glob("esc-10/*/*.ogg") if "Baby" not in path.parent.name]
    noises = sorted(corpora.glob("ovos/not-wake-words/noises/noises-*/*.wav"))
    return sorted(events) + noises[::4]


@functools.cache
def _sounding(path: Path) -> np.ndarray:
    """Without the digital silence that pads some clips."""
    return np.trim_zeros(load(path)[: _LONGEST_SECONDS * RATE])


def melody(rng: Generator, length: int) -> np.ndarray:
    """A synthetic tune: struck as on a music box, held as on a toy organ, or gliding."""
    audio = np.zeros(length + 2 * RATE)
    lowest_hz = 110 * 2 ** rng.uniform(0, 3.5)
    beat = int(RATE * rng.uniform(0.1, 0.5))
    is_struck = rng.random() < 0.5
    partials = np.arange(1, rng.integers(2, 14)) ** (rng.uniform(1, 1.5) if is_struck else 1)
    strengths = rng.random(len(partials)) / partials ** rng.uniform(0.3, 2)
    vibrato = 0 if is_struck else rng.choice([0, 0.01, 0.03, 0.15])
    at = 0
    while at < length:
        held = beat * rng.choice([1, 1, 2])
        seconds = np.arange(RATE if is_struck else held) / RATE
        hertz = lowest_hz * 2 ** (rng.choice([0, 2, 4, 5, 7, 9, 11, 12]) / 12)
        wobble = 1 + vibrato * np.sin(2 * np.pi * rng.uniform(2, 7) * seconds)
        phase = 2 * np.pi * hertz / RATE * wobble.cumsum()
        audible = partials * hertz < 0.45 * RATE
        note = strengths[audible] @ np.sin(np.outer(partials[audible], phase).astype(np.float32))
        if is_struck:
            note *= np.exp(-seconds / rng.uniform(0.08, 0.4))
        else:
            note *= np.minimum(1, np.minimum(seconds, seconds[::-1]) / 0.03)
        audio[at : at + len(note)] += note
        at += held
    return audio[:length].astype(np.float32)


class Sounds:
    def __init__(self, corpora: Path) -> None:
        self._cries = cries(corpora)
        self._household = _household(corpora)
        self._music = sorted(corpora.glob("music/*.ogg"))

    def draw(self, rng: Generator, length: int) -> tuple[np.ndarray, str]:
        """Up to `length` samples at unit level, and whether they are a CRY or an OTHER sound."""
        sources = (self._cries, self._household, self._music, None)
        paths = sources[rng.choice(len(sources), p=[0.45, 0.25, 0.15, 0.15])]
        while True:
            whole = _sounding(paths[rng.integers(len(paths))]) if paths else melody(rng, length)
            audio = whole[rng.integers(max(1, len(whole) - length)) :][:length]
            if len(audio) > RATE // 8 and audio.std() > 0.5 * whole.std():
                break
        # Slower, a newborn's cry is an older baby's, and a tune is another tune.
        audio = soxr.resample(audio, 100, rng.integers(90, 135), "LQ")[:length]
        return audio / audio.std(), CRY if paths is self._cries else OTHER
