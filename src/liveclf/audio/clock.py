"""Find the audio that a sound system lost, by comparing the captured frames with the clock.

Windows drops audio without saying how much, or without saying so at all. A block that comes late
proves nothing yet, since a backlog may follow it. So late blocks are held: if the stream catches
up, nothing was lost, and if it stays behind by a steady amount, that amount was.
"""

import math
import threading
from collections import deque
from dataclasses import dataclass

from liveclf.audio.ring import Pcm, Ring

_ON_TIME_SECONDS = 0.03  # twice the tick of Windows' scheduler
_DRIFT = 0.005  # seconds a second by which a device's own clock may run slow
_WATCHED_SECONDS = 1.0
_PARTS = 4  # of the watched time, each of which must show the same delay
_STEADY_SECONDS = 0.015  # by which those delays may differ
_LONGEST_HOLD_SECONDS = 5.0  # for a stream that keeps losing audio, and so is never steady
_SHORTEST_GAP_SECONDS = 0.001  # what events' times can show


@dataclass
class _Block:
    samples: Pcm
    arrival: float
    lag: float
    """Its arrival, less the length of the audio up to its end."""
    follows_loss: bool


class Clock:
    """Passes blocks and losses on to a ring. All moments are seconds on one steady clock."""

    def __init__(self, rate: int, ring: Ring) -> None:
        self._rate = rate
        self._ring = ring
        self._frames = 0  # those held and those lost too
        self._usual_lag = math.inf  # of a block that comes on time
        self._last_on_time = 0.0
        self._held: deque[_Block] = deque()
        self._lock = threading.Lock()  # contested only when a stream is given up

    def audio_time(self, moment: float) -> float:
        """Where in the audio that moment lies. This runs on through a fault."""
        return max(0.0, moment - self._usual_lag)

    def add(self, samples: Pcm, arrival: float, overflowed: bool = False) -> None:
        """`overflowed` is the sound system's word that audio is missing just before this block."""
        with self._lock:
            self._frames += len(samples)
            lag = arrival - self._frames / self._rate
            self._held.append(_Block(samples.copy(), arrival, lag, overflowed))
            if self._is_on_time(self._held[-1]):
                self._release(len(self._held))
            elif self._stays_behind():
                self._insert_loss()

    def lose(self, seconds: float) -> None:
        """For a loss whose length is known."""
        with self._lock:
            self._release(len(self._held))
            self._lose(seconds)

    def lose_until(self, moment: float) -> None:
        """For a stream that had stopped."""
        self.flush()
        self.lose(self.audio_time(moment) - self._frames / self._rate)

    def flush(self) -> None:
        """No more blocks will come, so the held ones are judged as they are."""
        with self._lock:
            if self._held_seconds() > _WATCHED_SECONDS / _PARTS:  # a backlog comes faster
                self._insert_loss()
            self._release(len(self._held))

    def _is_on_time(self, block: _Block) -> bool:
        return block.lag - self._usual_lag <= _ON_TIME_SECONDS

    def _held_seconds(self) -> float:
        return self._held[-1].arrival - self._held[0].arrival if self._held else 0.0

    def _stays_behind(self) -> bool:
        if self._held_seconds() < _WATCHED_SECONDS:
            return False
        lowest = [math.inf] * _PARTS  # the least lag in each part, newest first
        for block in reversed(self._held):
            part = int((self._held[-1].arrival - block.arrival) / _WATCHED_SECONDS * _PARTS)
            if part >= _PARTS:
                break
            lowest[part] = min(lowest[part], block.lag)
        if math.inf in lowest:  # held up again, so a backlog may be on its way
            return False
        if self._held_seconds() > _LONGEST_HOLD_SECONDS:
            return lowest[0] > lowest[-1] - _STEADY_SECONDS
        return max(lowest) - min(lowest) <= _STEADY_SECONDS

    def _insert_loss(self) -> None:
        """Where the sound system says that it lies, or else before the first late block."""
        place = next((n for n, block in enumerate(self._held) if block.follows_loss), 0)
        self._held[place].follows_loss = True
        self._release(place + 1)
        # Blocks that are still late may follow a second loss.
        on_time = [n for n, block in enumerate(self._held, 1) if self._is_on_time(block)]
        self._release(max(on_time, default=0))

    def _release(self, count: int) -> None:
        for _ in range(count):
            block = self._held[0]
            if block.follows_loss:
                self._lose(min(later.lag for later in self._held) - self._usual_lag)
            self._ring.write(self._held.popleft().samples)
            if self._is_on_time(block):
                drift = _DRIFT * (block.arrival - self._last_on_time)
                self._usual_lag = min(block.lag, self._usual_lag + drift)
                self._last_on_time = block.arrival

    def _lose(self, seconds: float) -> None:
        """Before the held blocks."""
        frames = round(max(seconds, _SHORTEST_GAP_SECONDS) * self._rate)
        self._ring.lose(frames)
        self._frames += frames
        for block in self._held:
            block.lag -= frames / self._rate
