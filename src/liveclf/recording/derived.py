"""The files that follow from a recording's events."""

from collections.abc import Callable
from pathlib import Path

from liveclf.recording import bids
from liveclf.recording.annotation import Annotation
from liveclf.recording.textgrid import textgrid
from liveclf.storage.text import write_whole

TEXTGRID = "audio.TextGrid"
DERIVED: dict[str, Callable[[Annotation], str]] = {
    "events.tsv": lambda annotation: bids.table(bids.rows(annotation)),
    "events.json": lambda _: bids.sidecar(),
    TEXTGRID: textgrid,
}


def write_derived(folder: Path, annotation: Annotation) -> None:
    """Only those that are missing: a person may have edited the others."""
    for name, render in DERIVED.items():
        if not (folder / name).exists():
            write_whole(folder / name, render(annotation))


def edited(folder: Path, annotation: Annotation) -> list[str]:
    """Those that no longer hold what the events give."""
    present = [name for name in DERIVED if (folder / name).exists()]
    return [
        name
        for name in present
        if (folder / name).read_bytes() != DERIVED[name](annotation).encode()
    ]
