"""What the rest of liveclf asks of a recogniser. Times are seconds into the audio that it heard."""

from dataclasses import dataclass
from typing import Protocol

from liveclf.units import Floats


@dataclass(frozen=True)
class WrittenWord:
    text: str
    """With its capitals and punctuation."""
    start: float
    end: float
    log_p: float
    """Of these letters, after the words before them."""

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Reading(Protocol):
    """What a recogniser made of one passage."""

    words: list[WrittenWord]

    def log_p(self, text: str, at: int, start: float, end: float) -> float:
        """That it would write `text` between those times, after its first `at` words."""
        ...


class Recogniser(Protocol):
    fingerprint: str

    def encode(self, samples: Floats) -> Floats:
        """Nearly all of the work, so the result is worth keeping until a recording is done."""
        ...

    def read(self, encoded: Floats) -> Reading: ...
