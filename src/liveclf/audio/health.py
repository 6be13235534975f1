"""Notice a dead, clipping or wrongly chosen input while there is still time to fix it."""

from collections.abc import Iterator

import numpy as np

from liveclf.audio.ring import Pcm
from liveclf.audio.source import FULL_SCALE
from liveclf.events import Alert

CLIPPED = 0.99
"""Of full scale."""
_DEAD = 2  # steps of 16 bits; dither alone reaches this
_DEAD_SECONDS = 2.0
_VOICE = 650  # -34 dB
_OTHER_CHANNEL_LOUDER = 10  # times our peak, or 20 dB
_CLIPPED_SAMPLES = 3  # in one block; fewer may be a click
_REPEAT_SECONDS = 10.0


class Health:
    def __init__(self, name: str, rate: int, channel: int) -> None:
        self._name = name
        self._rate = rate
        self._channel = channel
        self._dead_frames = 0
        self._heard_voice = False
        self._last_raised: dict[str, float] = {}

    def check(self, block: Pcm, now: float) -> Iterator[Alert]:
        """`block` has every channel that is open, and ends at `now`."""
        levels = np.abs(block.astype(np.int32))
        peaks = levels.max(axis=0)
        ours = levels[:, self._channel - 1]
        peak = peaks[self._channel - 1]
        was_dead = self._is_dead()
        self._dead_frames = self._dead_frames + len(block) if peak <= _DEAD else 0
        self._heard_voice |= bool(peak > _VOICE)
        if self._is_dead() and not was_dead:
            advice = "Check its mute switch, and this terminal's permission to use it."
            yield Alert(now, "silent", f"{self._name} sends only silence. {advice}")
        elif was_dead and not self._is_dead():
            yield Alert(now, "silent-over", f"{self._name} sends sound again.")
        clipped = np.count_nonzero(ours > CLIPPED * FULL_SCALE)
        if clipped >= _CLIPPED_SAMPLES and self._is_due("clipping", now):
            yield Alert(
                now, "clipping", f"{self._name} is clipping. Turn its gain down or move it back."
            )
        if (
            not self._heard_voice
            and peaks.max() > max(_VOICE, _OTHER_CHANNEL_LOUDER * peak)
            and self._is_due("channel", now)
        ):
            live = int(peaks.argmax()) + 1
            yield Alert(
                now,
                "channel",
                f"The sound is on channel {live} of {self._name}. Restart with --channel {live}.",
            )

    def _is_dead(self) -> bool:
        return self._dead_frames >= _DEAD_SECONDS * self._rate

    def _is_due(self, code: str, now: float) -> bool:
        if due := now - self._last_raised.get(code, -np.inf) >= _REPEAT_SECONDS:
            self._last_raised[code] = now
        return due
