"""`--quick` runs the CNN without the checker. The speech is synthetic."""

import json
import signal
from pathlib import Path

import pytest
from helpers import (
    Running,
    demo,
    error_of,
    events_of,
    of_type,
    run,
    run_json,
    speech,
    wait_until,
    words_in,
    write_speech,
)

from liveclf import Pipeline


def recorded_checker(folder):
    return json.loads(Path(folder, "recording.json").read_text())["settings"]["checker"]


@pytest.mark.parametrize("one_word", [False, True])
def test_a_quick_pipeline_never_loads_the_checker(monkeypatch, one_word):
    monkeypatch.setattr("liveclf.acoustic.model.Checker", lambda _: pytest.fail("it was loaded"))
    pipeline = Pipeline("cup,moon", one_word=one_word, quick=True)
    assert words_in(events_of(pipeline, speech("cup") if one_word else demo(end=3.5))) == ["cup"]


def test_the_cnn_alone_is_more_sensitive_unless_a_sensitivity_is_given(model):
    assert Pipeline("cup", model=model).sensitivity == 0.5
    assert Pipeline("cup", model=model, quick=True).sensitivity == 0.75
    assert Pipeline("cup", model=model, quick=True, sensitivity=0.5).sensitivity == 0.5


def test_quick_replay_needs_no_usable_checker_in_its_workers_either(cnn_only):
    (cnn_only / "checker.json").write_text('{"format": 0}')
    for name in ("ball", "cup"):
        write_speech(f"corpus/{name}.wav", name)
    command = ["replay", "corpus", "--words", "ball,cup", "--model", cnn_only, "--jobs", 2]
    assert words_in(run_json(*command, "--quick")) == ["ball", "cup"]
    assert "checker.json" in error_of(*command, status=1)


def test_replay_records_its_mode_and_redoes_a_result_from_the_other(model):
    write_speech("corpus/a.wav", "cup")
    command = ["replay", "corpus", "--words", "cup", "--out", "out"]
    assert "1 done" in run(*command, "--quick").stderr
    assert recorded_checker("out/a.wav") is None
    assert "1 reused" in run(*command, "--quick").stderr
    assert "1 done" in run(*command).stderr
    assert recorded_checker("out/a.wav") == model.checker.fingerprint
    assert "1 done" in run(*command, "--quick").stderr
    assert recorded_checker("out/a.wav") is None


def test_quick_listening_hears_words_and_records_its_mode(microphone):
    listening = Running("listen", "--words", "cup", "--quick", "--out", "rec", env=microphone.env)
    try:
        microphone.play(write_speech("a.wav", "cup"))
        wait_until(lambda: of_type(listening.events, "word"))
    finally:
        status = listening.stop(signal.SIGINT)
    assert (status, words_in(listening.events)) == (0, ["cup"])
    assert recorded_checker("rec") is None
