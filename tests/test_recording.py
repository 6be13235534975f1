"""A recording's folder: markers, faults of the disk, and the files that follow from the events."""

import errno
import json
import shutil
import sys
import threading
import types
from dataclasses import replace
from pathlib import Path

import numpy as np
import parselmouth
import pytest
import soundfile as sf
from helpers import (
    FINISHED,
    Scripted,
    assert_close,
    of_type,
    read_jsonl,
    read_table,
    run,
    run_json,
    speech,
    words_in,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from parselmouth.praat import call

from liveclf import LiveclfError, Pipeline
from liveclf.cli.listen import live_session
from liveclf.events import Alert, Gap, Marker, Word
from liveclf.listeners.lsl import LslOutlet
from liveclf.prosody import speakers
from liveclf.recording import bids
from liveclf.recording.annotation import Annotation
from liveclf.recording.textgrid import read_tiers, textgrid
from liveclf.recording.writer import _Appender, new_folder
from liveclf.storage.jsonl import read_events

WORD = Word(1.0, 1.5, "ball", 0.9, None, "unsure", 0.1, "right", None, (), (), None, -20.0, None)


def record(model, samples, actions, speaker=None, **options):
    """`actions` maps seconds to markers, or to functions to call then."""
    source = Scripted(samples, actions)
    source.session = live_session(
        source, Pipeline("ball,cup", model=model), speaker, Path("rec"), save=True, **options
    )
    source.session.run(threading.Event())
    return read_jsonl("rec/events.jsonl")


def test_a_folder_holds_the_audio_and_every_format(model):
    audio = speech("ball", "cup")
    record(model, audio, {}, speaker="m1")
    assert {path.name for path in Path("rec").iterdir()} == FINISHED
    np.testing.assert_allclose(sf.read("rec/audio.wav")[0], audio, atol=1 / 32768)
    rows = read_table("rec/events.tsv")
    assert list(rows[0])[:3] == ["onset", "duration", "trial_type"]
    assert list(rows[0]) == list(json.loads(Path("rec/events.json").read_text()))
    for row in (row for row in rows if row["trial_type"] == "word"):
        assert all(
            float(row[k])
            for k in (
                "duration",
                "f0_median_hz",
                "intensity_db",
                "vowel_duration",
                "f1_hz",
                "f2_hz",
            )
        )
        assert row["phones_per_s"] == "n/a"
    tiers = read_tiers(Path("rec/audio.TextGrid"), ["words", "phones"])
    assert [entry.label for entry in tiers["words"]] == ["ball", "cup"]
    assert [entry.label for entry in tiers["phones"]] == ["b", "ɔ", "l", "kʰ", "ʌ", "p"]
    manifest = json.loads(Path("rec/recording.json").read_text(encoding="utf-8"))
    assert (manifest["seconds"], manifest["speaker"], manifest["settings"]["words"]["ball"]) == (
        5,
        "m1",
        ["b ˈ ɔ l"],
    )


def test_no_audio_keeps_no_sound(model):
    assert words_in(record(model, speech("ball"), {}, audio=False)) == ["ball"]
    assert not Path("rec/audio.wav").exists()
    run("report", "rec")
    assert "data-flac=" not in Path("rec/report.html").read_text(encoding="utf-8")


def test_blocks_strikes_and_exclusions_reach_the_table():
    words = [replace(WORD, start=at, end=at + 0.5) for at in (1, 3, 5, 7, 9)]
    markers = [
        Marker(0.5, "block", "play", "infant"), Marker(2.5, "baseline"), Marker(4, "baseline-end"),
        Marker(1, "strike", "ball"), Marker(5, "strike", "ball"), Marker(1, "unstrike", "ball"),
        Marker(6.5, "exclude"), Marker(8, "include"), Marker(8.5, "block", "chat"),
    ]  # fmt: skip
    rows = [row for row in bids.rows(Annotation(words + markers, 10)) if row.get("word")]
    assert [(row["trial_type"], row["block"], row["block_register"]) for row in rows] == [
        ("word", "play", "infant"),
        ("word", "play", "infant"),
        ("struck_word", "play", "infant"),
        ("excluded_word", "play", "infant"),
        ("word", "chat", None),
    ]


def test_a_baseline_is_kept_for_the_speaker_and_replay_still_equals_live(model):
    audio = speech(*["red-ball", "banana"] * 6, "ball")
    live = record(
        model, audio, {2: Marker(2, "baseline"), 22: Marker(22, "baseline-end")}, speaker="M1"
    )
    assert speakers.load_baseline("m1")
    replayed = run_json("replay", "rec/audio.wav", "--words", "ball,cup")
    # Both in the same order, but a replay's larger blocks put the markers earlier among the rest.
    assert_close(*(sorted(e, key=lambda e: e["type"] == "marker") for e in (replayed, live)))
    shutil.copy("rec/audio.wav", "alone.wav")
    without = run_json("replay", "alone.wav", "--words", "ball,cup")
    assert without[-1]["register_p"] != live[-1]["register_p"]
    assert (
        run_json("replay", "alone.wav", "--words", "ball,cup", "--speaker", "m1")[-1]["register_p"]
        == live[-1]["register_p"]
    )


def test_too_short_a_baseline_is_refused_aloud(model):
    events = record(
        model,
        speech("ball"),
        {0.1: Marker(0.1, "baseline"), 2: Marker(2, "baseline-end")},
        speaker="m1",
    )
    assert [event["code"] for event in of_type(events, "warning")] == ["baseline"]
    assert speakers.load_baseline("m1") is None


@pytest.fixture
def disk(monkeypatch):
    state, append = types.SimpleNamespace(full=False), _Appender.append

    def refuse_when_full(self, data):
        if state.full:
            raise OSError(errno.ENOSPC, "No space left on device")
        append(self, data)

    monkeypatch.setattr(_Appender, "append", refuse_when_full)
    return state


def test_a_full_disk_is_announced_and_costs_nothing_if_room_is_made(model, disk):
    actions = {0.4: lambda: setattr(disk, "full", True), 3: lambda: setattr(disk, "full", False)}
    events = record(model, speech("ball", "cup"), actions)
    assert [event["code"] for event in of_type(events, "warning")] == ["disk", "disk-over"]
    assert (words_in(events), sf.info("rec/audio.wav").duration) == (["ball", "cup"], 5)


def test_a_disk_that_stays_full_keeps_what_was_written(model, disk):
    with pytest.raises(LiveclfError, match="No space left"):
        record(model, speech("ball", "cup"), {2.4: lambda: setattr(disk, "full", True)})
    assert sf.info("rec/audio.wav").duration == pytest.approx(2.4)
    assert run_json("report", "rec")[0]["words"] == 1


def test_a_running_recording_is_not_reported_on(model):
    said = []
    record(
        model,
        speech("ball", "cup"),
        {2: lambda: said.append(run("report", "rec", status=1).stderr)},
    )
    assert "still being recorded" in said[0]
    assert len(read_tiers(Path("rec/audio.TextGrid"), ["words"])["words"]) == 2


def test_default_folders_are_dated_and_never_shared():
    assert len({new_folder(None) for _ in range(3)}) == len(list(Path().glob("liveclf-20*"))) == 3


times = st.integers(0, 12000).map(lambda ms: ms / 1000)
labels = st.sampled_from(['say "hi"', "ʃiː", "a\tb", "=1+1", 'x"\n"y', "item [2]:"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(times, times, labels), max_size=6), st.sampled_from([0, 10]))
def test_praat_opens_any_textgrid_and_the_table_keeps_its_columns(spans, seconds):
    events = []
    for a, b, label in spans:
        start, end = sorted((a, b))
        events += [
            replace(WORD, start=start, end=end, word=label),
            Gap(start, end),
            Alert(a, "silent", label),
        ]
        events += [Marker(b, "note", label), Marker(a, "block", label)]
    annotation = Annotation(events, seconds)
    Path("a.TextGrid").write_text(textgrid(annotation), encoding="utf-8")
    assert call(parselmouth.read("a.TextGrid"), "Get number of tiers") == 6
    found = read_tiers(Path("a.TextGrid"), ["words"])["words"]
    edges = [0, *(edge for entry in found for edge in entry[:2]), max(seconds, 0.001)]
    assert edges == sorted(edges)
    assert {entry.label for entry in found} <= {" ".join(label.split()) for _, _, label in spans}
    assert found or not any(min(a, b) < min(max(a, b), seconds) for a, b, _ in spans)
    lines = bids.table(bids.rows(annotation)).splitlines()
    assert {line.count("\t") for line in lines} == {len(bids.COLUMNS) - 1}
    assert not any(cell.startswith("=") for line in lines for cell in line.split("\t"))


def test_a_torn_last_line_is_passed_over_but_no_other(model):
    record(model, speech("ball"), {})
    whole = Path("rec/events.jsonl").read_bytes()
    Path("torn").write_bytes(whole + b'{"type": "wo')
    assert list(read_events(Path("torn"))) == list(read_events(Path("rec/events.jsonl")))
    Path("torn").write_bytes(b'{"type": "wo\n' + whole)
    with pytest.raises(LiveclfError, match="line 1"):
        list(read_events(Path("torn")))


def test_lsl_markers_carry_the_words_onset(monkeypatch):
    pushed = []
    outlet = types.SimpleNamespace(
        push_sample=lambda sample, stamp: pushed.append((json.loads(sample[0]), stamp))
    )
    pylsl = types.SimpleNamespace(
        StreamInfo=lambda *_: None,
        StreamOutlet=lambda _: outlet,
        IRREGULAR_RATE=0,
        local_clock=lambda: 500.0,
    )
    monkeypatch.setitem(sys.modules, "pylsl", pylsl)
    LslOutlet("test", now=lambda: 1.75).show(WORD)
    assert [(event["word"], stamp) for event, stamp in pushed] == [("ball", 499.25)]
    monkeypatch.setitem(sys.modules, "pylsl", None)
    with pytest.raises(LiveclfError, match="pip install pylsl"):
        LslOutlet("test", now=lambda: 0)


@pytest.mark.parametrize(
    "markers", [{0.1: "baseline"}, {0.1: "baseline", 0.2: "exclude", 24: "baseline-end"}]
)
def test_a_baseline_that_is_unended_or_someone_elses_is_not_kept(model, markers):
    actions = {at: Marker(at, kind) for at, kind in markers.items()}
    events = record(model, speech(*["red-ball", "banana"] * 6), actions, speaker="m1")
    assert [event["code"] for event in of_type(events, "warning")] == ["baseline"]
    assert speakers.load_baseline("m1") is None
