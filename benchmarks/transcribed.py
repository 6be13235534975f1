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
from liveclf.transcription.revise import Reviser
from liveclf.transcription.transcriber import Transcriber
from liveclf.units import RATE

ACTED_EVERY, ACTED_WORDS = 10, 48
TIMED_SECONDS, WINDOW_SECONDS = 60, 20


class Heard:
    """Each clip's events, as `tally` reads them."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.words = pipeline.words
        self.events: dict[Path, list] = {}

    def heard(self, clip: LabelledClip, _change) -> list[Word]:
        return [event for event in self.events[clip.path] if isinstance(event, Word)]


def compare(args, name: str, clips: list[LabelledClip], column: str, words, lang: str) -> None:
    pipeline = Pipeline(words, lang=lang)
    reviser = Reviser(pipeline.model, pipeline.words, pipeline.steps)
    recogniser = Resumable(args.parakeet)
    recogniser.folder = args.keep
    before, after = Heard(pipeline), Heard(pipeline)
    errors = 0
    for clip in clips:
        audio = clip.audio()
        first = before.events[clip.path] = pipeline.feed(audio) + pipeline.finish()
        transcriber = Transcriber(recogniser, reviser)
        second = after.events[clip.path] = transcriber.feed(audio, first) + transcriber.finish()
        text = " ".join(event.text for event in second if isinstance(event, Utterance))
        errors += Levenshtein.distance(tokens(clip.cells[column]), tokens(text))
    for mode, heard in (("without", before), ("with", after)):
        tallies = [tally(heard, clip, column) for clip in clips]
        report(f"{name}, {mode} a transcript", tallies)
        share_row("… other forms named as such", tallies, lambda t: t.forms)
    count = sum(len(tokens(clip.cells[column])) for clip in clips)
    print(f"| … the transcript's word error rate | {count} | {errors / count:.2f} |", flush=True)


def mothers(args: argparse.Namespace) -> None:
    clips = load_clips(args.speech / "mothers/clips.csv")
    compare(args, "Mothers' talk", clips, "said", args.speech / "mothers/talk.csv", "en")


def dutch(args: argparse.Namespace) -> None:
    clips = load_clips(args.speech / "dutch/clips.csv")
    compare(args, "Read Dutch", clips, "sentence", args.speech / "dutch/words.csv", "nl")


def acted(args: argparse.Namespace) -> None:
    """The list is drawn from words of four letters or more that are said 2 to 4 times."""
    if not args.fillets:
        return
    clips = fillets(args.fillets)[::ACTED_EVERY]
    counts = Counter(word for clip in clips for word in tokens(clip.cells["sentence"]))
    usable = [w for w, n in counts.items() if len(w) >= 4 and w.isalpha() and 2 <= n <= 4]
    words = random.Random(0).sample(usable, min(ACTED_WORDS, len(usable)))
    compare(args, "Acted Dutch", clips, "sentence", words, "nl")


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


PARTS = {part.__name__: part for part in (mothers, dutch, acted, speed)}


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
