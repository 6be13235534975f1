"""The training recipe, from corpora to a model folder, on a little synthetic speech."""

import contextlib
import io
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
import torch
from helpers import RATE, clip, events_of, speech, words_in
from safetensors.torch import load_file

from liveclf import Pipeline
from liveclf.acoustic.card import shipped
from liveclf.acoustic.checker import CARD, ENCODER
from liveclf.acoustic.litert import load_runners
from liveclf.acoustic.mfcc import power_spectra
from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import TOKENS
from liveclf.acoustic.whisper_input import FRAMES_PER_POSITION, position_codes, whisper_input
from liveclf.units import FRAMES_PER_STEP, HOP, WINDOW
from scripts import export_tflite
from training import align, card, examples, loop, prepare
from training.checker import tails
from training.checker import train as train_checker
from training.checker.frozen import frozen_encoder
from training.checker.head import HEAD_WEIGHTS
from training.checker.whisper import POSITIONS, Whisper, mel_filters
from training.cnn import train as train_cnn
from training.cnn.export import load_network
from training.cnn.network import STARTING_WEIGHTS, Network

WORDS = ("banana", "cat", "doll", "moon", "red", "wet")
SENTENCES, COMMAND_CLIPS = 36, 3
UPDATES = 16
SMALL_BATCH = ("--batch-steps", 384)  # the longest example still fits


def command(module, *args):
    """Run a step as from the command line, and return what it printed."""
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as out:
        patch.setattr(sys, "argv", [module.__name__, *map(str, args)])
        module.main()
    return out.getvalue()


def train(module, *args):
    """The CTC loss after each update, by the update's number."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "compile", lambda network: network)  # it takes longer than the run
        patch.setattr(loop, "WARM_UP", 2)
        patch.setattr(loop, "_SAVE_EVERY_SECONDS", 0)
        printed = command(module, *args, *SMALL_BATCH)
    return {int(n): float(loss) for n, loss in re.findall(r"^(\d+): ctc (\S+),", printed, re.M)}


def assert_falls(losses):
    values = list(losses.values())
    assert np.mean(values[-4:]) < 0.5 * values[0], values


def write(path, audio):
    path.parent.mkdir(parents=True, exist_ok=True)
    sf.write(path, audio, RATE)


def sentence(rng, words):
    """The words between pauses of random length, over hiss."""
    pieces = [np.zeros(int(rng.uniform(0.2, 0.4) * RATE))]
    for word in words:
        pieces += [clip(word), np.zeros(int(rng.uniform(0.1, 0.3) * RATE))]
    audio = np.concatenate(pieces)
    return audio + rng.normal(0, 3e-4, len(audio))


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpora")
    rng = np.random.default_rng(0)
    chapter = root / "LibriSpeech/train-clean-5/19/198"
    lines = []
    for n in range(SENTENCES):
        words = rng.choice(WORDS, 3, replace=False)
        write(chapter / f"19-198-{n:04}.flac", sentence(rng, words))
        lines.append(f"19-198-{n:04} {' '.join(words).upper()}\n")
    (chapter / "19-198.trans.txt").write_text("".join(lines))
    for n in range(COMMAND_CLIPS):
        write(root / f"speech-commands/cat/00000000_nohash_{n}.wav", sentence(rng, ["cat"]))
    (root / "speech-commands/cat/00000000_nohash_9.wav").write_text("damaged")
    decay = np.exp(-np.arange(RATE // 2) / (0.05 * RATE))
    write(root / "rooms/small/response.wav", rng.normal(0, 0.1, len(decay)) * decay)
    write(root / "noise/hiss.ogg", rng.normal(0, 0.1, 2 * RATE))
    write(root / "esc-10/002 - Rain/rain.ogg", rng.normal(0, 0.1, 2 * RATE))
    return root


@pytest.fixture(scope="module")
def aligned(corpora, tmp_path_factory):
    """A work folder in which the corpora are prepared and aligned."""
    work = tmp_path_factory.mktemp("work")
    command(prepare, corpora, work, "--only", "librispeech", "single_words")
    command(align, work)
    return work


@pytest.fixture
def models(tmp_path):
    return shutil.copytree(shipped(), tmp_path / "models")


def test_preparing_indexes_every_clip_that_can_be_read(aligned):
    for corpus, count in (("librispeech", SENTENCES), ("single_words", COMMAND_CLIPS)):
        index = json.loads((aligned / f"{corpus}.json").read_text())
        assert len(index) == count
        assert index[-1]["at"] + index[-1]["length"] == len(prepare.samples(aligned, corpus))


def test_aligning_from_a_flat_start_puts_the_words_on_the_speech(aligned):
    entries = json.loads((aligned / "librispeech.aligned.json").read_text())
    pcm = prepare.samples(aligned, "librispeech")
    assert len(entries) == SENTENCES
    for entry in entries:
        power = pcm[entry["at"] :][: entry["length"]].astype(float) ** 2
        in_a_word = np.zeros(len(power), bool)
        for word in entry["words"]:
            assert len(word["edges"]) == len(word["phones"]) + 1
            in_a_word[word["edges"][0] * HOP : word["edges"][-1] * HOP + WINDOW] = True
        assert power[in_a_word].sum() > 0.95 * power.sum()
        assert in_a_word.mean() < 0.85  # the pauses are left out


def test_the_cnn_learns_and_a_second_run_goes_on_from_the_checkpoint(corpora, aligned):
    work = shutil.copytree(aligned, "work")
    first = train(train_cnn, corpora, work, "--updates", UPDATES)
    assert list(first) == list(range(1, UPDATES + 1))
    assert_falls(first)
    second = train(train_cnn, corpora, work, "--updates", UPDATES + 2)
    assert list(second) == [UPDATES + 1, UPDATES + 2]
    assert second[UPDATES + 1] < 0.5 * first[1]


def test_a_cnn_trained_on_from_a_release_is_exported_and_finds_words(corpora, aligned, models):
    work = shutil.copytree(aligned, "work")
    before = card.read(models)
    train(train_cnn, corpora, work, "--start", models, "--updates", 2, "--learning-rate", 1e-4)
    command(export_tflite, "cnn", work, "--out", models)
    model = Model.load(models)
    assert model.card["updates"] == before["updates"] + 2
    assert model.card["sha256"] != before["sha256"]
    assert model.card["heads"] == before["heads"]
    pipeline = Pipeline(["banana", "moon"], quick=True, model=model)
    assert words_in(events_of(pipeline, speech("moon", "cat", "banana"))) == ["moon", "banana"]


def test_a_cnn_that_went_on_from_an_export_is_averaged_with_its_start():
    start, end = Network().state_dict(), Network().state_dict()
    torch.save(start, STARTING_WEIGHTS)
    states = [{f"network.{name}": value for name, value in end.items()}]
    torch.save({"states": states, "updates": 1, "earlier": 0}, "cnn.pt")
    network, _ = load_network(Path("cnn.pt"))
    assert torch.allclose(2 * network.tokens.weight, start["tokens.weight"] + end["tokens.weight"])


def test_a_run_ends_when_its_minutes_are_up(corpora, aligned):
    work = shutil.copytree(aligned, "work")
    assert list(train(train_cnn, corpora, work, "--minutes", 1e-9)) == [1]


def test_a_blend_is_the_start_of_one_word_and_the_end_of_another():
    def word(said, start):
        numbers = [TOKENS.index(phone) for phone in said.split()]
        return examples.AlignedWord(numbers, start + 10 * np.arange(4), True, 5, 5)

    frame_numbers = np.repeat(np.arange(120, dtype=np.int16), HOP)
    words = [word("m æ t", 5), word("b æ n", 40), word("s i z", 75)]
    source = examples.AlignedClip(frame_numbers, words, False, examples.ENGLISH, False)
    blend = examples.blended(np.random.default_rng(0), source, 0)
    assert [[TOKENS[p] for p in w.phones] for w in blend.words] == [[*"mæn"], [*"siz"]]
    starts = np.concatenate([w.edges[:-1] for w in blend.words])
    assert blend.audio[starts * HOP].tolist() == [5, 15, 60, 75, 85, 95]


def test_the_tails_stand_in_for_whispers_padding(corpora, aligned, tmp_path, monkeypatch):
    work = shutil.copytree(aligned, tmp_path / "work")
    monkeypatch.setattr(tails, "CLIPS", 1)
    command(tails, corpora, work)
    frames = np.lib.stride_tricks.sliding_window_view(speech("football"), WINDOW)[::HOP]
    mel = whisper_input(power_spectra(frames) @ mel_filters())
    padded = np.pad(mel, ((0, POSITIONS * FRAMES_PER_POSITION - len(mel)), (0, 0)), "edge")

    def heard(encoder, mel):
        return encoder.layer_norm(encoder(torch.from_numpy(mel))[-1])

    published = Whisper().encoder
    without = heard(published, mel)
    exact = heard(published, padded)[: len(without)]
    with_tails = heard(Whisper(work).encoder, mel)
    # About 0.6 of the error remains, with one clip as with twelve.
    assert (with_tails - exact).norm() < 0.75 * (without - exact).norm()


def test_a_packed_example_is_encoded_as_the_shipped_encoder_hears_it(corpora, aligned, tmp_path):
    batch = train_checker.Batches(examples.Examples(corpora, aligned), 768)[0]
    tensors = {name: torch.from_numpy(array) for name, array in batch.items()}
    packed = train_checker.encode(frozen_encoder(shipped(), tmp_path), tensors).numpy()
    last = batch["owner"] == batch["owner"].max()
    mel = batch["mel"][last.repeat(FRAMES_PER_POSITION)]
    runners = load_runners((shipped() / ENCODER).read_bytes())
    lower = runners["lower"](mel=mel, positions=position_codes(last.sum()))
    alone = runners["upper"](**lower)["layers"]
    assert ((packed[last] - alone) / alone.std(0)).std() < 0.12  # the export has 8-bit weights


def test_the_checkers_head_learns_and_is_exported(corpora, aligned, models):
    work = shutil.copytree(aligned, "work")
    assert_falls(train(train_checker, corpora, work, "--updates", UPDATES))
    before = card.read(models, CARD)
    command(export_tflite, "checker", work, "--out", models)
    model = Model.load(models)
    assert model.checker.card["updates"] == UPDATES
    assert model.checker.card["heads"] == before["heads"]

    # The export was made for one length of window, and must take any other.
    track = model.track("en", 0, keep_steps=200)
    track.feed(speech("moon"), last=True)
    for steps in (20, 51):
        hearing = model.checker.hear(track, "en", range(steps)).hearing
        chances = np.exp(hearing.tokens[0:steps])
        assert chances.shape == (steps, len(TOKENS))
        np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-3)
        assert len(hearing.frames[0 : steps * FRAMES_PER_STEP]) == steps * FRAMES_PER_STEP


def test_the_checkers_head_goes_on_from_a_release(corpora, aligned, tmp_path):
    work = shutil.copytree(aligned, tmp_path / "work")
    options = ("--start", shipped(), "--updates", 1, "--learning-rate", 1e-4)
    train(train_checker, corpora, work, *options)
    weights, updates = loop.trained_weights(work / "head.pt")
    released = load_file(shipped() / HEAD_WEIGHTS)["project.weight"].float()
    assert updates == card.read(shipped(), CARD)["updates"] + 1
    torch.testing.assert_close(weights["project.weight"], released, atol=1e-4, rtol=0)
