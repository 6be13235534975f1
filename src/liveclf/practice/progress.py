"""What a history says: how each sound, word and error has gone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from liveclf.practice.records import Record, attempts

Trend = Literal["better", "worse", "steady"]

_RECENT_TRIES = 5  # that decide how strong a word is
_RECENT_SOUNDS = 12  # that decide how weak a sound is
_CREDIT = {"right": 1.0, "unsure": 0.5, "wrong": 0.0}
UNTRIED_WEAKNESS = 0.2
"""A sound counts as having had one more try, which went this badly."""
_LEAST_FOR_TREND = 3  # tries, both before and after
_TREND_FROM = 0.2  # change in the share that was right


@dataclass(frozen=True)
class Tally:
    right: int
    tries: int

    @classmethod
    def of(cls, verdicts: Iterable[str]) -> Tally:
        counts = Counter(verdicts)
        return cls(counts["right"], counts.total())

    @property
    def share(self) -> float:
        return self.right / self.tries

    def __str__(self) -> str:
        return f"{self.right}/{self.tries}"


def trend(before: Tally, after: Tally) -> Trend | None:
    """None if there are too few tries to tell."""
    if min(before.tries, after.tries) < _LEAST_FOR_TREND:
        return None
    if abs(after.share - before.share) < _TREND_FROM:
        return "steady"
    return "better" if after.share > before.share else "worse"


def trend_by_day(tries: Sequence[tuple[date, str]]) -> Trend | None:
    """The later half of the days against the earlier half."""
    if not (days := sorted({day for day, _ in tries})):
        return None
    middle = days[len(days) // 2]
    return trend(
        Tally.of(verdict for day, verdict in tries if day < middle),
        Tally.of(verdict for day, verdict in tries if day >= middle),
    )


@dataclass(frozen=True)
class SoundProgress:
    phone: str
    tries: list[tuple[date, str]]
    """The day and verdict of each, oldest first."""

    @property
    def total(self) -> Tally:
        return Tally.of(verdict for _, verdict in self.tries)

    @property
    def days(self) -> dict[date, Tally]:
        verdicts: dict[date, list[str]] = {}
        for day, verdict in self.tries:
            verdicts.setdefault(day, []).append(verdict)
        return {day: Tally.of(verdicts[day]) for day in sorted(verdicts)}

    @property
    def trend(self) -> Trend | None:
        return trend_by_day(self.tries)

    @property
    def weakness(self) -> float:
        """From 0 to 1, by its latest tries."""
        misses = [1 - _CREDIT[verdict] for _, verdict in self.tries[-_RECENT_SOUNDS:]]
        return (sum(misses) + UNTRIED_WEAKNESS) / (len(misses) + 1)


@dataclass(frozen=True)
class WordProgress:
    lang: str
    word: str
    verdicts: list[str]
    """Oldest first."""

    @property
    def strength(self) -> float:
        recent = self.verdicts[-_RECENT_TRIES:]
        return sum(_CREDIT[verdict] for verdict in recent) / len(recent)


@dataclass(frozen=True)
class ErrorProgress:
    error: str
    times: int
    words: list[str]
    last: str


def by_language(records: Iterable[Record]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record.lang, []).append(record)
    return groups


def by_sound(records: Iterable[Record]) -> list[SoundProgress]:
    """Weakest first. The records are of one language."""
    tries: dict[str, list[tuple[date, str]]] = {}
    for record in records:
        day = record.day
        for sound in record.sounds():
            tries.setdefault(sound.phone, []).append((day, sound.verdict))
    sounds = [SoundProgress(*item) for item in tries.items()]
    return sorted(sounds, key=lambda sound: -sound.weakness)


def by_word(records: Iterable[Record]) -> list[WordProgress]:
    """Weakest first."""
    verdicts: dict[tuple[str, str], list[str]] = {}
    for record in attempts(records):
        verdicts.setdefault((record.lang, record.word), []).append(record.verdict)
    words = [WordProgress(*key, its) for key, its in verdicts.items()]
    return sorted(words, key=lambda word: word.strength)


def by_error(records: Iterable[Record]) -> list[ErrorProgress]:
    """Commonest first."""
    groups: dict[str, list[Record]] = {}
    for record in records:
        if record.error:
            groups.setdefault(record.error, []).append(record)
    errors = [
        ErrorProgress(name, len(rows), words_of(rows), rows[-1].day.isoformat())
        for name, rows in groups.items()
    ]
    return sorted(errors, key=lambda error: -error.times)


def by_slip(records: Iterable[Record]) -> dict[tuple[str, str], list[Record]]:
    """The wrong words in which each phone was heard as each other, commonest first.

    For a sound that was added, the first of the pair is "".
    """
    groups: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        for sound in record.sounds():
            if sound.verdict == "wrong":
                groups.setdefault((sound.phone, sound.heard), []).append(record)
        for added in record.added if record.verdict == "wrong" else ():
            groups.setdefault(("", added), []).append(record)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def words_of(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(record.word for record in records))
