"""The checker hears less of pauses and held sounds, and its results keep their true times."""

import numpy as np
from helpers import RATE, demo
from hypothesis import given
from hypothesis import strategies as st

from liveclf.acoustic.decoder import Transcript
from liveclf.acoustic.hearing import Heard, Hearing
from liveclf.acoustic.shortening import kept_steps, restored

CLASSES = 4
runs = st.lists(st.tuples(st.integers(0, CLASSES - 1), st.integers(1, 40)), min_size=2, max_size=12)


def hearing_of(runs):
    """Each run is a phone's number and its length in frames."""
    phones = np.repeat(*zip(*runs, strict=True))
    steps = -(-len(phones) // 3)
    frames = np.eye(CLASSES)[np.pad(phones, (0, 3 * steps - len(phones)), "edge")]
    hearing = Hearing(3, steps)
    hearing.append(Heard(np.zeros((steps, CLASSES)), frames))
    return hearing, range(steps)


def without_repeats(numbers):
    return numbers[np.diff(numbers, prepend=-1) != 0].tolist()


def test_a_pause_keeps_its_edges_a_held_sound_a_share_and_a_short_sound_everything():
    hearing, steps = hearing_of([(1, 9), (0, 60), (2, 39), (3, 9)])
    kept = kept_steps(hearing, steps).tolist()
    assert kept[:8] == [0, 1, 2, 3, 4, 5, 21, 22]
    assert kept[8:] == [23, 25, 27, 29, 31, 33, 35, 36, 37, 38]


@given(runs)
def test_no_sound_is_left_out_whole(runs):
    hearing, steps = hearing_of(runs)
    phones = hearing.frames[0 : 3 * len(steps)].argmax(axis=1).reshape(-1, 3)
    kept = kept_steps(hearing, steps)
    assert kept[0] == 0
    assert without_repeats(phones[kept].ravel()) == without_repeats(phones.ravel())


@given(st.lists(st.tuples(st.integers(0, CLASSES - 1), st.integers(1, 4)), min_size=1, max_size=20))
def test_steps_that_are_put_back_change_no_token_and_no_kept_step(steps):
    tokens, gaps = map(np.array, zip(*steps, strict=True))
    kept = np.cumsum(gaps) - gaps[0]
    frames = np.random.default_rng(0).normal(size=(3 * len(kept), CLASSES))
    whole = restored(Heard(np.log(np.eye(CLASSES)[tokens] + 0.01), frames), kept)
    said = [token for token in without_repeats(whole.tokens.argmax(axis=1)) if token]
    assert said == [token for token in without_repeats(tokens) if token]
    np.testing.assert_array_equal(whole.tokens[kept].argmax(axis=1), tokens)
    np.testing.assert_array_equal(
        whole.frames.reshape(-1, 3, CLASSES)[kept].ravel(), frames.ravel()
    )


def test_after_a_long_pause_a_word_lies_where_it_does_in_the_whole_window(model):
    """The synthetic sentence is "I put the cup on the table yesterday"."""
    hiss = np.random.default_rng(0).normal(0, 1e-4, RATE)
    track = model.track_of(np.concatenate([hiss, demo(0.5, 3.0)]).astype(np.float32), "en")
    steps = range(track.hearing.tokens.end)
    whole, short = (model.checker.hear(track, "en", steps, cut) for cut in (False, True))
    assert len(short.encoded.rows) < 0.75 * len(whole.encoded.rows)
    end = 3 * len(steps)
    phones = [window.hearing.frames[0:end].argmax(axis=1) for window in (whole, short)]
    assert np.mean(phones[0] == phones[1]) > 0.9
    written = Transcript(model.checker.decoder, short.encoded, "en", end)
    (cup,) = (at for at, text in written.words().items() if text == "cup")
    assert 170 < written.choices[cup].frame < 215
