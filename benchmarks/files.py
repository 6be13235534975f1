"""Time what reads files: the commands as whole processes, and the Python API."""

import itertools
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path

import numpy as np
import psutil
from common import (
    CLIP_SECONDS,
    LIST_NAMES,
    LISTS,
    LIVECLF,
    ONE_CORE,
    POCKETSPHINX,
    Cost,
    Inputs,
    joined,
    length,
    markdown,
    replay_command,
    timed,
)

from liveclf import Pipeline
from liveclf.units import HOP, RATE

READ_SECONDS = 600
GROWTH = 10
PAUSE_AFTER_WORD, PAUSE_AFTER_SENTENCE = 1, 3  # seconds; the drill waits 2.5 in a sentence


def _beside_peer(name: str, path: Path, lists: list[str | None], runs: int = 1) -> list[list[str]]:
    """A row for the default and one for `--quick`. None stands for a list that is left out."""
    rows = {(): [name], ("--quick",): ["… with `--quick`"]}
    for words in lists:
        peer = words and timed([*POCKETSPHINX, path, words], runs=runs)
        for options, row in rows.items():
            ours = words and timed(replay_command(path, words, *options), runs=runs)
            row.append(f"{ours.time}; {peer.seconds / ours.seconds:.1f}x" if words else "")
    return list(rows.values())


def _corpus(inputs: Inputs) -> Path:
    (corpus := inputs.work / "clips").mkdir(exist_ok=True)
    rows = itertools.islice(itertools.cycle(inputs.rows("commands")), inputs.size.clips)
    for number, row in enumerate(rows):
        shutil.copy(row["file"], corpus / f"{number}.flac")
    return corpus


def replay(inputs: Inputs) -> str:
    size = inputs.size
    lists = list(LISTS.values())
    read_seconds = min(READ_SECONDS, size.long_seconds // 2)
    read = inputs.wav("read", joined(inputs.rows("background"))[: read_seconds * RATE])
    corpus = _corpus(inputs)
    rows = [
        *_beside_peer(
            f"{length(size.talk_seconds)} of talk", inputs.recording(size.talk_seconds), lists
        ),
        *_beside_peer(f"{length(read_seconds)} of reading", read, [None, LISTS[12], None]),
        *_beside_peer(
            f"One clip of {CLIP_SECONDS} s", inputs.recording(CLIP_SECONDS), lists, size.runs
        ),
        *_beside_peer(f"{size.clips:,} clips of 1 s", corpus, [None, LISTS[12], None]),
        [
            "… with `--one-word`",
            *(timed(replay_command(corpus, words, "--one-word")).time for words in lists),
        ],
    ]
    return markdown(["Input", *LIST_NAMES], rows)


def _review(folder: Path) -> Cost:
    """Until the server has sent the recording's words, which the page asks for first."""
    began = time.perf_counter()
    command = [*ONE_CORE, *LIVECLF, "review", folder, "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = server.stdout.readline().decode().strip()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(f"{address}0/changes").read()
            return Cost(time.perf_counter() - began, server.memory_info().rss / 2**20, "")
        finally:
            server.terminate()


def growth(inputs: Inputs) -> str:
    """The long recording repeats the short one, so that only the length differs."""
    seconds = inputs.size.long_seconds // GROWTH
    out = inputs.work / "out"
    columns = []
    for repeats in (1, GROWTH):
        audio = inputs.wav("growing", np.resize(inputs.talk, seconds * RATE), repeats)
        columns.append(
            {
                "`replay --out`": timed(replay_command(audio, LISTS[12], "--out", out), out),
                "`report`": timed([*LIVECLF, "report", out]),
                "`report --tables`": timed([*LIVECLF, "report", out, "--tables", out / "tables"]),
                "`review`, until its words are sent": _review(out),
            }
        )
    short, long = columns
    rows = [
        [
            name,
            *(f"{cost.time}; {cost.memory}" for cost in (short[name], long[name])),
            f"{long[name].seconds / short[name].seconds:.1f}x",
        ]
        for name in short
    ]
    lengths = [f"{length(seconds * repeats)} of talk" for repeats in (1, GROWTH)]
    return markdown(["Command", *lengths, "Growth in time"], rows)


def _practice(inputs: Inputs) -> dict[str, list]:
    words = inputs.rows("commands")[: inputs.size.clips // 10]
    attempts = ["--input", inputs.wav("words", joined(words, PAUSE_AFTER_WORD))]
    jobs = {
        f"`practice`, {len(words)} attempts at {name}": ["practice", *attempts, "--words", listed]
        for name, listed in zip(LIST_NAMES, LISTS.values(), strict=True)
    }
    sentence = inputs.rows("learners")[0]
    count = inputs.size.clips // 10
    said = inputs.wav("sentences", joined([sentence], PAUSE_AFTER_SENTENCE), count)
    name = f"`practice`, {count} attempts at a sentence"
    return jobs | {name: ["practice", "--input", said, "--text", sentence["text"]]}


def _vowels(inputs: Inputs) -> list[dict]:
    """Every word of as many speakers as fit."""
    rows = inputs.rows("vowels")
    words = len({row["text"] for row in rows})
    return rows[: max(2, inputs.size.clips // words) * words]


def commands(inputs: Inputs) -> str:
    out = inputs.work / "out"
    learners = inputs.rows("learners")
    sentences = learners[:: len(learners) // (inputs.size.clips // 5)]
    vowels = _vowels(inputs)
    labelled = inputs.clips_table("vowels", vowels)
    jobs = {
        "`--help`": ["--help"],
        "`score`, one sentence": ["score", learners[0]["file"], "--text", learners[0]["text"]],
        f"`score`, {len(sentences)} sentences": ["score", inputs.clips_table("read", sentences)],
        **_practice(inputs),
        f"`evaluate`, {len(vowels)} words": ["evaluate", labelled],
        f"`train`, {len(vowels)} words": [
            "train",
            labelled,
            "--task",
            "words",
            "--out",
            out / "lab.model",
        ],
    }
    costs = {name: timed([*LIVECLF, *arguments], out) for name, arguments in jobs.items()}
    for cores in (1, 2):
        command = replay_command(_corpus(inputs), LISTS[12], "--out", out, "--jobs", cores)
        name = f"`replay --out --jobs {cores}`, {inputs.size.clips:,} clips of 1 s"
        costs[name] = timed(command, out, one_core=cores == 1)
    rows = [[name, cost.time, cost.memory] for name, cost in costs.items()]
    return markdown(["Command", "Time", "Peak memory of a process"], rows)


def api(inputs: Inputs) -> str:
    seconds = inputs.size.talk_seconds // 4
    talk = inputs.talk[: seconds * RATE]
    rows = {len(talk): [f"{length(seconds)} at once"], HOP: ["In blocks of 10 ms"]}
    for listed in LISTS.values():
        pipeline = Pipeline(listed)
        for block, row in rows.items():
            began = time.process_time()
            for at in range(0, len(talk), block):
                pipeline.feed(talk[at : at + block])
            pipeline.finish()
            row.append(f"{seconds / (time.process_time() - began):.0f}x")
    return markdown(["Audio fed", *LIST_NAMES], rows.values())


def transcribe(inputs: Inputs) -> str:
    """Needs the extra `transcribe`. The first run downloads the recogniser, and is not timed."""
    clip = inputs.recording(CLIP_SECONDS)
    timed(replay_command(clip, LISTS[1], "--transcribe"))
    rows = []
    for seconds in (CLIP_SECONDS, inputs.size.talk_seconds // 2):
        talk = inputs.recording(seconds)
        costs = [timed(replay_command(talk, words, "--transcribe")) for words in LISTS.values()]
        rows.append([f"{length(seconds)} of talk", *(f"{c.time}; {c.memory}" for c in costs)])
    return markdown(["`replay --transcribe`", *LIST_NAMES], rows)
