"""Decoding and asking a transducer, on a network whose every choice is planted."""

import math

import numpy as np
import pytest

from liveclf.transcription.transducer import TransducerReading

PIECES = ["▁a", "▁ball", "▁bell", "room", "."]
BLANK = len(PIECES)


class Planted:
    """A frame holds the probabilities of the pieces and the blank. Each moves on by one."""

    pieces = PIECES
    durations = (0, 1, 2)
    frame_seconds = 0.1

    def spell(self, text):
        return {"a": [0], "ball": [1], "bell": [2], "ballroom": [1, 3]}.get(text, [])

    def after(self, state, token):
        return token

    def logits(self, frames, states):
        moves = np.tile([0.0, 1.0, 0.0], (len(frames), 1))
        return np.log(np.hstack([frames, moves]) + 1e-12)[:, None].repeat(len(states), axis=1)


def reading_of(*frames):
    rows = np.zeros((len(frames), BLANK + 1))
    for row, chances in zip(rows, frames, strict=True):
        for piece, p in chances.items():
            row[PIECES.index(piece)] = p
        row[BLANK] = 1 - sum(chances.values())
    return TransducerReading(Planted(), rows)


def test_pieces_become_words_with_their_times_and_probabilities():
    reading = reading_of({}, {"▁a": 1}, {"▁ball": 0.6, "▁bell": 0.2}, {"room": 1}, {}, {".": 1})
    assert [word.text for word in reading.words] == ["a", "ballroom."]
    assert (reading.words[1].start, reading.words[1].end) == pytest.approx((0.2, 0.4))
    assert math.exp(reading.words[1].log_p) == pytest.approx(0.75)


def test_silence_has_no_words():
    assert reading_of({}, {}).words == []


def test_a_word_that_was_not_written_has_the_probability_of_all_its_timings():
    reading = reading_of({"▁a": 1}, {"▁bell": 0.2}, {"▁ball": 0.5, "▁bell": 0.25}, {".": 1})
    # At once, and then anything; or after a blank. The first way, any next piece ends the word.
    assert math.exp(reading.log_p("bell", 1, 0.1, 0.3)) == pytest.approx(0.2 + 0.8 * 0.25)


def test_the_start_of_a_longer_word_is_not_that_word():
    reading = reading_of({"▁ball": 1}, {"room": 0.9}, {".": 1})
    assert math.exp(reading.log_p("ball", 0, 0, 0.2)) == pytest.approx(0.1)
    assert math.exp(reading.log_p("ballroom", 0, 0, 0.2)) == pytest.approx(0.9)


def test_a_word_that_cannot_be_spelt_or_lies_beyond_the_audio_is_impossible():
    reading = reading_of({"▁a": 1}, {})
    assert reading.log_p("球", 0, 0, 0.2) == reading.log_p("ball", 1, 5, 6) == -math.inf
