"""Figures for words in running speech: how many are found, and how many are false."""

import argparse
import functools
import itertools
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from listener import Listener, arguments
from scipy.signal import fftconvolve
from scipy.stats import chi2

from liveclf import Word
from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.learn.metrics import share
from liveclf.units import RATE

sys.path.insert(0, str(Path(__file__).parents[1]))

from training.corpora import tokens

REVERBERATION_SECONDS, TALKER_DB = 0.4, 10
CONFIDENCE_BANDS = (0.5, 0.7, 0.9, 1.01)


@dataclass(frozen=True)
class Tally:
    """One clip's words against its text. The text has no times, so only counts are compared."""

    clip: LabelledClip
    plain: list[bool]
    """For each listed word that was said, whether it was found as that word."""
    forms: list[bool]
    """The same for its other forms."""
    true: list[Word]
    false: list[Word]


def tally(listener: Listener, clip: LabelledClip, column: str, change=np.asarray) -> Tally:
    said = Counter(tokens(clip.cells.get(column, "")))
    heard = sorted(listener.heard(clip, change), key=lambda word: -word.confidence)
    result = Tally(clip, [], [], [], [])
    for target in listener.words.targets:
        word = target.word.lower()
        ours = [event for event in heard if event.word == target.word]
        as_itself = sum(event.form == target.word for event in ours)
        forms = sum(said[text] for text in {f"{word}'s", *(f.text.lower() for f in target.forms)})
        result.plain.extend(n < as_itself for n in range(said[word]))
        result.forms.extend(n < len(ours) - as_itself for n in range(forms))
        result.true.extend(ours[: said[word] + forms])
        result.false.extend(ours[said[word] + forms :])
    return result


def share_row(name: str, tallies: list[Tally], outcomes) -> None:
    """`outcomes` gives a tally's cases, each as true or false."""
    cases = [(t.clip.speaker, outcome) for t in tallies for outcome in outcomes(t)]
    if cases:
        speakers, values = zip(*cases, strict=True)
        print(f"| {name} | {len(cases)} | {share(values, speakers)} |", flush=True)


def false_row(name: str, tallies: list[Tally]) -> None:
    """With an exact Poisson interval."""
    minutes = sum(len(t.clip.audio()) for t in tallies) / RATE / 60
    count = sum(len(t.false) for t in tallies)
    low, high = np.nan_to_num(chi2.ppf([0.025, 0.975], [2 * count, 2 * count + 2])) / 2 / minutes
    print(f"| {name} | {minutes:.0f} min | {count / minutes:.2f} ({low:.1f}-{high:.1f}) |")


def report(name: str, tallies: list[Tally]) -> None:
    share_row(f"{name}: found", tallies, lambda t: t.plain)
    false_row("… false per minute", tallies)


def _mothers(args: argparse.Namespace, change=np.asarray) -> list[Tally]:
    listener = Listener(args, args.speech / "mothers/talk.csv")
    clips = load_clips(args.speech / "mothers/clips.csv")
    return [tally(listener, clip, "said", change) for clip in clips]


def _true_between(low: float, high: float, t: Tally) -> list[bool]:
    return [word in t.true for word in t.true + t.false if low <= word.confidence < high]


def mothers(args: argparse.Namespace) -> None:
    tallies = _mothers(args)
    report("40 words in mothers' talk", tallies)
    for register in ("infant", "adult"):
        its = [t for t in tallies if t.clip.register == register]
        share_row(f"… found in {register}-directed speech", its, lambda t: t.plain)
    share_row("… plurals named as such", tallies, lambda t: t.forms)
    for low, high in itertools.pairwise(CONFIDENCE_BANDS):
        name = f"… true, of those with a confidence of {low} to {min(high, 1)}"
        share_row(name, tallies, functools.partial(_true_between, low, high))
    share_row(
        "… true words called mispronounced",
        tallies,
        lambda t: [w.verdict == "wrong" for w in t.true],
    )
    share_row(
        "… true words with pitch and formants",
        tallies,
        lambda t: [not w.unmeasured for w in t.true],
    )


def rooms(args: argparse.Namespace) -> None:
    rng = np.random.default_rng(1)
    readers = load_clips(args.speech / "background/clips.csv")

    def far(audio: np.ndarray) -> np.ndarray:
        """A diffuse echo that is as loud as the direct sound."""
        decay = np.logspace(0, -3, int(REVERBERATION_SECONDS * RATE))
        echo = rng.normal(size=len(decay)) * decay
        return (audio + fftconvolve(audio, echo / np.linalg.norm(echo))[: len(audio)]) / 2

    def with_reader(audio: np.ndarray) -> np.ndarray:
        other = np.resize(readers[rng.integers(len(readers))].audio(), len(audio))
        return (audio + other * audio.std() / other.std() / 10 ** (TALKER_DB / 20)) / 2

    report("The same from across a room", _mothers(args, far))
    report(f"The same with a reader {TALKER_DB} dB below", _mothers(args, with_reader))


def read(args: argparse.Namespace) -> None:
    clips = load_clips(args.speech / "background/clips.csv")
    for words in (args.speech / "mothers/words.csv", "english-49"):
        listener = Listener(args, words)
        name = f"{len(listener.words.targets)} words in read English: false per minute"
        false_row(name, [tally(listener, clip, "sentence") for clip in clips])


def dutch(args: argparse.Namespace) -> None:
    listener = Listener(args, args.speech / "dutch/words.csv", "nl")
    clips = load_clips(args.speech / "dutch/clips.csv")
    report("48 words in read Dutch", [tally(listener, clip, "sentence") for clip in clips])


def fillets(game: Path) -> list[LabelledClip]:
    """Every other line of the two fish, whom the font tells apart."""
    line = re.compile(r'dialogId\("([^"]+)", "(font_small|font_big)",.*\)\s*dialogStr\("(.*)"\)')
    clips = []
    for script in sorted(game.glob("script/*/dialogs_nl.lua")):
        for name, font, text in line.findall(script.read_text(encoding="utf-8")):
            path = game / "sound" / script.parent.name / "nl" / f"{name}.ogg"
            if path.exists() and soundfile.info(path).frames:  # a few are empty
                clips.append(LabelledClip(path, name, {"sentence": text, "speaker": font}, None))
    return clips[::2]


def acted(args: argparse.Namespace) -> None:
    """The list is drawn from words of four letters or more that are said 3 to 12 times."""
    if not args.fillets:
        return
    clips = fillets(args.fillets)
    counts = Counter(word for clip in clips for word in tokens(clip.cells["sentence"]))
    usable = [w for w, n in counts.items() if len(w) >= 4 and w.isalpha() and 3 <= n <= 12]
    listener = Listener(args, random.Random(0).sample(usable, 48), "nl")
    report("48 words in acted Dutch", [tally(listener, clip, "sentence") for clip in clips])


def cries(args: argparse.Namespace) -> None:
    listener = Listener(args, args.speech / "not-speech/words.csv")
    clips = load_clips(args.speech / "not-speech/clips.csv")
    name = f"{len(listener.words.targets)} words in babies' cries: false per minute"
    false_row(name, [tally(listener, clip, "sentence") for clip in clips])


PARTS = {part.__name__: part for part in (mothers, rooms, read, dutch, acted, cries)}


def main() -> None:
    parser = arguments(__doc__, PARTS)
    parser.add_argument(
        "--fillets", type=Path, help="games/fillets-ng, from Debian's fillets-ng-data and -data-nl"
    )
    args = parser.parse_args()
    print("| Figure | Cases | Value (95% interval) |\n|---|---|---|")
    for part in args.only:
        PARTS[part](args)


if __name__ == "__main__":
    main()
