"""What --transcribe adds in running speech, and what it costs. It runs the real recogniser."""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from talk import fillets, report, share_row, tally, tokens

from liveclf import Pipeline, Utterance, Word
from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.transcription.parakeet import Parakeet
from liveclf.transcription.resumable import Resumable
from liveclf.units import RATE

ACTED_EVERY, ACTED_WORDS = 10, 48
LONE_EVERY = 10
TIMED_SECONDS, WINDOW_SECONDS = 60, 20


class Listener:
    """As `tally` needs one. It keeps what it wrote down."""

    def __init__(self, args: argparse.Namespace, words, lang: str) -> None:
        recogniser = Resumable(args.parakeet)
        recogniser.folder = args.keep
        self._pipeline = Pipeline(words, lang=lang, recogniser=recogniser)
        self.words = self._pipeline.words
        self.texts: list[str] = []

    def heard(self, clip: LabelledClip, _change) -> list[Word]:
        events = self._pipeline.feed(clip.audio()) + self._pipeline.finish()
        self.texts.append(" ".join(e.text for e in events if isinstance(e, Utterance)))
        return [event for event in events if isinstance(event, Word)]


def measure(name: str, listener: Listener, clips: list[LabelledClip], column: str) -> None:
    tallies = [tally(listener, clip, column) for clip in clips]
    report(name, tallies)
    share_row("… other forms named as such", tallies, lambda t: t.forms)
    said = [tokens(clip.cells[column]) for clip in clips]
    errors = sum(map(Levenshtein.distance, said, map(tokens, listener.texts), strict=True))
    count = sum(map(len, said))
    print(f"| … the transcript's word error rate | {count} | {errors / count:.2f} |", flush=True)


def mothers(args: argparse.Namespace) -> None:
    clips = load_clips(args.speech / "mothers/clips.csv")
    measure("Mothers' talk", Listener(args, args.speech / "mothers/talk.csv", "en"), clips, "said")


def dutch(args: argparse.Namespace) -> None:
    clips = load_clips(args.speech / "dutch/clips.csv")
    measure("Read Dutch", Listener(args, args.speech / "dutch/words.csv", "nl"), clips, "sentence")


def acted(args: argparse.Namespace) -> None:
    """The list is drawn from words of four letters or more that are said 2 to 4 times."""
    if not args.fillets:
        return
    clips = fillets(args.fillets)[::ACTED_EVERY]
    counts = Counter(word for clip in clips for word in tokens(clip.cells["sentence"]))
    usable = [w for w, n in counts.items() if len(w) >= 4 and w.isalpha() and 2 <= n <= 4]
    words = random.Random(0).sample(usable, min(ACTED_WORDS, len(usable)))
    measure("Acted Dutch", Listener(args, words, "nl"), clips, "sentence")


def lone(args: argparse.Namespace) -> None:
    """Words said alone, with the whole list listened for."""
    for name, lang, every in (("commands", "en", LONE_EVERY), ("dutch-words", "nl", 1)):
        listener = Listener(args, args.speech / name / "words.csv", lang)
        clips = load_clips(args.speech / name / "clips.csv")[::every]
        tallies = [tally(listener, clip, "text") for clip in clips]
        share_row(f"Lone words in {name}: found", tallies, lambda t: t.plain)


def speed(args: argparse.Namespace) -> None:
    """CPU time for unbroken talk, without the start-up. Run it pinned to one core."""
    clips = load_clips(args.speech / "mothers/clips.csv")[::5]
    audio = np.concatenate([clip.audio() for clip in clips])[: TIMED_SECONDS * RATE]
    pipeline = Pipeline(args.speech / "mothers/talk.csv", recogniser=args.parakeet)
    args.parakeet.encode(audio[:RATE])
    alone = ours = 0.0
    for at in range(0, len(audio), WINDOW_SECONDS * RATE):  # in turns, so that load hits both alike
        window = audio[at : at + WINDOW_SECONDS * RATE]
        began = time.process_time()
        args.parakeet.read(args.parakeet.encode(window))
        alone += time.process_time() - began
        began = time.process_time()
        pipeline.feed(window)
        pipeline.finish()
        ours += time.process_time() - began
    seconds = len(audio) / RATE
    print(f"| The recogniser alone, times real time | {seconds:.0f} s | {seconds / alone:.1f} |")
    print(f"| --transcribe, in multiples of its time | {seconds:.0f} s | {ours / alone:.2f} |")


PARTS = {part.__name__: part for part in (mothers, dutch, acted, lone, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="the development sets")
    parser.add_argument("--fillets", type=Path, help="as for talk.py")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the recogniser's work")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    args.parakeet = Parakeet()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    print("| Figure | Cases | Value (95% interval) |\n|---|---|---|")
    for part in args.only:
        PARTS[part](args)


if __name__ == "__main__":
    main()
