"""Vosoughi and Roy's acoustic, linguistic and contextual features."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

import numpy as np
import parselmouth

from liveclf.acoustic.model import Model
from liveclf.errors import UsageError
from liveclf.learn.clips import LabelledClip
from liveclf.lexicon.phones import VOWELS
from liveclf.lexicon.wordlist import WordList
from liveclf.units import RATE, Floats, Ints
from studies.alignment import align, timed_phones

REGISTERS = ("adult", "infant")
_SMOOTHING = 0.5


def _prosody(clip: LabelledClip) -> list[float]:
    """Mean F0, F0 range and mean intensity, by Praat. NaN where there is none."""
    sound = parselmouth.Sound(clip.audio().astype(float), RATE)
    if sound.duration < 0.1:
        return [np.nan] * 3
    f0 = sound.to_pitch().selected_array["frequency"]
    f0 = f0[f0 > 0] if f0.any() else np.array([np.nan])
    return [float(f0.mean()), float(np.ptp(f0)), float(sound.to_intensity().values.mean())]


def acoustic(model: Model, words: WordList, clips: Sequence[LabelledClip]) -> list[list[float]]:
    """Prosody, and vowel duration as a z-score within each speaker's tokens of that vowel."""
    tokens = defaultdict(list)
    for i, aligned in enumerate(align(model, words, clips)):
        for phone, start, end in timed_phones(aligned):
            if phone in VOWELS:
                tokens[clips[i].speaker, phone].append((i, end - start))
    scores: list[list[float]] = [[] for _ in clips]
    for same in tokens.values():
        owners, durations = zip(*same, strict=True)
        standard = (np.array(durations) - np.mean(durations)) / (np.std(durations) + 1e-6)
        for i, z in zip(owners, standard, strict=True):
            scores[i].append(z)
    return [[*_prosody(c), float(np.mean(z or 0))] for c, z in zip(clips, scores, strict=True)]


def per_speaker(numbers: Floats, clips: Sequence[LabelledClip]) -> Floats:
    """Each clip's distance from its own speaker's mean. It needs no labels."""
    speakers, centred = np.array([clip.speaker for clip in clips]), numbers.copy()
    for speaker in set(speakers):
        own = np.ma.masked_invalid(numbers[speakers == speaker])
        centred[speakers == speaker] -= own.mean(axis=0).filled(0)
    return centred


def _words(clip: LabelledClip) -> list[str]:
    return (clip.text or "").lower().split()


def _counts(clip: LabelledClip) -> Counter:
    """Its bigrams, and each bigram's first word."""
    words = ["<s>", *_words(clip), "</s>"]
    return Counter([*pairwise(words), *words[:-1]])


def linguistic(clips: Sequence[LabelledClip], train: Ints) -> Floats:
    """Length, and the log probability under the speaker's bigram model of each register.

    Everyone's model stands in where a speaker has none. A training clip is scored without its own
    counts, or the classifier would learn that its register's model always knows it.
    """
    models: dict[tuple, Counter] = defaultdict(Counter)
    for i in train:
        for speaker in {clips[i].speaker, None}:
            models[speaker, clips[i].register].update(_counts(clips[i]))
    vocabulary, trained = len({w for i in train for w in _words(clips[i])}) + 2, set(train)

    def log_p(i: int, register: str) -> float:
        clip, counts = clips[i], _counts(clips[i])
        own = counts if i in trained and clip.register == register else Counter()
        model = models[clip.speaker, register]
        if model["<s>"] == own["<s>"]:
            model = models[None, register]
        return sum(
            n * np.log((model[pair] - own[pair] + _SMOOTHING) / (seen + _SMOOTHING * vocabulary))
            for pair, n in counts.items()
            if isinstance(pair, tuple)
            for seen in [model[pair[0]] - own[pair[0]]]
        )

    return np.array(
        [[len(_words(c)), *(log_p(i, r) for r in REGISTERS)] for i, c in enumerate(clips)]
    )


def context(clip: LabelledClip) -> list[str]:
    """The room, the time of day in blocks of three hours, and the weekday."""
    try:
        time = datetime.fromisoformat(clip.cells["time"])
    except ValueError:
        raise UsageError(f"{clip.where}: write the time like 2024-05-31T14:30.") from None
    return [clip.cells["room"], str(time.hour // 3), str(time.weekday())]
