"""A short recording with something of each kind to review. The audio is synthetic."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile as sf
from helpers import RATE, events_of, of_type, speech

from liveclf import Pipeline
from liveclf.events import Marker, NearMiss, Utterance, Word
from liveclf.recording.editor import Editor
from liveclf.recording.manifest import Manifest, settings_of
from liveclf.recording.writer import Recording

SAID = ("ball", "cup", "cats", "moon", "banana", "ball")
"""Word n starts after 0.5 + 2n seconds."""
NEAR_MISS = "moon"
MISSED = "banana"
TICK = Marker(9.9, "missed", MISSED)
SECONDS = 13.0


@functools.cache
def _heard():
    pipeline = Pipeline("ball,cup,cat,moon,banana", quick=True)
    events = events_of(pipeline, speech(*SAID))
    assert tuple(word.form for word in of_type(events, "word")) == SAID
    return settings_of(pipeline), events


def missed_times():
    """Where the pipeline found the word that the recording lacks."""
    return next((w.start, w.end) for w in of_type(_heard()[1], "word") if w.word == MISSED)


def _draft(events, texts):
    for event in events:
        word = event.word if isinstance(event, Word) else None
        if word == NEAR_MISS:
            yield NearMiss(event.start, event.end, word, 0.3)
        elif word != MISSED and not isinstance(event, NearMiss):
            event = replace(event, voice="adult", register="adult")
            yield _with_text(event, next(texts, None)) if isinstance(event, Utterance) else event


def _with_text(utterance, text):
    if text is None:
        return utterance
    times = np.linspace(utterance.start, utterance.end, len(text.split()) + 2)[1:-1]
    return replace(utterance, text=text, text_times=tuple(times.tolist()))


def record(folder, *more_events, audio="sound.wav", speaker=None, texts=()):
    """`texts` stand for the transcripts of its first utterances."""
    settings, events = _heard()
    folder = Path(folder)
    folder.mkdir(parents=True)
    recording = Recording(folder, Manifest(settings, "mic", RATE, 1, speaker, audio))
    for event in (*_draft(events, iter(texts)), *more_events):
        recording.add_event(event)
    recording.close(SECONDS)
    if audio:
        sf.write(folder / audio, speech(*SAID), RATE)
    return folder


def saved(folder):
    """The corrected recording, read anew from its files."""
    return Editor(Path(folder)).folder.annotation


def saved_words(folder):
    counted = [said for said in saved(folder).words if said.counts]
    return [(said.measured.form if said.measured else said.word, said.status) for said in counted]
