from pathlib import Path

import numpy as np
import pytest
from helpers import (
    AUDIO,
    RATE,
    clip,
    error_of,
    run,
    run_json,
    write_speech,
)

from liveclf.lexicon.wordlist import WordList, load_text
from liveclf.scorer import Scorer


@pytest.fixture
def verdicts(model):
    def judge(audio, text):
        scorer = Scorer(WordList.of((), "en"), model)
        words = scorer.score(audio, load_text(text, None, "en")).words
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
