"""Figures for words said alone and for voices, with intervals over speakers."""

import argparse

import numpy as np
import soxr
from listener import Listener, arguments

from liveclf import Utterance
from liveclf.audio.files import AudioFile
from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.learn.metrics import share
from liveclf.units import RATE

TRAINED_ALONE = "yes no up down left right go stop bed cat happy".split()
NOISE_DB = 10


def row(name: str, clips: list[LabelledClip], right: list[bool]) -> None:
    figure = share(right, [clip.speaker for clip in clips])
    print(f"| {name} | {len(clips)} | {figure} |", flush=True)


def is_named(listener: Listener, clip: LabelledClip, change=np.asarray) -> bool:
    return [word.word for word in listener.heard(clip, change)] == [clip.text]


def named(args: argparse.Namespace, folder: str, lang: str, rows: dict) -> None:
    """`rows` gives each row's name a test of which clips count, and a change to their audio."""
    listener = Listener(args, args.speech / folder / "words.csv", lang, one_word=True)
    for name, (counts, change) in rows.items():
        clips = list(filter(counts, load_clips(args.speech / folder / "clips.csv")))
        row(name, clips, [is_named(listener, clip, change) for clip in clips])


def commands(args: argparse.Namespace) -> None:
    rng = np.random.default_rng(0)
    noises = [clip.path for clip in load_clips(args.speech / "noise/clips.csv")]
    noise = np.concatenate([AudioFile(path).whole(600) for path in noises])

    def noisy(audio: np.ndarray) -> np.ndarray:
        part = noise[rng.integers(len(noise) - len(audio)) :][: len(audio)]
        return audio + part * audio.std() / part.std() / 10 ** (NOISE_DB / 20)

    def telephone(audio: np.ndarray) -> np.ndarray:
        return soxr.resample(soxr.resample(audio, RATE, 8000), 8000, RATE)

    rows = {
        "One of 35 English words": (bool, np.asarray),
        "… the 24 never trained alone": (lambda clip: clip.text not in TRAINED_ALONE, np.asarray),
        "… 30 dB quieter": (bool, lambda audio: audio / 10**1.5),
        f"… in noise at {NOISE_DB} dB": (bool, noisy),
        "… at 8 kHz": (bool, telephone),
    }
    named(args, "commands", "en", rows)


def vowels(args: argparse.Namespace) -> None:
    def is_child(clip: LabelledClip) -> bool:
        return clip.cells["group"] in ("boy", "girl")

    rows = {
        "One of 12 vowel words, adults": (lambda clip: not is_child(clip), np.asarray),
        "… children": (is_child, np.asarray),
    }
    named(args, "vowels", "en", rows)


def dutch(args: argparse.Namespace) -> None:
    named(args, "dutch-words", "nl", {"One of 31 Dutch words": (bool, np.asarray)})


def open_set(args: argparse.Namespace) -> None:
    clips = load_clips(args.speech / "commands/clips.csv")
    listed = sorted({clip.text for clip in clips})[::3]
    listener = Listener(args, listed)
    ours = [clip for clip in clips if clip.text in listed]
    row("12 words listed: found", ours, [is_named(listener, clip) for clip in ours])
    others = [clip for clip in clips if clip.text not in listed]
    accepted = {clip.path: bool(listener.heard(clip)) for clip in others}
    row("… other words accepted", others, list(accepted.values()))
    # "tree" is a typical error of "three", so it is meant to be accepted.
    others = [clip for clip in others if clip.text != "tree"]
    row('… the same without "tree"', others, [accepted[clip.path] for clip in others])


def voices(args: argparse.Namespace) -> None:
    """Each clip's longest utterance."""
    listener = Listener(args, "ball")

    def voice_of(clip: LabelledClip) -> str | None:
        utterances = [event for event in listener.events(clip) if isinstance(event, Utterance)]
        return max(utterances, key=lambda u: u.end - u.start).voice if utterances else None

    rows = {
        "Mothers to their infants": ("mothers", "adult", lambda clip: clip.register == "infant"),
        "Adult learners": ("learners", "adult", lambda clip: int(clip.cells["age"]) >= 18),
        "Children up to 10": ("learners", "child", lambda clip: int(clip.cells["age"]) <= 10),
        "Cries": ("not-speech", "infant", lambda clip: clip.cells["kind"] == "cry"),
    }
    for name, (folder, voice, counts) in rows.items():
        clips = list(filter(counts, load_clips(args.speech / folder / "clips.csv")))
        row(f"{name}, called `{voice}`", clips, [voice_of(clip) == voice for clip in clips])


PARTS = {part.__name__: part for part in (commands, vowels, dutch, open_set, voices)}


def main() -> None:
    args = arguments(__doc__, PARTS).parse_args()
    print("| Figure | Clips | Value (95% interval) |\n|---|---|---|")
    for part in args.only:
        PARTS[part](args)


if __name__ == "__main__":
    main()
