"""Bring audio of any type and rate to the pipeline's, as a stream."""

import os
from numbers import Real

import numpy as np
import soxr
from numpy.typing import ArrayLike

from liveclf.audio.source import FULL_SCALE
from liveclf.errors import LiveclfError, UsageError
from liveclf.units import RATE, Floats

LOWEST_RATE = 8000
HIGHEST_RATE = 384000


def number(value: object, name: str) -> float:
    if not isinstance(value, Real):
        raise UsageError(f"The {name} is {value!r}, not a number. Give an int or a float.")
    return float(value)


class Resampler:
    def __init__(self, rate: float) -> None:
        if not LOWEST_RATE <= number(rate, "rate") <= HIGHEST_RATE or rate % 1:
            raise UsageError(
                f"A rate of {rate} Hz is not supported. "
                f"Use a whole number from {LOWEST_RATE} to {HIGHEST_RATE} Hz."
            )
        self.rate = int(rate)
        self._stream = None if rate == RATE else soxr.ResampleStream(self.rate, RATE, 1)

    def feed(self, samples: Floats, last: bool = False) -> Floats:
        if self._stream is None:
            return samples
        return np.asarray(self._stream.resample_chunk(np.ascontiguousarray(samples), last))


def as_floats(samples: ArrayLike) -> Floats:
    if isinstance(samples, str | os.PathLike):
        raise LiveclfError("Samples are needed, not a file's name. Read it with soundfile.read.")
    if isinstance(samples, bytes | bytearray):
        raise LiveclfError(
            'Samples are needed, not bytes. For 16-bit PCM, use numpy.frombuffer(data, "<i2").'
        )
    try:
        audio = np.asarray(samples)
    except ValueError:  # such as the pair that soundfile.read returns
        raise LiveclfError("Samples must be one array of numbers. Give the audio alone.") from None
    if audio.ndim == 0:
        raise LiveclfError(f"Samples must be an array, not {type(samples).__name__}. Give one.")
    if audio.ndim == 2 and audio.shape[1] == 1:
        audio = audio[:, 0]
    if audio.ndim != 1:
        raise LiveclfError(
            f"Samples must be one channel, not shape {audio.shape}. Pick one: samples[:, 0]."
        )
    if audio.dtype == np.int16:
        return audio.astype(np.float32) / FULL_SCALE
    if audio.dtype.kind != "f":
        raise LiveclfError(
            f"Samples must be floats or int16, not {audio.dtype}. Scale them to -1 to 1."
        )
    if not np.isfinite(audio).all():
        raise LiveclfError(
            "The audio holds NaN or infinite samples. Repair it, or export it again."
        )
    return audio.astype(np.float32, copy=False)
