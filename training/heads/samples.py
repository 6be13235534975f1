"""Pieces of clips for the heads to learn from: as utterances, and as lone words."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from liveclf.acoustic.model import Model
from liveclf.acoustic.summary import summary
from liveclf.acoustic.track import Track
from liveclf.lexicon.wordlist import WordList, load_text
from liveclf.prosody.meter import ProsodyMeter
from liveclf.scorer import Scorer
from liveclf.units import RATE
from training.corpora import tokens
from training.heads.fitting import Sources, clips

CNN, CHECKER = "cnn", "checker"
"""The two cards that hold heads. Each has its own summary of a sound."""
_LEAST_FRAMES, _PAUSE_FRAMES = 12, 15
_SLOW_FRAMES = 30  # a word cut from a sentence must be this long to pass for a lone one


def heard(model: Model, audio: np.ndarray, lang: str = "en") -> Track:
    """Disguised audio may have 64 bits."""
    return model.track_of(audio.astype(np.float32), lang)


def measured(model: Model, track: Track, first: int, end: int) -> dict:
    measures = ProsodyMeter(track, first).measure(end)
    return {
        "prosody": vars(measures.prosody),
        "seconds": measures.speech_seconds,
        CNN: summary(track, None, first, end),
        CHECKER: summary(track, model.checker, first, end),
    }


def pieces(
    model: Model, track: Track, rng: Generator, count: int, lengths: range
) -> Iterator[dict]:
    """Their `lengths`, in frames, do not depend on what the clip is."""
    sounding = np.flatnonzero(track.hearing.is_sounding(0, track.audio_frames))
    for _ in range(count if len(sounding) >= _LEAST_FRAMES else 0):
        length = rng.choice(lengths)
        first = rng.choice(sounding[sounding <= max(sounding[0], sounding[-1] - length)])
        end = sounding[sounding < first + length][-1] + 1
        if end - first >= _LEAST_FRAMES:
            yield measured(model, track, int(first), int(end))


def bursts(model: Model, track: Track) -> Iterator[dict]:
    """Every run of what the CNN takes for speech, however faint."""
    for run in track.hearing.sounding_runs(track.audio_frames, _PAUSE_FRAMES):
        if len(run) >= _LEAST_FRAMES:
            yield measured(model, track, int(run[0]), int(run[-1]) + 1)


def commands(sources: Sources) -> list[tuple[np.ndarray, str, str]]:
    """Lone words: each one's audio, text and speaker."""
    return [
        (audio, row["text"], row["speaker"]) for audio, row in clips(sources.speech / "commands")
    ]


def cut_words(sources: Sources, name: str, lang: str, column: str, every: int) -> Iterator[tuple]:
    """The same, cut from the sentences of a set."""
    scorer = Scorer(WordList.of((), lang), sources.model)
    for audio, row in clips(sources.speech / name, every):
        track, found = scorer.find(audio, load_text(" ".join(tokens(row[column])), None, lang))
        for word in found:
            if word and word.end - word.start >= _SLOW_FRAMES:
                yield (
                    np.pad(track.samples(word.start, word.end), RATE // 8),
                    word.word,
                    row["speaker"],
                )
