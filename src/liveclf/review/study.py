"""The recordings under review: how far each has come, and the few that are open."""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from liveclf.audio.files import AudioFile
from liveclf.errors import LiveclfError, explain
from liveclf.recording.edits import EDITS
from liveclf.recording.manifest import Manifest
from liveclf.review.sitting import Sitting
from liveclf.storage.text import printable, tell

Progress = Literal["new", "begun", "checked", "unreadable"]

_KEPT_OPEN = 3
_LOOK_SECONDS = 0.25


class Study:
    """Any thread may use it. Recordings are numbered from 0."""

    def __init__(self, paths: list[Path], model: Path | None = None) -> None:
        self.paths = paths
        self.names = _names(paths)
        self.progress = [_progress(path) for path in paths]
        self._model = model
        self._open: dict[int, Sitting] = {}
        # One for all, because recordings share their models.
        self._lock = threading.Lock()

    def resume_at(self) -> int:
        """The unfinished recording that was edited last, or else the first that is not checked."""
        if begun := [n for n, progress in enumerate(self.progress) if progress == "begun"]:
            with contextlib.suppress(OSError):
                return max(begun, key=lambda n: (self.paths[n] / EDITS).stat().st_mtime_ns)
        return self.progress.index("new") if "new" in self.progress else 0

    @contextlib.contextmanager
    def sitting(self, number: int) -> Iterator[Sitting]:
        if not 0 <= number < len(self.paths):
            raise LiveclfError("There is no such recording. Load the page again.")
        with self._lock:
            sitting = self._opened(number)
            try:
                yield sitting
            finally:
                self.progress[number] = _progress(self.paths[number])

    def _opened(self, number: int) -> Sitting:
        if number in self._open and self._open[number].is_outdated:
            self._close(number)
        if number not in self._open:
            self.progress[number] = "unreadable"
            self._open[number] = Sitting(self.paths[number], self._model)
            if len(self._open) > _KEPT_OPEN:
                self._close(next(iter(self._open)))
        return self._open[number]

    def audio(self, number: int) -> AudioFile:
        """It never waits for a step to be saved."""
        if not (sitting := self._open.get(number)):
            with self.sitting(number) as opened:
                sitting = opened
        if not sitting.audio:
            raise LiveclfError("This recording has no audio. Put it back, and start review again.")
        return sitting.audio

    def export_until(self, stop: threading.Event) -> None:
        """Brings TextGrids and tables up to date whenever the person pauses."""
        while not stop.wait(_LOOK_SECONDS):
            with self._lock:
                for sitting in self._open.values():
                    sitting.export_if_due()

    def close(self) -> None:
        with self._lock:
            for number in list(self._open):
                self._close(number)

    def _close(self, number: int) -> None:
        try:
            self._open.pop(number).close()
        except (LiveclfError, OSError) as error:
            tell(
                f"warning: {self.paths[number]}: your corrections are saved, but its TextGrid or "
                f"table does not show them all yet. {explain(error)}"
            )


def _names(paths: list[Path]) -> list[str]:
    """Without the folder that they all share."""
    whole = [path.absolute() for path in paths]
    with contextlib.suppress(ValueError):  # they lie on several drives
        shared = os.path.commonpath([path.parent for path in whole])
        whole = [path.relative_to(shared) for path in whole]
    return [printable(str(path)) for path in whole]


def _progress(path: Path) -> Progress:
    try:
        if Manifest.read(path).checked:
            return "checked"
        return "begun" if (path / EDITS).exists() else "new"
    except LiveclfError, OSError:
        return "unreadable"
