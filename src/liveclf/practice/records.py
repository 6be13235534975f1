"""One row of a learner's history, as it is stored and exported."""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import get_args

from liveclf.events import Verdict
from liveclf.lexicon.language import LANGUAGES
from liveclf.lexicon.phones import PHONES

_PHONE = "|".join(PHONES)
_MARK = re.compile(rf"\+(?:{_PHONE})|({_PHONE})(?:→(∅|{_PHONE}))?")


@dataclass(frozen=True)
class Sound:
    """One phone of an attempt."""

    phone: str
    heard: str
    """The phone itself, its replacement, or "" if it was left out."""
    verdict: str


@dataclass(frozen=True)
class Record:
    """A sentence has a row of its own, and then one for each word that was spoken."""

    time: str
    """The learner's local time, with its offset from UTC."""
    learner: str
    lang: str
    word: str
    """Or the sentence."""
    verdict: str
    error_p: float | None = None
    error: str | None = None
    phones: str | None = None
    """As in "w→v ɛ t +s"."""
    sound: str | None = None
    """The phone that the feedback was about. Format 1 does not have it."""
    sentence: str | None = None
    """The one in which this word was said."""
    accuracy: float | None = None
    """Of a whole sentence."""

    def __post_init__(self) -> None:
        try:
            datetime.fromisoformat(self.time)
        except ValueError:
            raise ValueError(f"the time {self.time!r} is not like 2027-01-02T15:55:14") from None
        if self.lang not in LANGUAGES:
            raise ValueError(f"the language {self.lang!r} is unknown")
        if self.verdict not in get_args(Verdict):
            raise ValueError(f"the verdict {self.verdict!r} is not right, wrong or unsure")
        if not all(map(_MARK.fullmatch, f"{self.phones or ''} {self.sound or ''}".split())):
            raise ValueError(f"the sounds of {self.word!r} are garbled")

    @property
    def moment(self) -> float:
        """For sorting."""
        time = datetime.fromisoformat(self.time)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()

    @property
    def day(self) -> date:
        return datetime.fromisoformat(self.time).date()

    @property
    def added(self) -> list[str]:
        return [mark[1:] for mark in (self.phones or "").split() if mark.startswith("+")]

    def sounds(self) -> Iterator[Sound]:
        """The verdict on each phone. Nothing, if it is not known which one was at fault."""
        marks = (self.phones or "").split()
        is_explained = self.sound or any(mark not in PHONES for mark in marks)
        if self.verdict != "right" and not is_explained:
            return
        for mark in marks:
            if (match := _MARK.fullmatch(mark)) and (phone := match[1]):
                heard = (match[2] or phone).strip("∅")
                # Where the phone occurs twice, a mark on either tells which one was meant.
                is_blamed = phone == self.sound and not any(
                    other.startswith(f"{phone}→") for other in marks
                )
                yield Sound(phone, heard, self.verdict if heard != phone or is_blamed else "right")


COLUMNS = tuple(field.name for field in dataclasses.fields(Record))


def attempts(records: Iterable[Record]) -> list[Record]:
    """Those at a whole prompt, without the rows for a sentence's words."""
    return [record for record in records if not record.sentence]


def now() -> datetime:
    return datetime.now().astimezone()
