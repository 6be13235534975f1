"""One run owns a folder, a retry works, and people's work survives copies and replays."""

import contextlib
import errno
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import soundfile as sf
from helpers import (
    FINISHED,
    LIVECLF,
    RATE,
    Scripted,
    error_of,
    read_table,
    run,
    speech,
    write_speech,
)

from liveclf import LiveclfError, Pipeline
from liveclf.audio.files import AudioFile
from liveclf.batch.jobs import Job
from liveclf.batch.replayer import Options, Replayer
from liveclf.cli.listen import live_session
from liveclf.cli.report import Outputs, run_report
from liveclf.events import Marker
from liveclf.recording.annotation import Annotation
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import AddBlock, AddWord, ConfirmWord, MoveWord, RemoveWord
from liveclf.recording.folder import open_folder
from liveclf.recording.manifest import Manifest
from liveclf.recording.textgrid import Interval, read_tiers
from liveclf.recording.writer import claim
from liveclf.storage import claim as claims
from liveclf.storage import whole

OUT = Path("out")
CORPUS = ("replay", "corpus", "--words", "ball,cup", "--quick", "--out", "out")
FULL = OSError(errno.ENOSPC, "No space left on device")


def replayer(model, words="ball,cup", sensitivity=0.5):
    return Replayer(Options(model.word_list(words, None), model, False, sensitivity, None, True))


def replay(model, audio="a.wav", **options):
    job = Job(Path(audio), None, OUT)
    return replayer(model, **options).run(job, threading.Event(), lambda _: None)


def report(*paths, clips=None):
    return run_report(list(paths), Outputs(None, clips, None, True), None, "adult", None)


def words_in_table(path):
    return [row["word"] for row in read_table(path) if row["trial_type"] == "word"]


def relabel(folder, old, new):
    grid = Path(folder, "audio.TextGrid")
    grid.write_bytes(grid.read_bytes().replace(f'"{old}"'.encode(), f'"{new}"'.encode()))


@pytest.fixture
def corpus():
    write_speech("corpus/1.wav", "ball")
    write_speech("corpus/2.wav", "cup")


def test_a_second_run_keeps_out_of_a_folder_that_is_being_written(model):
    write_speech("a.wav", "ball", "cup")
    first = replayer(model).session(Job(Path("a.wav"), None, OUT), AudioFile(Path("a.wav")))
    line = error_of("replay", "a.wav", "--words", "ball,cup", "--quick", "--out", OUT, status=1)
    assert "Another liveclf is writing to out" in line
    with pytest.raises(LiveclfError, match="still being replayed"):
        open_folder(OUT)
    first.run(threading.Event())
    assert words_in_table("out/events.tsv") == ["ball", "cup"]
    assert set(os.listdir(OUT)) == FINISHED - {"audio.wav"}


def test_a_shard_runs_once_at_a_time_and_leaves_a_file_that_another_run_has(corpus):
    (OUT / "1.wav").mkdir(parents=True)
    with claim(OUT), claim(OUT / "1.wav"):
        assert "Another liveclf is writing to out." in error_of(*CORPUS, status=1)
        assert "1 busy" in run(*CORPUS, "--shard", "1/2", status=1).stderr
    assert [row["status"] for row in read_table("out/status.tsv")] == ["waiting", "waiting"]


def test_the_claim_of_a_process_that_died_is_taken_over_at_once():
    code = "import os, pathlib, liveclf.storage.claim as c; a = c.Claim(pathlib.Path('c'));"
    subprocess.run([sys.executable, "-c", code + "os._exit(0)"], check=True)
    assert os.listdir() == ["c"]
    claims.Claim(Path("c")).release()
    assert os.listdir() == []


@pytest.mark.parametrize("is_empty", [False, True], ids=["other-computer", "power-cut"])
def test_a_claim_that_nobody_touches_runs_out(monkeypatch, is_empty):
    monkeypatch.setattr(claims, "LEASE_SECONDS", 0.3)
    monkeypatch.setattr(claims, "_TOUCH_SECONDS", 0.1)
    monkeypatch.setattr(claims, "_GRACE_SECONDS", 0.3)
    with claims.Claim(Path("c")):
        content = Path("c").read_text().replace(socket.gethostname(), "node7")
    Path("c").write_text("" if is_empty else content)
    claims.Claim(Path("c")).release()
    assert os.listdir() == []


@pytest.mark.skipif(os.name != "posix", reason="imitates a share through fcntl")
def test_a_share_without_file_locks_takes_recordings_and_corrections(model, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    for name in ("fcntl.flock", "fcntl.lockf", "os.link"):
        monkeypatch.setattr(name, refuse)
    pipeline = Pipeline("ball", quick=True, model=model)
    session = live_session(Scripted(speech("ball"), {}), pipeline, None, OUT, save=True)
    with pytest.raises(LiveclfError, match="still being recorded"):
        open_folder(OUT)
    session.run(threading.Event())
    relabel(OUT, "ball", "")
    assert report(OUT) == 0
    assert words_in_table("out/corrected_events.tsv") == []


@pytest.mark.skipif(os.name != "posix", reason="runs the manual's bash script")
def test_the_manuals_slurm_script_survives_resubmitting_part_of_the_array(corpus):
    manual = (Path(__file__).parents[1] / "docs/replay.md").read_text(encoding="utf-8")
    script = re.search(r"```sh\n(#!/bin/bash.*?)```", manual, re.DOTALL)[1]
    Path("words.csv").write_text("word\nball\ncup\n")
    command = f'liveclf() {{ "{sys.executable}" -m liveclf "$@"; }}\n{script}'
    for task in ("2", "1"):  # as sbatch --array=2 sets them
        slurm = {"ARRAY_TASK_ID": task, "ARRAY_TASK_COUNT": "1", "CPUS_PER_TASK": "1"}
        env = os.environ | {f"SLURM_{name}": value for name, value in slurm.items()}
        assert "1 files: 1 done" in subprocess.check_output(
            ["bash", "-c", command], env=env, stderr=subprocess.STDOUT, text=True
        )
    assert words_in_table("results/events.tsv") == ["ball", "cup"]


def test_audio_is_known_by_its_content_and_not_by_its_size_date_or_place(model):
    audio = write_speech("a.wav", "ball")
    replay(model)
    os.utime(audio, (0, 0))
    assert replay(model).state == "reused"
    audio.rename("b.wav")
    assert replay(model, "b.wav").state == "reused"
    assert open_folder(OUT).audio.path.name == "b.wav"
    os.utime(write_speech("b.wav", "cup"), (0, 0))
    with pytest.raises(LiveclfError, match="has changed since"):
        open_folder(OUT)
    assert replay(model, "b.wav").state == "done"
    assert words_in_table("out/events.tsv") == ["cup"]


def test_a_corpus_table_shows_corrections_after_a_copy_and_after_other_settings(corpus):
    run(*CORPUS)
    relabel("out/1.wav", "ball", "cup")
    assert report(OUT / "1.wav") == 0
    assert words_in_table("out/events.tsv") == ["cup", "cup"]
    for name in ("corpus", "out"):
        shutil.copytree(name, f"copy/{name}", copy_function=shutil.copy)
    os.chdir("copy")
    assert "2 reused" in run(*CORPUS).stderr
    assert words_in_table("out/events.tsv") == ["cup", "cup"]
    assert "holds someone's edits" in run(*CORPUS, "--sensitivity", 0.6, status=1).stderr
    rows = [row for row in read_table("out/events.tsv") if row["trial_type"] == "word"]
    assert [(row["file"], row["status"]) for row in rows] == [
        ("1.wav", "corrected"),
        ("2.wav", "predicted"),
    ]


class Disk:
    """It is full from its nth whole-file write on."""

    def __init__(self, monkeypatch):
        self.writes_left = float("inf")
        write = whole._written_beside

        def write_if_there_is_room(*args, **options):
            self.writes_left -= 1
            if self.writes_left < 0:
                raise FULL
            return write(*args, **options)

        monkeypatch.setattr(whole, "_written_beside", write_if_there_is_room)

    def fills_at_every_moment(self, attempt):
        """Yields after each failed attempt, with room again."""
        for count in range(100):
            self.writes_left = count
            with contextlib.suppress(OSError, LiveclfError):
                attempt()
            was_full, self.writes_left = self.writes_left < 0, float("inf")
            if not was_full:
                assert count
                return
            yield


def test_a_replay_can_be_retried_whenever_the_disk_filled(model, monkeypatch):
    write_speech("a.wav", "ball", "cup")
    replay(model, sensitivity=0.6)
    for _ in Disk(monkeypatch).fills_at_every_moment(lambda: replay(model)):
        assert replay(model).error is None
        assert set(os.listdir(OUT)) == FINISHED - {"audio.wav"}
        assert words_in_table("out/events.tsv") == ["ball", "cup"]
        assert replay(model, sensitivity=0.6).state == "done"


def test_a_report_can_be_retried_whenever_the_disk_filled(model, monkeypatch):
    write_speech("a.wav", "ball", "cup")
    replay(model)
    relabel(OUT, "ball", "")
    clips = Path("clips")
    for _ in Disk(monkeypatch).fills_at_every_moment(lambda: report(OUT, clips=clips)):
        assert not clips.exists()
    assert sorted(os.listdir(clips)) == ["00001.wav", "clips.csv"]
    assert words_in_table("out/corrected_events.tsv") == ["cup"]


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_clips_and_models_that_do_not_fit_leave_nothing_behind(model):
    sf.write("a.wav", speech("ball").repeat(24), RATE * 24)  # a clip is larger than the page
    replay(model)
    limit = ["bash", "-c", 'ulimit -f 200; exec "$@"', "-"]
    done = subprocess.run([*limit, *LIVECLF, "report", OUT, "--clips", "c"], capture_output=True)
    assert done.stderr.decode().splitlines() == [
        "error: c: File too large. Check the path, its permissions and the free space."
    ]
    save = "import pathlib, liveclf.acoustic.model as m; m.Model.load().save(pathlib.Path('m'))"
    done = subprocess.run([*limit, sys.executable, "-c", save], capture_output=True)
    assert b"File too large" in done.stderr
    assert sorted(os.listdir()) == ["a.wav", "out"]


def test_a_folder_that_format_1_left_unfinished_on_a_full_disk_is_redone(model):
    write_speech("a.wav", "ball")
    replay(model)
    manifest = Manifest.read(OUT)
    manifest.seconds = None
    manifest.write(OUT)
    assert replay(model).state == "done"


@pytest.mark.parametrize("held", ["events.tsv", "corrected_events.tsv"])
def test_a_table_that_is_open_in_excel_is_named_and_costs_nothing(model, monkeypatch, held):
    def refusing(act):
        def refuse_if_held(*paths, **options):
            if paths[-1].name == held:
                raise PermissionError(errno.EACCES, "The file is being used by another process")
            return act(*paths, **options)

        return refuse_if_held

    write_speech("a.wav", "ball", "cup")
    replay(model)
    if held == "corrected_events.tsv":
        relabel(OUT, "ball", "")

    def attempt():
        if held == "corrected_events.tsv":
            return report(OUT, clips=Path("clips"))
        if error := replay(model, words="cup").error:
            raise LiveclfError(error)

    with monkeypatch.context() as excel:
        excel.setattr(Path, "replace", refusing(Path.replace))
        excel.setattr(Path, "unlink", refusing(Path.unlink))
        with pytest.raises(LiveclfError, match=f"{held} is open in another program"):
            attempt()
    assert words_in_table("out/events.tsv") == ["ball", "cup"]
    attempt()
    assert words_in_table(OUT / held) == ["cup"]


@pytest.fixture
def session(model):
    """Its second word is struck out, and its third is excluded."""
    markers = [
        Marker(0.2, "block", "toys infant", "infant"),
        Marker(4.3, "exclude"),
        Marker(6.2, "include"),
        Marker(8.0, "note", "door"),
    ]
    source = Scripted(speech("ball", "cup", "ball", "cup", "ball"), {m.start: m for m in markers})
    pipeline = Pipeline("ball,cup", model=model)  # with the checker, unlike its replays
    source.session = live_session(source, pipeline, "m1", Path("rec"), save=True)

    def strike(event):
        if event.type == "word" and 2 < event.start < 4:
            source._actions[7.0] = Marker(event.start, "strike", event.word)

    source.session.on_event.append(strike)
    source.session.run(threading.Event())
    return Path("rec")


def kinds(folder):
    rows = read_table(Path(folder, "events.tsv"))
    return [(row["trial_type"], row["block"]) for row in rows if row["trial_type"] != "utterance"]


def test_a_sessions_replay_keeps_its_blocks_exclusions_strikes_notes_and_speaker(model, session):
    assert replay(model, "rec/audio.wav").state == "done"
    assert kinds(OUT) == kinds(session)
    assert {"struck_word", "excluded_word", "note"} < {kind for kind, _ in kinds(OUT)}
    assert Manifest.read(OUT).speaker == "m1"


def test_a_sessions_replay_keeps_its_corrections_and_can_still_be_redone(model, session):
    replay(model, "rec/audio.wav")
    editor = Editor(session)
    first, fourth, fifth = (said for said in editor.predicted.words if said.counts)
    editor.apply(
        MoveWord(word_id(first), 0.7, 1.5),
        RemoveWord(word_id(fourth)),
        ConfirmWord(word_id(fifth)),
        AddWord(Interval(10, 10.5, "cup")),
        AddBlock(Interval(9.5, 11, "book")),
    )
    for sensitivity in (0.5, 0.6):
        assert replay(model, "rec/audio.wav", sensitivity=sensitivity).state == "done"
        rows = [r for r in read_table("out/corrected_events.tsv") if r["trial_type"] == "word"]
        assert [(row["word"], row["status"], row["block"]) for row in rows] == [
            ("ball", "corrected", "toys infant"),
            ("ball", "checked", "toys infant"),
            ("cup", "corrected", "book"),
        ]
        assert read_tiers(OUT / "audio.TextGrid", ["words"])["words"][0] == (0.7, 1.5, "ball")
    relabel(OUT, "cup", "ball")
    assert "holds someone's edits" in replay(model, "rec/audio.wav").error


@pytest.mark.parametrize("change", ["none", "deleted", "a phone", "damaged"])
def test_phones_that_follow_a_sessions_corrections_are_no_persons_edit(model, session, change):
    editor = Editor(session)
    editor.apply(MoveWord(word_id(editor.predicted.words[0]), 0.7, 1.5))
    replay(model, "rec/audio.wav")
    path = OUT / "audio.TextGrid"
    text = path.read_text(encoding="utf-8")
    assert 'text = "b"' in text
    if change == "deleted":
        path.unlink()
    elif change != "none":
        changed = text.replace('text = "b"', 'text = "p"') if change == "a phone" else text[:200]
        path.write_bytes(changed.encode())
    error = replay(model, "rec/audio.wav", sensitivity=0.6).error
    assert not error if change in ("none", "deleted") else "holds someone's edits" in error


def test_markers_from_a_replays_dashboard_outlast_a_stop_and_a_new_replay(model):
    job = Job(write_speech("a.wav", "ball", "cup"), None, OUT)
    stop = threading.Event()
    stop.set()
    first = replayer(model).session(job, AudioFile(job.path))
    first.mark(Marker(2.0, "block", "toys"))
    first.run(stop)
    replayer(model).session(job, AudioFile(job.path)).run(stop)
    assert replay(model).state == "done"
    assert kinds(OUT) == [("word", "n/a"), ("block", "toys"), ("word", "toys")]


@pytest.mark.parametrize(
    ("order", "blocks"),
    [
        ("block baseline baseline-end", [(1, 9, "toys")]),
        ("baseline baseline-end block", [(1, 2, "baseline"), (3, 9, "toys")]),
        ("baseline block baseline-end", [(1, 2, "baseline"), (2, 9, "toys")]),
    ],
)
def test_a_baseline_never_splits_a_block(order, blocks):
    markers = [Marker(at, kind, "toys") for at, kind in enumerate(order.split(), 1)]
    assert [(b.start, b.end, b.name) for b in Annotation(markers, 9).blocks] == blocks
