"""A recording's events with its markers applied: blocks, struck words and excluded stretches."""

import bisect
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from liveclf.events import (
    Alert,
    Event,
    Gap,
    Marker,
    MarkerKind,
    NearMiss,
    Register,
    Utterance,
    Word,
)
from liveclf.recording.transcribed import current_events

BASELINE_BLOCK = "baseline"
REGISTER_NAMES: dict[str, Register] = {
    "infant": "infant",
    "ids": "infant",
    "cds": "infant",
    "adult": "adult",
    "ads": "adult",
}
Status = Literal["predicted", "struck", "excluded", "corrected", "checked"]


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    name: str
    register: Register | None = None
    """As a person declared it."""


@dataclass(frozen=True)
class Said:
    """One word, as liveclf or a person placed it."""

    start: float
    end: float
    word: str
    status: Status
    measured: Word | None
    first_place: tuple[float, float, str] | None = None
    """Of a corrected word: its times and label before any edit."""
    is_judged: bool = True
    """False if the recording's model is gone. Its `error_p` then means nothing."""

    @property
    def counts(self) -> bool:
        return self.status not in ("struck", "excluded")

    def is_same(self, other: Said | Word) -> bool:
        """Whether the two stand for one word that was said once."""
        return self.word == other.word and self.start < other.end and other.start < self.end


class Annotation:
    def __init__(self, events: Iterable[Event], seconds: float | None, version: int = 2) -> None:
        """`seconds` is the audio's length, if that is known. `version` is the folder's format."""
        in_order = list(events)
        self.markers = [e for e in in_order if isinstance(e, Marker)]
        events = sorted(in_order, key=lambda event: event.start)
        last = max((getattr(event, "end", event.start) for event in events), default=0.0)
        self.seconds: float = last if seconds is None else seconds
        self.blocks = self._blocks(keep_whole=version > 1)
        self.excluded = _joined([*self._excluded(), *self._taken_out()])
        self.gaps = [e for e in events if isinstance(e, Gap)]
        self.alerts = [e for e in events if isinstance(e, Alert)]
        # Which channel a file was read from is news, but no fault.
        self.faults = [
            a for a in self.alerts if not a.code.endswith("-over") and a.code != "channel-chosen"
        ]
        self.near_misses = [e for e in events if isinstance(e, NearMiss)]
        self.utterances = [e for e in events if isinstance(e, Utterance)]
        self.is_transcribed = any(u.text is not None for u in self.utterances)
        self.utterance_status: dict[float, Status] = {}
        """By their starts, the utterances that a person has checked or corrected."""
        self.voice_corrected: set[float] = set()
        """The starts of those whose voice a person changed."""
        self.removed: list[Said] = []
        """The words and near misses that a person turned down afterwards."""
        struck = {
            (m.start, m.text): m.kind == "strike"
            for m in self.markers
            if m.kind in ("strike", "unstrike")
        }
        self.words = []
        for word in (e for e in events if isinstance(e, Word)):
            status: Status = "excluded" if self.is_excluded(word) else "predicted"
            status = "struck" if struck.get((word.start, word.word)) else status
            self.words.append(Said(word.start, word.end, word.word, status, word))

    @classmethod
    def read(cls, events: Path, seconds: float | None, version: int) -> Annotation:
        return cls(current_events(events), seconds, version)

    def _blocks(self, keep_whole: bool) -> list[Span]:
        """A baseline is a block where no other runs. In format 1, it interrupted any block."""
        changes: list[tuple[float, str, Register | None]] = []
        current: tuple[str, Register | None] = ("", None)
        for marker in sorted(self.markers, key=lambda marker: marker.start):
            if marker.kind == "block":
                current = marker.text, marker.register
            elif keep_whole and current[0]:
                continue
            if marker.kind in ("block", "baseline-end"):
                changes.append((marker.start, *current))
            elif marker.kind == "baseline":
                changes.append((marker.start, BASELINE_BLOCK, "adult"))
        ends = [*(change[0] for change in changes[1:]), self.seconds]
        return [
            Span(start, max(start, end), name, register)
            for (start, name, register), end in zip(changes, ends, strict=False)
            if name
        ]

    def _excluded(self) -> list[Span]:
        spans = []
        since = None
        markers = sorted(self.markers, key=lambda marker: marker.start)
        for marker in (*markers, Marker(self.seconds, "include")):
            if marker.kind == "exclude" and since is None:
                since = marker.start
            elif marker.kind == "include" and since is not None:
                spans.append(Span(since, max(since, marker.start), "excluded"))
                since = None
        return spans

    def _standing(self, kind: MarkerKind, undoing: MarkerKind) -> list[Marker]:
        """The markers of that kind which were not taken back."""
        last = {(m.start, m.text): m for m in self.markers if m.kind in (kind, undoing)}
        return [marker for marker in last.values() if marker.kind == kind]

    def _taken_out(self) -> list[Span]:
        """Utterances that were excluded after they had been heard."""
        ends = [marker.start for marker in self.markers if marker.kind == "take-out-end"]
        return [
            Span(m.start, min((e for e in ends if e > m.start), default=self.seconds), "excluded")
            for m in self._standing("take-out", "put-back")
        ]

    @property
    def ticks(self) -> list[Marker]:
        """The words that were ticked as missed."""
        return self._standing("missed", "unmissed")

    @property
    def notes(self) -> list[Marker]:
        """A word that was ticked as missed has no boundaries yet, so it is one of them."""
        notes = [marker for marker in self.markers if marker.kind == "note"]
        for tick in self.ticks:
            notes.append(Marker(tick.start, "note", f"missed: {tick.text}"))
        return sorted(notes, key=lambda note: note.start)

    def uncovered_near_misses(self) -> list[NearMiss]:
        """Those that no word or excluded stretch has since covered."""
        words = [Span(said.start, said.end, said.word) for said in self.words]
        return [
            miss
            for miss in self.near_misses
            if not (self.is_excluded(miss) or span_at(words, (miss.start + miss.end) / 2))
        ]

    def is_excluded(self, item: Word | Utterance | NearMiss | Said) -> bool:
        return span_at(self.excluded, (item.start + item.end) / 2) is not None

    def is_taken_out(self, utterance: Utterance) -> bool:
        return any(span.start == utterance.start for span in self._taken_out())

    def overlaps_excluded(self, utterance: Utterance) -> bool:
        return any(
            span.start < utterance.end and utterance.start < span.end for span in self.excluded
        )

    def status_of(self, utterance: Utterance) -> Status:
        if self.is_excluded(utterance):
            return "excluded"
        return self.utterance_status.get(utterance.start, "predicted")

    def block_name(self, seconds: float) -> str:
        block = span_at(self.blocks, seconds)
        return block.name if block else ""


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and span.start < joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end), span.name)
        else:
            joined.append(span)
    return joined


def declared_register(block: str) -> Register | None:
    """A block declares its register by ending in it, as "toys infant" does."""
    return REGISTER_NAMES.get(re.split(r"[\W_]+", block.lower().strip(" )]."))[-1])


def span_at(spans: list[Span], seconds: float) -> Span | None:
    i = bisect.bisect_right(spans, seconds, key=lambda span: span.start) - 1
    return spans[i] if i >= 0 and seconds <= spans[i].end else None
