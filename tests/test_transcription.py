"""The second pass, with a scripted recogniser. benchmarks/transcribed.py runs the real one."""

import importlib.util
import json
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from helpers import RATE, demo, error_of, events_of, of_type, read_table, speech, words_in
from scripted_recogniser import ScriptedRecogniser

from liveclf import LiveclfError, Pipeline
from liveclf.audio.files import AudioFile
from liveclf.batch.add_transcript import add_transcript
from liveclf.batch.jobs import Job
from liveclf.batch.replayer import Options, Replayer
from liveclf.events import Utterance
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import AddExclusion, AddUtterance, ConfirmWord, RemoveWord
from liveclf.recording.textgrid import TEXTGRID, Interval, read_tiers
from liveclf.recording.transcribed import TRANSCRIBED
from liveclf.report.study import Study
from liveclf.report.tables import write_tables
from liveclf.search.patterns import Patterns
from liveclf.transcription import parakeet
from liveclf.transcription.mentions import Mentions
from liveclf.transcription.passages import first_passage
from liveclf.transcription.recogniser import WrittenWord
from liveclf.transcription.resumable import UNFINISHED
from liveclf.transcription.revise import Reviser
from liveclf.transcription.transcriber import Transcriber

AUDIO = speech("red-ball", "cats", "blicket", every=3.5)
LIST = ["ball", "cat", "blicket"]
OUT = Path("out")


@pytest.fixture(scope="module")
def pipeline(model):
    return Pipeline(LIST, model=model)


@pytest.fixture(scope="module")
def heard(pipeline):
    events = events_of(pipeline, AUDIO)
    assert words_in(events) == LIST
    return events


@pytest.fixture(scope="module")
def script(heard):
    ball, cats, blicket = of_type(heard, "word")
    red = ("Red", of_type(heard, "utterance")[0].start, ball.start)
    texts = {"ball.": ball, "Cats!": cats, "Click.": blicket}
    return [red, *((text, word.start, word.end) for text, word in texts.items())]


def second_pass(pipeline, heard, script, audio=AUDIO):
    reviser = Reviser(pipeline.model, pipeline.words, pipeline.steps)
    transcriber = Transcriber(ScriptedRecogniser(audio, *script), reviser)
    return transcriber.feed(audio, heard) + transcriber.finish()


def texts_in(events):
    return [utterance.text for utterance in of_type(events, "utterance")]


def without(events, word):
    return [event for event in events if getattr(event, "word", None) != word]


def test_each_utterance_gets_its_own_words(pipeline, heard, script):
    assert texts_in(heard) == [None] * 3
    assert texts_in(second_pass(pipeline, heard, script)) == ["Red ball.", "Cats!", "Click."]


def test_our_own_models_place_a_missed_word_in_the_form_that_was_written(pipeline, heard, script):
    late = [(text, start + 0.1, end + 0.1) for text, start, end in script]
    missed = of_type(heard, "word")[1]
    word = of_type(second_pass(pipeline, without(heard, "cat"), late), "word")[1]
    assert (word.word, word.form) == ("cat", "cats")
    assert (word.start, word.end) == pytest.approx((missed.start, missed.end), abs=0.05)
    assert [phone.phone for phone in word.phones] == [phone.phone for phone in missed.phones]


def test_a_doubtful_word_that_is_ruled_out_stays_as_a_near_miss(pipeline, heard, script):
    ball = replace(of_type(heard, "word")[0], confidence=0.7)
    sentence = replace(of_type(heard, "utterance")[0], end=ball.end + 0.3)
    events = second_pass(pipeline, [ball, sentence], [script[0], ("balloon", *script[1][1:])])
    assert words_in(events) == []
    assert [(miss.word, miss.start) for miss in of_type(events, "near_miss")] == [
        ("ball", ball.start)
    ]


def test_made_up_and_lone_words_outlast_a_recogniser_that_writes_nothing(pipeline, heard):
    cats, blicket = (replace(word, confidence=0.6) for word in of_type(heard, "word")[1:])
    lone, last = of_type(heard, "utterance")[1:]
    events = second_pass(pipeline, [cats, lone, blicket, replace(last, start=last.start - 1)], [])
    assert words_in(events) == ["cat", "blicket"]


def test_block_size_and_a_long_silence_change_nothing(model, script):
    audio = np.concatenate([AUDIO, np.zeros(160 * RATE, np.float32), demo(0, 3.5)])
    recogniser = ScriptedRecogniser(audio, *script)
    pipeline = Pipeline(LIST, model=model, recogniser=recogniser, quick=True)
    whole = events_of(pipeline, audio)
    pieces = [e for at in range(0, len(audio), 7001) for e in pipeline.feed(audio[at : at + 7001])]
    assert texts_in(pieces) == ["Red ball.", "Cats!", "Click."]  # they did not wait for the end
    pieces += pipeline.finish()
    assert [(e.type, e.start, e.end) for e in pieces] == [(e.type, e.start, e.end) for e in whole]
    assert sum(end - start for start, end in recogniser.heard) < 2 * 15


def utterance(start, end, voice="adult"):
    return Utterance(start, end, None, "unsure", voice, intensity_db=-20, phones_per_s=10)


def test_a_passage_ends_at_a_long_pause_at_a_cry_and_at_its_greatest_length():
    opening = [utterance(1, 3), utterance(4, 6)]
    for following in (utterance(9, 10), utterance(7, 8, "infant"), utterance(6.2, 25)):
        assert first_passage([*opening, following], 0).utterances == opening
    assert first_passage([*opening, utterance(6.2, 25)], 0).until == pytest.approx(6.1)


@pytest.mark.parametrize(
    ("lang", "listed", "text", "forms"),
    [
        ("en", "ball", "Ball, balls! The ball's here; 'ball'", ["ball", "balls", "balls", "ball"]),
        ("en", "ball", "a basketball in the ballroom", []),
        ("en", "well", "we'll see", []),
        ("en", "two,yo-yo,red ball", "2 yo yo or a red ball", ["two", "yo-yo", "red ball"]),
        ("nl", "ideeën,appel", "Ideeen over een appeltje", ["ideeën", "appeltje"]),
    ],
)
def test_a_transcript_names_listed_words_in_its_own_way(model, lang, listed, text, forms):
    written = [WrittenWord(word, i, i + 1, 0) for i, word in enumerate(text.split())]
    mentions = Mentions(Patterns.of(model.word_list(listed, lang))).within(written)
    exact = sorted((mention for mention in mentions if mention.is_exact), key=lambda m: m.first)
    assert [mention.pattern.form for mention in exact] == forms


def replay(model, recogniser=None, stop=None, sensitivity=0.5):
    if not Path("talk.wav").exists():
        sf.write("talk.wav", AUDIO, RATE, "FLOAT")
    options = Options(
        model.word_list(LIST, None), model, False, sensitivity, None, False, recogniser
    )
    events = []

    def show(event):
        events.append(event)
        if stop:
            stop.set()

    outcome = Replayer(options).run(
        Job(Path("talk.wav"), None, OUT), stop or threading.Event(), show
    )
    assert outcome.error is None
    return outcome.state, events


def labels(tier):
    return [entry.label for entry in read_tiers(OUT / TEXTGRID, [tier])[tier]]


def test_a_stopped_replay_does_not_repeat_the_recognisers_work(model, script):
    recogniser = ScriptedRecogniser(AUDIO, *script)
    assert replay(model, recogniser, threading.Event())[0] == "stopped"
    before = list(recogniser.heard)
    next((OUT / UNFINISHED).iterdir()).write_bytes(b"torn")
    assert replay(model, recogniser)[0] == "done"
    assert len(recogniser.heard) == len(before) + 1
    assert not (OUT / UNFINISHED).exists()
    assert replay(model, recogniser)[0] == "reused"


def test_the_transcript_follows_corrections_into_the_textgrid_and_the_tables(model, script):
    replay(model, ScriptedRecogniser(AUDIO, *script))
    assert labels("transcript") == ["Red ball.", "Cats!", "Click."]
    editor = Editor(OUT)
    red, ball = (AddUtterance(*word[1:]) for word in script[:2])
    editor.apply(red, ball, AddExclusion(Interval(7, 11, "phone call")))
    editor.export()
    assert labels("transcript") == ["Red", "ball.", "Cats!"]
    assert Editor(OUT).folder.notices == []
    write_tables(Study([editor.folder], ("adult", "child", "unsure")), Path("tables"))
    assert [row["text"] for row in read_table("tables/utterances.tsv")] == labels("transcript")
    (summary,) = read_table("tables/summary.tsv")
    assert (summary["spoken_words"], summary["words_per_utterance"]) == ("3", "1.0")
    assert float(summary["words_per_minute"]) == 24  # in the 7.5 s that were not excluded


def test_transcribing_afterwards_finds_what_a_transcribing_replay_finds(model, script):
    recogniser = ScriptedRecogniser(AUDIO, *script)
    _, expected = replay(model, recogniser)
    replay(model)
    own = (OUT / "events.jsonl").read_bytes()
    assert add_transcript(OUT, recogniser)
    state, events = replay(model)
    assert (state, words_in(events), texts_in(events)) == ("reused", LIST, texts_in(expected))
    assert (OUT / "events.jsonl").read_bytes() == own
    assert "Red ball." in [row["text"] for row in read_table(OUT / "events.tsv")]
    assert add_transcript(OUT, recogniser) is None
    assert replay(model, sensitivity=0.6)[0] == "done"  # nobody's work stands in the way
    assert not (OUT / TRANSCRIBED).exists()


def replay_missing(model, word):
    replay(model)
    lines = (OUT / "events.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
    kept = "".join(line for line in lines if json.loads(line).get("word") != word)
    (OUT / "events.jsonl").write_text(kept, encoding="utf-8")
    for name in (TEXTGRID, "events.tsv"):
        (OUT / name).unlink()
    return Editor(OUT)


def test_transcribing_afterwards_adds_words_and_keeps_the_corrections(model, script):
    editor = replay_missing(model, "cat")
    ball, blicket = map(word_id, editor.predicted.words)
    editor.apply(RemoveWord(ball), ConfirmWord(blicket))
    in_praat = (OUT / TEXTGRID).read_bytes()
    add_transcript(OUT, ScriptedRecogniser(AUDIO, *script))
    assert labels("words") == ["cat", "blicket"]
    assert labels("transcript") == ["Red ball.", "Cats!", "Click."]
    assert "æ" in labels("phones")
    with pytest.raises(LiveclfError, match="transcribed in the meantime"):
        editor.undo()
    (OUT / TEXTGRID).write_bytes(in_praat)  # Praat had it open all along
    words = Editor(OUT).folder.annotation.words
    assert [(w.word, w.status) for w in words] == [("cat", "predicted"), ("blicket", "checked")]


def test_a_checked_recording_gains_only_the_text(model, script):
    replay_missing(model, "cat").set_checked(True)
    add_transcript(OUT, ScriptedRecogniser(AUDIO, *script))
    assert labels("words") == ["ball", "blicket"]
    assert len(labels("transcript")) == 3


@pytest.mark.parametrize(("header", "cause"), [('{"format": 2}', "newer"), ("[", "damaged")])
def test_a_transcript_that_cannot_be_read_is_named(model, header, cause):
    replay(model)
    (OUT / TRANSCRIBED).write_text(header + "\n")
    with pytest.raises(LiveclfError, match=cause):
        Editor(OUT)


def test_a_missing_extra_and_an_incomplete_folder_name_their_fix(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(LiveclfError, match=r"liveclf\[transcribe\]"):
        parakeet.Parakeet()
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: True)
    with pytest.raises(LiveclfError, match=r"lacks model\.safetensors.*--recogniser"):
        parakeet.Parakeet(Path())


def test_one_word_is_refused_before_anything_is_downloaded():
    line = error_of("replay", ".", "--words", "ball", "--one-word", "--transcribe", status=2)
    assert "--one-word or --transcribe" in line


@pytest.mark.parametrize(("written", "kept"), [("football", False), ("bell", False), (None, True)])
def test_a_clear_word_in_a_sentence_gives_way_to_another_word_but_not_to_a_gap(
    pipeline, heard, script, written, kept
):
    ball = replace(of_type(heard, "word")[0], confidence=0.95)
    sentence = replace(of_type(heard, "utterance")[0], end=ball.end + 0.3)
    words = [(written, ball.start, ball.end)] if written else []
    assert bool(words_in(second_pass(pipeline, [ball, sentence], words))) == kept


def test_a_recording_from_the_last_release_is_transcribed_and_keeps_a_persons_textgrid():
    stored = Path(__file__).parent / "stored/format-1"
    shutil.copytree(stored / "recording", OUT)
    first, *others = labels("words")
    grid = (OUT / TEXTGRID).read_text(encoding="utf-8")
    (OUT / TEXTGRID).write_text(grid.replace(f'"{first}"', '"bell"', 1), encoding="utf-8")
    spoken = Editor(OUT).predicted.utterances[0]
    audio = AudioFile(OUT / "audio.wav").whole(60)
    add_transcript(OUT, ScriptedRecogniser(audio, ("Bell.", spoken.start, spoken.end)))
    assert labels("transcript") == ["Bell."]
    assert labels("words") == ["bell", *others]
    assert Editor(OUT).folder.annotation.words[0].status == "corrected"
