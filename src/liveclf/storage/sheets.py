"""Turn a user's text file or workbook into text."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from liveclf.errors import UsageError

MAX_BYTES = 100_000_000
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # the first that fits is right; UTF-16 needs its mark
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAVE_AS = 'Save it as "CSV UTF-8".'
_CODE_FENCE = re.compile(r"^ *(```+|~~~+) *\w* *$", re.MULTILINE)  # comes along from Markdown


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 10**6} MB. Split it into smaller files.")


def _read(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size, path)
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _decoded(content: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    # The library's own ranking goes by how much like prose a text looks, and a list does not.
    fitting = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in (text := str(best)):
        raise UsageError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. {_SAVE_AS}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return _decoded(_read(path), path)


def _as_shown(cell: object) -> object:
    """A speaker 7 is not 7.0, and a formula that failed is not an empty cell."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return getattr(cell, "value", cell)


def _as_csv(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(map(_as_shown, row) for row in rows)
    return out.getvalue()


def _worksheets(content: bytes, path: Path) -> dict[str, str]:
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    found = {}
    try:
        if content.startswith(_ZIP):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            _check_size(sum(part.file_size for part in parts), path)
        book = load_workbook(io.BytesIO(content))
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                # With its empty first rows, so that a message gives the right line.
                if rows := sheet.to_python(skip_empty_area=False, preserve_errors=True):
                    found[about.name] = _as_csv(rows)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise UsageError(
            f"{path} is not a workbook that can be read ({error}). "
            f"It may be damaged or have a password. {_SAVE_AS}"
        ) from None
    return found


def read_sheets(path: Path) -> dict[str, str]:
    """Each visible sheet that holds anything, as CSV, by its name. A text file is one sheet."""
    content = _read(path)
    if content.startswith((_ZIP, _OLD_OFFICE)):
        return _worksheets(content, path)
    return {path.name: _CODE_FENCE.sub("", _decoded(content, path))}
