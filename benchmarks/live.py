"""Time live use: start, processor load, memory and delay, and an hour in the dashboard."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from common import LIST_NAMES, LISTS, LIVECLF, Inputs, joined, markdown, replay_command

from liveclf.audio.files import AudioFile
from liveclf.units import HOP, RATE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import VirtualMicrophone, wait_until

WAV_HEADER_BYTES = 44
START_SECONDS = 3  # for the command to load, before audio is piped in
WORD_SECONDS = 1.5  # from one lone word to the next
ENDED_DB = 25  # under a word's peak
PAUSE_IN_TALK = 0.5  # seconds between two utterances


def _memory(process: psutil.Process) -> str:
    return f"{process.memory_info().rss / 2**20:.0f} MB"


@contextlib.contextmanager
def _in_a_terminal(arguments: list, env: dict) -> Iterator[psutil.Popen]:
    ours, theirs = os.openpty()
    env = env | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    process = psutil.Popen(
        [*LIVECLF, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=env
    )

    def drain() -> None:
        with contextlib.suppress(OSError):
            while os.read(ours, 1 << 16):
                pass

    threading.Thread(target=drain, daemon=True).start()
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()
        os.close(theirs)


def _listen(inputs: Inputs, microphone: VirtualMicrophone, words: str, options: list) -> list[str]:
    out = Path(tempfile.mkdtemp(dir=inputs.work))
    audio = out / "audio.wav"
    talk = inputs.recording(inputs.size.live_seconds // 4)
    began = time.perf_counter()
    arguments = ["listen", "--words", words, "--out", out, *options]
    with _in_a_terminal(arguments, microphone.env) as process:
        wait_until(lambda: audio.exists() and audio.stat().st_size > WAV_HEADER_BYTES)
        start = time.perf_counter() - began
        time.sleep(1)  # for the first screen to be drawn
        process.cpu_percent()
        microphone.play(talk)
        return [f"{start:.1f} s", f"{process.cpu_percent():.0f}%", _memory(process)]


def listen(inputs: Inputs) -> str:
    lists = zip(LIST_NAMES, LISTS.values(), strict=True)
    runs = {f"The dashboard, {name}": (words, []) for name, words in lists}
    runs["The dashboard, 12 words, `--quick`"] = (LISTS[12], ["--quick"])
    runs["`--json`, 12 words"] = (LISTS[12], ["--json"])
    with tempfile.TemporaryDirectory() as home:
        microphone = VirtualMicrophone(Path(home))
        try:
            rows = [[name, *_listen(inputs, microphone, *run)] for name, run in runs.items()]
        finally:
            microphone.unplug()
    return markdown(["Output", "Time to start", "Share of a core", "Memory"], rows)


def endurance(inputs: Inputs) -> str:
    """An hour through the dashboard, as fast as it goes. Any lag would slow a quarter down."""
    arguments = ["replay", inputs.recording(3600), "--words", LISTS[12], "--out"]
    shown, plain = inputs.work / "shown", inputs.work / "plain"
    subprocess.run([*LIVECLF, *arguments, plain], capture_output=True, check=True)
    expected, events = (plain / "events.jsonl").stat().st_size, shown / "events.jsonl"
    rows = []
    with _in_a_terminal([*arguments, shown], dict(os.environ)) as process:
        wait_until(events.exists)
        for quarter in range(1, 5):
            began = time.perf_counter()
            while events.stat().st_size < expected * quarter / 4 - 1000:  # the speech repeats
                process.status()  # raises if it has died
                time.sleep(0.05)
            rows.append([quarter, f"{time.perf_counter() - began:.1f} s", _memory(process)])
        time.sleep(3)
    ours, theirs = (
        [
            (e["type"], e["start"], e.get("word"))
            for e in map(json.loads, path.read_text().splitlines())
        ]
        for path in (events, plain / "events.jsonl")
    )
    outcome = "the same as" if ours == theirs else "NOT the same as"
    table = markdown(["Quarter of an hour", "Time", "Memory"], rows)
    return f"{table}\n\nIts {len(ours):,} events are {outcome} without the dashboard."


def _lone_words(rows: list[dict]) -> tuple[np.ndarray, list[float]]:
    """The words over faint noise, and the second at which each one's energy ends."""
    audio = np.random.default_rng(1).normal(0, 3e-4, round(WORD_SECONDS * (len(rows) + 0.5) * RATE))
    ends = []
    for number, row in enumerate(rows):
        word = AudioFile(row["file"]).whole(WORD_SECONDS)
        at = round(WORD_SECONDS * (number + 0.25) * RATE)
        audio[at : at + len(word)] += 0.4 * word / abs(word).max()
        energy = np.convolve(word**2, np.ones(HOP), "same")
        is_sounding = energy > energy.max() / 10 ** (ENDED_DB / 10)
        ends.append((at + np.flatnonzero(is_sounding)[-1]) / RATE)
    return audio, ends


def _delay_row(name: str, delays: list[float]) -> list[object]:
    figures = [f"{1000 * np.percentile(delays, q):.0f} ms" if delays else "" for q in (50, 90)]
    return [name, len(delays), *figures]


def delay(inputs: Inputs) -> str:
    """From a word's end to its line of output, with audio piped in real time."""
    seconds = inputs.size.live_seconds
    chosen = inputs.rows("commands")[-(seconds // 2 - 2) :]
    audio, ends = _lone_words(chosen)
    usual = inputs.words("commands/words.csv").split(",")
    rows = []
    for words in (usual, list(dict.fromkeys([*usual, *LISTS[500].split(",")]))[:500]):
        delays = [
            now - end
            for now, event in _piped(audio, ",".join(words))
            for row, end in zip(chosen, ends, strict=True)
            if event["word"] == row["text"] and abs(event["end"] - end) < WORD_SECONDS / 2
        ]
        rows.append(_delay_row(f"Said alone, {len(words)} words listed", delays))
    listed = inputs.words("mothers/talk.csv")
    talk = joined(inputs.rows("mothers")[::3], PAUSE_IN_TALK)[: seconds * RATE]
    delays = [now - event["end"] for now, event in _piped(talk, listed)]
    rows.append(_delay_row(f"Inside talk, {len(listed.split(','))} words listed", delays))
    return markdown(["Word", "Words timed", "Median delay", "90th percentile"], rows)


def _piped(audio: np.ndarray, words: str) -> Iterator[tuple[float, dict]]:
    """Each word event, with the wall-clock seconds since the first sample."""
    command = replay_command("-", words)
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    began = time.perf_counter() + START_SECONDS
    samples = (audio * 32767).astype("<i2")

    def feed() -> None:
        for at in range(0, len(samples), HOP):
            time.sleep(max(0, began + (at + HOP) / RATE - time.perf_counter()))
            process.stdin.write(samples[at : at + HOP].tobytes())
            process.stdin.flush()
        process.stdin.close()

    threading.Thread(target=feed).start()
    for event in map(json.loads, process.stdout):
        if event["type"] == "word":
            yield time.perf_counter() - began, event
    if process.wait():
        sys.exit("The piped replay failed.")
