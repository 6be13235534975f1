"""Edits from Praat and from elsewhere are stored, combined and undone."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import error_of, run, write_speech
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from liveclf import LiveclfError
from liveclf.events import Marker, Utterance, Word
from liveclf.recording.corrections import apply_corrections, write_corrected
from liveclf.recording.edits import (
    AddBlock,
    AddExclusion,
    AddWord,
    Corrections,
    MoveWord,
    RelabelWord,
    RemoveBlock,
    RemoveWord,
    SetRegister,
)
from liveclf.recording.folder import open_folder
from liveclf.recording.manifest import Manifest
from liveclf.recording.textgrid import Interval, interval_tiers, read_tiers, textgrid
from liveclf.recording.writer import Recording

HERE = Path()
GRID = Path("audio.TextGrid")
EDITS = Path("edits.json")
WORD = Word(0, 0, "", 0.9, None, "unsure", 0.1, "right", None, (), (), None, -20.0, None)
BALL = Interval(1.0, 1.5, "ball")
CUP = Interval(1.4, 2.0, "cup")
DRAFTED_CUP = Interval(1.5, 2.0, "cup")  # it overlaps the ball
DOLL = Interval(4.0, 4.5, "doll")
TOYS = Interval(0.5, 10.0, "toys")
AS_PREDICTED = [(*BALL, "predicted"), (*CUP, "predicted")]


@pytest.fixture
def recording():
    kept = Recording(HERE, Manifest({"lang": "en", "words": {}}, "mic", 16000, 1, None, None))
    kept.add_event(Marker(0.5, "block", "toys"))
    for start, end, word in (BALL, CUP):
        kept.add_event(replace(WORD, start=start, end=end, word=word))
    kept.add_event(Utterance(1.0, 2.0, 0.2, "adult", intensity_db=-20.0, phones_per_s=6.0))
    kept.close(10.0)


def correct(*new):
    """What `report` does, with edits from elsewhere."""
    folder = open_folder(HERE)
    apply_corrections(folder, new)
    write_corrected(folder)
    return folder.annotation


def words(annotation):
    return [(said.start, said.end, said.word, said.status) for said in annotation.words]


def save_in_praat(**tiers):
    """The draft, with these tiers in place of its own."""
    annotation = open_folder(HERE).annotation
    tiers = {name: [Interval(*entry) for entry in tier] for name, tier in tiers.items()}
    GRID.write_text(textgrid(annotation, interval_tiers(annotation) | tiers), encoding="utf-8")


@pytest.mark.parametrize(
    ("tiers", "edits"),
    [
        ({"words": [BALL, DRAFTED_CUP, DOLL]}, [AddWord(DOLL)]),
        ({"words": [BALL]}, [RemoveWord(CUP)]),
        ({"words": [(0.9, 1.5, "ball"), DRAFTED_CUP]}, [MoveWord(BALL, 0.9, 1.5)]),
        ({"words": [(1.0, 1.5, "bell"), DRAFTED_CUP]}, [RelabelWord(BALL, "bell")]),
        ({"utterances": [(1.0, 2.0, "IDS")]}, [SetRegister(1.0, 2.0, "infant")]),
        ({"blocks": [(2, 9, "book")]}, [RemoveBlock(TOYS), AddBlock(Interval(2, 9, "book"))]),
        ({"excluded": [(6, 7, "father")]}, [AddExclusion(Interval(6, 7, "father"))]),
    ],
)
def test_a_change_in_praat_is_stored_once_and_can_be_undone_there(recording, tiers, edits):
    predicted = vars(correct())
    save_in_praat(**tiers)
    corrected = vars(correct())
    assert corrected != predicted
    assert vars(correct()) == corrected
    assert Corrections.read(HERE).edits == edits
    save_in_praat()
    assert vars(correct()) == predicted
    assert not EDITS.exists()
    assert not Path("corrected_events.tsv").exists()


def test_saving_in_praat_keeps_the_edits_that_it_never_showed(recording):
    correct(RemoveWord(CUP), AddWord(DOLL), MoveWord(BALL, 0.8, 1.3), SetRegister(1, 2, "infant"))
    save_in_praat(words=[(1.0, 1.5, "bell"), DRAFTED_CUP])
    annotation = correct()
    assert words(annotation) == [(0.8, 1.3, "bell", "corrected"), (*DOLL, "corrected")]
    assert annotation.utterances[0].register == "infant"
    save_in_praat()
    assert words(correct()) == [(0.8, 1.3, "ball", "corrected"), (*DOLL, "corrected")]


def test_of_two_edits_to_one_word_the_later_holds(recording):
    save_in_praat(words=[(1.0, 1.5, "bell"), DRAFTED_CUP])
    assert words(correct(RelabelWord(BALL, "bull")))[0] == (1.0, 1.5, "bull", "corrected")
    assert words(correct(RemoveWord(BALL))) == [(*CUP, "predicted")]
    save_in_praat(words=[(1.0, 1.5, "bill"), DRAFTED_CUP])
    assert words(correct())[0] == (1.0, 1.5, "bill", "corrected")


def test_a_word_that_is_added_in_both_places_counts_once(recording):
    correct(AddWord(DOLL))
    save_in_praat(words=[BALL, DRAFTED_CUP, (4.1, 4.6, "Doll")])
    assert words(correct()) == [*AS_PREDICTED, (4.1, 4.6, "Doll", "corrected")]


def test_an_edit_from_praat_that_is_undone_elsewhere_stays_undone(recording):
    save_in_praat(words=[BALL])
    correct()
    corrections = Corrections.read(HERE)
    corrections.edits.pop()
    corrections.write(HERE)
    for _ in range(2):
        assert words(correct()) == AS_PREDICTED


def test_a_block_from_elsewhere_interrupts_one_that_is_moved_in_praat(recording):
    correct(AddBlock(Interval(3, 5, "book infant")))
    save_in_praat(blocks=[(0.2, 9, "toys")])
    assert [(b.start, b.end, b.name, b.register) for b in correct().blocks] == [
        (0.2, 3, "toys", None),
        (3, 5, "book infant", "infant"),
        (5, 9, "toys", None),
    ]


def test_a_lost_textgrid_comes_back_with_its_corrections(recording):
    save_in_praat(words=[BALL, DOLL])
    corrected = words(correct())
    GRID.unlink()
    assert words(correct()) == corrected
    assert read_tiers(GRID, ["words"])["words"] == [BALL, DOLL]
    GRID.unlink()
    EDITS.unlink()
    assert words(correct()) == AS_PREDICTED


@st.composite
def word_tiers(draw):
    edges = sorted(draw(st.sets(st.sampled_from([0.5, 1.0, 1.2, 1.5, 2.0, 2.5]), min_size=2)))
    labels = st.sampled_from(["ball", "cup", ""])
    tier = [Interval(edges[i], edges[i + 1], draw(labels)) for i in range(len(edges) - 1)]
    return [entry for entry in tier if entry.label]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(word_tiers(), min_size=1, max_size=4))
def test_the_words_follow_the_textgrid_whatever_it_held_before(recording, saves):
    drafted = {BALL: (*BALL, "predicted"), DRAFTED_CUP: (*CUP, "predicted")}
    EDITS.unlink(missing_ok=True)
    for tier in saves:
        save_in_praat(words=tier)
        expected = [drafted.get(entry, (*entry, "corrected")) for entry in tier]
        assert words(correct()) == sorted(expected)


@pytest.mark.parametrize(
    ("change", "advice"),
    [({"format": 3}, "Upgrade liveclf"), ({"edits": [{"edit": "add-word"}]}, "Restore it")],
)
def test_edits_that_cannot_be_read_are_named_and_left_alone(recording, change, advice):
    correct(AddWord(DOLL))
    content = json.dumps(json.loads(EDITS.read_bytes()) | change)
    EDITS.write_text(content)
    with pytest.raises(LiveclfError, match=f"edits.json.*{advice}"):
        correct()
    assert EDITS.read_text() == content


def test_a_replay_with_stored_edits_is_never_redone():
    run("replay", write_speech("a.wav", "ball"), "--words", "ball", "--out", HERE)
    correct(AddExclusion(Interval(0, 1, "father")))
    line = error_of("replay", "a.wav", "--words", "cup", "--out", HERE, status=1)
    assert "edits.json holds someone's edits" in line
