"""Write files whole or not at all, so that a crash or a full disk never stands in a retry's way."""

import contextlib
import errno
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from liveclf.errors import LiveclfError


def part_path(path: Path) -> Path:
    """A hidden name beside `path`, which no other thread or computer is using."""
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")


@contextlib.contextmanager
def _written_beside(path: Path, content: bytes, sync: bool) -> Iterator[Path]:
    part = part_path(path)
    try:
        with part.open("xb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        yield part
    except OSError as error:  # under the name that the user knows
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            part.unlink()


@contextlib.contextmanager
def _unless_held_open(path: Path) -> Iterator[None]:
    """Windows and its shares let nobody replace or delete a file that Excel has open."""
    try:
        yield
    except OSError as error:
        if not (isinstance(error, PermissionError) or error.errno == errno.EBUSY):
            raise
        raise LiveclfError(
            f"{path} is open in another program, such as Excel, or is read-only. "
            "Close it, then run the same command again."
        ) from None


def replace_file(path: Path, content: bytes, sync: bool = False) -> None:
    """A failure leaves the old file as it was. With `sync`, so does a power cut."""
    with contextlib.suppress(OSError):  # one that is right already may well be open in Excel
        if path.stat().st_size == len(content) and path.read_bytes() == content:
            return
    with _written_beside(path, content, sync) as part, _unless_held_open(path):
        part.replace(path)


def create_file(path: Path, content: bytes) -> None:
    """A failure leaves no file. Raises FileExistsError rather than overwrite one."""
    with _written_beside(path, content, sync=False) as part:
        path.touch(exist_ok=False)  # claims the name; a hard link would, but not on every disk
        try:
            part.replace(path)
        except OSError:
            path.unlink()
            raise


def remove_file(path: Path) -> None:
    if os.path.lexists(path):
        with _unless_held_open(path):
            path.unlink()
