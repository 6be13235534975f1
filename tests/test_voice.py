"""Who or what is sounding. The speech, the tunes and the cry are all synthetic."""

import asyncio
import threading
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile as sf
from helpers import (
    RATE,
    Fed,
    Scripted,
    demo,
    drive,
    events_of,
    of_type,
    read_table,
    run,
    see,
    speech,
    words_in,
)
from sounds import cry, tune

from liveclf import Pipeline
from liveclf.acoustic.heads import Head
from liveclf.acoustic.summary import Voter
from liveclf.events import Prosody
from liveclf.lexicon.wordlist import load_words
from liveclf.practice.drill import Drill
from liveclf.practice.history import History
from liveclf.prosody.voice import judge_source
from liveclf.recording.folder import open_folder
from liveclf.report.page import _blocks
from liveclf.report.study import Study
from liveclf.session import Session
from liveclf.ui.dashboard import Dashboard

TUNES = range(4)


@pytest.fixture(scope="module")
def pipeline(model, quick):
    return Pipeline("english-49", quick=quick, model=model)


def source_with(chances, hertz):
    """The chances are those of an adult, a child, an infant and any other sound."""
    head = Head(["pitch"], [np.array([np.zeros(4), np.log(chances)])])
    prosody = Prosody(f0_median_hz=hertz, intensity_db=-20, phones_per_s=9)
    return judge_source([Voter({"voice": head}, np.zeros(1))], prosody)


def practise(model, audio):
    """The drill afterwards, and the verdicts that it gave."""
    drill = Drill(Scripted(audio, {}), load_words("cup,ball"), History("me"), Path("kept"), model)
    verdicts = []
    drill.on_feedback.append(lambda feedback: verdicts.append(feedback.verdict))
    Path("kept").mkdir()
    drill.session.run(threading.Event())
    return drill, verdicts


def test_a_womans_words_and_utterances_are_an_adults_even_in_a_high_voice(model, quick):
    events = events_of(Pipeline("cup,ball,blicket", quick=quick, model=model), demo(end=8.8))
    assert words_in(events) == ["cup", "ball", "blicket"]
    assert [utterance.voice for utterance in of_type(events, "utterance")] == ["adult"] * 3
    assert "child" not in {word.voice for word in of_type(events, "word")}
    assert events[0].voice == "adult"


def test_a_womans_lone_word_is_no_childs_when_the_checker_judges_it(model, monkeypatch):
    monkeypatch.setattr("liveclf.stretch._SURE", 2.0)  # so that the CNN never answers alone
    names = ["ball", "cats", "cup", "moon"]
    words = of_type(events_of(Pipeline(names, model=model), speech(*names)), "word")
    assert words_in(words) == names
    assert "child" not in {word.voice for word in words}


@pytest.mark.parametrize(
    ("adult", "infant_directed", "is_asked"),
    [(0.995, 0.05, False), (0.995, 0.95, False), (0.995, 0.55, True), (0.85, 0.05, True)],
)
def test_the_checker_listens_to_a_voice_only_if_the_cnn_is_in_doubt(
    model, monkeypatch, adult, infant_directed, is_asked
):
    """The CNN's heads are replaced by ones that give those chances for any sound."""
    voice = np.log([adult, *[(1 - adult) / 3] * 3])
    monkeypatch.setitem(model.heads, "voice", Head(["pitch"], [np.array([np.zeros(4), voice])]))
    monkeypatch.setitem(model.heads, "register", lambda _: infant_directed)
    listened = Mock(wraps=model.checker.lower)
    monkeypatch.setattr(model.checker, "lower", listened)
    (utterance,) = of_type(events_of(Pipeline("giraffe", model=model), demo(end=3.5)), "utterance")
    assert listened.called == is_asked
    assert (utterance.register_p == infant_directed) != is_asked


@pytest.mark.parametrize("seed", TUNES)
def test_a_tune_gives_no_word_and_no_register(pipeline, seed):
    assert events_of(pipeline, tune(seed)) == []


def test_a_cry_is_an_infants_utterance_without_words_or_register(pipeline):
    (utterance,) = events_of(pipeline, cry())
    assert (utterance.voice, utterance.register_p, utterance.register) == ("infant", None, "unsure")
    assert [utterance.start, utterance.end] == pytest.approx([0.5, 1.7], abs=0.15)


def test_one_word_names_nothing_in_a_tune_or_a_cry(model, quick):
    pipeline = Pipeline("english-49", one_word=True, quick=quick, model=model)
    for audio in (tune(0), cry()):
        assert [
            (event.type, getattr(event, "code", None)) for event in events_of(pipeline, audio)
        ] == [("warning", "no-speech")]


def test_practice_neither_grades_nor_stores_a_tune(model):
    drill, verdicts = practise(model, np.concatenate([tune(seed) for seed in TUNES]))
    assert set(verdicts) <= {"unheard"}
    assert drill.history.records() == []


def test_a_cry_does_not_use_up_a_learners_try_and_is_not_kept(model):
    drill, verdicts = practise(model, np.concatenate([cry()] * 3))
    assert len(verdicts) >= 3  # a cry may be heard in parts
    assert set(verdicts) == {"unheard"}
    assert (drill.order.prompt.text, drill.order.tries) == ("cup", 0)
    assert drill.history.records() == []
    assert list(Path("kept").iterdir()) == []


def test_the_results_name_each_voice_and_count_no_cry_as_speech():
    sf.write("a.wav", np.concatenate([demo(end=3.5), cry()]), RATE)
    printed = run("replay", "a.wav", "--words", "cup", "--quick", "--out", "rec").stdout
    assert printed.split()[-2:] == ["(utterance)", "infant"]
    rows = [row for row in read_table("rec/events.tsv") if row["trial_type"] == "utterance"]
    assert [row["voice"] for row in rows] == ["adult", "infant"]
    assert rows[1]["register_p"] == "n/a"
    assert '"not speech"' in Path("rec/audio.TextGrid").read_text(encoding="utf-8")
    (block,) = _blocks(Study([open_folder(Path("rec"))], ("adult",))).values()
    assert sum(block.speech.values()) == pytest.approx(float(rows[0]["duration"]), abs=0.002)


def test_the_dashboard_says_that_a_cry_is_not_speech(model):
    source = Fed()
    session = Session(source, Pipeline("cup", quick=True, model=model), None)

    async def script(app, pilot):
        await asyncio.to_thread(source.give, cry())
        await see(pilot, "infant sounds", "not speech", "○ cup")

    drive(lambda stop, ended: Dashboard(session, stop, ended), session, script)


@pytest.mark.parametrize(
    ("chances", "speech_p", "speaker", "is_infant"),
    [
        ((0.7, 0.1, 0.05, 0.15), 0.8, "adult", False),
        ((0.3, 0.6, 0.07, 0.03), 0.9, "unsure", True),
        ((0.01, 0.09, 0.8, 0.1), 0.1, "child", True),
    ],
)
def test_a_speaker_is_a_child_only_on_strong_evidence(chances, speech_p, speaker, is_infant):
    source = source_with(chances, hertz=300)
    assert source.speech_p == pytest.approx(speech_p)
    assert (source.speaker, source.is_infant) == (speaker, is_infant)


def test_a_sound_without_a_pitch_is_an_infants_only_on_strong_evidence():
    assert not source_with((0.01, 0.09, 0.8, 0.1), hertz=None).is_infant
    assert source_with((0.01, 0.01, 0.95, 0.03), hertz=None).is_infant


@pytest.mark.parametrize(("spoiler", "words"), [("other", ["cup"]), ("infant", [])])
def test_a_word_is_judged_by_itself_after_a_noise_but_not_after_a_cry(
    model, monkeypatch, spoiler, words
):
    """Whatever starts before the word is made to sound like the spoiler."""
    pipeline = Pipeline("cup", model=model)
    describer = pipeline.steps.describer
    judge = describer.manner

    def manner(track, meter, end, since=0):
        judged = judge(track, meter, end, since)
        spoilt = replace(judged.source, speech_p=0.05, is_infant=spoiler == "infant")
        return replace(judged, source=spoilt) if track.seconds(meter.first) < 1.1 else judged

    monkeypatch.setattr(describer, "manner", manner)
    assert words_in(events_of(pipeline, demo(end=3.5))) == words


def test_a_short_utterance_and_its_last_word_are_judged_once(model, monkeypatch):
    pipeline = Pipeline("yesterday", model=model)
    describer = pipeline.steps.describer
    monkeypatch.setattr(describer, "manner", judged := Mock(wraps=describer.manner))
    word, utterance = events_of(pipeline, demo(end=3.5))
    assert (word.word, word.register_p) == ("yesterday", utterance.register_p)
    assert judged.call_count == 1


def test_a_cry_in_which_the_cnn_hears_no_phone_is_still_an_infants(model, monkeypatch):
    monkeypatch.setattr(
        "liveclf.prosody.utterances.speaking", lambda _, steps: [False] * len(steps)
    )
    pipeline = Pipeline("cup", quick=True, model=model)
    assert [event.voice for event in events_of(pipeline, cry())] == ["infant"]
    assert events_of(pipeline, tune(0)) == []
