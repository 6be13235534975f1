"""Fit the head that tells a cry from other sounds in which the CNN hears no phone."""

import numpy as np

from liveclf.acoustic.heads import Head
from liveclf.prosody.cries import WORDLESS_STEPS, cry_measures, loud_part
from liveclf.units import STEP
from training import augment, sounds
from training.heads.fitting import Sources, fit_head
from training.heads.samples import CNN, heard

_CLIPS = 5000
_NOISE_SHARE = 0.2
_MOST_SOUNDING = 0.15  # the share of a clip's frames; with more, an utterance would have started


def collect(sources: Sources) -> list[dict]:
    rng = np.random.default_rng(0)
    surroundings = sources.surroundings()
    rows = []
    for _ in range(_CLIPS):
        length = rng.choice(WORDLESS_STEPS) * STEP
        if rng.random() < _NOISE_SHARE:
            audio, kind = surroundings.noise(rng, length, sounds_too=False), sounds.OTHER
        else:
            audio, kind = surroundings.sounds.draw(rng, length)
        # Not through `around`, whose noise may be a cry.
        audio = augment.through_microphone(rng, surroundings.room(rng, audio))
        track = heard(sources.model, audio, "nl" if rng.random() < 0.25 else "en")
        is_wordless = track.hearing.is_sounding(0, track.audio_frames).mean() < _MOST_SOUNDING
        if is_wordless and (part := loud_part(track, 0, track.audio_frames)):
            about = {"speaker": "sounds", "is_cry": kind == sounds.CRY}
            rows.append(about | {"measures": cry_measures(track, *part)})
    return rows


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    targets = np.array([row["is_cry"] for row in rows], int)
    return {CNN: {"cry": fit_head([row["measures"] for row in rows], targets, summary_scale=0.15)}}
