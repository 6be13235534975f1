import base64
import io
import os
import re
import sys
from pathlib import Path

import numpy as np
import parselmouth
import pytest
import soundfile as sf
from helpers import error_of, read_table, run, run_json, write_speech
from parselmouth.praat import call

from liveclf.audio.cut import cut
from liveclf.audio.files import AudioFile
from liveclf.recording.annotation import Annotation, Said
from liveclf.recording.corrections import apply_corrections
from liveclf.recording.folder import Folder
from liveclf.recording.manifest import Manifest
from liveclf.recording.textgrid import textgrid
from liveclf.report.html import page_path


@pytest.fixture
def folder():
    """`doll` is not listed, so the word at 4.5 s stands for one that was missed."""
    Path("words.csv").write_text("word,pronunciation\nball,\n<b>cup</b>,k ʌ p\n", encoding="utf-8")
    write_speech("a.wav", "ball", "cup", "doll", "ball")
    run("replay", "a.wav", "--words", "words.csv", "--out", "rec")
    return Path("rec")


def page():
    return Path("rec/report.html").read_text(encoding="utf-8")


def correct_in_praat():
    """Delete the first ball, add the doll, and save as Praat does: in UTF-16."""
    grid = parselmouth.read("rec/audio.TextGrid")
    call(grid, "Set interval text", 2, 2, "")
    for at in (4.7, 5.3):
        call(grid, "Insert boundary", 2, at)
    call(grid, "Set interval text", 2, call(grid, "Get interval at time", 2, 5.0), "doll")
    grid.save("rec/audio.TextGrid")
    return Path("rec/audio.TextGrid").read_bytes()


def test_the_page_is_self_contained_and_plays_the_least_certain_first(folder):
    assert run_json("report", folder)[0]["words"] == 3
    assert "does not tell speakers apart" in page()
    assert "&lt;b&gt;cup&lt;/b&gt;" in page()
    assert "<b>cup" not in page()
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", page())
    detections = page().split('id="detections"')[1].split("</table>")[0]
    confidences = [
        float(p)
        for p in re.findall(
            r'<td>([\d.]+)</td>\s*<td class="text"></td>\s*<td class="text">', detections
        )
    ]
    assert len(confidences) == 3
    assert confidences == sorted(confidences)
    for flac in re.findall('data-flac="(.*?)"', detections):
        assert abs(sf.read(io.BytesIO(base64.b64decode(flac)))[0]).max() > 0.3


def test_corrections_are_used_and_never_overwritten(folder):
    saved = correct_in_praat()
    run("report", folder)
    rows = [row for row in read_table("rec/corrected_events.tsv") if row["trial_type"] == "word"]
    assert [(row["word"], row["status"]) for row in rows] == [
        ("<b>cup</b>", "predicted"),
        ("doll", "corrected"),
        ("ball", "predicted"),
    ]
    assert (rows[1]["onset"], rows[1]["duration"], rows[1]["confidence"]) == ("4.7", "0.6", "n/a")
    assert 120 < float(rows[1]["f0_median_hz"]) < 300
    assert "follows a person's corrections" in page()
    assert Path("rec/audio.TextGrid").read_bytes() == saved


@pytest.mark.parametrize(
    ("label", "words"), [("red ball", ["red ball", "ball"]), ("", []), ("ball", ["ball"])]
)
def test_a_word_inside_a_phrase_goes_with_the_phrases_interval(label, words):
    annotation = Annotation([], 3)
    annotation.words = [
        Said(1.0, 1.6, "red ball", "predicted", None),
        Said(1.3, 1.6, "ball", "predicted", None),
    ]
    Path("audio.TextGrid").write_text(textgrid(annotation).replace("red ball", label))
    manifest = Manifest({"lang": "en", "words": {}}, "mic", 16000, 1, None, None, checked=True)
    apply_corrections(folder := Folder(Path(), manifest, annotation, None))
    assert [said.word for said in folder.annotation.words] == words


def test_clips_never_pass_a_prediction_off_as_a_label(folder):
    correct_in_praat()
    run("report", folder, "--clips", "clips")
    rows = read_table("clips/clips.csv", ",")
    assert [(row["text"], row["predicted_text"], row["register"]) for row in rows] == [
        ("", "<b>cup</b>", ""),
        ("doll", "", ""),
        ("", "ball", ""),
    ]
    assert sf.info("clips/" + rows[1]["file"]).duration == pytest.approx(0.66)
    assert "never overwritten" in error_of("report", folder, "--clips", "clips", status=1)
    run("report", folder, "--clips", "checked", "--checked")
    assert [row["text"] for row in read_table("checked/clips.csv", ",")] == [
        "<b>cup</b>",
        "doll",
        "ball",
    ]


def test_clips_are_never_cut_from_other_audio(folder):
    write_speech("a.wav", "cat")
    assert "has changed since" in error_of("report", folder, "--clips", "clips", status=1)
    assert not Path("clips").exists()


def test_a_page_that_cannot_be_written_leaves_no_clips(folder):
    run("report", folder, "--clips", "clips", "--out", "nowhere/page.html", status=1)
    run("report", folder, "--clips", "clips")
    assert len(read_table("clips/clips.csv", ",")) == 3


def test_an_unreadable_textgrid_is_named_and_left_alone(folder):
    Path("rec/audio.TextGrid").write_text("notes")
    assert "audio.TextGrid" in error_of("report", folder, status=1)
    assert Path("rec/audio.TextGrid").read_text() == "notes"


def test_a_null_byte_in_a_textgrid_is_skipped_quietly(folder):
    grid = Path("rec/audio.TextGrid")
    grid.write_bytes(grid.read_bytes().replace(b'"ball"', b'"ball"\0', 1))
    done = run("report", folder)
    assert ("3 words" in done.stdout, done.stderr) == (True, "")


def test_the_page_overwrites_only_a_report(folder):
    assert "not a liveclf report" in error_of("report", folder, "--out", "a.wav", status=1)
    assert "holds no recording" in error_of("report", "nowhere", status=1)


def test_a_file_that_cannot_be_written_is_named_as_the_user_knows_it(folder):
    line = error_of("report", folder, "--out", "nowhere/page.html", status=1)
    assert line.startswith(f"error: {Path('nowhere/page.html')}: ")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every name is Unicode")
def test_a_folder_named_in_latin_1_can_be_corrected_and_cut(folder):
    correct_in_praat()
    old = folder.rename(os.fsdecode(b"ni\xf1o"))
    run("report", old, "--clips", old / "clips")
    assert [row["text"] for row in read_table(old / "clips/clips.csv", ",")] == ["", "doll", ""]


def test_cutting_in_one_pass_equals_slicing():
    audio = sf.read(write_speech("a.wav", *["ball"] * 12), dtype="float32")[0]
    spans = [(20, 21), (-1, 0.5), (7, 16), (7.5, 7.6), (24.5, 30), (40, 41)]
    for i, samples in cut(AudioFile(Path("a.wav")), spans):
        np.testing.assert_array_equal(
            samples, audio[max(0, int(spans[i][0] * 16000)) : int(spans[i][1] * 16000)]
        )


def test_blocks_exclusions_and_registers_can_be_corrected_too(folder):
    grid = parselmouth.read("rec/audio.TextGrid")
    call(grid, "Set interval text", 1, 2, "IDS")
    call(grid, "Set interval text", 4, 1, "toys infant")
    call(grid, "Insert boundary", 5, 6)
    call(grid, "Set interval text", 5, 2, "father")
    grid.save("rec/audio.TextGrid")
    run("report", folder, "--checked")
    run("report", folder)
    rows = read_table("rec/corrected_events.tsv")
    words = [(row["status"], row["block_register"]) for row in rows if row["word"] != "n/a"]
    assert words == [("checked", "infant"), ("checked", "infant"), ("excluded", "infant")]
    first = next(row for row in rows if row["trial_type"] == "utterance")
    assert (first["register"], first["register_p"]) == ("infant", "n/a")


def test_checked_is_remembered_only_on_success_and_can_be_taken_back(folder):
    def files():
        return {path: path.read_bytes() for path in folder.iterdir() if path.suffix != ".html"}

    before = files()
    Path("broken").mkdir()
    Path("broken/recording.json").write_text("{")
    for failing in (("--clips", folder), ("--out", "nowhere/page.html"), ("broken",)):
        run("report", folder, "--checked", *failing, status=1)
        assert files() == before
    run("report", folder, "--checked")
    assert "1 recording(s) are marked as checked; --unchecked" in run("report", folder).stderr
    assert run_json("report", folder, "--unchecked")[0]["corrected"] == 0
    assert files() == before


@pytest.mark.parametrize(
    ("out", "page"),
    [
        ("reports/", "reports/report.html"),
        ("reports", "reports/report.html"),
        ("v1.2/", "v1.2/report.html"),
        ("visit.html", "visit.html"),
    ],
)
def test_out_may_be_a_folder(out, page):
    assert page_path(out, "report.html") == Path(page)
    assert Path(page).parent.is_dir()
