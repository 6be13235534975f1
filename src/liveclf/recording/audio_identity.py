"""Know a replayed file by its content, since copying changes its dates and editing may not."""

import functools
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

Identity = dict[str, int | str]


def _state(path: Path) -> str:
    """While this stays the same, nothing has written to the file, and it need not be read."""
    with path.open("rb") as file:  # on Windows, only an open file gives its time of change as ctime
        stat = os.fstat(file.fileno())
    return f"{stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"


@functools.lru_cache(maxsize=16)
def _digest(path: Path, state: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def identity(path: Path) -> Identity:
    state = _state(path)
    return {"bytes": path.stat().st_size, "sha256": _digest(path, state), "state": state}


def has_size(stored: Mapping[str, object], path: Path) -> bool:
    return stored.get("bytes") == path.stat().st_size


def is_untouched(stored: Mapping[str, object], path: Path) -> bool:
    return stored.get("state") == _state(path)


def has_content(stored: Mapping[str, object], path: Path) -> bool:
    """A folder of format 1 knows only the size."""
    if not has_size(stored, path):
        return False
    if "sha256" not in stored or is_untouched(stored, path):
        return True
    return stored["sha256"] == identity(path)["sha256"]
