"""Make a clip sound like another voice, room and microphone."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import parselmouth
import scipy.fft
import soxr
from numpy.random import Generator
from parselmouth.praat import call

from liveclf.acoustic.mfcc import BANDS, Filters
from liveclf.acoustic.tokens import IS_VOWEL
from liveclf.units import RATE, WINDOW
from training import sounds
from training.prepare import load

_HERTZ = np.fft.rfftfreq(WINDOW, 1 / RATE)
_OCTAVES = np.log2(_HERTZ + 200) - np.log2(200)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def frame_lengths(rng: Generator, labels: np.ndarray, slower: float) -> np.ndarray:
    """How long each frame becomes at another tempo. As in real speech, vowels change the most."""
    is_vowel = IS_VOWEL[labels]
    lengths = np.where(is_vowel, slower**1.4, np.where(labels > 0, slower**0.6, 1))
    if slower > 1 and rng.random() < 0.7:
        # A speaker holds a vowel's middle. Slowing its transitions too would make a diphthong.
        edges = np.flatnonzero(np.diff(labels, prepend=-1, append=-1))
        place = np.interp(np.arange(len(labels)) + 0.5, edges, np.arange(len(edges))) % 1
        middle = np.interp(place, [0.1, 0.4, 0.75], [0, 1 / 0.325, 0])  # its mean is 1
        lengths = np.where(is_vowel, 1 + (lengths - 1) * middle, lengths)
    return lengths * np.exp(rng.normal(0, 0.12, labels.max() + 1))[labels] ** (labels > 0)


def repitch(rng: Generator, audio: np.ndarray, median: float) -> np.ndarray:
    """Another pitch, which swings more as a parent's does, with the formants left in place."""
    changed = resynthesise(audio, lambda _: median, rng.uniform(1, 1.6))
    return np.resize(changed, len(audio))


def resynthesise(
    audio: np.ndarray, new_median: Callable[[float], float], swing: float, slower: float = 1
) -> np.ndarray:
    """By Praat. `new_median` takes the pitch's median in hertz, and `swing` scales its range."""
    sound = parselmouth.Sound(audio[: len(audio) // 4 * 4], RATE)
    pitch = parselmouth.Sound(
        soxr.resample(audio[: len(audio) // 4 * 4], 4, 1, "LQ"), RATE / 4
    ).to_pitch_ac(0.02, 75, pitch_ceiling=500)
    voiced = np.array([hertz for hertz in pitch.selected_array["frequency"] if hertz])
    if len(voiced) < 3:
        return audio
    # Praat widens the range in hertz, and never returns if that takes the pitch to zero.
    swing = min(swing, 0.65 / (1.001 - voiced.min() / np.median(voiced)))
    median = new_median(float(np.median(voiced)))
    changed = call([sound, pitch], "Change gender", 1, median, swing, slower)
    return changed.values[0].astype(np.float32)


def microphone(rng: Generator, mel: np.ndarray) -> np.ndarray:
    """Random equalisation and band limits, folded into mel filters (FFT bins by bands)."""
    decibels = np.interp(_OCTAVES, np.linspace(0, _OCTAVES[-1], 7), rng.normal(0, 3.5, 7))
    decibels += _OCTAVES * rng.normal(0, 1.2)
    if rng.random() < 0.2:
        edge = rng.uniform(3400, 3900) if rng.random() < 0.5 else rng.uniform(4000, 7500)
        decibels -= rng.uniform(30, 90) * np.clip((_HERTZ - edge) / 300, 0, 1)
    if rng.random() < 0.25:
        decibels -= 10 * np.log10(1 + (rng.uniform(80, 350) / (_HERTZ + 20)) ** 6)
    return mel * 10 ** (decibels[:, None] / 10).astype(np.float32)


def through_microphone(rng: Generator, audio: np.ndarray) -> np.ndarray:
    """The same equalisation, for what needs the samples themselves."""
    gains = np.sqrt(microphone(rng, np.ones((len(_HERTZ), 1)))[:, 0])
    size = scipy.fft.next_fast_len(len(audio), real=True)
    gains = np.interp(scipy.fft.rfftfreq(size, 1 / RATE), _HERTZ, gains)
    return scipy.fft.irfft(scipy.fft.rfft(audio, size) * gains, size)[: len(audio)]


def other_mouth(rng: Generator, mel: np.ndarray) -> np.ndarray:
    """Move each part of the spectrum a little: vocal tracts differ in more than length."""
    warp = np.interp(_HERTZ, [0, 600, 1600, 2800, 4500, 8000], [*rng.normal(0, 0.035, 5), 0])
    bins = np.clip(np.arange(len(_HERTZ)) * np.exp(warp), 0, len(_HERTZ) - 1.001)
    below, part = bins.astype(int), (bins % 1).astype(np.float32)[:, None]
    return mel[below] * (1 - part) + mel[below + 1] * part


def mel_filters(rng: Generator, mel: np.ndarray) -> np.ndarray:
    """Filters through which a clip sounds like another microphone, and often another mouth."""
    return microphone(rng, other_mouth(rng, mel) if rng.random() < 0.5 else mel)


def mask_bands(rng: Generator, features: np.ndarray, filters: Filters) -> None:
    """SpecAugment along frequency only: masking time would teach the model to guess sounds."""
    spectrum = features[:, :BANDS] @ filters.dct.T
    for _ in range(rng.choice([0, 0, 1, 2])):
        low = rng.integers(BANDS)
        spectrum[:, low : low + rng.integers(1, 6)] = spectrum.mean()
    features[:, :BANDS] = spectrum @ filters.dct


class Surroundings:
    """Real room responses, and recorded and generated noise."""

    def __init__(self, corpora: Path, speech: np.ndarray) -> None:
        rng = np.random.default_rng(0)
        self._speech = speech
        self.sounds = sounds.Sounds(corpora)
        self._rooms = []
        for path in sorted(corpora.glob("rooms/**/*.wav")):
            response = load(path)
            self._rooms.append(response[abs(response).argmax() :][: RATE // 2])
        n = 40 * RATE
        white = np.fft.rfft(rng.normal(size=n))
        coloured = [
            np.fft.irfft(white / np.arange(400, len(white) + 400) ** slope)
            for slope in (0, 0.3, 0.5, 0.7, 1)
        ]
        babble = [
            sum(speech[at : at + n] / 3e4 for at in rng.integers(len(speech) - n, size=k))
            for k in (6, 12)
        ]
        hum = [
            sum(
                np.sin(2 * np.pi * f * k / RATE * np.arange(n)) * rng.random() / k
                for k in range(1, 14)
            )
            for f in (50, 60)
        ]
        recorded = [load(path)[: 3 * n] for path in sorted(corpora.glob("noise/*.ogg"))]
        clatter = [self._clatter(rng, n) for _ in range(4)]
        self._steady = [(x / x.std()).astype(np.float32) for x in coloured]
        self._noises = self._steady + [
            (x / x.std()).astype(np.float32) for x in babble + hum + recorded + clatter
        ]

    @staticmethod
    def _clatter(rng: Generator, n: int) -> np.ndarray:
        """Taps, knocks and clinks: struck resonances at random times, over hiss."""
        audio, t = rng.normal(0, log_uniform(rng, 0.001, 0.05), n), np.arange(RATE // 3) / RATE
        for at in rng.integers(n - len(t), size=rng.integers(40, 200)):
            ring = sum(
                np.sin(2 * np.pi * log_uniform(rng, 100, 7500) * t)
                for _ in range(rng.integers(1, 8))
            )
            strike = ring * np.exp(-t / log_uniform(rng, 0.004, 0.08))
            strike += 2 * rng.normal(size=len(t)) * np.exp(-t / log_uniform(rng, 0.001, 0.02))
            audio[at : at + len(t)] += strike * log_uniform(rng, 0.03, 1)
        return audio

    def room(self, rng: Generator, audio: np.ndarray) -> np.ndarray:
        if rng.random() < 0.3:  # a diffuse field, with no single reflection standing out
            tail = rng.normal(size=RATE // 2).astype(np.float32)
            decay_seconds = log_uniform(rng, 0.03, 0.12)
        else:
            tail = self._rooms[rng.integers(len(self._rooms))].copy()
            decay_seconds = log_uniform(rng, 0.04, 0.5)
        tail[:24] = 0
        tail *= np.exp(-np.arange(len(tail)) / (RATE * decay_seconds))
        tail *= 10 ** (rng.uniform(-12, 6) / 20) / np.linalg.norm(tail)
        tail[0] = 1
        size = 1 << (len(audio) + len(tail)).bit_length()
        return scipy.fft.irfft(scipy.fft.rfft(audio, size) * scipy.fft.rfft(tail, size))[
            : len(audio)
        ]

    def talker(self, rng: Generator, length: int) -> np.ndarray:
        """Someone else reading, at unit level."""
        at = rng.integers(len(self._speech) - length)
        other = self._speech[at : at + length].astype(np.float32)
        return other / max(other.std(), 1500)

    def noise(
        self, rng: Generator, length: int, steady: bool = False, sounds_too: bool = True
    ) -> np.ndarray:
        if sounds_too and not steady and rng.random() < 0.3:
            return np.resize(self.sounds.draw(rng, length)[0], length)
        choices = self._steady if steady else self._noises
        source = choices[rng.integers(len(choices))]
        return np.resize(source[rng.integers(len(source) - RATE) :][:length], length)

    def around(
        self, rng: Generator, audio: np.ndarray, talkers: bool = True, roughness: float = 1
    ) -> np.ndarray:
        """The audio in some room, with some noise, and perhaps with a quieter second talker.

        `roughness` multiplies the chance of a room and of a talker.
        """
        if talkers and rng.random() < 0.12 * roughness:
            level = audio.std() * 10 ** (-rng.uniform(8, 22) / 20)
            audio = audio + level * self.talker(rng, len(audio))
        if rng.random() < 0.3 * roughness:
            audio = self.room(rng, audio)
        noisy = rng.random() < 0.4
        snr = rng.uniform(4, 28) if noisy else rng.uniform(28, 70)
        audio = audio + self.noise(rng, len(audio), not noisy) * (audio.std() * 10 ** (-snr / 20))
        if rng.random() < 0.04:
            limit = abs(audio).max() * rng.uniform(0.2, 0.7)
            audio = audio.clip(-limit, limit)
        return audio
