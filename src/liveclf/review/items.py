"""What a person goes through in a recording: its words, near misses and ticks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from liveclf.recording.annotation import Annotation, Said, Status
from liveclf.recording.draft import word_id
from liveclf.recording.editor import Editor
from liveclf.recording.edits import RemoveWord, WordEdit, WordId
from liveclf.recording.textgrid import Interval, interval

Kind = Literal["word", "near miss", "tick", "added"]
State = Literal["open", "accepted", "corrected", "rejected", "excluded"]

TICK_SECONDS = 8
"""How long after a word its tick may come."""
_STATES: dict[Status, State] = {
    "predicted": "open",
    "checked": "accepted",
    "corrected": "corrected",
    "struck": "rejected",
    "excluded": "excluded",
}


@dataclass(frozen=True)
class Item:
    id: WordId
    kind: Kind
    state: State
    place: Interval
    """A tick has no length until a person has placed its word."""
    confidence: float | None = None
    """As it was predicted."""
    said: Said | None = None


def items_of(editor: Editor) -> dict[WordId, Item]:
    """In order of time."""
    annotation = editor.folder.annotation
    origins = _origins(editor.predicted)
    # Whoever vouches for a whole recording has passed over what they did not accept.
    undecided: State = "rejected" if editor.folder.manifest.checked else "open"

    def item(word: WordId, state: State, said: Said | None = None) -> Item:
        kind, confidence = origins.get(word, ("added", None))
        place = interval(said.start, said.end, said.word) if said else word
        if state == "corrected" and place == word and kind != "added":
            state = "accepted"
        return Item(word, kind, state, place, confidence, said)

    items = [item(word_id(miss), undecided) for miss in annotation.uncovered_near_misses()]
    dismissed = {edit.word for edit in editor.edits if isinstance(edit, RemoveWord)}
    for tick in _unanswered_ticks(annotation, origins):
        items.append(item(tick, "rejected" if tick in dismissed else undecided))
    for said in (*annotation.removed, *annotation.words):
        items.append(item(word_id(said), _STATES[said.status], said))
    latest = {item.id: item for item in items}
    return {item.id: item for item in sorted(latest.values(), key=lambda item: item.place)}


def _origins(predicted: Annotation) -> dict[WordId, tuple[Kind, float | None]]:
    origins: dict[WordId, tuple[Kind, float | None]] = {}
    for tick in predicted.ticks:
        origins[interval(tick.start, tick.start, tick.text)] = "tick", None
    for miss in predicted.near_misses:
        origins[word_id(miss)] = "near miss", miss.confidence
    for said in predicted.words:
        origins[word_id(said)] = "word", said.measured.confidence if said.measured else None
    return origins


def _unanswered_ticks(
    annotation: Annotation, origins: dict[WordId, tuple[Kind, float | None]]
) -> Iterator[WordId]:
    """A word that a person put in shortly before a tick answers it, and answers no other."""
    ticks = [word for word, (kind, _) in origins.items() if kind == "tick"]
    corrected = {word_id(said): said for said in annotation.words if said.status == "corrected"}
    ticks = [tick for tick in ticks if not corrected.pop(tick, None)]
    for tick in sorted(ticks):
        answers = (
            word
            for word, said in corrected.items()
            if origins.get(word, ("added", None))[0] != "word"
            and said.word == tick.label
            and 0 <= tick.start - said.start <= TICK_SECONDS
        )
        if answer := next(answers, None):
            del corrected[answer]
        else:
            yield tick


def resume_at(editor: Editor, items: dict[WordId, Item]) -> Item | None:
    """The first open one after the word that was edited last, or else the first open one."""
    last = next((e.word.start for e in reversed(editor.edits) if isinstance(e, WordEdit)), 0.0)
    left = [item for item in items.values() if item.state == "open"]
    return min(left, key=lambda item: item.place.start < last, default=None)
