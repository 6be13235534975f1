"""The files that follow from a recording's events, and whether a person has changed them."""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path

from liveclf.errors import LiveclfError
from liveclf.recording import bids
from liveclf.recording.annotation import Annotation
from liveclf.recording.draft import Draft
from liveclf.recording.edits import EDITS, Corrections
from liveclf.recording.from_praat import PraatReader
from liveclf.recording.textgrid import TEXTGRID, Tiers, interval_tiers, textgrid
from liveclf.storage.text import write_whole

DERIVED: dict[str, Callable[[Annotation, bids.Columns], str]] = {
    "events.tsv": lambda annotation, columns: bids.table(bids.rows(annotation), columns),
    "events.json": lambda annotation, columns: bids.sidecar(
        columns | bids.TRANSCRIBED if annotation.is_transcribed else columns
    ),
    TEXTGRID: lambda annotation, _: textgrid(annotation),
}


def write_derived(folder: Path, annotation: Annotation, version: int) -> None:
    """Only those that are missing: a person may have edited the others.

    The TextGrid comes back as it was last seen, since a new draft would undo its corrections.
    """
    if not (folder / TEXTGRID).exists() and (corrections := Corrections.read(folder)):
        write_whole(folder / TEXTGRID, _last_seen(annotation, corrections, {}))
    for name, render in DERIVED.items():
        if not (folder / name).exists():
            write_whole(folder / name, render(annotation, bids.columns_of(version)))


def _last_seen(annotation: Annotation, corrections: Corrections, following: Tiers) -> str:
    seen = corrections.textgrid
    return textgrid(annotation, interval_tiers(annotation) | seen.tiers | following, seen.stamp)


def _own_tiers(path: Path, annotation: Annotation) -> Tiers:
    """The phones and transcript that liveclf wrote. They follow corrections, not predictions."""
    praat = PraatReader(path, Draft(annotation))
    with contextlib.suppress(FileNotFoundError, LiveclfError):  # then none are liveclf's
        praat.read()
    return praat.untouched


def may_be_corrected(folder: Path, annotation: Annotation) -> bool:
    """A quick look, which spares most folders of a corpus the search for corrections."""
    return (folder / EDITS).exists() or _differs(folder / TEXTGRID, textgrid(annotation))


def edited(folder: Path, annotation: Annotation, version: int) -> list[str]:
    """The files that hold work that a person did in this folder, and that a replay would lose."""
    columns = bids.columns_of(version)
    expected = {name: render(annotation, columns) for name, render in DERIVED.items()}
    names = []
    if corrections := Corrections.read(folder):
        if len(corrections.edits) == corrections.inherited:
            following = _own_tiers(folder / TEXTGRID, annotation)
            expected[TEXTGRID] = _last_seen(annotation, corrections, following)
        else:
            names.append(EDITS)
    return [name for name, text in expected.items() if _differs(folder / name, text)] + names


def _differs(path: Path, text: str) -> bool:
    return path.exists() and path.read_bytes() != text.encode(errors="backslashreplace")


def drafted_seconds(folder: Path) -> float | None:
    """The length that the TextGrid gives. Format 1 wrote it before the folder was finished."""
    with contextlib.suppress(OSError, ValueError):
        if length := re.search(rb"xmax = ([\d.]+)", (folder / TEXTGRID).read_bytes()):
            return float(length[1])
    return None
