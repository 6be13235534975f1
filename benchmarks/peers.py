"""Accuracy and speed beside what a lab would use instead, on the same files of mothers' talk."""

import argparse
import itertools
import json
import operator
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import platformdirs
from common import CLIP_SECONDS, POCKETSPHINX, Inputs, joined, markdown, replay_command, timed
from listener import Listener
from talk import tally, tokens

from liveclf.learn.clips import LabelledClip
from liveclf.learn.metrics import share
from liveclf.lexicon.wordlist import WordList, load_words
from liveclf.units import RATE

WORDS = "mothers/talk.csv"
WINDOW_SECONDS = 30  # Whisper pays for a whole window, so it is at its fastest on full ones
PAUSE_SECONDS = 0.2
STRICT_THRESHOLD = "1e15"  # at which PocketSphinx makes only a few false words a minute


class Heard(NamedTuple):
    word: str
    form: str
    confidence: float = 1.0


class Printed:
    """What a command printed, as `tally` needs a listener: word events, or a peer's text."""

    def __init__(self, words: WordList, output: str) -> None:
        self.words = words
        self._heard = defaultdict(list)
        word_of = {form.text: t.word for t in words.targets for form in t.forms}
        word_of |= {text: t.word for t in words.targets for text in (t.word, f"{t.word}'s")}
        for line in map(json.loads, output.splitlines()):
            heard = self._heard[Path(line["file"]).name]
            if "type" not in line:
                heard += [Heard(word_of[t], t) for t in tokens(line["text"]) if t in word_of]
            elif line["type"] == "word":
                heard.append(Heard(line["word"], line["form"], line["confidence"]))

    def heard(self, clip: LabelledClip, _change) -> list[Heard]:
        return self._heard[clip.path.name]


def _whisper(size: str) -> list:
    """The command, for OpenAI's weights. They are downloaded and converted once."""
    folder = platformdirs.user_cache_path("liveclf-benchmarks") / f"whisper-{size}"
    if not (folder / "tokenizer.json").exists():
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(f"openai/whisper-{size}", copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)
    return [sys.executable, Path(__file__).with_name("whisper_peer.py"), folder]


def _windows(inputs: Inputs) -> list[LabelledClip]:
    """Each mother's clips, joined into files that fit Whisper's window."""
    (inputs.work / "windows").mkdir()
    groups: list[list[dict]] = []
    speaker = operator.itemgetter("speaker")
    for _, rows in itertools.groupby(sorted(inputs.rows("mothers"), key=speaker), speaker):
        room = 0.0
        for row in rows:
            seconds = len(joined([row], PAUSE_SECONDS)) / RATE
            if seconds > room:
                groups.append([])
                room = WINDOW_SECONDS
            groups[-1].append(row)
            room -= seconds
    if inputs.size.long_seconds < WINDOW_SECONDS:
        groups = groups[:2]
    clips = []
    for number, rows in enumerate(groups):
        path = inputs.wav(f"windows/{number:02}", joined(rows, PAUSE_SECONDS))
        cells = {"speaker": rows[0]["speaker"], "said": " ".join(row["said"] for row in rows)}
        clips.append(LabelledClip(path, path.name, cells, None))
    return clips


def _accuracy(listener, clips: list[LabelledClip], minutes: float) -> list[str]:
    tallies = [tally(listener, clip, "said") for clip in clips]
    speakers = [t.clip.speaker for t in tallies for _ in t.plain]
    found = share([outcome for t in tallies for outcome in t.plain], speakers)
    false = sum(len(t.false) for t in tallies)
    return [f"{found.value:.0%} ({found.low:.0%} to {found.high:.0%})", f"{false / minutes:.1f}"]


def peers(inputs: Inputs) -> str:
    clips = _windows(inputs)
    seconds = sum(len(clip.audio()) for clip in clips) / RATE
    listed = inputs.words(WORDS)
    commands = {
        "liveclf": lambda path: replay_command(path, listed),
        "liveclf `--quick`": lambda path: replay_command(path, listed, "--quick"),
        "Whisper base": lambda path: [*_whisper("base"), path],
        "Whisper tiny": lambda path: [*_whisper("tiny"), path],
        "PocketSphinx": lambda path: [*POCKETSPHINX, path, listed],
        "PocketSphinx, strict": lambda path: [*POCKETSPHINX, path, listed, STRICT_THRESHOLD],
    }
    costs = {name: timed(command(clips[0].path.parent)) for name, command in commands.items()}
    rows = []
    for name, cost in costs.items():
        listener = Printed(load_words(listed, "en"), cost.output)
        if inputs.folds and name.startswith("liveclf"):
            options = argparse.Namespace(folds=inputs.folds, quick="--quick" in name)
            listener = Listener(options, listed)
        speeds = [seconds / cost.seconds, costs["Whisper base"].seconds / cost.seconds]
        rows.append(
            [
                name,
                *_accuracy(listener, clips, seconds / 60),
                *(f"{speed:.1f}x" for speed in speeds),
                cost.memory,
                timed(commands[name](inputs.recording(CLIP_SECONDS))).time,
            ]
        )
    header = ["", "Found (95% interval)", "False per minute", "Times real time"]
    header += ["Beside Whisper base", "Peak memory", f"One clip of {CLIP_SECONDS} s"]
    heads = "that left each mother out" if inputs.folds else "that were fitted on these same clips"
    return (
        f"{markdown(header, rows)}\n\n{len(listed.split(','))} words in {len(clips)} files of "
        f"{seconds / 60:.1f} minutes in all. liveclf's accuracy is that of heads {heads}."
    )
