"""Read tables as Excel, Notepad and R save them."""

import csv
import difflib
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from liveclf.errors import UsageError
from liveclf.storage.sheets import read_sheets
from liveclf.storage.sheets import read_text as read_text

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
"""What is meant as a table. Apple's Numbers is refused, with the way to save it."""
CLIPS = "clips.csv"
_HEADER_WITHIN = 20  # rows; titles and notes may stand above the header
_ALIKE = 0.85  # difflib's ratio: a letter more or less in a column's name
_OTHER_NAMES = {"pronunciation": ("ipa", "arpabet", "uitspraak")}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By lower-case column name. Empty cells are left out."""


class _Header(NamedTuple):
    line: int
    rows_above: int
    names: list[str]
    rows_below: Iterator[tuple[int, list[str]]]


def read_table(path: Path, key: str) -> str:
    """Of a workbook with several sheets, the one whose header names the column `key`."""
    sheets = read_sheets(path)
    if len(sheets) < 2:
        return "".join(sheets.values())
    tables = [name for name, text in sheets.items() if _header(text, ",", key, path)]
    if len(tables) != 1:
        names = ", ".join(map(repr, tables or sheets))
        raise UsageError(
            f"{path} has the sheets {names}. Exactly one must have a column named {key!r}."
        )
    return sheets[tables[0]]


def records(text: str, delimiter: str, source: Path) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that holds anything."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for record in reader:
            if any(cells := [cell.strip() for cell in record]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UsageError(f"{source}, line {reader.line_num}: {error}. Check its quotes.") from None


def _header(text: str, delimiter: str, key: str, source: Path) -> _Header | None:
    rows = records(text, delimiter, source)
    for above, (line, cells) in zip(range(_HEADER_WITHIN), rows, strict=False):
        if key in (names := [cell.lower() for cell in cells]):
            return _Header(line, above, names, rows)
    return None


def parse_table(text: str, key: str, source: Path, wanted: Sequence[str]) -> list[Row] | None:
    """The rows under the header that names the column `key`, or None if there is no such header.

    `wanted` are the optional columns.
    """
    # R's write.table separates by spaces, and quotes its header.
    by_spaces = re.match(r'\n*"[^"\n]*"( "[^"\n]*")*\n"[^"\n]*" ', text)
    headers = (_header(text, d, key, source) for d in (" " if by_spaces else ",;\t"))
    if not (found := list(filter(None, headers))):
        return None
    line, above, names, rows = max(found, key=lambda header: len(header.names))
    named = [name for name in names if name]
    if above and len(named) == 1:
        raise UsageError(
            f"{source}, line {line}: {key!r} may be the header or an entry. "
            f"Put the header {key!r} on the first line."
        )
    if twice := [name for name, count in Counter(named).items() if count > 1]:
        raise UsageError(
            f"{source}, line {line}: two columns are named {min(twice)!r}. Rename one."
        )
    body = list(rows)
    if all(len(cells) == len(names) + 1 and cells[0].isdigit() for _, cells in body):
        names = ["", *names]  # R's row numbers have no header cell
    # A first column without a name holds row numbers.
    labels = [names[0], *(name or f"column {n}" for n, name in enumerate(names[1:], 2))]
    table = []
    for line, cells in body:
        if any(cells[len(names) :]):
            raise UsageError(
                f"{source}, line {line}: more cells than the header has. Check its separators."
            )
        if any("\n" in cell and name == key for name, cell in zip(names, cells, strict=False)):
            raise UsageError(
                f"{source}, line {line}: a cell runs over several lines. Check its quotes."
            )
        pairs = zip(labels, cells, strict=False)
        row = {
            name: cell for name, cell in pairs if name and cell and (cell != "NA" or name == key)
        }
        if [cell.lower() for cell in cells] == names:  # tables that were joined repeat it
            if len(names) == 1:
                raise UsageError(
                    f"{source}, line {line}: {key!r} may be a second header or an entry. "
                    "Delete it, or give the header a second column."
                )
        elif row:
            table.append(Row(line, row))
    others = {name for row in table for name in row.cells} - {key, *wanted}
    _check_columns([column for column in wanted if column not in names], others, source)
    return table


def _check_columns(missing: list[str], others: set[str], source: Path) -> None:
    """An optional column under a slightly wrong name would be passed over without a word."""
    for column in missing:
        for name in (column, *_OTHER_NAMES.get(column, ())):
            # A longer name, such as register_p or recording_id, means something else.
            slips = [other for other in others if len(other) <= len(name) + 1]
            if alike := difflib.get_close_matches(name, slips, cutoff=_ALIKE):
                raise misnamed(alike[0], column, source)


def misnamed(name: str, column: str, source: Path) -> UsageError:
    return UsageError(
        f"{source}: the column {name!r} would be ignored. Name it {column!r}, "
        "or 'notes' if it is not meant as that."
    )


def path_in(cell: str, table: Path) -> Path:
    """Absolute, or from the table's folder. A table made on Windows must work elsewhere too."""
    return table.parent / cell.replace("\\", "/")


def read_clips(path: Path, *wanted: str) -> list[tuple[Path, Row]]:
    """Each row of a clips or prompts table, with its file. `wanted` are the optional columns."""
    rows = parse_table(read_table(path, "file"), "file", path, wanted)
    if not rows:
        raise UsageError(
            f"{path} lists no clips. It needs a column named 'file', and a row for each clip."
        )
    for row in rows:
        if "file" not in row.cells:
            raise UsageError(
                f"{path}, line {row.line}: the file is missing. Add it or delete the row."
            )
    return [(path_in(row.cells["file"], path), row) for row in rows]
