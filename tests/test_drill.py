"""The drill, fed with synthetic speech."""

import asyncio
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    RATE,
    Fed,
    Scripted,
    drive,
    error_of,
    events_of,
    read_table,
    run,
    run_json,
    see,
    speech,
    words_in,
    write_speech,
)

from liveclf import Pipeline
from liveclf.cli.practice import choose_goal
from liveclf.events import Alert
from liveclf.lexicon.wordlist import load_words
from liveclf.practice.course import own_course
from liveclf.practice.drill import Drill
from liveclf.practice.goal import Goal
from liveclf.practice.guide import guide
from liveclf.practice.history import History
from liveclf.practice.voice import model_audio
from liveclf.practice.vowels import VOWEL_PLACES
from liveclf.ui.practice import Practice
from liveclf.ui.vowel_chart import vowel_chart


def practise(model, words, audio, block=1600, **options):
    """The drill afterwards, and its feedback."""
    source = Scripted(audio, {}, block)
    drill = Drill(source, load_words(words), History("me"), model=model, **options)
    given = []
    drill.on_feedback.append(given.append)
    drill.session.run(threading.Event())
    return drill, given


def on_screen(drill, script):
    drive(lambda stop, ended: Practice(drill, stop, ended), drill.session, script)


@pytest.mark.parametrize("preset", ["english-49", "dutch-12"])
def test_the_synthetic_model_says_the_words(model, preset):
    words = load_words(preset)
    pipeline = Pipeline(words, one_word=True, model=model)
    heard = [
        words_in(events_of(pipeline, model_audio(prompt, words.lang))) == [prompt.text]
        for prompt in own_course(words).prompts.values()
    ]
    assert np.mean(heard) > 0.6


def test_a_recording_drives_the_drill_and_history_is_kept_per_learner():
    write_speech("said.wav", "vet", "wet", "banana", "cup")
    attempts = run_json(
        "practice", "--words", "wet,cup", "--input", "said.wav", "--learner", "Aino"
    )
    assert [(a["word"], a["marked"], a["verdict"], a["moves_on"]) for a in attempts] == [
        ("wet", "[w]et", "wrong", False),
        ("wet", "wet", "right", True),
        ("cup", "cup", "unheard", False),
        ("cup", "cup", "right", True),
    ]
    assert "lips" in attempts[0]["tip"]
    assert [path.name for path in Path("user-data").rglob("*")] == ["practice.sqlite"]
    progress = run("practice", "--progress", "--learner", "aino").stdout
    assert "w-as-v" in progress
    assert "✗ ✓" in progress
    assert "No attempts" in run("practice", "--progress").stdout
    run("practice", "--export", "a.csv", "--learner", "Aino")
    assert [row["verdict"] for row in read_table("a.csv", ",")] == ["wrong", "right", "right"]
    run("practice", "--words", "wet", "--input", "said.wav", "--keep-audio", "kept")
    assert len(list(Path("kept").iterdir())) == 4


def test_a_session_ends_at_its_goal_with_a_summary():
    write_speech("said.wav", "vet", "wet", "cup")
    done = run("practice", "--words", "wet,cup", "--input", "said.wav", "--goal", "1")
    wrong, right = done.stdout.splitlines()
    assert wrong.startswith('[w]et: Your "wet" sounded like "vet".')
    assert right == "wet: Right."
    assert "Say: cup" not in done.stderr
    assert '"wet" went from wrong to right' in done.stderr


def test_time_runs_out_in_silence_but_never_in_mid_word(model):
    drill, given = practise(model, "cup", speech("cup", "cup"), goal=Goal(minutes=1.9 / 60))
    assert (len(given), drill.seconds) == (1, pytest.approx(1.9, abs=0.15))
    drill, given = practise(model, "cup", speech("cup", "cup"), goal=Goal(minutes=1.2 / 60))
    assert ([feedback.verdict for feedback in given], drill.is_over) == (["right"], True)


def test_the_usual_goal_applies_only_to_a_microphone_with_no_limit_given():
    assert choose_goal(None, None, from_file=False) == Goal(20, 10)
    assert choose_goal(None, None, from_file=True) == Goal(0, 0)
    assert choose_goal(50, None, from_file=False) == Goal(50, 0)


def test_a_first_run_needs_no_option_but_the_language():
    write_speech("said.wav")
    assert run("practice", "--lang", "nl", "--input", "said.wav").stderr.startswith("Say: groen")


def test_a_bad_sentence_is_named_by_its_line():
    Path("s.txt").write_text("Well, that is fine.\n\nI have 2 cats.\n")
    assert "s.txt, line 3" in error_of("practice", "--sentences", "s.txt", status=2)
    assert "Split it" in error_of("practice", "--text", "red ball " * 20, status=2)


def test_the_verdict_comes_within_half_a_second_of_audio():
    source, judged = Scripted(speech("cup"), {}, block=160), []
    drill = Drill(source, load_words("cup"), History("me"))
    drill.on_feedback.append(
        lambda feedback: judged.append(drill.session.seconds - feedback.word.result.end)
    )
    drill.session.run(threading.Event())
    assert len(judged) == 1
    assert judged[0] < 0.45


@pytest.mark.parametrize("block", [320, 10 * RATE])
def test_a_pause_does_not_end_a_sentence_until_its_last_word_is_said(model, block):
    audio = speech("red", "ball", "red", "ball", every=2.0)
    drill, given = practise(model, "red ball", audio, block)
    assert [[bool(word.result) for word in one.reading.words] for one in given] == [[True] * 2] * 2
    rows = drill.history.records()
    assert [(row.word, row.sentence) for row in rows[:3]] == [
        ("red ball", None),
        ("red", "red ball"),
        ("ball", "red ball"),
    ]


def test_a_sentence_that_is_not_right_names_the_word(model):
    _, (unfinished,) = practise(model, "red ball", speech("red"))
    assert (unfinished.verdict, unfinished.message) == ("wrong", 'Not heard: "ball".')
    _, (slip,) = practise(model, "wet ball", speech("vet", "ball", every=1.0))
    assert slip.verdict != "right"
    assert '"wet"' in slip.message
    assert "lips" in slip.tip


def test_the_drill_on_screen(model, monkeypatch):
    played, source = [], Fed()
    monkeypatch.setattr(
        "liveclf.audio.devices.play", lambda samples, rate: played.append(len(samples))
    )
    drill = Drill(source, load_words("wet,cup,moon"), History("me"), model=model, goal=Goal(1))

    async def script(app, pilot):
        await see(pilot, "Say:", "[w ˈɛ t]", "0 of 1 done", "p Progress")
        await asyncio.to_thread(source.give, speech("vet"))
        await asyncio.to_thread(source.give, Alert(1.0, "silent", "It sends only silence."))
        await see(pilot, 'sounded like "vet"', "Tip: Round", "try 2 of 3", "only silence")
        await pilot.press("s")
        await see(pilot, "[kʰ ˈʌ p]")
        for key in "rmab":
            await pilot.press(key)
            await pilot.pause(0.3)
        assert played[2] == pytest.approx(played[0] + 0.4 * RATE + played[1], rel=0.02)
        await asyncio.to_thread(source.give, speech("wet"))
        await see(pilot, "✓ wet: Right.", "1 of 1 done", "wrong to right")
        await pilot.press("c")
        await see(pilot, "0 of 1 done", "[kʰ ˈʌ p]")
        await pilot.press("p")
        await see(pilot, "w as in we", "✗ ✓")
        await asyncio.to_thread(source.give, speech("cup"))
        await pilot.press("p")
        await see(pilot, "0 of 1 done", "[kʰ ˈʌ p]")
        await asyncio.to_thread(source.give, speech("cup"))
        await see(pilot, "✓ cup: Right.")

    on_screen(drill, script)


def test_the_vowel_chart_speaks_in_key_words():
    chart = vowel_chart("æ", VOWEL_PLACES["ɛ"], guide("en"))
    rows = ["".join(text for text, _ in row) for row in chart]
    assert [row.split()[0] for row in rows if "●" in row or "○" in row] == ["bed", "cat", "○"]
    assert rows[-1] == "○ a as in cat  ● you"


def test_after_the_last_try_the_screen_does_not_ask_for_another(model):
    drill = Drill(source := Fed(), load_words("cup,moon"), History("me"), model=model)

    async def script(app, pilot):
        await asyncio.to_thread(source.give, speech("banana", "banana"))
        await see(pilot, "Try again", "try 3 of 3")
        await asyncio.to_thread(source.give, speech("banana"))
        assert "again" not in await see(pilot, "On to the next", "[m ˈu n]")

    on_screen(drill, script)
