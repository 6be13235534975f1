"""Each study's command, end to end, on synthetic words in a few voices."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import RATE, clip, read_table, run_json, speech, words_in

from studies import command, diment, frenkiel, lambooy, meng, stand_ins, vosoughi
from training import held_out
from training.corpora import learner_sentences


def said(word, seed, speed=1.0):
    """Each seed gives a slightly other voice, over its own hiss."""
    rng = np.random.default_rng(seed)
    audio = soxr.resample(clip(word), RATE * speed * rng.uniform(0.96, 1.04), RATE)
    return audio + rng.normal(0, 1e-3, len(audio))


def table(name, rows):
    """Each row's `sound` is the word that is played, at its `speed`."""
    Path(name).mkdir()
    for number, row in enumerate(rows):
        row["file"] = f"{number}.wav"
        audio = said(row.pop("sound", row["text"]), number, row.pop("speed", 1.0))
        sf.write(Path(name, row["file"]), audio, RATE)
    command.write_table(Path(name, "clips.csv"), rows)
    return f"{name}/clips.csv"


@pytest.fixture
def study(monkeypatch, capsys):
    def run(module, *args):
        """The printed table's rows, by column."""
        monkeypatch.setattr(sys, "argv", ["study", *map(str, args)])
        module.main()
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
        cells = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]
        return [dict(zip(cells[0], row, strict=True)) for row in cells[2:]]

    return run


def test_frenkiel_names_distinct_words_in_each_register_and_reuses_its_cache(study, monkeypatch):
    rows = [
        {"text": word, "register": register}
        for word in ("moon", "cats")
        for register in ("adult", "infant")
        for _ in range(6)
    ]
    args = (table("words", rows), "--repeats", 2, "--epochs", 20, "--work", "work")
    adult, infant, between = first = study(frenkiel, *args)
    for row in (adult, infant):
        assert row["Words / clips"] == "2 / 12"
        assert (row["Rebuilt CNN"], row["liveclf"]) == ("1.000", "1.000")
    assert between["liveclf"] == command.NONE  # no split differs, so there is no t-test
    monkeypatch.delattr(frenkiel.frenkiel_model, "fit_and_predict")
    assert study(frenkiel, *args) == first


def test_lambooy_names_distinct_vowels_and_leaves_children_out(study):
    rows = [
        {"text": word, "age": age}
        for word in ("moon", "cat")
        for age in (30, 31, 32, 33, 34, 35, 36, 8)
    ]
    (row,) = study(lambooy, table("vowels", rows), "--runs", 2, "--epochs", 20)
    assert (row["Accuracy"], row["Clips"]) == ("All 2", "14")
    assert (row["Rebuilt"], row["liveclf"]) == ("1.000", "1.000")


def test_vosoughi_finds_a_planted_register_and_labels_the_rest(study):
    speeds = {"adult": 0.85, "infant": 1.25}
    rows = [
        {"speaker": speaker, "text": word, "register": register, "speed": speed}
        for speaker in "abc"
        for word in ("ball", "moon")
        for register, speed in speeds.items()
    ]
    rows += [{"speaker": "a", "text": "ball", "speed": speed} for speed in speeds.values()]
    results = study(vosoughi, table("talk", rows), "--label", "labelled.csv")
    acoustic = [row for row in results if row["Features"] == "Acoustic"]
    assert [(row["Folds"], row["Naive Bayes"]) for row in acoustic] == [
        ("Random", "1.00 (1.00)"),
        ("By speaker", "1.00 (1.00)"),
    ]
    guessed = [row for row in read_table("labelled.csv", ",") if row["register_source"]]
    assert [row["register"] for row in guessed] == list(speeds)


def test_meng_learns_the_phones_of_a_few_words(study):
    def rows(speakers, **cells):
        words = ("ball", "moon", "cats")
        return [{"speaker": who, "text": word} | cells for who in speakers for word in words]

    train = table("train", rows("abcd"))
    test = table("new", rows("e", age=7) + rows("f", age=30))
    results = {row["Phone error"]: row for row in study(meng, train, test, "--epochs", 30)}
    for system in (*meng.PUBLISHED, "liveclf", "liveclf's CNN alone"):
        for group in ("`new` children", "`new` adults"):
            assert float(results[system][group]) <= 0.3, system


def test_diment_detects_a_planted_error_in_new_speakers(study):
    rows = [
        {"speaker": speaker, "text": "wet", "sound": sound, "error": error}
        for speaker in "abcde"
        for sound, error in [("wet", "right"), ("vet", "wrong")] * 2
    ]
    word, mean = study(diment, table("errors", rows), "--trials", 3, "--epochs", 15)
    assert (word["Word"], word["Wrong / clips"], mean["Zero rule"]) == ("wet", "10 / 20", "0.500")
    assert word["Rebuilt gain (AUC)"] == word["liveclf gain (AUC)"] == "+50.0 (1.00)"


def test_speechocean762_is_read_without_its_development_speakers(study):
    speakers = ("9999", min(held_out.SPEAKERS["speechocean762"]))
    names = {f"{who}{n}": who for who in speakers for n in range(stand_ins.SENTENCES_A_SPEAKER)}
    words = [{"text": "BALL", "phones": ["B", "AO1", "L"], "phones-accuracy": [2, 2, 2]}]
    corpus = Path("speechocean762")
    for name, text in {
        "resource/scores.json": json.dumps({name: {"words": words} for name in names}),
        "train/utt2spk": "\n".join(f"{name} {who}" for name, who in names.items()),
        "train/wav.scp": "\n".join(f"{name}\tWAVE/{name}.WAV" for name in names),
    }.items():
        (corpus / name).parent.mkdir(parents=True, exist_ok=True)
        (corpus / name).write_text(text)
    assert {speaker for _, speaker, _ in learner_sentences(Path())} == {"9999"}
    study(stand_ins, "sentences", corpus, "out")
    rows = read_table("out/learner-sentences.csv", ",")
    assert [(row["speaker"], row["text"], row["pronunciation"]) for row in rows] == [
        ("9999", "ball", "B AO1 L")
    ] * stand_ins.SENTENCES_A_SPEAKER


def test_a_mothers_object_is_cut_out_of_her_utterance(study):
    sf.write("a.wav", speech("moon", "ball"), RATE)
    row = {"file": "a.wav", "speaker": "m1", "register": "infant", "said": "moon ball"}
    command.write_table(
        Path("mothers.csv"), [row | {"contains": "ball"}, row | {"contains": "cup"}]
    )
    study(stand_ins, "mothers", "mothers.csv", "out")
    utterances = read_table("out/mother-utterances.csv", ",")
    assert [row["text"] for row in utterances] == ["moon ball"] * 2
    (word,) = read_table("out/mother-words.csv", ",")
    assert (word["text"], word["register"]) == ("ball", "infant")
    heard = run_json("replay", Path("out", word["file"]), "--words", "moon,ball")
    assert words_in(heard) == ["ball"]
