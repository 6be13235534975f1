"""When each word is due again. It follows from the history alone, so nothing else is stored."""

from collections.abc import Iterable
from datetime import date, timedelta

from liveclf.practice.records import Record, attempts

GAPS = (1, 3, 7, 16, 35, 80)
"""Days until a word comes back, at each level."""


def _due(days: dict[date, list[str]]) -> date:
    """A day's first try shows what was remembered. A word that was never right stays due."""
    level = 0
    due = date.min
    for day, verdicts in sorted(days.items()):
        if "wrong" in verdicts:
            level = 0
        elif verdicts[0] == "right":
            if day < due:  # early practice proves nothing about a longer gap
                continue
            level = min(level + 1, len(GAPS) - 1)
        else:
            level = max(level - 1, 0)
        due = day + timedelta(GAPS[level]) if "right" in verdicts else day
    return due


def due_days(records: Iterable[Record]) -> dict[str, date]:
    """For each prompt that was ever tried. The records are of one language."""
    verdicts: dict[str, dict[date, list[str]]] = {}
    for record in attempts(records):
        verdicts.setdefault(record.word, {}).setdefault(record.day, []).append(record.verdict)
    return {word: _due(days) for word, days in verdicts.items()}
