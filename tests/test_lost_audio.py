"""Losses are found by the clock, on made-up timings of the kinds that sound systems give."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveclf.audio.clock import Clock
from liveclf.audio.ring import Ring

RATE = 1000
BLOCK = 20


def capture(stalls=(), buffer=0.1, keeps="newest", tells=False, seconds=12, jitter=0.0, pace=1.0):
    """Each sample holds its own number. Returns them as saved, with -1 where they were lost.

    During a stall, given as (start, length), the system holds `buffer` seconds and drops the rest.
    """
    rng = np.random.default_rng(0)
    ring = Ring(seconds * RATE * 2, 1)
    clock = Clock(RATE, ring)
    arrival = 0.0
    dropped = False
    for first in range(0, seconds * RATE, BLOCK):
        ready = (first + BLOCK) / RATE / pace
        start, length = next(((s, n) for s, n in stalls if s < ready <= s + n), (ready, 0))
        age = start + length - ready if keeps == "newest" else ready - start
        if age > buffer:
            dropped = True
            continue
        arrival = max(arrival + 0.0002, start + length + rng.uniform(0, jitter))
        samples = np.arange(first, first + BLOCK, dtype=np.int16)[:, None]
        clock.add(samples, 500 + arrival, tells and dropped)
        dropped = False
    clock.flush()
    pieces = [np.full(p, -1) if isinstance(p, int) else p[:, 0] for p in ring.drain()]
    return np.concatenate(pieces)


def shifts(saved):
    """How many milliseconds each sample lies from its true place."""
    return np.abs(saved - np.arange(len(saved)))[saved >= 0]


@pytest.mark.parametrize(
    ("keeps", "tells"), [("newest", False), ("newest", True), ("oldest", True)]
)
@given(length=st.floats(0.2, 4), jitter=st.floats(0, 0.016))
def test_a_loss_gets_its_true_length_and_place(keeps, tells, length, jitter):
    saved = capture([(3, length)], keeps=keeps, tells=tells, jitter=jitter)
    assert np.count_nonzero(saved < 0) == pytest.approx((length - 0.1) * RATE, abs=BLOCK + 10)
    assert shifts(saved).max() <= 10


def test_only_the_backlog_is_misplaced_if_the_system_hides_where_it_dropped_audio():
    saved = capture([(3, 0.6)], keeps="oldest")
    assert np.count_nonzero(shifts(saved) > 2) <= 0.1 * RATE


@given(
    stalls=st.lists(st.tuples(st.floats(1, 7), st.floats(0.05, 4)), max_size=4),
    jitter=st.floats(0, 0.08),
)
def test_a_backlog_that_arrives_late_is_no_loss(stalls, jitter):
    saved = capture(stalls, buffer=10, jitter=jitter)
    assert saved.tolist() == list(range(12 * RATE))


@pytest.mark.parametrize("pace", [0.997, 1.003])
def test_a_device_whose_clock_drifts_gets_no_gaps(pace):
    assert capture(seconds=30, pace=pace).tolist() == list(range(30 * RATE))


@pytest.mark.parametrize("tells", [False, True])
def test_two_losses_in_one_second_are_kept_apart(tells):
    assert shifts(capture([(3, 0.4), (3.7, 0.3)], tells=tells)).max() <= 5


def test_a_stream_that_keeps_losing_audio_keeps_its_length():
    saved = capture([(1 + n / 2, 0.2) for n in range(30)], seconds=20)
    assert shifts(saved).max() <= 10
    assert len(saved) == pytest.approx(20 * RATE, abs=10)


def test_a_loss_just_before_the_end_is_found():
    assert shifts(capture([(11, 0.6)])).max() <= 5


def test_a_loss_too_short_to_show_on_the_clock_is_a_gap_if_the_system_tells():
    assert np.count_nonzero(capture([(3, 0.13)], tells=True) < 0) == pytest.approx(BLOCK, abs=2)


def test_the_present_moment_is_not_set_back_by_a_backlog():
    clock = Clock(RATE, Ring(RATE, 1))
    block = np.zeros((100, 1), np.int16)
    clock.add(block, 50.1)
    clock.add(block, 50.9)
    assert clock.audio_time(51) == pytest.approx(1)
