"""A plural counts as its word, and keeps its form in every result. The speech is synthetic."""

import asyncio
import re
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    AUDIO,
    RATE,
    Fed,
    Scripted,
    clip,
    drive,
    events_of,
    of_type,
    read_jsonl,
    read_table,
    run,
    see,
    speech,
)

from liveclf import Pipeline
from liveclf.cli.listen import live_session
from liveclf.recording.corrections import apply_corrections
from liveclf.recording.draft import word_id
from liveclf.recording.edits import AddWord, RemoveWord
from liveclf.recording.folder import open_folder
from liveclf.recording.textgrid import Interval, read_tiers
from liveclf.session import Session
from liveclf.ui.dashboard import Dashboard


def named(pipeline, audio):
    return [(word.word, word.form) for word in of_type(events_of(pipeline, audio), "word")]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A clip of "cats", named from a list that holds only singulars."""
    folder = tmp_path_factory.mktemp("forms") / "rec"
    options = ["--words", "cat,cup", "--one-word", "--quick", "--out", folder]
    return folder, run("replay", AUDIO / "cats.flac", *options).stdout


def test_a_plural_is_reported_as_a_form_of_its_word_at_its_whole_length(model, quick):
    events = events_of(Pipeline("cat", quick=quick, model=model), speech("cats", "cat"))
    plural, singular = of_type(events, "word")
    assert [(w.word, w.form) for w in (plural, singular)] == [("cat", "cats"), ("cat", "cat")]
    assert [phone.phone for phone in plural.phones] == ["kʰ", "æ", "t", "s"]
    loud_until = 0.5 + np.flatnonzero(abs(clip("cats")) > 0.01)[-1] / RATE
    assert plural.end == pytest.approx(loud_until, abs=0.08)
    assert plural.verdict == "right"


def test_one_word_names_the_form(model, quick):
    pipeline = Pipeline("cat,cup", one_word=True, quick=quick, model=model)
    assert named(pipeline, clip("cats")) == [("cat", "cats")]
    assert named(pipeline, clip("cat")) == [("cat", "cat")]


def test_a_listed_word_wins_over_anothers_form(model, quick):
    pipeline = Pipeline("cat,cats", quick=quick, model=model)
    assert named(pipeline, speech("cats", "cat")) == [("cats", "cats"), ("cat", "cat")]


def test_a_form_from_the_list_counts_as_its_word(model, quick):
    Path("words.csv").write_text("word,forms\nball,football\n")
    pipeline = Pipeline("words.csv", quick=quick, model=model)
    assert named(pipeline, speech("football", "ball")) == [("ball", "football"), ("ball", "ball")]


def test_a_word_without_forms_is_never_given_one(model):
    Path("words.csv").write_text("word,forms\ncat,-\n")
    pipeline = Pipeline("words.csv", one_word=True, quick=True, model=model)
    assert named(pipeline, clip("cats")) == [("cat", "cat")]


def test_the_console_the_events_and_the_table_keep_the_form(results):
    folder, printed = results
    assert "cat (cats)" in printed
    for rows in (read_jsonl(folder / "events.jsonl"), read_table(folder / "events.tsv")):
        words = [row for row in rows if "word" in (row.get("type"), row.get("trial_type"))]
        assert [(row["word"], row["form"]) for row in words] == [("cat", "cats")]


def test_the_textgrid_holds_the_word_over_all_of_the_forms_phones(results):
    tiers = read_tiers(results[0] / "audio.TextGrid", ["words", "phones"])
    (word,) = tiers["words"]
    assert (word.label, word.end) == ("cat", tiers["phones"][-1].end)
    assert [phone.label for phone in tiers["phones"]] == ["kʰ", "æ", "t", "s"]


def test_the_report_counts_by_word_and_names_the_form(results):
    run("report", results[0], "--out", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    counts = re.search(r'<table id="counts">.*?</table>', page, re.DOTALL)[0]
    rows = [re.sub("<[^>]*>", " ", row).split() for row in counts.split("<tr>")[2:]]
    assert rows == [["cat", "1", "1", "1", "cats"], ["cup", "0", "0"]]


def test_a_cut_clip_keeps_its_form(results):
    run("report", results[0], "--out", "report.html", "--clips", "cut")
    (row,) = read_table("cut/clips.csv", ",")
    assert (row["predicted_text"], row["form"]) == ("cat", "cats")


@pytest.mark.parametrize(
    ("said", "label", "form"),
    [("cats", "cat", "cats"), ("cat", "cat", "cat"), ("cat", "Cats", "cats")],
)
def test_a_corrected_word_has_the_form_in_its_label_or_else_the_one_heard(model, said, label, form):
    pipeline = Pipeline("cat", quick=True, model=model)
    live_session(Scripted(speech(said), {}), pipeline, None, Path("rec"), save=True).run(
        threading.Event()
    )
    folder = open_folder(Path("rec"))
    removed = [RemoveWord(word_id(word)) for word in folder.annotation.words]
    apply_corrections(folder, [*removed, AddWord(Interval(0.8, 1.5, label))])
    (word,) = folder.annotation.words
    assert (word.word, word.measured.word, word.measured.form) == ("cat", "cat", form)


def test_the_tally_counts_a_form_under_its_word(model):
    Path("words.csv").write_text("word,forms\nball,football\ncup,\n")
    source = Fed()
    session = Session(source, Pipeline("words.csv", model=model), None)

    async def script(app, pilot):
        await asyncio.to_thread(source.give, speech("football"))
        await see(pilot, "ball (football)", "● ball", "○ cup", "1 to go")

    drive(lambda stop, ended: Dashboard(session, stop, ended), session, script)
