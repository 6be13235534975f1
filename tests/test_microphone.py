"""Through real PortAudio, with a virtual microphone."""

import ctypes
import os
import random
import select
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from helpers import (
    FINISHED,
    LIVECLF,
    RATE,
    Running,
    assert_close,
    error_of,
    of_type,
    read_jsonl,
    run_json,
    speech,
    wait_until,
    words_in,
    write_speech,
)
from processes import WINDOWS, frozen, windows_only

from liveclf.audio import devices
from liveclf.audio.microphone import Microphone
from liveclf.events import Gap
from liveclf.recording.folder import open_folder

WORDS = ("--words", "ball,cup")
SYSTEMS = ["MME", "Windows WASAPI", "Windows DirectSound"] if WINDOWS else [None]
needs_server = pytest.mark.skipif(WINDOWS, reason="freezes or kills a PulseAudio server")


def listening(microphone, out="rec"):
    return Running("listen", *WORDS, "--out", out, env=microphone.env)


def files():
    return {path.name for path in Path("rec").iterdir()}


def test_live_events_equal_those_from_the_saved_audio(microphone):
    live = listening(microphone)
    microphone.play(write_speech("said.wav", "ball", "banana", "cup"))
    assert live.stop(signal.SIGINT) == 0
    assert words_in(live.events) == ["ball", "cup"]
    assert (files(), read_jsonl("rec/events.jsonl")) == (FINISHED, live.events)
    heard = [event for event in live.events if event["type"] not in ("warning", "gap")]
    assert_close(run_json("replay", "rec/audio.wav", *WORDS), heard)
    assert "never overwritten" in error_of(
        "listen", *WORDS, "--out", "rec", status=1, env=microphone.env
    )


def test_devices_are_listed_and_an_absent_one_gets_one_line(microphone):
    assert any(device["default"] for device in run_json("devices", env=microphone.env))
    assert "No input matches 'zoom'" in error_of(
        "listen", *WORDS, "--device", "zoom", status=1, env=microphone.env
    )
    assert not list(Path().glob("liveclf-*"))


def test_a_muted_microphone_is_announced_and_a_check_saves_nothing(microphone):
    live = Running("listen", *WORDS, "--check", env=microphone.env)
    wait_until(live.warnings)
    live.stop(signal.SIGTERM)
    alert = live.events[0]
    assert alert["start"] < 3
    name = next(d["name"] for d in run_json("devices", env=microphone.env) if d["default"])
    assert all(part in alert["message"] for part in (name, "mute", "permission"))
    assert not list(Path().glob("liveclf-*"))


@needs_server
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_frozen_server_is_announced_and_files_are_finished(microphone, ending):
    live = listening(microphone)
    wait_until(lambda: sf.info("rec/audio.wav").duration > 0.3)
    microphone.server.send_signal(signal.SIGSTOP)
    wait_until(lambda: "stalled" in live.warnings())
    assert live.stop(getattr(signal, ending)) == 0
    assert files() == FINISHED
    assert of_type(live.events, "gap")[-1]["end"] == pytest.approx(
        sf.info("rec/audio.wav").duration, abs=0.01
    )


@needs_server
def test_a_server_that_is_frozen_from_the_start_gets_one_line(microphone):
    microphone.server.send_signal(signal.SIGSTOP)
    assert "does not answer" in error_of("listen", *WORDS, status=1, env=microphone.env)


@needs_server
@pytest.mark.parametrize("fault", ["unplugged", "frozen"])
def test_it_reconnects_and_later_times_stay_true(microphone, fault):
    live = listening(microphone)
    wait_until(lambda: sf.info("rec/audio.wav").duration > 0.3)
    began = time.monotonic() - sf.info("rec/audio.wav").duration
    microphone.unplug() if fault == "unplugged" else microphone.server.send_signal(signal.SIGSTOP)
    wait_until(lambda: "stalled" in live.warnings())
    time.sleep(1)
    microphone.plug_in() if fault == "unplugged" else microphone.server.send_signal(signal.SIGCONT)
    wait_until(lambda: "stalled-over" in live.warnings())
    microphone.play(write_speech("said.wav", "cup"))
    elapsed = time.monotonic() - began
    assert live.stop(signal.SIGINT) == 0
    assert words_in(live.events) == ["cup"]
    assert sum(gap["end"] - gap["start"] for gap in of_type(live.events, "gap")) > 2
    assert sf.info("rec/audio.wav").duration == pytest.approx(elapsed, abs=1)


@pytest.mark.parametrize("seconds", [0.6, 2.6])
@pytest.mark.parametrize("system", SYSTEMS)
def test_times_stay_true_when_the_program_is_held_up(microphone, system, seconds):
    device = []
    if system:
        device = ["--device", next(d.number for d in devices.inputs() if d.system == system)]
    live = Running("listen", *WORDS, *device, "--quick", "--check", env=microphone.env)
    said = speech("ball", "cup", every=seconds + 2.4)
    sf.write("said.wav", said[: int(RATE * (seconds + 4))], RATE)
    player = microphone.play("said.wav", wait=False)
    wait_until(lambda: words_in(live.events))
    with frozen(live.process):
        time.sleep(seconds)
    player.wait()
    wait_until(lambda: "cup" in words_in(live.events))
    assert live.stop(signal.SIGINT) == 0
    heard = of_type(live.events, "word")
    played = of_type(run_json("replay", "said.wav", *WORDS, "--quick"), "word")
    assert heard[1]["start"] - heard[0]["start"] == pytest.approx(
        played[1]["start"] - played[0]["start"], abs=0.05
    )
    assert "stalled" not in live.warnings()
    # Wine's MME fills our buffers from 0.1 s of its own, on a thread that was frozen too.
    assert seconds > 2 or system == "MME" or not of_type(live.events, "gap")


@windows_only
@pytest.mark.parametrize("system", SYSTEMS)
def test_nothing_is_lost_while_python_alone_is_held_up(microphone, system):
    source = Microphone(str(next(d.number for d in devices.inputs() if d.system == system)))
    stop = threading.Event()
    holder = threading.Timer(1.5, ctypes.PyDLL("kernel32").Sleep, [600])  # keeps Python's lock
    holder.start()
    threading.Timer(4, stop.set).start()
    items = list(source.read(stop))
    assert not [item for item in items if isinstance(item, Gap)]
    assert sum(len(item) for item in items if isinstance(item, np.ndarray)) > 3 * source.rate


def test_twenty_kills_lose_no_event_and_under_a_second(microphone):
    rng = random.Random(0)
    player, words = microphone.play(write_speech("said.wav", *["ball"] * 60), wait=False), 0
    for n in range(20):
        live, audio = listening(microphone, str(n)), f"{n}/audio.wav"
        wait_until(lambda audio=audio: sf.info(audio).frames)
        time.sleep(wait := rng.uniform(0, 2))
        live.stop(signal.SIGTERM if WINDOWS else signal.SIGKILL)  # on Windows, that is a kill
        assert sf.info(audio).duration > wait - 1
        assert read_jsonl(f"{n}/events.jsonl")[: len(live.events)] == live.events
        assert open_folder(Path(str(n))).manifest.seconds == pytest.approx(
            sf.info(audio).duration, abs=0.01
        )
        assert {path.name for path in Path(str(n)).iterdir()} == FINISHED
        words += len(words_in(live.events))
    player.kill()
    assert words


@pytest.mark.skipif(WINDOWS, reason="needs a POSIX terminal")
@pytest.mark.parametrize("ending", ["keys", "Ctrl-C", "SIGTERM", "SIGHUP", "closed"])
def test_any_ending_finishes_the_files_and_restores_the_terminal(microphone, ending):
    import termios

    ours, theirs = os.openpty()
    before, env = (
        termios.tcgetattr(theirs),
        microphone.env | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"},
    )
    process = subprocess.Popen(
        [*LIVECLF, "listen", *WORDS, "--out", "rec"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=env,
    )
    shown = bytearray()

    def read_until(condition):
        def step():
            os.write(ours, b"\x1b[<35;9;9M")  # the mouse moves
            while select.select([ours], [], [], 0)[0]:
                shown.extend(os.read(ours, 1 << 16))
            return condition()

        wait_until(step)

    try:
        read_until(lambda: b"REC" in shown)
        if ending == "closed":
            os.close(ours)
            process.send_signal(signal.SIGHUP)
            assert process.wait(15) == 0
        else:
            keys = {"keys": b"qq", "Ctrl-C": b"\x03"}.get(ending)
            os.write(ours, keys) if keys else process.send_signal(getattr(signal, ending))
            read_until(lambda: b"Saved" in shown)
            assert process.wait(15) == 0
            assert termios.tcgetattr(theirs) == before
            assert shown.rindex(b"\x1b[?1049l") > shown.rindex(b"\x1b[?1049h")
    finally:
        process.kill()
    assert files() == FINISHED


def test_the_drill_hears_the_microphone(microphone):
    drill = Running("practice", "--words", "wet,cup", env=microphone.env)
    microphone.play(write_speech("said.wav", "vet", "wet"))
    assert drill.stop(signal.SIGINT) == 0
    assert [(e["word"], e["verdict"]) for e in of_type(drill.events, "attempt")] == [
        ("wet", "wrong"),
        ("wet", "right"),
    ]


def test_the_drill_never_scores_its_own_playback(microphone):
    """The virtual speaker feeds the virtual microphone, so the model is heard loud and clear."""
    script = """
import threading, time
from liveclf.audio import devices
from liveclf.audio.microphone import Microphone
from liveclf.lexicon.wordlist import load_words
from liveclf.practice.drill import Drill
from liveclf.practice.history import History
from liveclf.practice.voice import model_audio
drill, stop = Drill(Microphone(), load_words("banana"), History("me")), threading.Event()
drill.session.on_event.append(lambda event: print(event.type))
drill.on_feedback.append(lambda feedback: print("judged"))
(worker := threading.Thread(target=drill.session.run, args=[stop])).start()
drill.play(model_audio(drill.order.prompt, "en"))
time.sleep(1)
stop.set()
"""
    said = subprocess.check_output(
        [LIVECLF[0], "-c", script], env=microphone.env, text=True, timeout=60
    ).split()
    assert "utterance" in said
    assert "judged" not in said
