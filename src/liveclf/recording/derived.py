"""The files that follow from a recording's events."""

from collections.abc import Callable
from pathlib import Path

from liveclf.recording import bids
from liveclf.recording.annotation import Annotation
from liveclf.recording.edits import EDITS, Corrections
from liveclf.recording.textgrid import TEXTGRID, interval_tiers, textgrid
from liveclf.storage.text import write_whole

DERIVED: dict[str, Callable[[Annotation, bids.Columns], str]] = {
    "events.tsv": lambda annotation, columns: bids.table(bids.rows(annotation), columns),
    "events.json": lambda _, columns: bids.sidecar(columns),
    TEXTGRID: lambda annotation, _: textgrid(annotation),
}


def write_derived(folder: Path, annotation: Annotation, version: int) -> None:
    """Only those that are missing: a person may have edited the others."""
    for name, render in DERIVED.items():
        if not (folder / name).exists():
            write_whole(folder / name, render(annotation, bids.columns_of(version)))


def restore_textgrid(folder: Path, annotation: Annotation) -> None:
    """A missing TextGrid comes back as it was last seen. A new draft would undo its corrections."""
    if not (folder / TEXTGRID).exists() and (corrections := Corrections.read(folder)):
        tiers = interval_tiers(annotation) | corrections.textgrid.tiers
        write_whole(folder / TEXTGRID, textgrid(annotation, tiers, corrections.textgrid.stamp))


def edited(folder: Path, annotation: Annotation, version: int) -> list[str]:
    """The files that hold a person's work: those that differ from what the events give."""
    names = [
        name
        for name, render in DERIVED.items()
        if (folder / name).exists()
        and (folder / name).read_bytes() != render(annotation, bids.columns_of(version)).encode()
    ]
    if (folder / EDITS).exists():
        names.append(EDITS)
    return names
