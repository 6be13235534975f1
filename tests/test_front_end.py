"""From the ring buffer to the CNN's input."""

import itertools
import threading

import librosa
import numpy as np
import pytest
from helpers import RATE, speech
from hypothesis import given
from hypothesis import strategies as st

from liveclf.acoustic.hearing import Tape
from liveclf.acoustic.mfcc import Mfcc, RelativeLevel
from liveclf.acoustic.vad import Gate
from liveclf.audio.ring import Ring
from liveclf.prosody.pitch import MARGIN, PITCH_STEP, pitch, without_jumps
from liveclf.prosody.word_measures import formants

SPEECH = speech("ball", "banana")
cuts = st.lists(st.integers(0, len(SPEECH)), max_size=30).map(sorted)


def numbered(first, count):
    return ((first + np.arange(count)) % 30000 + 1).astype(np.int16)[:, None]


def assert_accounted_for(pieces, total):
    at = 0
    for piece in pieces:
        if not isinstance(piece, int):
            np.testing.assert_array_equal(piece, numbered(at, len(piece)))
        at += piece if isinstance(piece, int) else len(piece)
    assert at == total


@given(st.lists(st.tuples(st.sampled_from(["write", "lose", "drain"]), st.integers(0, 70))))
def test_ring_gives_back_every_frame_or_counts_it_as_lost(actions):
    ring, total, pieces = Ring(50, 1), 0, []
    for action, count in actions:
        if action == "drain":
            pieces += ring.drain()
        else:
            ring.write(numbered(total, count)) if action == "write" else ring.lose(count)
            total += count
    assert_accounted_for([*pieces, *ring.drain()], total)


def test_ring_loses_nothing_while_there_is_room():
    ring = Ring(50, 1)
    for at in range(0, 500, 50):
        ring.write(numbered(at, 49))
        ring.write(numbered(at + 49, 1))
        (piece,) = ring.drain()
        np.testing.assert_array_equal(piece, numbered(at, 50))


def test_ring_between_two_threads():
    ring, pieces = Ring(500, 1), []
    writer = threading.Thread(
        target=lambda: [ring.write(numbered(at, 37)) for at in range(0, 370_000, 37)]
    )
    writer.start()
    while writer.is_alive():
        pieces += ring.drain()
    assert_accounted_for([*pieces, *ring.drain()], 370_000)


def test_mfccs_equal_librosas(model):
    options = {"sr": RATE, "n_fft": 400, "hop_length": 160, "n_mels": 40, "center": False}
    decibels = librosa.power_to_db(librosa.feature.melspectrogram(y=SPEECH, **options), top_db=None)
    expected = librosa.feature.mfcc(S=decibels, n_mfcc=40).T
    np.testing.assert_allclose(Mfcc(model.filters).feed(SPEECH), expected, atol=2e-3)


@given(cuts)
def test_features_ignore_block_size(model, at):
    def features(blocks):
        mfcc, level = Mfcc(model.filters), RelativeLevel(model.filters)
        return np.concatenate([level.feed(mfcc.feed(block)) for block in blocks])

    np.testing.assert_allclose(features(np.split(SPEECH, at)), features([SPEECH]), atol=1e-4)


def test_features_ignore_gain_from_the_first_frame(model):
    loud, quiet = (
        RelativeLevel(model.filters).feed(Mfcc(model.filters).feed(SPEECH * gain))
        for gain in (1, 30)
    )
    np.testing.assert_allclose(loud, quiet, atol=1e-2)


@given(cuts)
def test_gate_passes_the_same_samples_whatever_the_blocks(at):
    def passed(blocks):
        gate, positions = Gate(), []
        for part in [*itertools.chain(*map(gate.feed, blocks)), *gate.finish()]:
            np.testing.assert_array_equal(part.samples, SPEECH[part.start :][: len(part.samples)])
            positions += [*range(part.start, part.start + len(part.samples)), *[None] * part.closes]
        return positions

    assert passed(np.split(SPEECH, at)) == passed([SPEECH])


def test_gate_opens_before_a_quiet_word_and_not_for_silence():
    audio = np.concatenate([np.zeros(3 * RATE, np.float32), SPEECH / 30])
    onset = np.flatnonzero(abs(audio) > 0.002)[0]
    assert 2.5 * RATE < Gate().feed(audio)[0].start < onset - 0.1 * RATE


@given(st.lists(st.integers(1, 30), min_size=1))
def test_tape_keeps_its_last_rows(sizes):
    tape = Tape(keep=20)
    for size in sizes:
        tape.append(np.arange(tape.end, tape.end + size, dtype=float))
        first = max(0, tape.end - 20)
        assert tape[first : tape.end].tolist() == list(range(first, tape.end))


def test_pitch_follows_a_glide_from_80_to_900_hz():
    hertz = np.geomspace(80, 900, 3 * RATE)
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    found = without_jumps(pitch(sum(np.sin(k * phase) / k for k in range(1, 9))))
    np.testing.assert_allclose(
        found, hertz[MARGIN + PITCH_STEP // 2 :: PITCH_STEP][: len(found)], rtol=0.03
    )
    assert len(found) == 148


def test_creak_has_no_pitch_rather_than_its_first_formant():
    pulses, t = np.zeros(2 * RATE), np.arange(RATE // 20) / RATE
    pulses[np.random.default_rng(0).integers(100, 500, 50).cumsum()] = 1
    creak = np.convolve(pulses, np.sin(2 * np.pi * 700 * t) * np.exp(-np.pi * 60 * t))
    assert not (pitch(creak) > 400).any()


@pytest.mark.parametrize(
    ("phone", "f1", "f2"), [("i", 350, 2400), ("ɑ", 800, 1300), ("ɔ", 600, 900)]
)
def test_formants_of_a_built_vowel(phone, f1, f2):
    harmonics = np.arange(120, 5000, 120)
    gains = np.prod(
        [f**2 / abs(f**2 - harmonics**2 + 90j * harmonics) for f in (f1, f2, 2900, 3700, 4500)],
        axis=0,
    )
    vowel = (gains / harmonics) @ np.sin(
        2 * np.pi * harmonics[:, None] * np.arange(RATE // 5) / RATE
    )
    assert formants(vowel, 120, phone) == pytest.approx((f1, f2), rel=0.07)
