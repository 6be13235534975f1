"""The events of a recording that was transcribed afterwards. Its own stay as they were."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from liveclf.errors import LiveclfError
from liveclf.events import Event
from liveclf.storage.checked import DAMAGE
from liveclf.storage.jsonl import read_events, to_line
from liveclf.storage.text import write_whole

FORMAT = 1
TRANSCRIBED = "transcribed_events.jsonl"


def write_transcribed(folder: Path, events: Iterable[Event], recogniser: str, model: str) -> None:
    """`recogniser` and `model` are fingerprints."""
    header = {"type": "header", "format": FORMAT, "recogniser": recogniser, "model": model}
    lines = [json.dumps(header), *map(to_line, events)]
    write_whole(folder / TRANSCRIBED, "\n".join(lines) + "\n", sync=True)


def current_events(own: Path) -> Iterator[Event]:
    """`own` is the recording's own file of events."""
    path = own.with_name(TRANSCRIBED)
    if not path.exists():
        return read_events(own)
    try:
        with path.open("rb") as lines:
            if json.loads(lines.readline())["format"] > FORMAT:
                raise LiveclfError(f"{path} is from a newer liveclf. Upgrade liveclf.")
    except DAMAGE:
        raise LiveclfError(
            f"{path} is damaged. Restore it, or move it away and run report --transcribe again."
        ) from None
    return read_events(path, first_line=2)
