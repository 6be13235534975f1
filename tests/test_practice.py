import asyncio
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    AUDIO,
    RATE,
    Fed,
    Scripted,
    clip,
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
from liveclf.lexicon.phones import PHONES, VOWELS
from liveclf.lexicon.wordlist import WordList, load_text, load_words
from liveclf.practice import feedback
from liveclf.practice.drill import Drill
from liveclf.practice.history import History
from liveclf.practice.order import Order
from liveclf.practice.voice import model_audio
from liveclf.scorer import Scorer
from liveclf.ui.practice import Practice


@pytest.fixture
def verdicts(model):
    def judge(audio, text):
        words = Scorer(WordList.of((), "en"), model).score(audio, load_text(text, None, "en"))
        return [word and word.verdict for word in words]

    return judge


def test_another_word_or_part_of_it_is_never_right(verdicts):
    assert verdicts(clip("cats"), "cats") == ["right"]
    hiss = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32)
    for audio in (clip("moon"), clip("cat"), hiss):
        assert verdicts(audio, "cats") != ["right"]
    assert verdicts(clip("cats"), "cat") != ["right"]


def test_unspoken_words_are_not_heard(verdicts):
    assert verdicts(np.zeros(RATE, np.float32), "red ball") == [None, None]
    assert verdicts(clip("red"), "red ball") == ["right", None]
    red, ball = run_json("score", AUDIO / "red.flac", "--text", "Red ball!")[0]["words"]
    assert (red["spoken"], ball["spoken"], red.keys()) == (True, False, ball.keys())
    assert (ball["start"], ball["error_p"], ball["confidence"]) == (None, None, None)
    assert ball["phones"][0] == {
        "phone": "b",
        "start": None,
        "end": None,
        "error_p": None,
        "heard": None,
    }


@pytest.mark.parametrize("word", ["card", "worse"])
def test_a_british_pronunciation_is_not_wrong(verdicts, word):
    assert verdicts(clip(f"british-{word}"), word)[0] in ("right", "unsure")


def test_a_table_is_scored_row_by_row_and_a_bad_file_keeps_its_line():
    Path("p.csv").write_text(
        f"File;Text;Pronunciation\n{AUDIO}/vet.flac;wet;\ngone.wav;cup;\n{AUDIO}/wet.flac;x;W EH "
        "T\n"
    )
    wrong, failed, right = run_json("score", "p.csv", status=1)
    assert (wrong["words"][0]["error"], failed["words"], right["words"][0]["verdict"]) == (
        "w-as-v",
        None,
        "right",
    )
    assert "w→v ɛ t" in run("score", "p.csv", status=1).stdout
    Path("p.csv").write_text("file,text,pronunciation\na.wav,red ball,R EH D\n")
    assert "line 2" in error_of("score", "p.csv", status=1)
    Path("cut.wav").write_bytes(write_speech("a.wav", "cup").read_bytes()[:60000])
    assert "warning: cut.wav" in run("score", "cut.wav", "--text", "cup").stderr


def prompts(order, verdicts):
    shown = [order.prompt.word]
    for verdict in verdicts.split():
        order.note(verdict)
        shown.append(order.prompt.word)
    return " ".join(shown)


def test_weak_words_come_back_sooner():
    words = load_words("cup,moon,ball,cat,red,sun")
    assert (
        prompts(Order(words, {}), "wrong right right right right right")
        == "cup cup moon ball cat cup red"
    )
    assert prompts(Order(words, {"cup": 1, "red": 0.2}), "right right") == "red moon ball"
    assert prompts(Order(load_words("cup"), {}), "wrong wrong wrong right") == "cup cup cup cup cup"


def test_hard_words_never_keep_the_others_out():
    order, seen = Order(load_words("english-49"), {}), set()
    for _ in range(250):
        seen.add(order.prompt.word)
        order.note("wrong" if order.prompt.word < "bi" and not order.tries else "right")
    assert len(seen) > 49


def test_minimal_pairs_are_drilled_together():
    assert prompts(Order(load_words("wet,cup,moon,vet"), {}), "right right") == "wet vet cup"
    assert (
        prompts(Order(load_words("english-49"), {"hit": 0}), "right right") == "hit heat although"
    )


def test_every_phone_has_a_tip_and_every_vowel_a_place():
    assert set(feedback._articulation()) == set(PHONES)
    assert set(feedback.VOWEL_PLACES) == set(VOWELS)


@pytest.mark.parametrize("preset", ["english-49", "dutch-12"])
def test_the_synthetic_model_says_the_words(model, preset):
    words = load_words(preset)
    pipeline = Pipeline(words, one_word=True, model=model)
    heard = [
        words_in(events_of(pipeline, model_audio(target, words.lang))) == [target.word]
        for target in words.targets
    ]
    assert np.mean(heard) > 0.6


def test_a_recording_drives_the_drill_and_history_is_kept_per_learner():
    write_speech("said.wav", "vet", "wet", "banana", "cup")
    attempts = run_json(
        "practice", "--words", "wet,cup", "--input", "said.wav", "--learner", "Aino"
    )
    assert [(a["word"], a["verdict"]) for a in attempts] == [
        ("wet", "wrong"),
        ("wet", "right"),
        ("cup", "unheard"),
        ("cup", "right"),
    ]
    assert "lips" in attempts[0]["tip"]
    assert [path.name for path in Path("user-data").rglob("*")] == ["practice.sqlite"]
    progress = run("practice", "--progress", "--learner", "aino").stdout
    assert "w-as-v" in progress
    assert "✗ ✓" in progress
    assert "No attempts" in run("practice", "--progress").stdout
    run("practice", "--export", "a.csv", "--learner", "Aino")
    assert [row["verdict"] for row in read_table("a.csv", ",")] == ["wrong", "right", "right"]
    assert "never overwritten" in error_of("practice", "--export", "a.csv", status=1)
    run("practice", "--words", "wet", "--input", "said.wav", "--keep-audio", "kept")
    assert len(list(Path("kept").iterdir())) == 4


def test_the_verdict_comes_within_half_a_second_of_audio():
    source, judged = Scripted(speech("cup"), {}, block=160), []
    drill = Drill(source, load_words("cup"), History("me"))
    drill.on_feedback.append(
        lambda feedback: judged.append(drill.session.seconds - feedback.result.end)
    )
    drill.session.run(threading.Event())
    assert len(judged) == 1
    assert judged[0] < 0.45


def test_the_drill_on_screen(monkeypatch):
    played, source = [], Fed()
    monkeypatch.setattr(
        "liveclf.audio.devices.play", lambda samples, rate: played.append(len(samples))
    )
    drill = Drill(source, load_words("wet,cup,moon"), History("me"))

    async def script(app, pilot):
        await see(pilot, "Say:", "[w ˈɛ t]", "stress is not judged")
        await asyncio.to_thread(source.give, speech("vet"))
        await see(
            pilot, "[w] sounded like [v]", "Tip: Round your lips", "try 2 of 3", "○ target [ɛ]"
        )
        await pilot.press("s")
        await see(pilot, "[kʰ ˈʌ p]")
        await pilot.press("r")
        await see(pilot, "[w ˈɛ t]")
        for key in "ma":
            await pilot.press(key)
            await pilot.pause(0.3)
        assert len(played) == 2
        await asyncio.to_thread(source.give, speech("wet"))
        await see(pilot, "✓ wet: Right.", "[kʰ ˈʌ p]")
        await pilot.press("p")
        await see(pilot, "w-as-v", "✗ ✓")

    drive(lambda stop, ended: Practice(drill, stop, ended), drill.session, script)
