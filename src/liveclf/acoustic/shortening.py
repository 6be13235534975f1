"""Leave the middle of pauses and held sounds out of a window, since the checker pays by length."""

import math

import numpy as np

from liveclf.acoustic.hearing import Heard, Hearing
from liveclf.acoustic.tokens import BLANK, SILENCE
from liveclf.units import Ints

_PAUSE_STEPS = 5  # that are kept of a pause
_WHOLE_STEPS, _SHARE_BEYOND = 3, 0.4  # a sound keeps this many steps, and this share of the rest
_CHANGING = -1  # in the place of a phone, for a step that holds several
_NEVER = -20.0  # a log probability


def _kept_of(phone: int, length: int) -> Ints:
    """Of a run of steps that all hold that phone."""
    steps = np.arange(length)
    if phone == _CHANGING:
        return steps
    if phone == SILENCE:
        # Its edges may hold a faint sound that the CNN missed.
        return steps[(2 * steps < _PAUSE_STEPS) | (steps >= length - _PAUSE_STEPS // 2)]
    count = min(length, math.ceil(_WHOLE_STEPS + (length - _WHOLE_STEPS) * _SHARE_BEYOND))
    return (2 * np.arange(count) + 1) * length // (2 * count)


def kept_steps(hearing: Hearing, steps: range) -> Ints:
    """Counted from the first of `steps`, which is always kept."""
    size = hearing.frames_per_step
    frames = hearing.frames[steps.start * size : steps.stop * size].argmax(axis=1).reshape(-1, size)
    phones = np.where((frames == frames[:, :1]).all(axis=1), frames[:, 0], _CHANGING)
    starts = np.flatnonzero(np.diff(phones, prepend=_CHANGING - 1))
    lengths = np.diff(starts, append=len(phones))
    runs = zip(starts, lengths, strict=True)
    return np.unique(np.hstack([0, *(at + _kept_of(phones[at], length) for at, length in runs)]))


def restored(heard: Heard, kept: Ints) -> Heard:
    """What was heard in the `kept` steps, with each step that was left out put back.

    Such a step goes on as the one before it ended, and adds no token.
    """
    steps = np.arange(kept[-1] + 1)
    before = np.searchsorted(kept, steps, "right") - 1
    is_left_out = kept[before] != steps
    frames = heard.frames.reshape(len(kept), -1, heard.frames.shape[1])[before]
    frames[is_left_out] = frames[is_left_out, -1:]
    tokens = heard.tokens[before]
    # A blank between two steps of one token would make two of it.
    goes_on = np.diff(heard.tokens.argmax(axis=1), append=-1) == 0
    is_blank = is_left_out & ~goes_on[before]
    tokens[is_blank] = _NEVER
    tokens[is_blank, BLANK] = 0
    return Heard(tokens, frames.reshape(-1, heard.frames.shape[1]))
