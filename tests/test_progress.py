"""A learner's history, what it says, and the teacher's page."""

import shutil
import sqlite3
from datetime import timedelta
from pathlib import Path

import pytest
from helpers import error_of, read_table, run, run_json
from learners import DAY, judged, record, thin

from liveclf.cli.progress import export_history, run_class
from liveclf.errors import LiveclfError
from liveclf.listeners.console import marked_phones
from liveclf.practice import classroom
from liveclf.practice.history import History
from liveclf.practice.progress_text import progress_text
from liveclf.practice.summary import summary

STORED = Path(__file__).parent / "stored"
LEARNING = [*[thin("wrong")] * 3, thin("right"), *[thin("right", day=2)] * 3]


def verdicts_by_phone(row):
    return [(sound.phone, sound.heard, sound.verdict) for sound in row.sounds()]


def test_a_stored_word_tells_how_each_sound_went():
    marks = marked_phones(judged("wet", "+ə w→v ɛ t→∅"))
    assert verdicts_by_phone(record("wet", "wrong", marks)) == [
        ("w", "v", "wrong"),
        ("ɛ", "ɛ", "right"),
        ("t", "", "wrong"),
    ]
    assert verdicts_by_phone(record("we", "unsure", "w i", sound="i"))[1] == ("i", "i", "unsure")
    assert verdicts_by_phone(record("we", "unsure", "w i")) == []


def test_a_format_1_history_is_read_unchanged_and_upgraded_whole_by_the_next_attempt():
    shutil.copytree(STORED / "format-1/data", "user-data")
    history = History("Aino")
    before = history.path.read_bytes()
    old = history.records()
    assert [(r.time, r.word, r.verdict, r.error_p, r.error, r.phones) for r in old] == [
        ("2027-01-02T15:55:14+00:00", "wet", "wrong", 0.915, "w-as-v", "w→v ɛ t"),
        ("2027-01-02T15:55:14+00:00", "wet", "right", 0.002, None, "w ɛ t"),
    ]
    assert "w as in we [w] 1/2" in " ".join(" ".join(progress_text("aino", old, DAY)).split())
    assert history.path.read_bytes() == before
    new = thin("wrong", learner="aino", sound="θ", sentence="so thin")
    history.add([new])
    assert History("aino").records() == [*old, new]


@pytest.mark.parametrize(
    ("damage", "message"),
    [("PRAGMA user_version = 99", "newer liveclf"), ("UPDATE attempts SET time = 5", "the time")],
)
def test_a_history_that_cannot_be_read_says_why(damage, message):
    history = History("me")
    history.add([thin("right")])
    database = sqlite3.connect(history.path, isolation_level=None)
    database.execute(damage)
    database.close()
    with pytest.raises(LiveclfError, match=message):
        History("me").records()


def test_progress_shows_each_sound_by_day_in_key_words():
    lines = progress_text("me", LEARNING, DAY + timedelta(2))
    rows = [" ".join(line.split()) for line in lines]
    assert "Jan 4 Jan 6 trend" in rows
    assert "th as in thin [θ] 1/4 3/3 better" in rows
    assert '3× the "th" in "thin" sounded like the "s" in "see": thin' in rows
    assert rows[rows.index("Always right so far") + 1] == "i as in sit n as in no"
    assert "thin 4/7 ✗ ✗ ✗ ✓ ✓ ✓ ✓ in 3 days" in rows
    month = [thin("wrong", day) for day in range(30)]
    assert max(map(len, progress_text("me", month, DAY))) <= 78


def test_progress_shows_a_sound_that_was_added():
    lines = progress_text("me", [record("bomb", "wrong", "b ɑ m +b", error="silent-letter")], DAY)
    assert '  1× an extra sound, like the "b" in "boy": bomb (silent-letter)' in lines


def test_progress_and_export_keep_to_the_language_that_is_asked_for():
    History("me").add([*LEARNING, record("huis", "wrong", "h œy→aʊ s", lang="nl")])
    dutch = run("practice", "--progress", "--lang", "nl").stdout
    assert ("ui as in huis" in dutch, "thin" in dutch) == (True, False)
    (both,) = run_json("practice", "--progress")
    assert {word["word"]: word["due"] for word in both["words"]} == {
        "huis": "2027-01-04",
        "thin": "2027-01-09",
    }
    assert both["sounds"][0]["days"] == [
        {"day": "2027-01-04", "right": 1, "tries": 4},
        {"day": "2027-01-06", "right": 3, "tries": 3},
    ]
    run("practice", "--export", "a.csv", "--lang", "NL")
    assert [row["word"] for row in read_table("a.csv", ",")] == ["huis"]
    assert "never overwritten" in error_of("practice", "--export", "a.csv", status=1)


def test_a_session_closes_with_what_improved_and_what_to_practise():
    session = [*LEARNING[4:], *[record("wet", "wrong", "w→v ɛ t", day=2)] * 3]
    assert summary(LEARNING[:3], session, DAY + timedelta(2)) == [
        "Right at the first try: 1 of 2.",
        'Improved: th as in thin, from 0% to 100% right; "thin" went from wrong to right.',
        "Practise next: w as in we (--lesson w) and th as in thin (--lesson th).",
        "To repeat tomorrow: 1 word.",
    ]


def test_a_session_claims_no_improvement_where_there_was_none():
    assert not any("Improved" in line for line in summary([], [thin("right")], DAY))
    assert summary(LEARNING, [], DAY) == ["Nothing was judged in this session."]


@pytest.fixture
def export(monkeypatch):
    """Writes a learner's export from a data folder of its own."""

    def write(name, records):
        monkeypatch.setenv("LIVECLF_DATA", f"data-{name}")
        history = History(records[0].learner if records else "me")
        history.add(records)
        Path("class").mkdir(exist_ok=True)
        export_history(history, None, path := Path("class", name))
        return path

    return write


def gathered():
    files = classroom.export_files([Path("class")])
    return classroom.gather((file, classroom.read_export(file)) for file in files)


def test_a_class_counts_a_learner_once_and_keeps_namesakes_apart(export):
    export("week-1.csv", LEARNING[:4])
    export("week-2.csv", LEARNING)
    export("bo.csv", [thin("wrong"), record("wet", "wrong", "+ə w→v ɛ t")])
    export("cas.csv", [record("huis", "right", "h œy s", learner="cas", lang="nl")])
    english, dutch = gathered()
    assert [(one.name, str(one.tally), one.trend) for one in english.learners] == [
        ("me (bo)", "0/2", None),
        ("me (week-2)", "4/7", "better"),
    ]
    hardest = english.hard_sounds[0]
    assert (hardest.label, hardest.learners, hardest.lesson.name) == ("th as in thin", 2, "th")
    assert hardest.share == pytest.approx(2 / 7)
    assert english.hard_words == [("thin", ["me (bo)"]), ("wet", ["me (bo)"])]
    assert ([one.name for one in dutch.learners], dutch.hard_sounds) == (["cas"], [])


def test_the_class_page_keeps_names_as_text_and_names_an_empty_export(export):
    export("a.csv", [thin("wrong", learner="=<b>zoë")])
    export("absent.csv", [])
    run("class", "class")
    page = Path("class.html").read_text(encoding="utf-8")
    assert ">=&lt;b&gt;zoë<" in page
    assert "absent.csv" in page
    assert "--lesson th" in page


def test_an_export_of_format_1_or_saved_by_a_spreadsheet_is_read():
    Path("old.csv").write_text(
        "Class 3b\n\nTime;Learner;Lang;Word;Verdict;Error_p;Error;Phones\n"
        "2027-01-04T10:00:00+01:00;Me;en;thin;wrong;0,9;th-as-s;θ→s ɪ n\n;;;;;;;\n",
        encoding="utf-8",
    )
    assert classroom.read_export(Path("old.csv")) == [thin("wrong")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("θ→s ɪ", "??s ?", "line 2: the sounds of 'thin' are garbled"),
        ("2027-01-04T", "4/1/27 ", "line 2: the time"),
        ("wrong", "", "line 2: its verdict is missing"),
        ("verdict", "mark", "not a learner's export"),
    ],
)
def test_a_damaged_export_is_named_and_no_page_is_written(export, old, new, message):
    path = export("a.csv", [thin("wrong")])
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(LiveclfError, match=message):
        run_class([path], "class.html")
    assert not Path("class.html").exists()
