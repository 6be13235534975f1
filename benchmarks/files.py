"""Time what reads files: the commands as whole processes, and the Python API."""

import shutil
import sys
import time
from pathlib import Path

import numpy as np
import soundfile
from common import LISTS, LIVECLF, Inputs, timed

from liveclf import Pipeline
from liveclf.audio.files import AudioFile
from liveclf.units import RATE

PEER = [sys.executable, Path(__file__).with_name("pocketsphinx_peer.py")]
CLIPS = 1000


def _replay(path: Path, size: int = 12) -> list:
    return [*LIVECLF, "replay", path, "--words", LISTS[size], "--json"]


def _beside_peer(name: str, path: Path, size: int, runs: int, peer_runs: int = 1) -> float:
    ours, memory = timed(_replay(path, size), runs=runs)
    peer, _ = timed([*PEER, path, LISTS[size]], runs=peer_runs)
    quick, quick_memory = timed([*_replay(path, size), "--quick"], runs=runs)
    print(
        f"{name}, {size} words: {ours:.2f} s, {peer / ours:.1f}x PocketSphinx, {memory:.0f} MB; "
        f"--quick {quick:.2f} s, {peer / quick:.1f}x, {quick_memory:.0f} MB"
    )
    return ours


def replay(inputs: Inputs) -> None:
    for size in LISTS:
        _beside_peer("one clip of 3 s", inputs.recording(3), size, 5, 5)
    times = {size: _beside_peer("10 min", inputs.recording(600), size, 2) for size in LISTS}
    print(f"12 words: {600 / times[12]:.0f}x real time; 500 take {times[500] / times[12]:.2f}x")


def clips(inputs: Inputs) -> None:
    (corpus := inputs.work / "clips").mkdir()
    rows, out = inputs.rows("commands"), inputs.work / "out"
    for n in range(CLIPS):
        shutil.copy(rows[n % len(rows)]["file"], corpus / f"{n}.flac")
    _beside_peer(f"{CLIPS} clips of 1 s", corpus, 12, 2)
    for size in LISTS:
        seconds, _ = timed([*_replay(corpus, size), "--one-word"], runs=1)
        print(f"--one-word, {size} words: {seconds:.1f} s")
    one, two = (
        timed([*_replay(corpus), "--out", out, "--jobs", n], out, False, 1)[0] for n in (1, 2)
    )
    print(f"--out: {one:.1f} s; --jobs 2 is {one / two:.2f}x as fast")


def hours(inputs: Inputs) -> None:
    out = inputs.work / "out"
    short, long = (
        timed([*_replay(inputs.recording(seconds)), "--out", out], out, runs=1)
        for seconds in (600, 6000)
    )
    print(f"--out, 10 min: {short[0]:.1f} s, {short[1]:.0f} MB")
    print(f"--out, 100 min: {long[0]:.1f} s ({long[0] / short[0]:.1f}x that), {long[1]:.0f} MB")
    print("report, 100 min: {:.1f} s, {:.0f} MB".format(*timed([*LIVECLF, "report", out], runs=2)))


def commands(inputs: Inputs) -> None:
    attempts, out = inputs.work / "attempts.wav", inputs.work / "out"
    said = [AudioFile(row["file"]).whole(2) for row in inputs.rows("commands")[:100]]
    soundfile.write(attempts, np.concatenate([np.pad(word, (0, RATE)) for word in said]), RATE)
    sentence, words = inputs.rows("learners")[0], inputs.sets / "vowels/clips.csv"
    jobs = {
        "--help": ["--help"],
        "score, one sentence": ["score", sentence["file"], "--text", sentence["text"]],
        "score, 420 sentences": ["score", inputs.sets / "learners/clips.csv", "--json"],
        **{
            f"practice, 100 attempts, {size} words": [
                "practice",
                "--input",
                attempts,
                "--words",
                listed,
            ]
            for size, listed in LISTS.items()
        },
        "evaluate, 1,152 words": ["evaluate", words],
        "train, 1,152 words": ["train", words, "--task", "words", "--out", out / "lab.model"],
    }
    for name, arguments in jobs.items():
        print("{}: {:.2f} s, {:.0f} MB".format(name, *timed([*LIVECLF, *arguments], out, runs=1)))


def api(inputs: Inputs) -> None:
    speech = inputs.speech[: 120 * RATE]
    for size, listed in LISTS.items():
        pipeline, paces = Pipeline(listed), []
        for audio, block in ((speech, len(speech)), (speech, 160)):
            began = time.perf_counter()
            for at in range(0, len(audio), block):
                pipeline.feed(audio[at : at + block])
            pipeline.finish()
            paces.append(len(audio) / RATE / (time.perf_counter() - began))
        print("{} words: {:.0f}x real time at once, {:.0f}x in 10 ms blocks".format(size, *paces))
