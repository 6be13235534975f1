"""Read a word list's file: a table, or one entry a line."""

import re
from pathlib import Path

from liveclf.errors import UsageError
from liveclf.lexicon.entries import is_spelt_in_phones
from liveclf.storage import tables

COLUMNS = ("word", "pronunciation", "error", "recording", "pair", "forms")
_ROWS_LOOKED_AT = 2000  # to see what a column holds
_HEADING = re.compile(
    r"(target[ _]?)?words?([ _]?list)?:?|(doel)?woord(en)?(lijst)?:?"
    r"|targets?|stimul(i|us)|items?|lemmas?|x",  # x is what R calls a vector
    re.IGNORECASE,
)


def read_list(path: Path) -> tuple[list[dict[str, str]], list[str]]:
    """Each entry's cells by column, and the columns that nothing reads."""
    text = tables.read_table(path, "word")
    rows = tables.parse_table(text, "word", path, COLUMNS)
    if rows is None:
        return [{"word": word} for word in _plain_list(text, path)], []
    names = dict.fromkeys(name for row in rows for name in row.cells)
    ignored = [name for name in names if name not in (*COLUMNS, "notes")]
    for name in ignored if "pronunciation" not in names else ():
        values = [row.cells[name] for row in rows[:_ROWS_LOOKED_AT] if name in row.cells]
        if sum(map(is_spelt_in_phones, values)) > len(values) / 2:
            raise tables.misnamed(name, "pronunciation", path)
    for row in rows:
        if "word" not in row.cells:
            raise UsageError(
                f"{path}, line {row.line}: the word is missing. Add it or delete the row."
            )
    return [row.cells for row in rows], ignored


def _plain_list(text: str, path: Path) -> list[str]:
    lines = [
        (n, list(filter(None, cells)))
        for n, cells in tables.records(re.sub("[;\t]", ",", text), ",", path)
    ]
    for n, cells in lines:
        if (len(cells) > 1 and len(lines) > 1) or "\n" in cells[0]:
            raise UsageError(
                f"{path}, line {n}: expected one word or phrase. "
                "A table needs a header with a column named 'word'."
            )
    if len(lines) > 1 and _HEADING.fullmatch(first := lines[0][1][0]):
        raise UsageError(
            f"{path}, line {lines[0][0]}: {first!r} may be a header or an entry. "
            "Change it to 'word', or put the header 'word' above it."
        )
    return [cell for _, cells in lines for cell in cells]
