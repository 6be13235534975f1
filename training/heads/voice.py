"""Fit the heads that tell an adult, a child, an infant and other sounds apart."""

import json
from collections.abc import Iterator

import numpy as np
import soxr
from numpy.random import Generator

from liveclf.acoustic.heads import Head
from liveclf.acoustic.summary import SUMMARY_FRAMES
from liveclf.events import Prosody
from liveclf.lexicon.language import LANGUAGES
from liveclf.prosody.voice import SOURCES, voice_inputs
from liveclf.units import RATE
from training import augment, sounds
from training.heads.fitting import Sources, clips, fit_head
from training.heads.samples import CHECKER, CNN, bursts, heard, pieces
from training.prepare import load, samples

# How many clips each corpus gives. Only the learners have children.
CLIPS = {
    "librispeech": 350,
    "common_voice": 450,
    "other_languages": 250,
    "dutch": 80,
    "acted": 350,
    "stories": 150,
    "story_words": 200,
    "single_words": 500,
    "learners": 2400,
}
SOUNDS, MOTHERS_PASSES = 3600, 3
_OLDEST_CHILD, _YOUNGEST_ADULT = 11, 18
_WORD_FRAMES, _UTTERANCE_FRAMES = range(20, 60), range(60, SUMMARY_FRAMES + 1)
_LONGEST = 4 * RATE


def _speakers(sources: Sources, rng: Generator) -> Iterator[tuple[np.ndarray, str, str]]:
    """Audio, who made it, and which of SOURCES that is."""
    lines = (sources.corpora / "speechocean762/train/spk2age").read_text().splitlines()
    ages = {speaker: int(age) for speaker, age in map(str.split, lines)}
    for corpus, count in CLIPS.items():
        pcm = samples(sources.work, corpus)
        for clip in rng.choice(json.loads((sources.work / f"{corpus}.json").read_text()), count):
            age = ages[clip["speaker"]] if corpus == "learners" else _YOUNGEST_ADULT
            at = clip["at"] + rng.integers(max(1, clip["length"] - _LONGEST))
            audio = pcm[at:][: min(clip["length"], _LONGEST)].astype(np.float32) / 32768
            if age >= _YOUNGEST_ADULT and rng.random() < 0.25:  # as high as a parent's voice gets
                audio = augment.repitch(rng, audio, augment.log_uniform(rng, 220, 480))
            if not _OLDEST_CHILD < age < _YOUNGEST_ADULT:
                yield (
                    audio,
                    f"{corpus} {clip['speaker']}",
                    "child" if age <= _OLDEST_CHILD else "adult",
                )
    for audio, row in clips(sources.speech / "mothers") * MOTHERS_PASSES:
        yield audio, row["speaker"], "adult"


def _in_bursts(rng: Generator, cry: np.ndarray) -> np.ndarray:
    """No laughter could be had, so a lower cry in quick bursts stands in for it."""
    lower = soxr.resample(cry, 100, rng.integers(100, 150), "LQ")
    pulse = np.sin(np.pi * rng.uniform(3.5, 7) * np.arange(len(lower)) / RATE) ** 2
    return (lower * (pulse ** rng.uniform(1, 3) + 0.02)).astype(np.float32)


def _sounds(
    surroundings: augment.Surroundings, rng: Generator
) -> Iterator[tuple[np.ndarray, str, str]]:
    for _ in range(SOUNDS):
        audio, kind = surroundings.sounds.draw(rng, 3 * RATE)
        if kind == sounds.CRY and rng.random() < 0.2:
            audio = _in_bursts(rng, audio)
        yield audio, "sounds", "infant" if kind == sounds.CRY else "other"


def collect(sources: Sources) -> list[dict]:
    rng = np.random.default_rng(0)
    surroundings = sources.surroundings()
    rows = []
    for made in (_speakers(sources, rng), _sounds(surroundings, rng)):
        for audio, speaker, source in made:
            audio = surroundings.around(rng, audio, talkers=source == "adult")
            audio = augment.through_microphone(rng, audio)
            track = heard(sources.model, audio, "nl" if rng.random() < 0.25 else "en")
            # Lone words are short. Without short cries too, anything short would pass for speech.
            short_ones = 1 if source == "infant" else int(rng.random() < 0.4)
            for count, lengths in ((1, _UTTERANCE_FRAMES), (short_ones, _WORD_FRAMES)):
                for piece in pieces(sources.model, track, rng, count, lengths):
                    rows.append(piece | {"speaker": speaker, "source": source})
    # The gasps between a baby's cries are what sounds most like a word.
    for path in sounds.cries(sources.corpora):
        for lang in LANGUAGES:
            track = heard(sources.model, augment.through_microphone(rng, load(path)), lang)
            about = {"speaker": "sounds", "source": "infant"}
            rows += [burst | about for burst in bursts(sources.model, track)]
    return rows


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    targets = np.array([SOURCES.index(row["source"]) for row in rows])
    heads = {}
    for card in (CNN, CHECKER):
        inputs = [voice_inputs(row[card], Prosody(**row["prosody"])) for row in rows]
        heads[card] = {"voice": fit_head(inputs, targets, summary_scale=0.15)}
    return heads
