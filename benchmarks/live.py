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
from common import LISTS, LIVECLF, Inputs

from liveclf.audio.files import AudioFile
from liveclf.units import RATE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import VirtualMicrophone, wait_until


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


def _listen(inputs: Inputs, microphone: VirtualMicrophone, size: int, options: list) -> None:
    audio = (out := Path(tempfile.mkdtemp(dir=inputs.work))) / "audio.wav"
    speech, began = inputs.recording(15), time.perf_counter()
    arguments = ["listen", "--words", LISTS[size], "--out", out, *options]
    with _in_a_terminal(arguments, microphone.env) as process:
        wait_until(lambda: audio.exists() and audio.stat().st_size > 44)
        start = time.perf_counter() - began
        time.sleep(2)
        process.cpu_percent()
        microphone.play(speech)
        print(
            f"{'--json' if options else 'dashboard'}, {size} words: starts in {start:.2f} s, "
            f"{process.cpu_percent():.0f}% of a core, {process.memory_info().rss / 2**20:.0f} MB"
        )


def listen(inputs: Inputs) -> None:
    with tempfile.TemporaryDirectory() as home:
        microphone = VirtualMicrophone(Path(home))
        try:
            for options in ([], ["--json"]):
                for size in LISTS:
                    _listen(inputs, microphone, size, options)
        finally:
            microphone.unplug()


def endurance(inputs: Inputs) -> None:
    """An hour through the dashboard, as fast as it goes. Any lag would slow a quarter down."""
    arguments = ["replay", inputs.recording(3600), "--words", LISTS[12], "--out"]
    shown, plain = inputs.work / "shown", inputs.work / "plain"
    subprocess.run([*LIVECLF, *arguments, plain], capture_output=True, check=True)
    expected, events = (plain / "events.jsonl").stat().st_size, shown / "events.jsonl"
    with _in_a_terminal([*arguments, shown], dict(os.environ)) as process:
        wait_until(events.exists)
        for quarter in range(1, 5):
            began = time.perf_counter()
            while events.stat().st_size < expected * quarter / 4 - 1000:  # the speech repeats
                process.status()  # raises if it has died
                time.sleep(0.05)
            print(
                f"quarter {quarter}: {time.perf_counter() - began:.1f} s, "
                f"{process.memory_info().rss / 2**20:.0f} MB"
            )
        time.sleep(3)
    ours, theirs = (
        [
            (e["type"], e["start"], e.get("word"))
            for e in map(json.loads, path.read_text().splitlines())
        ]
        for path in (events, plain / "events.jsonl")
    )
    print(f"{len(ours)} events, {'the same as' if ours == theirs else 'NOT as'} without it")


def delay(inputs: Inputs) -> None:
    """From where a word's energy ends to its line of output, with audio piped in real time."""
    chosen = inputs.rows("commands")[-40:]
    audio, ends = np.random.default_rng(1).normal(0, 3e-4, int((1.5 * len(chosen) + 1) * RATE)), []
    for n, row in enumerate(chosen):
        word, at = AudioFile(row["file"]).whole(1.4), int((0.5 + 1.5 * n) * RATE)
        audio[at : at + len(word)] += 0.4 * word / abs(word).max()
        energy = np.convolve(word**2, np.ones(160), "same")
        ends.append((at + np.flatnonzero(energy > energy.max() * 10**-2.5)[-1]) / RATE)
    said = sorted({row["text"] for row in chosen})
    for words in (said, [*said, *LISTS[500].split(",")][:500]):
        delays = []
        for now, event in _piped(audio, words):
            n = int((event["start"] - 0.3) / 1.5)
            if event["type"] == "word" and event["word"] == chosen[n]["text"]:
                delays.append(1000 * (now - ends[n]))
        print(
            f"{len(words)} words listed, {len(delays)} found: median {np.median(delays):.0f} ms, "
            f"90th percentile {np.percentile(delays, 90):.0f} ms"
        )


def _piped(audio: np.ndarray, words: list[str]) -> Iterator[tuple[float, dict]]:
    """Each event, with the wall-clock seconds since the first sample."""
    command = [*LIVECLF, "replay", "-", "--words", ",".join(words), "--json"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    began = time.perf_counter() + 2

    def feed() -> None:
        for n, block in enumerate((audio * 32767).astype("<i2").reshape(-1, 160), 1):
            time.sleep(max(0, began + n / 100 - time.perf_counter()))
            process.stdin.write(block.tobytes())
            process.stdin.flush()
        process.stdin.close()

    threading.Thread(target=feed).start()
    for line in process.stdout:
        yield time.perf_counter() - began, json.loads(line)
