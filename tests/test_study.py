"""A study's tables and comparison, on recordings whose answers are planted."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import read_table, run
from scipy import stats

from liveclf import LiveclfError
from liveclf.cli.report import Outputs, run_report
from liveclf.events import Gap, Marker, Utterance, Vowel, Word
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import ConfirmWord, RelabelWord, RemoveWord, SetVoice
from liveclf.recording.manifest import Manifest
from liveclf.recording.writer import Recording

CORNERS = {"sheep": ("i", 300, 2800), "shoe": ("u", 300, 1000), "sock": ("ɑ", 900, 1400)}
TRIANGLE_HZ2 = 600 * 1800 / 2
WORD = Word(0, 0, "", 0.9, 0.5, "unsure", 0.1, "right", None, (), (), None, -20.0, None)


def said(at, word, hertz, seconds=0.4, voice="adult", vowel=None):
    """A word, and the utterance of 2 s around it."""
    phone, f1, f2 = vowel or CORNERS[word]
    measures = {"f0_median_hz": hertz, "voice": voice}
    return [
        replace(
            WORD,
            start=at + 0.5,
            end=at + 0.5 + seconds,
            word=word,
            form=word,
            vowel=Vowel(phone, 0.1, f1, f2),
            **measures,
        ),
        Utterance(at, at + 2, 0.5, "unsure", intensity_db=-20.0, phones_per_s=9.0, **measures),
    ]


def talk(start, hertz, count=3, seconds=0.4):
    words = list(CORNERS) * count
    return [e for i in range(count) for e in said(start + 3 * i, words[i], hertz, seconds)]


def record(name, speaker, *events, seconds=120.0):
    (folder := Path("study", name)).mkdir(parents=True)
    settings = {"lang": "en", "words": dict.fromkeys(CORNERS, ("ʃ i p",))}
    kept = Recording(folder, Manifest(settings, "mic", 16000, 1, speaker, None))
    for event in events:
        kept.add_event(event)
    kept.close(seconds)
    return folder


def blocks(to_adult=0, to_infant=60):
    return [
        Marker(to_adult, "block", "chat adult", "adult"),
        Marker(to_infant, "block", "toys infant", "infant"),
    ]


def tables(voices="adult"):
    outputs = Outputs(None, None, Path("tables"), True)
    assert run_report([Path("study")], outputs, None, voices, None) == 0
    return [read_table(f"tables/{name}.tsv") for name in ("words", "utterances", "summary")]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def page():
    return Path("study/report.html").read_text(encoding="utf-8")


def test_the_summary_counts_the_adult_and_says_what_it_left_out():
    others = [*said(70, "shoe", 400, voice="child"), *said(100, "sock", 110)]
    holes = [Marker(90, "exclude"), Marker(110, "include"), Gap(105, 120)]
    record("a", "m1", *blocks(), *talk(1, 200), *talk(61, 215, seconds=0.5), *others, *holes)
    done = run("report", "study", "--tables", "tables")
    assert "Left out: child, 2.0 s and 1 word(s)." in done.stderr
    assert "Left out: child" in page()
    words, utterances, summary = tables()
    assert [row["voice"] for row in words] == ["adult"] * 6 + ["child"]
    assert columns(words, "utterance", "voice") == columns(utterances, "utterance", "voice")
    names = "block minutes speaking_s tokens_per_minute f0_median_hz word_duration left_out_tokens"
    assert columns(summary, *names.split()) == [
        ("chat adult", "1.0", "6.0", "3.0", "200.0", "0.4", "0"),
        ("toys infant", "0.5", "6.0", "6.0", "215.0", "0.5", "1"),
    ]
    assert columns(tables("Child")[2], "tokens", "f0_median_hz") == [("0", "n/a"), ("1", "400.0")]


def test_corrections_are_applied_and_each_row_says_whether_it_was_checked():
    editor = Editor(record("a", "m1", *talk(1, 200, count=5)))
    first, second, third, *_ = map(word_id, editor.predicted.words)
    editor.apply(
        RemoveWord(first),
        ConfirmWord(second),
        RelabelWord(third, "=shoe"),
        SetVoice(10, 12, "child"),
    )
    words, utterances, summary = tables()
    assert columns(words, "word", "status", "corrected", "voice") == [
        ("shoe", "checked", "no", "adult"),
        ("'=shoe", "checked", "yes", "adult"),
        ("sheep", "predicted", "no", "child"),
        ("shoe", "predicted", "no", "adult"),
    ]
    assert [row["status"] for row in utterances].count("checked") == 1
    names = ("recording", "block", "status", "tokens", "tokens_checked")
    assert columns(summary, *names) == [("study/a", "(no block)", "predicted", "3", "2")]
    editor.set_checked(True)
    assert columns(tables()[2], "status", "tokens_checked") == [("checked", "3")]


def test_a_speakers_visits_are_joined_and_unnamed_recordings_are_not(capsys):
    for name, speaker in (("a", "M1"), ("b", "m1"), ("c", None), ("d", None)):
        record(name, speaker, *talk(1, 200))
    assert columns(tables()[2], "recording", "speaker", "tokens") == [
        ("study/a; study/b", "M1", "6"),
        ("study/c", "study/c", "3"),
        ("study/d", "study/d", "3"),
    ]
    assert "2 recording(s) name no speaker" in capsys.readouterr().err


def test_blocks_are_joined_whatever_their_case_and_a_misspelt_one_is_named(capsys):
    for speaker, name in (("m1", "toys infant"), ("m2", "Toys  Infant"), ("m3", "tyos infant")):
        record(speaker, speaker, blocks()[0], Marker(60, "block", name), *talk(61, 200))
    assert [row["block"] for row in tables()[0]] == ["toys infant"] * 6 + ["tyos infant"] * 3
    assert "no other speaker's has: 'tyos infant' (m3)." in capsys.readouterr().err


def test_a_tick_is_no_token_and_the_tables_say_so(capsys):
    record("a", "m1", *talk(1, 200), Marker(20, "missed", "shoe"))
    assert columns(tables()[2], "tokens") == [("3",)]
    assert "1 word(s) were ticked as missed" in capsys.readouterr().err


def test_a_vowel_that_only_one_block_has_does_not_widen_that_blocks_space():
    extra = said(80, "sock", 200, vowel=("æ", 1000, 2400))
    short = [Marker(100, "block", "bye"), *talk(101, 200, count=2)]
    record("a", "m1", *blocks(), *talk(1, 200), *talk(61, 200), *extra, *short)
    area = (str(round(TRIANGLE_HZ2)), "i u ɑ")
    assert columns(tables()[2], "vowel_space_hz2", "vowel_space_vowels") == [
        area,
        area,
        ("n/a", "n/a"),
    ]


def test_blocks_are_compared_within_speakers_where_pooling_would_reverse_the_effect():
    """The high voices talk more to the adult, and the low ones more to the infant."""
    rises = [10, 14, 16, 20]
    for i, (hertz, rise) in enumerate(zip((260, 250, 150, 140), rises, strict=True)):
        much, little = (15, 3) if hertz > 200 else (3, 15)
        events = [*talk(61, hertz, much), *talk(1, hertz + rise, little)]
        record(f"m{i}", f"m{i}", *blocks(to_adult=60, to_infant=0), *events)
    record("half", "m9", Marker(0, "block", "toys infant", "infant"), *talk(1, 500))
    record("other-half", "m8", Marker(0, "block", "chat adult", "adult"), *talk(1, 100))
    tables()
    low, high = stats.ttest_1samp(rises, 0).confidence_interval()
    table = re.search(r'<table id="differences">.*?</table>', page(), re.DOTALL)[0]
    text = " ".join(re.sub("<[^>]*>", " ", table).split())
    assert "Difference from chat adult" in text
    assert f"Pitch (Hz) toys infant +15.0 {low:+.1f} to {high:+.1f} 4" in text
    assert "Median word pitch" not in page()


def test_tables_are_never_partial_and_never_replace_a_word_list():
    record("a", "m1", *talk(1, 200))
    Path("tables").mkdir()
    Path("tables/words.tsv").write_text("word\nball\n")
    with pytest.raises(LiveclfError, match="not a table from liveclf"):
        tables()
    Path("tables/words.tsv").unlink()
    (record("b", "m2") / "audio.TextGrid").write_text("notes")
    with pytest.raises(LiveclfError, match="No tables were written"):
        tables()
    assert not any(Path("tables").iterdir())


def run_manuals_r():
    if not shutil.which("Rscript"):
        pytest.skip("needs R with lme4: apt install r-base-core r-cran-lme4")
    manual = (Path(__file__).parents[1] / "docs/lab.md").read_text(encoding="utf-8")
    Path("manual.R").write_text(re.search(r"```r\n(.*?)```", manual, re.DOTALL)[1])
    return subprocess.check_output(["Rscript", "manual.R"], text=True, timeout=120)


def test_the_manuals_mixed_models_find_the_planted_effects():
    rng = np.random.default_rng(0)
    for i in range(12):
        level, rise, drawl = rng.normal((0, 3, 0.2), (2, 0.5, 0.05))
        events = blocks()
        for at, word in zip(range(0, 120, 3), list(CORNERS) * 14, strict=False):
            semitones = level + rise * (at >= 60) + rng.normal()
            seconds = 0.08 * len(word) * np.exp(drawl * (at >= 60) + rng.normal(0, 0.1))
            hertz = None if at % 15 == 0 else round(200 * 2 ** (semitones / 12), 1)
            events += said(at, word, hertz, round(float(seconds), 3))
        record(f"m{i}", f"m{i}", *events)
    tables()
    lines = re.findall(r"^blocktoys infant (.*)", run_manuals_r(), re.MULTILINE)
    for line, planted in zip(lines, (3, 0.2), strict=True):
        _, low, high = map(float, line.split())
        assert planted * 0.7 < low < planted < high < planted * 1.3


def test_the_manuals_r_takes_numbered_blocks_and_speakers_as_names():
    rng = np.random.default_rng(0)
    for speaker in ("1", "01", "2", "3"):
        events = [Marker(40 * i, "block", str(i + 1)) for i in range(3)]
        for at, word in zip(range(0, 120, 4), list(CORNERS) * 10, strict=True):
            events += said(at, word, rng.uniform(190, 210), rng.uniform(0.3, 0.5))
        record(speaker, speaker, *events)
    tables()
    printed = run_manuals_r()
    assert re.findall(r"^block\S*", printed, re.MULTILINE) == ["block2", "block3"] * 2
    assert re.search(r"^01 ", printed, re.MULTILINE)


def test_the_manuals_r_works_without_blocks_and_times_words_that_have_no_pitch():
    record("a", None, *talk(1, None, seconds=0.625), *said(20, "shoe", 200, seconds=0.25))
    tables()
    assert re.findall(r"^study/a +(\S+)", run_manuals_r(), re.MULTILINE) == ["0.625", "200"]
