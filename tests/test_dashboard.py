import asyncio
import dataclasses
from pathlib import Path

import numpy as np
from helpers import RATE, Fed, demo, drive, read_table, see, speech, wait_until, write_speech

from liveclf import Pipeline
from liveclf.audio.files import AudioFile
from liveclf.audio.paced import Paced
from liveclf.cli.listen import live_session
from liveclf.events import Alert, Marker
from liveclf.recording.annotation import Annotation
from liveclf.session import Session
from liveclf.ui.big_text import big
from liveclf.ui.dashboard import Dashboard


def on_dashboard(session, script):
    drive(lambda stop, ended: Dashboard(session, stop, ended), session, script)


def live(model, words, name="by hand"):
    source = Fed(name)
    session = live_session(source, Pipeline(words, model=model), None, Path("rec"), save=True)
    return session, lambda item: asyncio.to_thread(source.give, item)


def test_everything_fits_80_by_24_and_nothing_rests_on_colour(model):
    session, give = live(model, "wet,cup")

    async def script(app, pilot):
        await give(speech("vet")[: int(1.8 * RATE)])
        await see(
            pilot, *big("wet", 54), "wrong: w-as-v", "w✗→v", "● wet", "○ cup", "1 to go", "•", "▀"
        )
        await see(
            pilot, "level", "adult ─", "● REC", "by hand, 16 kHz", "delay", "q Quit", "History"
        )
        await give(np.full(RATE // 10, 0.999, np.float32))
        await see(pilot, "CLIP")

    on_dashboard(session, script)


def test_markup_and_escapes_are_shown_as_text(model):
    Path("words.csv").write_text("word,pronunciation\n[b],b ɔ l\n[/,k ʌ p\n", encoding="utf-8")
    session, give = live(model, "words.csv", name="[b]\x1b[2Jmic")

    async def script(app, pilot):
        await give(speech("ball", "cup"))
        assert "\x1b" not in await see(pilot, "● [b]", "● [/", "[b] [2Jmic")

    on_dashboard(session, script)


def test_keys_mark_the_recording_and_the_tally_follows(model):
    session, give = live(model, "ball,cup")

    async def script(app, pilot):
        await give(speech("ball"))
        await pilot.press("n", *"toys infant", "enter")
        await see(pilot, "toys infant", "2 to go")
        await give(speech("ball", "cup"))
        await see(pilot, "all said")
        await pilot.press("s")
        await see(pilot, "cup struck out", "1 to go")
        await pilot.press("m", *"sneeze", "enter", "x")
        await give(speech("cup"))
        await see(pilot, "EXCLUDING", "cup excluded", "1 to go")
        await pilot.press("x", "q")
        await see(pilot, "Press q again")

    on_dashboard(session, script)
    rows = read_table("rec/events.tsv")
    assert [(row["trial_type"], row["block_register"]) for row in rows if row["word"] != "n/a"] == [
        ("word", "n/a"), ("word", "infant"), ("struck_word", "infant"), ("excluded_word", "infant"),
    ]  # fmt: skip
    assert [row["text"] for row in rows if row["trial_type"] == "note"] == ["sneeze"]


def test_a_missed_word_is_ticked_by_its_first_letters_and_a_tick_can_be_struck(model):
    session, give = live(model, "ball,banana,Cup")

    async def script(app, pilot):
        await give(np.zeros(RATE, np.float32))
        await pilot.press("t", *"ba", "enter")
        await see(pilot, "'ba' fits ball, banana", "3 to go")
        await pilot.press("t", "c", "enter")
        await see(pilot, "● Cup", "2 to go")
        await pilot.press("s", "s")
        await give(np.zeros(RATE, np.float32))
        await pilot.press("t", *"ban", "enter")
        await see(pilot, "1 to go")
        await pilot.press("s")
        await see(pilot, "banana struck out", "● Cup", "2 to go")

    on_dashboard(session, script)
    rows = read_table("rec/events.tsv")
    assert [(float(r["onset"]), r["trial_type"], r["text"]) for r in rows] == [
        (1.0, "note", "missed: Cup")
    ]
    assert "missed: Cup" in Path("rec/audio.TextGrid").read_text(encoding="utf-8")


def test_an_utterance_is_taken_out_after_it_was_heard_and_can_be_put_back(model):
    session, give = live(model, "ball,cup")

    async def script(app, pilot):
        await pilot.press("X")
        await see(pilot, "no finished utterance")
        await give(speech("ball", "cup"))
        await see(pilot, "all said")
        await pilot.press("X")
        await see(pilot, "cup excluded", "● ball", "1 to go")
        await pilot.press("X")
        await see(pilot, "all said")
        await pilot.press("x", "pagedown", "X")  # the oldest, while another exclusion runs
        await see(pilot, "ball excluded", "● cup", "EXCLUDING")

    on_dashboard(session, script)
    rows = read_table("rec/events.tsv")
    assert {row["word"]: row["trial_type"] for row in rows if row["word"] != "n/a"} == {
        "ball": "excluded_word",
        "cup": "word",
    }


def test_an_utterance_that_is_taken_out_joins_the_exclusion_that_began_too_late():
    markers = [(3, "exclude"), (9, "include"), (2, "take-out"), (4, "take-out-end")]
    excluded = Annotation([Marker(*marker) for marker in markers], 20).excluded
    assert [(span.start, span.end) for span in excluded] == [(2, 9)]


def test_the_tally_shows_a_childs_words_apart(model):
    session, give = live(model, "ball,cup")

    async def script(app, pilot):
        await give(speech("cup"))
        await see(pilot, "cup  confidence")
        await pilot.press("s")
        for start, (word, voice) in enumerate(
            [("ball", "child"), ("ball", "child"), ("cup", "adult"), ("cup", "unsure")], 5
        ):
            app._arrive(dataclasses.replace(app._word, start=start, word=word, voice=voice))
        await see(
            pilot, "adult child", "○ ball         –     2", "● cup          2     –", "1 to go"
        )

    on_dashboard(session, script)


def test_a_replay_takes_blocks_and_waits_while_one_is_named(model):
    paced = Paced(AudioFile(write_speech("a.wav", "cup", "ball")))
    paced.paused = True
    session = live_session(paced, Pipeline("ball,cup", model=model), None, Path("rec"), save=True)

    async def script(app, pilot):
        await pilot.press("space", "n")
        assert paced.paused
        await pilot.press(*"toys", "enter", *"+++")
        await see(pilot, "toys", "● ball", "x/X Exclude", "History")
        await asyncio.to_thread(wait_until, Path("rec/events.tsv").exists)
        await pilot.press("x")
        assert "EXCLUDING" not in await see(pilot, "The audio has ended")

    on_dashboard(session, script)
    assert [row["block"] for row in read_table("rec/events.tsv") if row["word"] == "ball"] == [
        "toys"
    ]


def test_an_alarm_stays_until_its_fault_is_over(model):
    session, give = live(model, "ball")

    async def script(app, pilot):
        await give(Alert(0, "silent", "It is muted."))
        await see(pilot, "!! It is muted.")
        await give(Alert(0, "disk", "It is full."))
        await see(pilot, "!! It is full.")
        await give(Alert(1, "disk-over", "There is room."))
        await see(pilot, "!! It is muted.")
        await give(Alert(1, "silent-over", "It is back."))
        assert "!!" not in await see(pilot, "It is back.", "level")

    on_dashboard(session, script)


def test_replay_pauses_speeds_up_and_scrolls(model):
    paced = Paced(AudioFile(write_speech("a.wav", "cup", *["ball"] * 5)))
    session = Session(paced, Pipeline("ball,cup", model=model), None)

    async def script(app, pilot):
        await pilot.press("space")
        await see(pilot, "PAUSED")
        paused_at = session.seconds
        await pilot.pause(0.3)
        assert session.seconds == paused_at
        await pilot.press(*"++++", "space")
        assert "0:00  cup" not in await see(pilot, "32x 0:13/0:13", "0:10  ball")
        await pilot.press("pagedown", "pagedown")
        await see(pilot, "0:00  cup")

    on_dashboard(session, script)


def test_large_type_shrinks_and_then_gives_way():
    assert [len(big("ball", width)[0]) for width in (54, 30)] == [38, 19]
    assert big("café", 54) == big("CAFE", 54)
    assert big("ball", 10)[2] == "ball"


def test_four_hours_of_events_and_audio_leave_the_dashboard_bounded(model):
    session, give = live(model, "cup")

    async def script(app, pilot):
        await give(speech("cup"))
        await see(pilot, "● cup")
        word = app._word
        for second in range(4 * 3600):
            app._arrive(dataclasses.replace(word, start=second, end=second + 0.5))
            app._scope.take(np.zeros(RATE, np.float32))
        await see(pilot, "14401", "3:59:59  cup")
        assert len(app._history.rows) <= 2000
        assert len(app._scope.columns) <= 400

    on_dashboard(session, script)


def test_the_cnns_guess_shows_until_the_checker_has_judged_it(model):
    source = Fed()
    session = Session(source, Pipeline("cup", model=model), None)

    async def script(app, pilot):
        await asyncio.to_thread(source.give, demo(end=2.3))
        await see(pilot, *big("cup", 54), "cup?  checking…", "○ cup")
        await asyncio.to_thread(source.give, demo(2.3, 3.5))
        assert "checking" not in await see(pilot, "● cup", "cup  confidence")

    on_dashboard(session, script)
