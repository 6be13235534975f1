"""Synthetic speech, the command line, and a virtual microphone."""

import asyncio
import contextlib
import csv
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from processes import WINDOWS, press_ctrl_c, start

from liveclf.cli.replay import DEMO
from liveclf.events import Word

RATE = 16000
AUDIO = Path(__file__).parent / "audio"
LIVECLF = [sys.executable, "-m", "liveclf"]
FINISHED = {
    "audio.wav",
    "events.jsonl",
    "events.tsv",
    "events.json",
    "audio.TextGrid",
    "recording.json",
}


def clip(name):
    return sf.read(AUDIO / f"{name}.flac", dtype="float32")[0]


def speech(*names, every=2.0):
    """Clip n starts at 0.5 + n * every seconds, over faint hiss."""
    audio = np.random.default_rng(0).normal(0, 3e-4, int(RATE * (1 + every * len(names))))
    for n, name in enumerate(names):
        at, said = int(RATE * (0.5 + n * every)), clip(name)
        audio[at : at + len(said)] += said
    return audio.astype(np.float32)


def demo(start=0.0, end=None):
    """The demo's first sentence, which is plainly spoken, ends before 3.5 s."""
    audio = sf.read(DEMO / "synthetic-speech.flac", dtype="float32")[0]
    return audio[int(start * RATE) : end and int(end * RATE)]


def write_speech(path, *names):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file:
        sf.write(file, speech(*names), RATE, format="WAV")
    return Path(path)


def events_of(pipeline, audio):
    return pipeline.feed(audio) + pipeline.finish()


def words_in(events):
    return [e.word if isinstance(e, Word) else e["word"] for e in events if _type(e) == "word"]


def of_type(events, kind):
    return [event for event in events if _type(event) == kind]


def _type(event):
    return event["type"] if isinstance(event, dict) else event.type


def assert_close(ours, theirs, within=0.011):
    """The same events, with times and probabilities within the documented bound."""
    for key in ("type", "word", "form", "voice"):
        assert [e.get(key) for e in ours] == [e.get(key) for e in theirs], key
    for a, b in zip(ours, theirs, strict=True):
        for key in ("start", "end", "confidence", "register_p", "error_p"):
            assert a.get(key) == pytest.approx(b.get(key), abs=within), key


def run(*args, status=0, **options):
    done = subprocess.run([*LIVECLF, *map(str, args)], capture_output=True, timeout=120, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_json(*args, **options):
    return [json.loads(line) for line in run(*args, "--json", **options).stdout.splitlines()]


def error_of(*args, status, **options):
    """The one line that a refused command prints."""
    done = run(*args, status=status, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


def read_table(path, delimiter="\t"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Running:
    """A liveclf process, once it has said that it is ready. Its JSON is gathered as it comes."""

    def __init__(self, *args, env=None):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = start([*LIVECLF, *map(str, args), "--json"], env=env, **pipes)
        self.events = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.process.stderr.readline()

    def _read(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line))

    def warnings(self):
        return [event["code"] for event in of_type(self.events, "warning")]

    def stop(self, number):
        if WINDOWS and number == signal.SIGINT:
            press_ctrl_c(self.process)
        else:
            self.process.send_signal(number)
        try:
            status = self.process.wait(15)
        finally:
            self.process.kill()
        self._reader.join()
        assert b"Traceback" not in self.process.stderr.read()
        return status


class VirtualMicrophone:
    def __init__(self, home):
        self._socket = home / "socket"
        (home / ".asoundrc").write_text(
            "pcm.!default { type pulse }\nctl.!default { type pulse }\n"
        )
        own = {
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "PULSE_SERVER": f"unix:{self._socket}",
        }
        self.env = os.environ | own
        self.plug_in()

    def plug_in(self):
        self._socket.unlink(missing_ok=True)
        modules = [
            "module-null-sink sink_name=mic rate=48000 channels=1 norewinds=1",
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
        ]
        options = ["-n", "--exit-idle-time=-1", "--disable-shm", "--use-pid-file=no"]
        command = ["pulseaudio", *options, *(f"--load={module}" for module in modules)]
        self.server = subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL)
        wait_until(self._socket.exists)

    def unplug(self):
        self.server.kill()
        self.server.wait()

    def play(self, path, wait=True):
        player = subprocess.Popen(["paplay", "--latency-msec=500", path], env=self.env)
        assert not wait or player.wait() == 0
        return player


class LoopedMicrophone:
    """The default input of a machine on which that hears the default output."""

    env = None
    _PLAY = """
import sys, numpy, sounddevice, soundfile
samples, rate = soundfile.read(sys.argv[1])
sounddevice.play(numpy.pad(samples, (0, rate)), rate, latency=1, blocking=True)
"""

    def play(self, path, wait=True):
        player = subprocess.Popen([sys.executable, "-c", self._PLAY, path])
        assert not wait or player.wait() == 0
        return player


class Scripted:
    """A source that, at given seconds, puts a marker in its session or calls a function."""

    name, rate, channel = "script", RATE, 1

    def __init__(self, audio, actions, block=1600):
        self._block = block
        self._audio, self._actions = np.round(audio * 32768) / np.float32(32768), dict(actions)
        self.session = None

    def read(self, stop):
        for at in range(0, len(self._audio), self._block):
            if action := self._actions.pop(round(at / RATE, 1), None):
                action() if callable(action) else self.session.mark(action)
            yield self._audio[at : at + self._block]


class Fed:
    """A source that a test feeds by hand."""

    rate, channel = RATE, 1

    def __init__(self, name="by hand"):
        self.name, self._items = name, queue.Queue()

    def give(self, item):
        """Returns when the session has dealt with it."""
        self._items.put(item)
        self._items.join()

    def read(self, stop):
        while not stop.is_set():
            with contextlib.suppress(queue.Empty):
                item = self._items.get(timeout=0.02)
                try:
                    yield item
                finally:
                    self._items.task_done()


def drive(make_app, session, script):
    """Run `script(app, pilot)` at 80 by 24, with the session on its own thread."""
    stop, ended = threading.Event(), threading.Event()
    app = make_app(stop, ended)
    worker = threading.Thread(target=session.run, args=[stop])

    async def main():
        async with app.run_test(size=(80, 24)) as pilot:
            await script(app, pilot)

    worker.start()
    try:
        asyncio.run(main())
    finally:
        stop.set()
        worker.join()


async def see(pilot, *texts):
    """Wait until the screen shows all of these, and return it."""
    for _ in range(200):
        await pilot.pause(0.05)
        screen = "\n".join(strip.text for strip in pilot.app.screen._compositor.render_strips())
        if all(text in screen for text in texts):
            return screen
    raise AssertionError(f"{texts} is not in:\n{screen}")
