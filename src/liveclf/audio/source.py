"""What every audio source gives."""

from collections.abc import Generator
from threading import Event as Flag
from typing import Protocol, runtime_checkable

import numpy as np

from liveclf.events import Alert, Gap
from liveclf.units import Floats

FULL_SCALE = np.float32(32768)
"""What 16-bit samples are divided by to lie from -1 to 1."""
Item = Floats | Gap | Alert
"""Mono samples from -1 to 1, or news about them."""


class Source(Protocol):
    name: str
    rate: int
    channel: int
    """Counted from 1."""

    def read(self, stop: Flag) -> Generator[Item]:
        """Until the audio ends or `stop` is set."""
        ...


@runtime_checkable
class LiveSource(Source, Protocol):
    """One that cannot be made to wait. Its samples are 16-bit values."""

    def now(self) -> float:
        """The present moment on the audio's clock."""
        ...
