"""Events as JSON Lines, and back."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from liveclf.errors import LiveclfError
from liveclf.events import Event
from liveclf.storage.checked import DAMAGE, restore

_TYPES = {kind.type: kind for kind in get_args(Event)}


def as_dict(item: Any) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}


def to_line(item: Any, **extra: object) -> str:
    return json.dumps(as_dict(item) | extra, ensure_ascii=False, default=as_dict)


def _from_line(line: bytes) -> Event:
    fields = json.loads(line)
    event: Event = restore(_TYPES[fields.pop("type")], fields)
    return event


def read_events(path: Path, first_line: int = 1) -> Iterator[Event]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and number >= first_line:
                    yield _from_line(line)
            except DAMAGE:
                if line.endswith(b"\n"):  # a crash may tear the last line, which was never shown
                    raise LiveclfError(
                        f"{path}, line {number}: not an event. Repair or delete that line."
                    ) from None
