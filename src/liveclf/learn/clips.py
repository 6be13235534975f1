"""Labelled clips, from a table or from folders named after words."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from liveclf.audio.files import AudioFile
from liveclf.audio.folders import audio_files
from liveclf.errors import UsageError, about
from liveclf.events import Register
from liveclf.lexicon.spelling import normalise
from liveclf.recording.annotation import REGISTER_NAMES
from liveclf.storage import tables
from liveclf.units import Floats

MAX_CLIPS = 50_000
MAX_SECONDS = 30
RIGHT = "right"
_RIGHT = ("0", "no", "false", "right", "correct", "ok", "none")
_WRONG = ("1", "yes", "true", "wrong", "incorrect", "error")
_NAMED_PROBLEMS = 10


@dataclass(frozen=True)
class LabelledClip:
    path: Path
    where: str
    """For messages: the table's line, or the file."""
    cells: dict[str, str]
    text: str | None
    register: Register | None = None
    error: str | None = None
    """RIGHT, "wrong" or the error's name; None if it is not labelled."""

    @property
    def speaker(self) -> str | None:
        return self.cells.get("speaker")

    def audio(self) -> Floats:
        with about(self.where):
            return AudioFile(self.path).whole(MAX_SECONDS)


def refuse(problems: Sequence[str]) -> None:
    if problems:
        more = len(problems) - _NAMED_PROBLEMS
        named = " ".join(problems[:_NAMED_PROBLEMS])
        raise UsageError(f"{named} And {more} more." if more > 0 else named)


def load_clips(path: Path) -> list[LabelledClip]:
    """Every missing file and unknown label is named before any work starts."""
    if path.is_dir():
        files = [file for file in audio_files(path) if file.parent != path]
        clips = [
            LabelledClip(file, str(file), {}, file.relative_to(path).parts[0]) for file in files
        ]
        if not clips and (path / tables.CLIPS).exists():
            clips = _from_table(path / tables.CLIPS)
        if not clips:
            raise UsageError(
                f"{path} has no {tables.CLIPS} and no folders of clips. "
                "Give a table, or name a folder after each word."
            )
    else:
        clips = _from_table(path)
    if len(clips) > MAX_CLIPS:
        raise UsageError(f"{path} has {len(clips)} clips; the limit is {MAX_CLIPS}. Use a sample.")
    spelt: dict[str, str] = {}  # Ball and ball are one word, under its first spelling
    return [replace(c, text=c.text and spelt.setdefault(normalise(c.text), c.text)) for c in clips]


def _from_table(path: Path) -> list[LabelledClip]:
    rows = tables.read_clips(path, "text", "pronunciation", "speaker", "register", "error")
    clips = []
    problems = []
    labels = {row.cells.get("error", "").lower() for _, row in rows} - {""}
    blank = RIGHT if labels and labels.isdisjoint(_RIGHT) else None  # only errors were filled in
    for file, row in rows:
        where = f"{path}, line {row.line}"
        register = row.cells.get("register", "").lower()
        error = row.cells.get("error", "").lower()
        if not os.path.isfile(file):
            problems.append(f"{where}: {file} does not exist. Correct its path.")
        if register and register not in REGISTER_NAMES:
            problems.append(f"{where}: the register {register!r} is unknown. Use infant or adult.")
        if error and error not in _RIGHT + _WRONG and not error[0].isalpha():
            problems.append(f"{where}: the error {error!r} is unknown. Use right, wrong or a name.")
        label = RIGHT if error in _RIGHT else "wrong" if error in _WRONG else error or blank
        clips.append(
            LabelledClip(
                file, where, row.cells, row.cells.get("text"), REGISTER_NAMES.get(register), label
            )
        )
    refuse(problems)
    return clips


def labelled(
    clips: list[LabelledClip], label: Callable[[LabelledClip], str | None], column: str
) -> list[LabelledClip]:
    """The clips to train on. There must be two classes, and two clips of each."""
    kept = [clip for clip in clips if label(clip)]
    counts = Counter(map(label, kept))
    if len(counts) < 2:
        raise UsageError(
            f"Training needs two different labels in the column {column!r}; "
            f"there are {len(counts)}."
        )
    refuse(
        [
            f"{c.where}: this is the only clip of {label(c)!r}. Add more, or remove it."
            for c in kept
            if counts[label(c)] == 1
        ]
    )
    return kept
