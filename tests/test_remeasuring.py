"""A corrected word is measured as the pipeline measured its neighbours. The audio is synthetic."""

import copy
import shutil
import threading
from pathlib import Path

import parselmouth
import pytest
from helpers import Scripted, demo, read_table, run, speech
from parselmouth.praat import call

from liveclf import Pipeline
from liveclf.acoustic.model import Model
from liveclf.cli.listen import live_session
from liveclf.cli.replay import DEMO
from liveclf.prosody.baselines import STYLE
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import AddUtterance, AddWord, MoveWord, RemoveWord
from liveclf.recording.textgrid import Interval, read_tiers

FOLDER = Path("study/rec")
MODEL = Path("study/lab.model")
LOW_VOICE = dict(zip(STYLE, (4.5, 1.0, 2.0, 2.5, 3.5, 14.0), strict=True))


def record(model, quick=True, baseline=None):
    pipeline = Pipeline(DEMO / "words.txt", quick=quick, model=model)
    session = live_session(Scripted(demo(end=8), {}), pipeline, None, FOLDER, save=True)
    if baseline:
        session.use_baseline(baseline, 0.0)
    session.run(threading.Event())
    editor = Editor(FOLDER)
    assert len(editor.predicted.words) >= 2
    return editor


def draw_anew(editor):
    """Delete each word, and add it again 1 ms later."""
    for said in editor.predicted.words:
        again = Interval(said.start + 0.001, said.end + 0.001, said.word)
        editor.apply(RemoveWord(word_id(said)), AddWord(again))


def pairs(editor):
    words = zip(editor.predicted.words, editor.folder.annotation.words, strict=True)
    return [(old.measured, new.measured) for old, new in words]


@pytest.fixture
def strict(model):
    """A lab's model that takes every word for mispronounced."""
    card = copy.deepcopy(model.card)
    card["thresholds"] |= {"right": 0.0, "wrong_alone": 0.0}
    MODEL.parent.mkdir()
    Model(model.tflite, card).save(MODEL)
    return Model.load(MODEL)


def test_a_nudge_changes_no_judgement_and_hardly_any_measure(model, quick):
    editor = record(model, quick)
    editor.apply(*(MoveWord(word_id(w), w.start, w.end + 0.002) for w in editor.predicted.words))
    for old, new in pairs(editor):
        assert new.end == new.phones[-1].end == pytest.approx(old.end + 0.002)
        for name in ("form", "voice", "register", "register_p", "error_p", "verdict", "vowel"):
            assert getattr(new, name) == getattr(old, name), name
        assert new.f0_median_hz == pytest.approx(old.f0_median_hz, rel=0.02)


@pytest.mark.parametrize("baseline", [None, LOW_VOICE], ids=["alone", "baseline"])
def test_a_word_that_is_drawn_anew_is_judged_in_its_utterance(model, quick, baseline):
    editor = record(model, quick, baseline)
    draw_anew(editor)
    for old, new in pairs(editor):
        assert (new.form, new.voice) == (old.form, old.voice)
        assert new.register_p == pytest.approx(old.register_p, abs=0.08)
        assert new.error_p == pytest.approx(old.error_p, abs=0.15)


def test_the_measures_follow_a_persons_boundaries(model):
    editor = record(model)
    said = editor.predicted.words[0]
    editor.apply(MoveWord(word_id(said), said.start, said.end - 0.15))
    new = editor.folder.annotation.words[0].measured
    assert (new.phones[0].start, new.phones[-1].end) == (said.start, round(said.end - 0.15, 3))
    assert new.intensity_db != said.measured.intensity_db


def test_a_moved_plural_stays_one_until_its_ending_is_cut_off(model):
    pipeline = Pipeline("cat", model=model)
    live_session(Scripted(speech("cats"), {}), pipeline, None, FOLDER, save=True).run(
        threading.Event()
    )
    editor = Editor(FOLDER)
    (said,) = editor.predicted.words
    for end, form in ((said.end + 0.1, "cats"), (said.measured.phones[-1].start - 0.03, "cat")):
        editor.apply(MoveWord(word_id(said), said.start - 0.1, end))
        assert editor.folder.annotation.words[0].measured.form == form


def test_the_textgrids_phones_follow_the_words_until_a_person_changes_them(model):
    editor = record(model)
    path = FOLDER / "audio.TextGrid"
    said = editor.predicted.words[0]
    for later in (0.02, 0.04):
        editor.apply(MoveWord(word_id(said), said.start + later, said.end))
        editor.export()
        parselmouth.read(str(path)).save(str(path))
        first = read_tiers(path, ["phones"])["phones"][0]
        assert first.start == pytest.approx(said.start + later)
        assert Editor(FOLDER).folder.notices == []
    grid = parselmouth.read(str(path))
    call(grid, "Set interval text", 3, 2, "mine")
    grid.save(str(path))
    for _ in range(2):
        editor.undo()
        editor.export()
        assert read_tiers(path, ["phones"])["phones"][0] == first._replace(label="mine")


def test_half_an_utterance_is_measured_by_itself_and_keeps_its_register(model):
    editor = record(model)
    old = editor.predicted.utterances[0]
    middle = (old.start + old.end) / 2
    editor.apply(AddUtterance(old.start, middle), AddUtterance(middle + 0.01, old.end))
    halves = Editor(FOLDER).folder.annotation.utterances[:2]
    assert [(u.register_p, u.voice) for u in halves] == [(old.register_p, old.voice)] * 2
    assert len({u.f0_median_hz for u in (old, *halves)}) == 3


def test_a_labs_model_is_used_also_after_the_study_has_moved(strict):
    record(strict)
    shutil.move("study", "moved")
    draw_anew(editor := Editor(Path("moved/rec")))
    assert {new.verdict for _, new in pairs(editor)} == {"wrong"}
    assert editor.folder.notices == []


def test_without_its_model_a_word_has_only_praats_measures_until_the_model_is_named(strict):
    record(strict)
    MODEL.rename("elsewhere.model")
    draw_anew(Editor(FOLDER))

    def corrected():
        return [row for row in read_table(FOLDER / "corrected_events.tsv") if row["word"] != "n/a"]

    assert "The model that made this recording is gone" in run("report", FOLDER).stderr
    for row in corrected():
        assert [row[name] for name in ("register", "register_p", "error_p")] == ["n/a"] * 3
        assert float(row["f0_median_hz"]) > 75
    assert run("report", FOLDER, "--model", "elsewhere.model").stderr == ""
    assert "n/a" not in [row["error"] for row in corrected()]


def test_what_was_measured_outlasts_the_model_and_the_audio(strict):
    draw_anew(editor := record(strict))
    MODEL.unlink()
    (FOLDER / "audio.wav").unlink()
    assert pairs(Editor(FOLDER)) == pairs(editor)
