"""One recording while it is open for review."""

import contextlib
import math
import time
from collections.abc import Iterator
from pathlib import Path

from liveclf.errors import LiveclfError, explain
from liveclf.recording.editor import Editor
from liveclf.recording.edits import EDITS, AddWord, Edit, MoveWord, RemoveWord, WordEdit
from liveclf.recording.manifest import NAME
from liveclf.recording.remeasure import PLAIN_MARK
from liveclf.recording.textgrid import TEXTGRID
from liveclf.recording.transcribed import TRANSCRIBED
from liveclf.review.choices import Choices
from liveclf.review.finder import Times, find_word
from liveclf.review.items import items_of, resume_at
from liveclf.review.records import Record, Records, item_record, key_of, timeline_records
from liveclf.review.sound import Decoded
from liveclf.storage.text import printable

PAUSE_SECONDS = 1.5
"""After so long without a step, the TextGrid and the table are brought up to date."""
_RETRY_SECONDS = 5
_NEVER = math.inf

Stamp = tuple[int, int] | None


def _stamp(path: Path) -> Stamp:
    with contextlib.suppress(OSError):
        stat = path.stat()
        return stat.st_mtime_ns, stat.st_size
    return None


class Sitting:
    """Use it on one thread at a time. Only `audio` may be read from any."""

    def __init__(self, path: Path, model: Path | None) -> None:
        self._path = path
        self._stamps = {name: _stamp(path / name) for name in (TEXTGRID, EDITS, TRANSCRIBED)}
        self._editor = Editor(path, model)
        self._stamps[NAME] = _stamp(path / NAME)
        self.folder = self._editor.folder
        if self.folder.audio and not self.folder.audio.can_seek:
            self.folder.audio = Decoded(self.folder.audio)
        self.audio = self.folder.audio
        self._choices = Choices(self.folder.manifest)
        self._records = Records()
        self._undone: list[list[Edit]] = []
        self._steps_since_checked = 0
        self._troubles: dict[str, str] = {}
        """By what was tried in the background, why it failed."""
        # An earlier sitting may have been killed between a step and its export.
        self._export_at = time.monotonic() + PAUSE_SECONDS if self._editor.can_undo else _NEVER
        self._show()

    @property
    def left(self) -> int:
        return sum(item.state == "open" for item in self._items.values())

    @property
    def is_outdated(self) -> bool:
        """Whether another command has replayed, marked or transcribed the recording."""
        return any(_stamp(self._path / name) != self._stamps[name] for name in (NAME, TRANSCRIBED))

    def view(self, revision: int) -> Record:
        """What a page that has that revision lacks."""
        manifest = self.folder.manifest
        notices = [*self._troubles.values(), *self._audio_notices(), *self.folder.notices]
        view: Record = {
            "revision": self._records.revision,
            "checked": manifest.checked,
            "notices": [printable(notice) for notice in dict.fromkeys(notices)],
        }
        if not self._records.knows(revision):
            revision = 0
            resumed = resume_at(self._editor, self._items)
            forms = manifest.forms()
            view["recording"] = {
                "seconds": self.folder.annotation.seconds,
                "speaker": printable(manifest.speaker or ""),
                "has_audio": self.audio is not None,
                "words": {word: list(forms.get(word, ())) for word in manifest.settings["words"]},
                "plain_mark": PLAIN_MARK,
                "resume_at": resumed and key_of(resumed.id),
            }
        return view | {"records": self._records.since(revision)}

    def _audio_notices(self) -> Iterator[str]:
        if self.audio:
            return
        if name := self.folder.manifest.audio:
            yield f"There is nothing to hear: {self._path / name} is missing or damaged."
        else:
            yield "There is nothing to hear: this recording's audio was not kept."

    def apply(self, edits: list[Edit]) -> None:
        self.follow()
        for edit in edits:
            self._check(edit)
        with self._changing():
            self._editor.apply(*edits)
        self._undone.clear()
        self._steps_since_checked += 1

    def _check(self, edit: Edit) -> None:
        if isinstance(edit, AddWord):
            start, end, _ = edit.word
            label = self._editor.listed(edit.word.label)
            for said in self.folder.annotation.words:
                if said.counts and said.word == label and said.start < end and start < said.end:
                    raise LiveclfError(f"{label!r} is there already. Move that one instead.")
        elif isinstance(edit, WordEdit):
            if not (item := self._items.get(edit.word)):
                raise LiveclfError(f"{edit.word.label!r} was removed in the meantime. Add it anew.")
            if item.place.start == item.place.end and not isinstance(edit, MoveWord | RemoveWord):
                raise LiveclfError(f"{item.place.label!r} has no boundaries yet. Place it first.")

    def find(self, label: str, start: float, end: float) -> Times:
        return find_word(self.folder, self._editor.listed(label), start, end)

    def undo(self) -> Record:
        """Says what was taken back. Marking the recording as checked counts as a step."""
        if self.folder.manifest.checked and not self._steps_since_checked:
            self.set_checked(False)
            return {"edits": [], "unchecked": True}
        with self._changing():
            edits = self._editor.undo()
        if edits:
            self._undone.append(edits)
            self._steps_since_checked = max(0, self._steps_since_checked - 1)
        return {"edits": edits}

    def redo(self) -> Record:
        if not self._undone:
            return {"edits": []}
        with self._changing():
            self._editor.apply(*self._undone[-1])
        self._steps_since_checked += 1
        return {"edits": self._undone.pop()}

    def set_checked(self, checked: bool) -> None:
        self.follow()
        if checked and self.left:
            raise LiveclfError(f"{self.left} word(s) are still open. Accept or reject them first.")
        with self._changing():
            self._editor.set_checked(checked)
        self._stamps[NAME] = _stamp(self._path / NAME)
        self._steps_since_checked = 0

    def follow(self) -> None:
        """Take in what was saved in Praat, or by another liveclf."""
        stamps = self._stamps | {name: _stamp(self._path / name) for name in (TEXTGRID, EDITS)}
        if stamps == self._stamps:
            return
        with self._in_background("read"):
            if self._editor.refresh():
                self._export_at = time.monotonic() + PAUSE_SECONDS
            self._stamps = stamps
            self._show()

    def export_if_due(self) -> None:
        if time.monotonic() >= self._export_at and not self.is_outdated:
            self._export_at = time.monotonic() + _RETRY_SECONDS
            with self._in_background("export"):
                self._export()

    def close(self) -> None:
        try:
            if self._export_at != _NEVER and not self.is_outdated:
                self._export()
        finally:
            if isinstance(self.audio, Decoded):
                self.audio.close()

    def _export(self) -> None:
        with self._changing():
            self._editor.export()
        self._export_at = _NEVER

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        yield
        self._stamps[EDITS] = _stamp(self._path / EDITS)
        self._export_at = time.monotonic() + PAUSE_SECONDS
        self._show()

    @contextlib.contextmanager
    def _in_background(self, task: str) -> Iterator[None]:
        """Nobody waits for it, so a failure stays on the page until the task succeeds."""
        try:
            yield
            self._troubles.pop(task, None)
        except (LiveclfError, OSError) as error:
            self._troubles[task] = explain(error)

    def _show(self) -> None:
        self._items = items_of(self._editor)
        records = dict(timeline_records(self.folder.annotation))
        for word, item in self._items.items():
            records[key_of(word)] = item_record(item)
            records[f"choices {item.place.label}"] = {
                "type": "choices",
                "words": self._choices.of(item.place.label),
            }
        self._records.replace(records)
