"""Play a file at the pace of real time, or a multiple of it, for the dashboard."""

import time
from collections.abc import Generator
from threading import Event as Flag

import numpy as np

from liveclf.audio.files import AudioFile
from liveclf.audio.source import Item

SPEEDS = (0.5, 1, 2, 4, 8, 32, 128)
_TICK_SECONDS = 0.03


class Paced:
    """Another thread may set `paused` and `speed`."""

    def __init__(self, file: AudioFile) -> None:
        self._file = file
        self.seconds = file.seconds
        self.name = file.name
        self.rate = file.rate
        self.channel = file.channel
        self.paused = False
        self.speed = 1.0

    def read(self, stop: Flag) -> Generator[Item]:
        due = time.monotonic()
        for item in self._file.read(stop):
            if not isinstance(item, np.ndarray):
                yield item
                continue
            while len(item):
                due = max(due + _TICK_SECONDS, time.monotonic())
                if stop.wait(due - time.monotonic()):
                    return
                if not self.paused:
                    size = round(_TICK_SECONDS * self.speed * self.rate)
                    yield item[:size]
                    item = item[size:]
