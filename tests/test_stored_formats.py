"""What users stored with an earlier release must still open. The audio is synthetic."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import (
    demo,
    error_of,
    events_of,
    of_type,
    read_table,
    run,
    run_json,
    speech,
    words_in,
    write_speech,
)
from sounds import cry

from liveclf import Pipeline
from liveclf.practice.history import History
from liveclf.prosody import speakers
from liveclf.recording.corrections import apply_corrections
from liveclf.recording.derived import DERIVED
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import MoveWord
from liveclf.recording.folder import open_folder
from liveclf.recording.manifest import FORMAT, Manifest
from liveclf.recording.own_model import find_model

STORED = Path(__file__).parent / "stored/format-1"
FORMAT_2 = STORED.with_name("format-2")


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture(autouse=True)
def _stored():
    shutil.copytree(STORED / "recording", "recording")
    shutil.copytree(STORED / "data", "user-data")


def test_a_recording():
    annotation = open_folder(Path("recording")).annotation
    assert [(said.word, said.measured.vowel.phone) for said in annotation.words] == [("cup", "ʌ")]
    assert [(block.name, block.register) for block in annotation.blocks] == [
        ("toys infant", "infant")
    ]
    assert run_json("report", "recording")[0]["corrected"] == 0
    assert words_in(run_json("replay", "recording/audio.wav", "--words", "cup")) == ["cup"]


def test_a_format_1_recording_gains_the_new_fields_and_keeps_its_files():
    annotation = open_folder(Path("recording")).annotation
    word = annotation.words[0].measured
    assert (word.form, word.voice, word.unmeasured) == ("cup", "unsure", None)
    assert [(u.voice, u.register_p) for u in annotation.utterances] == [("unsure", 0.626)]
    run("report", "recording", "--out", "report.html")
    assert files_in("recording") == files_in(STORED / "recording")


@pytest.mark.parametrize("stored", [STORED, FORMAT_2], ids=["format-1", "format-2"])
def test_lost_tables_are_written_again_in_the_folders_own_format(stored):
    shutil.copytree(stored / "recording", "copy", ignore=shutil.ignore_patterns(*DERIVED))
    open_folder(Path("copy"))
    assert files_in("copy") == files_in(stored / "recording")


def test_a_format_1_result_is_redone_unless_a_person_has_edited_it():
    Path("recording/audio.wav").rename("a.wav")
    manifest = json.loads(Path("recording/recording.json").read_bytes())
    replayed = {
        "audio": "../a.wav",
        "replayed": {"bytes": Path("a.wav").stat().st_size, "changed": 0},
    }
    Path("recording/recording.json").write_text(json.dumps(manifest | replayed))
    shutil.copytree("recording", "edited")
    with open("edited/events.tsv", "a") as table:
        table.write("1.5\t0\tnote\n")
    command = ["replay", "a.wav", "--words", "cup", "--quick", "--out"]
    assert "events.tsv holds someone's edits" in error_of(*command, "edited", status=1)
    run(*command, "recording")
    assert Manifest.read(Path("recording")).format == FORMAT
    assert [row["form"] for row in read_table("recording/events.tsv") if row["word"] == "cup"] == [
        "cup"
    ]


def test_a_format_2_recording_keeps_its_forms_and_voices():
    shutil.copytree(FORMAT_2 / "recording", "newer")
    folder = open_folder(Path("newer"))
    (said,) = folder.annotation.words
    assert (said.word, said.measured.form, said.measured.voice) == ("ball", "football", "adult")
    assert [(u.voice, u.register_p) for u in folder.annotation.utterances] == [
        ("adult", 0.446),
        ("infant", None),
    ]
    assert folder.manifest.forms()["cup"] == {"cups": ["kʰ ˈ ʌ p s"]}
    assert [
        page["corrected"] for page in run_json("report", "newer", "recording", "--out", "a.html")
    ] == [0]


def test_a_word_moved_in_a_format_2_recording_is_measured_with_its_stored_forms():
    shutil.copytree(FORMAT_2 / "recording", "newer")
    folder = open_folder(Path("newer"))
    apply_corrections(folder, [MoveWord(word_id(folder.annotation.words[0]), 0.8, 1.5)])
    (said,) = folder.annotation.words
    assert (said.word, said.measured.form, said.status) == ("ball", "football", "corrected")


def test_a_recordings_edits():
    shutil.copy(STORED / "edits.json", "recording")
    apply_corrections(folder := open_folder(Path("recording")))
    annotation = folder.annotation
    assert [(said.start, said.end, said.word) for said in annotation.words] == [(0.85, 1.3, "cap")]
    assert [utterance.register for utterance in annotation.utterances] == ["infant"]
    assert [(block.start, block.name) for block in annotation.blocks] == [(0.5, "book adult")]
    assert [(span.start, span.end) for span in annotation.excluded] == [(1.5, 1.7)]


def test_a_recordings_edits_in_format_2():
    """They were last shown in a rewritten TextGrid, over which Praat has saved the first one."""
    shutil.copytree(FORMAT_2 / "recording", "newer")
    shutil.copy(FORMAT_2 / "edits.json", "newer")
    editor = Editor(Path("newer"))
    (said,) = editor.folder.annotation.words
    assert (said.start, said.measured.form, said.measured.voice) == (0.85, "football", "child")
    assert (said.measured.f0_median_hz, said.is_judged) == (201.6, False)
    assert [type(edit).__name__ for edit in editor.undo()] == ["SetVoice", "RemoveUtterance"]


def test_a_recordings_transcript():
    shutil.copytree(FORMAT_2 / "recording", "newer")
    shutil.copy(STORED / "transcribed_events.jsonl", "newer")
    run("report", "newer", "--tables", "tables")
    assert read_table("tables/utterances.tsv")[0]["text"] == "Football."
    (word,) = read_table("tables/words.tsv")
    assert (word["word"], word["form"], float(word["confidence"])) == ("ball", "football", 1)


def test_a_baseline():
    assert speakers.load_baseline("m1")["tilt"] == 14
    assert Manifest.read(Path("recording")).timed_baselines() == [(speakers.load_baseline("m1"), 0)]


def test_a_practice_history():
    assert "✗ ✓" in run("practice", "--progress", "--learner", "aino").stdout


def test_a_practice_history_in_format_2_keeps_its_sounds_and_sentences():
    shutil.copy(FORMAT_2 / "data/practice.sqlite", "user-data")
    assert [
        (r.word, r.verdict, r.sound, r.sentence, r.accuracy) for r in History("aino").records()
    ] == [
        ("wet", "wrong", "w", None, None),
        ("wet", "right", None, None, None),
        ("Red ball.", "right", None, None, 0.993),
        ("Red", "right", None, "Red ball.", None),
        ("ball", "right", None, "Red ball.", None),
    ]


def test_a_model_that_0_2_0_trained_names_its_own_words(quick):
    """Its CNN is the one that the model in format 2 holds too."""
    shutil.copytree(FORMAT_2 / "model", "lab")
    shutil.copy(STORED / "card-from-0.2.0.json", "lab/phones.json")
    pipeline = Pipeline(
        "луна,чашка,wet", quick=quick, model=shutil.make_archive("lab", "zip", "lab")
    )
    assert words_in(events_of(pipeline, speech("moon", "wet", "cup"))) == ["луна", "wet", "чашка"]


@pytest.mark.parametrize("stored", [STORED, FORMAT_2], ids=["format-1", "format-2"])
def test_a_trained_model_names_its_own_words_and_errors(stored, quick):
    """Its files are kept unzipped, so that git holds a released CNN only once."""
    lab = shutil.make_archive("lab", "zip", stored / "model")
    pipeline = Pipeline("луна,чашка,wet", quick=quick, model=lab)
    words = of_type(events_of(pipeline, speech("moon", "wet", "cup")), "word")
    assert [(word.word, word.error) for word in words] == [
        ("луна", None),
        ("wet", "too-round"),
        ("чашка", None),
    ]


def test_a_format_1_model_is_known_to_the_recordings_that_it_made():
    lab = Path(shutil.make_archive("lab", "zip", STORED / "model"))
    manifest = Manifest.read(Path("recording"))
    assert find_model(manifest, Path("recording"), lab) is None
    manifest.settings["model"] = "7724ffee15539c50ac4cfe38ccd3c8729242b84dfb4b58547670740af3695398"
    assert find_model(manifest, Path("recording"), lab).path == lab.resolve()


def test_a_format_1_model_keeps_its_own_register():
    shutil.make_archive("lab", "zip", STORED / "model")
    events = run_json("replay", write_speech("a.wav", "moon"), "--model", "lab.zip")
    assert words_in(events) == ["луна"]
    assert of_type(events, "utterance")[0]["register_p"] == pytest.approx(0.6, abs=0.05)


def test_a_format_2_model_keeps_its_own_register():
    """It was taught that the demo's plain sentence is infant-directed."""
    pipeline = Pipeline("cup", model=shutil.make_archive("lab", "zip", FORMAT_2 / "model"))
    assert of_type(events_of(pipeline, demo(end=3.5)), "utterance")[0].register_p > 0.5


def test_a_format_1_model_turns_down_a_cry_with_the_checkers_help():
    pipeline = Pipeline("cup", model=shutil.make_archive("lab", "zip", STORED / "model"))
    assert [event.voice for event in events_of(pipeline, cry())] == ["infant"]
