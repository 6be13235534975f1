"""Windows' shells, console and libraries. What can be shown on any system runs everywhere."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from helpers import (
    FINISHED,
    LIVECLF,
    RATE,
    error_of,
    run,
    run_json,
    speech,
    wait_until,
    words_in,
    write_speech,
)
from processes import press_ctrl_c, start, windows_only

from liveclf.cli.windows import with_home, with_wildcards

QUICK = ("--words", "ball,cup", "--quick")


@pytest.mark.parametrize("name", ["rec[1].wav", "%OS%.wav", "$OS.wav", "~rec.wav"])
def test_a_file_name_is_taken_as_typed(name):
    write_speech("rec1.wav", "cup")
    write_speech(name, "ball")
    assert words_in(run_json("replay", name, *QUICK)) == ["ball"]


def test_a_missing_file_is_not_replaced_by_one_that_its_brackets_match():
    write_speech("rec1.wav", "cup")
    assert "rec[1].wav" in error_of("replay", "rec[1].wav", *QUICK, status=1)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("day[1]/*.wav", ["day[1]/a.wav", "day[1]/b.wav"]),
        ("day?/?.wav", ["day1/c.wav"]),
        ("**/c.wav", ["day1/c.wav"]),
        ("*.mp3", ["*.mp3"]),
    ],
)
def test_only_stars_and_question_marks_are_wildcards_and_only_in_paths(typed, meant):
    for name in ("day[1]/b.wav", "day[1]/a.wav", "day1/c.wav"):
        write_speech(name)
    given = with_wildcards(lambda **arguments: arguments)(paths=[Path(typed)], text="day?")
    assert given == {"paths": list(map(Path, meant)), "text": "day?"}


def test_a_lone_tilde_is_the_home_folder():
    assert Path(with_home("~/a.wav")) == Path.home() / "a.wav"
    assert with_home("~root/a.wav") == "~root/a.wav"


@windows_only
def test_wildcards_work_although_the_shell_passes_them_on():
    write_speech("day[1]/a.wav", "ball")
    write_speech("day1/a.wav", "cup")
    assert words_in(run_json("replay", r"day[1]\*.wav", *QUICK)) == ["ball"]


@pytest.mark.parametrize(
    "command",
    [
        ("words", "ship,café"),
        ("replay", "niño 🎙.wav", *QUICK),
        ("score", "niño 🎙.wav", "--text", "ball"),
    ],
    ids=lambda command: command[0],
)
def test_json_survives_powershell_reading_it_in_an_old_code_page(command):
    write_speech("niño 🎙.wav", "ball")
    printed = run(*command, "--json").stdout
    redirected = [json.loads(line) for line in printed.encode().decode("cp437").splitlines()]
    assert redirected == [json.loads(line) for line in printed.splitlines()]
    assert ("ʃ" if command[0] == "words" else "niño 🎙.wav") in str(redirected)


@pytest.mark.parametrize(
    ("module", "failure", "advice"),
    [
        ("ai_edge_litert", "ImportError('DLL load failed while importing x')", "Visual C++"),
        ("parselmouth", "ImportError('DLL load failed while importing x')", "Visual C++"),
        (
            "espeakng_loader",
            "FileNotFoundError('Could not find module x (or one of its dependencies).')",
            "Visual C++",
        ),
        ("soxr", "ImportError('libx.so: cannot open shared object file')", "Reinstall"),
    ],
)
def test_a_library_that_cannot_be_loaded_gets_one_line_with_the_fix(module, failure, advice):
    Path(f"{module}.py").write_text(f"raise {failure}")  # `-m` looks in this folder first
    assert advice in error_of("replay", "a.wav", "--words", "blicket", status=1)


def test_a_program_that_imports_liveclf_is_told_of_the_missing_runtime():
    Path("ai_edge_litert.py").write_text("raise ImportError('DLL load failed while importing x')")
    command = [sys.executable, "-c", "from liveclf import Pipeline"]
    assert b"Visual C++" in subprocess.run(command, capture_output=True).stderr


def test_ctrl_c_stops_several_jobs_without_waiting_for_their_files():
    Path("corpus").mkdir()
    for name in "ab":
        sf.write(f"corpus/{name}.wav", np.tile(speech("ball", "cup"), 300), RATE)
    command = [*LIVECLF, "replay", "corpus", "--words", "tall,cap", "--jobs", "2", "--out", "out"]
    with start(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(list(Path("out").rglob("events.jsonl"))) == 2)
        press_ctrl_c(process)
        try:
            _, printed = process.communicate(timeout=15)
        finally:
            process.kill()
    assert b"Traceback" not in printed
    assert b"run the same command again" in printed


@windows_only
def test_closing_the_console_finishes_the_recording():
    """`CtrlRoutine` is what Windows runs on a new thread, before it ends the process."""
    script = """
import ctypes, os, threading, time
from liveclf.cli.app import main
def close():
    while not os.path.exists("close"):
        time.sleep(0.02)
    ctypes.windll.kernel32.CtrlRoutine(2)
    os._exit(3)
threading.Thread(target=close, daemon=True).start()
main()
"""
    command = [sys.executable, "-c", script, "replay", "-", *QUICK, "--out", "rec"]
    with start(command, stdin=subprocess.PIPE) as process:
        wait_until(Path("rec/audio.wav").exists)
        process.stdin.write(write_speech("a.wav", "ball").read_bytes()[44:])
        process.stdin.flush()
        wait_until(lambda: b"ball" in Path("rec/events.jsonl").read_bytes())
        Path("close").touch()
        assert process.wait(15) == 0
    assert {path.name for path in Path("rec").iterdir()} >= FINISHED
