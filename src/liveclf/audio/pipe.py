"""Raw 16-bit mono PCM on standard input."""

import os
import queue
import threading
from collections.abc import Generator

import numpy as np

from liveclf.audio.source import FULL_SCALE, Item

_CHUNK_BYTES = 2**18
_QUEUED_CHUNKS = 16
_POLL_SECONDS = 0.1  # how soon a stop is noticed


class Pipe:
    name = "standard input"
    channel = 1

    def __init__(self, rate: int) -> None:
        self.rate = rate

    def read(self, stop: threading.Event) -> Generator[Item]:
        chunks: queue.Queue[bytes] = queue.Queue(_QUEUED_CHUNKS)

        def pump() -> None:  # on its own thread, because a read cannot be interrupted portably
            try:
                while chunk := os.read(0, _CHUNK_BYTES):
                    chunks.put(chunk)
            finally:
                chunks.put(b"")

        threading.Thread(target=pump, daemon=True).start()
        data = b""
        while not stop.is_set():
            try:
                chunk = chunks.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if not chunk:
                return
            data += chunk
            yield np.frombuffer(data, "<i2", len(data) // 2) / FULL_SCALE
            data = data[len(data) // 2 * 2 :]  # half a sample may be left over
