"""Keep users' text as text in terminals and spreadsheets."""

import contextlib
import csv
import io
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from liveclf.storage.whole import replace_file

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


def write_whole(path: Path, text: str, sync: bool = False) -> None:
    """As UTF-8. A crash or a full disk leaves the old file as it was."""
    replace_file(path, text.encode(errors="backslashreplace"), sync)
