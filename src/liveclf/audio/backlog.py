"""Live audio that has been captured, and waits in memory to be analysed."""

import queue
from collections.abc import Iterator

import numpy as np

from liveclf.audio.ring import Pcm
from liveclf.audio.source import FULL_SCALE
from liveclf.units import Floats

_PIECE_SECONDS = 2  # long pieces are analysed faster, but hold their events back


class Backlog:
    """Between one thread that puts and one that takes. Each counter has one writer."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._blocks = queue.SimpleQueue[tuple[Pcm, int] | None]()
        self._put = self._taken = self._done = 0

    @property
    def seconds(self) -> float:
        """Of sound that waits or is being analysed. The silence of a gap takes no time."""
        return (self._put - self._done) / self._rate

    def put(self, samples: Floats) -> None:
        """They were captured at 16 bits, and take half the memory when held so."""
        pcm = (samples * FULL_SCALE).astype(np.int16)
        frames = len(pcm) if np.count_nonzero(pcm) else 0
        self._put += frames
        self._blocks.put((pcm, frames))

    def close(self) -> None:
        self._blocks.put(None)

    def pieces(self) -> Iterator[Floats]:
        """Waits for audio, until it is closed and empty."""
        blocks: list[Pcm] = []
        length = 0
        while item := self._blocks.get():
            pcm, frames = item
            blocks.append(pcm)
            length += len(pcm)
            self._taken += frames
            if self._blocks.empty() or length >= _PIECE_SECONDS * self._rate:
                yield np.concatenate(blocks) / FULL_SCALE
                blocks = []
                length = 0
        if blocks:
            yield np.concatenate(blocks) / FULL_SCALE

    def done(self) -> None:
        """The pieces so far have been analysed."""
        self._done = self._taken
