"""A recording as the page knows it: named records, of which only the changed ones are sent."""

import itertools
from collections.abc import Iterator

from liveclf.recording import bids
from liveclf.recording.annotation import Annotation
from liveclf.recording.edits import WordId
from liveclf.review.items import Item

Record = dict[str, object]

_WORD_FIELDS = (
    "form voice register error f0_median_hz intensity_db vowel vowel_duration f1_hz f2_hz "
    "unmeasured phones"
).split()
# Shared by all recordings, so that a page never takes one opening of a recording for another.
_revisions = itertools.count(1)


def key_of(word: WordId) -> str:
    return f"item {word.start} {word.end} {word.label}"


def item_record(item: Item) -> Record:
    row = bids.word_row(item.said) if item.said else {}
    return {
        "type": "item",
        "id": item.id,
        "kind": item.kind,
        "state": item.state,
        "confidence": item.confidence,
        **item.place._asdict(),
        **{name: row[name] for name in _WORD_FIELDS if name in row},
    }


def timeline_records(annotation: Annotation) -> Iterator[tuple[str, Record]]:
    for utterance in annotation.utterances:
        record: Record = {
            "type": "utterance",
            "start": utterance.start,
            "end": utterance.end,
            "voice": utterance.voice,
            "register": utterance.register,
            "status": annotation.utterance_status.get(utterance.start, "predicted"),
            "text": utterance.text,
            "text_times": utterance.text_times,
        }
        yield f"utterance {utterance.start}", record
    stretches = [
        *(("block", span.start, span.end, span.name) for span in annotation.blocks),
        *(("excluded", span.start, span.end, span.name) for span in annotation.excluded),
        *(("note", gap.start, gap.end, "lost audio") for gap in annotation.gaps),
        *(("note", note.start, note.start, note.text or "marker") for note in annotation.notes),
        *(("note", fault.start, fault.start, fault.message) for fault in annotation.faults),
    ]
    for kind, start, end, label in stretches:
        yield f"{kind} {start} {label}", {"type": kind, "start": start, "end": end, "label": label}


class Records:
    """Remembers at which revision each record last changed."""

    def __init__(self) -> None:
        self._first = self.revision = next(_revisions)
        self._records: dict[str, Record | None] = {}
        self._changed_at: dict[str, int] = {}

    def replace(self, records: dict[str, Record]) -> None:
        revision = next(_revisions)
        for key, record in (dict.fromkeys(self._records) | records).items():
            if record != self._records.get(key):
                self._records[key] = record
                self._changed_at[key] = self.revision = revision

    def knows(self, revision: int) -> bool:
        return self._first <= revision <= self.revision

    def since(self, revision: int) -> dict[str, Record | None]:
        """None stands for a record that is gone."""
        return {key: self._records[key] for key, at in self._changed_at.items() if at > revision}
