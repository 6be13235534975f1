"""Corrections that are made step by step, while Praat may have the TextGrid open."""

from dataclasses import replace
from pathlib import Path

import parselmouth
import pytest
from helpers import read_table
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from parselmouth.praat import call

from liveclf import LiveclfError
from liveclf.events import Marker, NearMiss, Utterance, Word
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import (
    AddBlock,
    AddExclusion,
    AddWord,
    ConfirmUtterance,
    ConfirmWord,
    Corrections,
    MoveWord,
    RelabelWord,
    RemoveExclusion,
    RemoveWord,
    SetRegister,
    SetVoice,
)
from liveclf.recording.manifest import Manifest
from liveclf.recording.textgrid import Interval, read_tiers
from liveclf.recording.writer import Recording

HERE = Path()
GRID = Path("audio.TextGrid")
WORD = Word(0, 0, "", 0.9, 0.2, "adult", 0.1, "right", None, (), (), None, -20.0, None)
BALL = Interval(1.0, 1.5, "ball")
CUP = Interval(3.0, 3.5, "cup")
MISS = Interval(5.0, 5.5, "whisk")
EXCLUDED_BALL = Interval(8.0, 8.5, "ball")
UTTERANCES, WORDS, PHONES, BLOCKS, EXCLUDED = range(1, 6)


@pytest.fixture
def editor():
    listed = dict.fromkeys(("ball", "cup", "whisk", "café"), ("b ɔ l",))
    kept = Recording(HERE, Manifest({"lang": "en", "words": listed}, "mic", 16000, 1, None, None))
    for start, end, word in (BALL, CUP, EXCLUDED_BALL):
        kept.add_event(replace(WORD, start=start, end=end, word=word, form=word, voice="adult"))
        kept.add_event(
            Utterance(start, end, 0.2, "adult", "adult", intensity_db=-20.0, phones_per_s=6.0)
        )
    for event in (NearMiss(*MISS, 0.2), Marker(7, "exclude"), Marker(9, "include")):
        kept.add_event(event)
    kept.close(10.0)
    return Editor(HERE)


def words(editor):
    counted = (said for said in editor.folder.annotation.words if said.counts)
    return [(said.start, said.end, said.word, said.status) for said in counted]


def utterances(editor):
    annotation = editor.folder.annotation
    kept = (u for u in annotation.utterances if not annotation.is_excluded(u))
    return [(u.start, u.end, u.voice, u.register, annotation.status_of(u)) for u in kept]


def label(grid, tier, at, text):
    """Type a label in Praat, and save."""
    call(grid, "Set interval text", tier, call(grid, "Get interval at time", tier, at), text)
    grid.save(str(GRID))


def in_praat():
    return parselmouth.read(str(GRID))


def test_each_step_is_saved_at_once_and_can_be_undone_in_a_later_sitting(editor):
    predicted = words(editor)
    editor.apply(ConfirmWord(BALL))
    editor.apply(RemoveWord(CUP), ConfirmWord(MISS))
    later = Editor(HERE)
    assert words(later) == [(*BALL, "checked"), (*MISS, "corrected")]
    assert [said.word for said in later.folder.annotation.removed] == ["cup"]
    assert later.undo() == [RemoveWord(CUP), ConfirmWord(MISS)]
    assert words(later) == [(*BALL, "checked"), (*CUP, "predicted")]
    later.undo()
    assert (words(later), later.can_undo, later.undo()) == (predicted, False, [])
    assert not Path("edits.json").exists()


def test_a_near_miss_that_is_turned_down_stays_so(editor):
    editor.apply(RemoveWord(word_id(editor.predicted.near_misses[0])))
    annotation = Editor(HERE).folder.annotation
    assert (annotation.near_misses, [said.word for said in annotation.removed]) == ([], ["whisk"])


def test_a_word_keeps_its_name_through_every_edit(editor):
    editor.apply(MoveWord(BALL, 0.8, 1.3))
    editor.apply(RelabelWord(word_id(editor.folder.annotation.words[0]), " Cup\n"))
    assert words(editor)[0] == (0.8, 1.3, "cup", "corrected")
    assert word_id(editor.folder.annotation.words[0]) == BALL


def test_an_utterances_voice_and_register_hold_for_its_words(editor):
    editor.apply(SetVoice(1, 1.5, "child"), SetRegister(1, 1.5, "infant"), ConfirmUtterance(3, 4))
    assert utterances(editor) == [
        (1.0, 1.5, "child", "infant", "corrected"),
        (3.0, 3.5, "adult", "adult", "checked"),
    ]
    measured = [said.measured for said in editor.folder.annotation.words[:2]]
    assert [(w.voice, w.register, w.register_p) for w in measured] == [
        ("child", "infant", None),
        ("adult", "adult", 0.2),
    ]


def test_taking_an_exclusion_away_brings_its_words_back_once(editor):
    editor.apply(RemoveExclusion(Interval(7, 9, "excluded")))
    assert words(editor)[2:] == [(*EXCLUDED_BALL, "predicted")]
    editor.apply(AddWord(Interval(7.9, 8.4, "ball")))
    assert words(editor)[2:] == [(7.9, 8.4, "ball", "corrected")]


@pytest.mark.parametrize(
    "edit",
    [
        MoveWord(BALL, 2, 1),
        MoveWord(BALL, float("nan"), 1),
        AddWord(Interval(11, 12, "ball")),
        RelabelWord(BALL, " "),
        AddExclusion(Interval(1, 2, "gap")),
    ],
)
def test_an_impossible_edit_is_refused_and_leaves_no_trace(editor, edit):
    with pytest.raises(LiveclfError):
        editor.apply(ConfirmWord(CUP), edit)
    assert (editor.edits, Path("edits.json").exists()) == ([], False)


def test_a_step_that_cannot_be_saved_does_not_show(editor, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    predicted = words(editor)
    monkeypatch.setattr(Corrections, "write", refuse)
    with pytest.raises(OSError, match="No space"):
        editor.apply(RemoveWord(BALL))
    assert words(editor) == predicted


def test_two_editors_lose_none_of_each_others_steps(editor):
    other = Editor(HERE)
    editor.apply(RemoveWord(BALL))
    other.apply(ConfirmWord(CUP))
    assert editor.refresh()
    assert words(editor) == words(other) == [(*CUP, "checked")]


def test_praat_shows_the_corrections_and_keeps_a_persons_own_tier(editor):
    grid = in_praat()
    call(grid, "Insert interval tier", 7, "gaze")
    call(grid, "Insert boundary", 7, 2.123456)
    label(grid, 7, 1, 'à "gauche"')
    editor.apply(RemoveWord(CUP), ConfirmWord(MISS), AddBlock(Interval(0, 6, "toys")))
    editor.export()
    assert read_tiers(GRID, ["words", "blocks", "gaze"]) == {
        "words": [BALL, MISS],
        "blocks": [(0, 6, "toys")],
        "gaze": [(0, 2.123, 'à "gauche"')],
    }
    assert call(in_praat(), "Get end time of interval", 7, 1) == 2.123456
    assert "whisk" in [row["word"] for row in read_table("corrected_events.tsv")]
    assert not Editor(HERE).refresh()
    label(in_praat(), WORDS, 5.2, "")
    assert editor.refresh()
    assert words(editor) == [(*BALL, "predicted")]


def test_saving_a_textgrid_that_was_opened_earlier_takes_nothing_back(editor):
    first = in_praat()
    editor.apply(RemoveWord(CUP))
    editor.export()
    second = in_praat()
    editor.apply(ConfirmWord(MISS))
    editor.export()
    for grid, text in ((first, "cup"), (second, "whisk"), (first, "ball")):
        label(grid, WORDS, 1.2, text)
        editor.export()
        assert [word[:3] for word in words(editor)] == [(1.0, 1.5, text), MISS]
        assert read_tiers(GRID, ["words"])["words"] == [(1.0, 1.5, text), MISS]


def test_a_childs_voice_shows_in_praat_and_can_be_changed_back_there(editor):
    predicted = utterances(editor)
    editor.apply(SetVoice(1, 1.5, "child"))
    editor.export()
    assert read_tiers(GRID, ["utterances"])["utterances"] == [(1, 1.5, "child"), (3, 3.5, "adult")]
    label(in_praat(), UTTERANCES, 1.2, "adult")
    editor.refresh()
    assert utterances(editor) == predicted


STEPS = st.sampled_from(["remove", "undo", "export", "open", "ball", "whisk", ""])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, max_size=8))
def test_neither_side_ever_overwrites_the_other(editor, steps):
    """The editor works on the second word, and Praat on the first."""
    for name in ("edits.json", GRID):
        Path(name).unlink(missing_ok=True)
    editor = Editor(HERE)
    grid = in_praat()
    removals = 0
    first = "ball"
    for step in steps:
        if step == "remove":
            editor.apply(RemoveWord(CUP))
            removals += 1
        elif step == "undo":
            editor.undo()
            removals = max(0, removals - 1)
        elif step == "export":
            editor.export()
        elif step == "open":
            grid = in_praat()
        elif first:  # a rewritten file no longer has a deleted word's boundaries
            label(grid, WORDS, 1.2, first := step)
    expected = [first] * bool(first) + ["cup"] * (not removals)
    assert [word[2] for word in words(Editor(HERE))] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("not speech", [(1.0, 1.5, "infant", "unsure", "corrected")]),
        ("Child", [(1.0, 1.5, "child", "adult", "corrected")]),
        ("IDS", [(1.0, 1.5, "adult", "infant", "corrected")]),
    ],
)
def test_an_utterances_label_is_followed_and_can_be_changed_back(editor, text, expected):
    predicted = utterances(editor)
    label(grid := in_praat(), UTTERANCES, 1.2, text)
    editor.refresh()
    assert utterances(editor) == [*expected, predicted[1]]
    label(grid, UTTERANCES, 1.2, "adult")
    editor.refresh()
    assert (utterances(editor), editor.folder.corrected) == (predicted, False)


def test_praats_codes_for_letters_are_read_as_those_letters(editor):
    label(in_praat(), WORDS, 1.2, "caf\\e'")
    editor.refresh()
    assert words(editor)[0][2] == "café"


def test_a_backslash_that_liveclf_wrote_stays_one(editor):
    editor.apply(AddBlock(Interval(0, 6, "toys\\ab")))
    editor.export()
    label(in_praat(), WORDS, 1.2, "")
    assert [block.name for block in Editor(HERE).folder.annotation.blocks] == ["toys\\ab"]


@pytest.mark.parametrize(
    ("tier", "text", "notice"),
    [
        (WORDS, "wisk", "'wisk' at 1.0 s is not in the word list"),
        (WORDS, "wisk", "If 'whisk' was meant"),
        (PHONES, "b", "the tier 'phones' is kept, but not used"),
        (EXCLUDED, "gap", "'gap' marks lost audio"),
    ],
)
def test_an_edit_that_may_not_do_what_was_meant_is_named(editor, tier, text, notice):
    assert editor.folder.notices == []
    label(in_praat(), tier, 1.2, text)
    editor.refresh()
    assert notice in " ".join(editor.folder.notices)
