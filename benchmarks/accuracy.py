"""The shipped model's word figures on the development sets, with intervals over speakers."""

import argparse
from pathlib import Path

import numpy as np
import soxr
from scipy.stats import chi2

from liveclf import Pipeline, Word
from liveclf.audio.files import AudioFile
from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.learn.metrics import share
from liveclf.units import RATE


def heard(pipeline: Pipeline, audio: np.ndarray) -> list[str]:
    return [e.word for e in pipeline.feed(audio) + pipeline.finish() if isinstance(e, Word)]


def row(name: str, clips: list[LabelledClip], right: list[bool]) -> None:
    print(f"| {name} | {len(clips)} | {share(right, [clip.speaker for clip in clips])} |")


def false_row(name: str, clips: list[LabelledClip], said: list[list[str]]) -> None:
    """With an exact Poisson interval."""
    minutes = sum(len(clip.audio()) for clip in clips) / RATE / 60
    count = sum(w != c.cells.get("contains") for c, ws in zip(clips, said, strict=True) for w in ws)
    low, high = np.nan_to_num(chi2.ppf([0.025, 0.975], [2 * count, 2 * count + 2])) / 2 / minutes
    print(f"| {name} | {minutes:.0f} min | {count / minutes:.2f} ({low:.1f}-{high:.1f}) |")


def named(speech: Path, folder: str, lang: str, rows: dict) -> None:
    """`rows` gives each row's name a test of which clips count, and a change to their audio."""
    pipeline = Pipeline(speech / folder / "words.csv", lang=lang, one_word=True)
    for name, (counts, change) in rows.items():
        clips = list(filter(counts, load_clips(speech / folder / "clips.csv")))
        row(name, clips, [heard(pipeline, change(clip.audio())) == [clip.text] for clip in clips])


def found(name: str, pipeline: Pipeline, clips: list[LabelledClip]) -> None:
    clips = [clip for clip in clips if "contains" in clip.cells]
    row(name, clips, [clip.cells["contains"] in heard(pipeline, clip.audio()) for clip in clips])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="the development sets")
    speech, rng = parser.parse_args().speech, np.random.default_rng(0)
    noises = [clip.path for clip in load_clips(speech / "noise/clips.csv")]
    noise = np.concatenate([AudioFile(path).whole(600) for path in noises])

    def noisy(audio: np.ndarray) -> np.ndarray:
        part = noise[rng.integers(len(noise) - len(audio)) :][: len(audio)]
        return audio + part * audio.std() / part.std() / 10**0.5

    def telephone(audio: np.ndarray) -> np.ndarray:
        return soxr.resample(soxr.resample(audio, RATE, 8000), 8000, RATE)

    def is_child(clip: LabelledClip) -> bool:
        return clip.cells["group"] in ("boy", "girl")

    trained = "yes no up down left right go stop bed cat happy".split()
    print("| Figure | Clips | Value (95% interval) |\n|---|---|---|")
    english = {
        "One of 35 English words": (bool, np.asarray),
        "the 24 never trained as single words": (lambda c: c.text not in trained, np.asarray),
        "30 dB quieter": (bool, lambda audio: audio / 10**1.5),
        "in noise at 10 dB": (bool, noisy),
        "at 8 kHz": (bool, telephone),
    }
    named(speech, "commands", "en", english)
    vowels = {
        "One of 12 vowel words, adults": (lambda c: not is_child(c), np.asarray),
        "children": (is_child, np.asarray),
    }
    named(speech, "vowels", "en", vowels)
    named(speech, "dutch-words", "nl", {"One of 31 Dutch words": (bool, np.asarray)})

    commands = load_clips(speech / "commands/clips.csv")
    pipeline = Pipeline(listed := sorted({clip.text for clip in commands})[::3])
    ours = [clip for clip in commands if clip.text in listed]
    row("12 words listed: found", ours, [heard(pipeline, c.audio()) == [c.text] for c in ours])
    others = [
        clip for clip in commands if clip.text not in (*listed, "tree")
    ]  # three, said wrongly
    row("other words accepted", others, [bool(heard(pipeline, c.audio())) for c in others])

    pipeline, mothers = (
        Pipeline(speech / "mothers/words.csv"),
        load_clips(speech / "mothers/clips.csv"),
    )
    found("10 words in mothers' sentences: found", pipeline, mothers)
    for register in ("infant", "adult"):
        found(f"{register}-directed", pipeline, [c for c in mothers if c.register == register])
    clips = load_clips(speech / "background/clips.csv")
    false_row("false per minute of read speech", clips, [heard(pipeline, c.audio()) for c in clips])
    pipeline, clips = (
        Pipeline(speech / "dutch/words.csv", lang="nl"),
        load_clips(speech / "dutch/clips.csv"),
    )
    found("48 words in Dutch sentences: found", pipeline, clips)
    false_row("false per minute", clips, [heard(pipeline, c.audio()) for c in clips])


if __name__ == "__main__":
    main()
