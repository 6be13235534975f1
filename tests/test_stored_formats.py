"""What users stored with an earlier release must still open. The audio is synthetic."""

import shutil
from pathlib import Path

import pytest
from helpers import of_type, run, run_json, words_in, write_speech

from liveclf.prosody import speakers
from liveclf.recording.corrections import apply_corrections
from liveclf.recording.folder import open_folder
from liveclf.recording.manifest import Manifest

STORED = Path(__file__).parent / "stored/format-1"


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


def test_a_recordings_edits():
    shutil.copy(STORED / "edits.json", "recording")
    apply_corrections(folder := open_folder(Path("recording")))
    annotation = folder.annotation
    assert [(said.start, said.end, said.word) for said in annotation.words] == [(0.85, 1.3, "cap")]
    assert [utterance.register for utterance in annotation.utterances] == ["infant"]
    assert [(block.start, block.name) for block in annotation.blocks] == [(0.5, "book adult")]
    assert [(span.start, span.end) for span in annotation.excluded] == [(1.5, 1.7)]


def test_a_baseline():
    assert speakers.load_baseline("m1")["tilt"] == 14
    assert Manifest.read(Path("recording")).timed_baselines() == [(speakers.load_baseline("m1"), 0)]


def test_a_practice_history():
    assert "✗ ✓" in run("practice", "--progress", "--learner", "aino").stdout


def test_a_trained_model_with_own_words_errors_and_register():
    """Its files are kept unzipped, so that git holds its CNN only once."""
    shutil.make_archive("lab", "zip", STORED / "model")
    said = write_speech("a.wav", "moon", "wet", "cup")
    events = run_json("replay", said, "--model", "lab.zip", "--words", "луна,чашка,wet")
    assert [(word["word"], word["error"]) for word in of_type(events, "word")] == [
        ("луна", None),
        ("wet", "too-round"),
        ("чашка", None),
    ]
    assert of_type(events, "utterance")[0]["register_p"] == pytest.approx(0.6, abs=0.05)
