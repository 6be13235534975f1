"""When a session is over."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    """Whichever comes first. 0 is no limit, and a sentence counts as one word."""

    words: int = 0
    minutes: float = 0

    def share(self, words: int, seconds: float) -> float:
        """How far along a session is: 1 or more when it is over."""
        by_words = words / self.words if self.words else 0
        by_time = seconds / (60 * self.minutes) if self.minutes else 0
        return max(by_words, by_time)


USUAL_GOAL = Goal(words=20, minutes=10)
NO_GOAL = Goal()
