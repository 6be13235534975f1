"""Keep users' text as text in terminals and spreadsheets, and write files whole or not at all."""

import contextlib
import csv
import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_FORMULA_START = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def padded(text: str, width: int) -> str:
    """For a column in a terminal, where a separately written accent takes no room."""
    accents = sum(1 for letter in text if unicodedata.combining(letter))
    return printable(text).ljust(width + accents)


def tell(message: str, end: str = "\n") -> None:
    """A line on standard error. A closed terminal must not stop a recording from being finished."""
    with contextlib.suppress(OSError):
        print(printable(message), end=end, file=sys.stderr, flush=True)


def clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours > 0 else f"{minutes}:{seconds:02}"


def _cell(value: object, missing: str) -> object:
    if value is None or value == "":
        return missing
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if value.startswith(_FORMULA_START) else text
    return value


def table_text(
    columns: Sequence[str], rows: Iterable[Mapping[str, object]], delimiter: str, missing: str
) -> str:
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column), missing) for column in columns] for row in rows)
    return out.getvalue()


def write_whole(path: Path, text: str) -> None:
    """A crash or a full disk leaves the old file as it was."""
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        part.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
        part.replace(path)
    except OSError as error:  # such as a table that Excel holds open, on Windows
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        part.unlink(missing_ok=True)
