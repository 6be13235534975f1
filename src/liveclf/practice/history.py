"""Every learner's attempts, in one SQLite file in the user's data folder. It holds no audio."""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from liveclf.errors import LiveclfError
from liveclf.listeners.console import marked_phones
from liveclf.practice.feedback import Feedback
from liveclf.prosody.speakers import data_folder

FORMAT = 1
COLUMNS = ("time", "learner", "lang", "word", "verdict", "error_p", "error", "phones")
_RECENT = 5  # attempts that decide how strong a word is
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS attempts (
    time TEXT NOT NULL, learner TEXT NOT NULL, lang TEXT NOT NULL, word TEXT NOT NULL,
    verdict TEXT NOT NULL, error_p REAL, error TEXT, phones TEXT
);
CREATE INDEX IF NOT EXISTS by_learner ON attempts (learner);
PRAGMA user_version = {FORMAT};
"""


@dataclass(frozen=True)
class WordProgress:
    lang: str
    word: str
    verdicts: list[str]
    """Oldest first."""

    @property
    def strength(self) -> float:
        recent = self.verdicts[-_RECENT:]
        return (recent.count("right") + recent.count("unsure") / 2) / len(recent)


@dataclass(frozen=True)
class ErrorProgress:
    error: str
    times: int
    words: list[str]
    last: str


class History:
    def __init__(self, learner: str) -> None:
        self.learner, self.path = learner.strip().casefold(), data_folder() / "practice.sqlite"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._open() as database:
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise LiveclfError(f"{self.path} is from a newer liveclf. Upgrade liveclf.")
            if not version:
                database.executescript(_SCHEMA)

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, so that any thread may ask."""
        try:
            with contextlib.closing(sqlite3.connect(self.path)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise LiveclfError(
                f"Cannot use {self.path} ({error}). Make room, or move that file away."
            ) from None

    def add(self, lang: str, feedback: Feedback) -> None:
        if word := feedback.result:
            now = datetime.now().astimezone().isoformat("T", "seconds")
            row = (
                now,
                self.learner,
                lang,
                word.word,
                word.verdict,
                word.error_p,
                word.error,
                marked_phones(word),
            )
            with self._open() as database:
                database.execute("INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def attempts(self) -> list[dict[str, Any]]:
        with self._open() as database:
            rows = database.execute(
                "SELECT * FROM attempts WHERE learner = ? ORDER BY rowid", [self.learner]
            )
            return [dict(zip(COLUMNS, row, strict=True)) for row in rows]

    def by_word(self) -> list[WordProgress]:
        """Weakest first."""
        verdicts: dict[tuple[str, str], list[str]] = {}
        for row in self.attempts():
            verdicts.setdefault((row["lang"], row["word"]), []).append(row["verdict"])
        return sorted(
            (WordProgress(*key, its) for key, its in verdicts.items()),
            key=lambda word: word.strength,
        )

    def by_error(self) -> list[ErrorProgress]:
        """Commonest first."""
        groups: dict[str, list[dict[str, Any]]] = {}
        for row in self.attempts():
            if row["error"]:
                groups.setdefault(row["error"], []).append(row)
        errors = [
            ErrorProgress(
                name,
                len(rows),
                list(dict.fromkeys(row["word"] for row in rows)),
                rows[-1]["time"][:10],
            )
            for name, rows in groups.items()
        ]
        return sorted(errors, key=lambda error: -error.times)


def progress_text(history: History) -> list[str]:
    if not (words := history.by_word()):
        return [f"No attempts by {history.learner} yet."]
    marks = {"right": "✓", "unsure": "?", "wrong": "✗"}
    lines = [f"{'error':<18} times  last        words"]
    lines += [
        f"{e.error:<18} {e.times:5}  {e.last}  {', '.join(e.words)}" for e in history.by_error()
    ]
    lines += ["", f"{'word':<18} tries  right       latest"]
    for word in words:
        share = word.verdicts.count("right") / len(word.verdicts)
        lines.append(
            f"{word.word:<18} {len(word.verdicts):5}  {share:<10.0%}  "
            f"{' '.join(marks[v] for v in word.verdicts[-10:])}"
        )
    return lines
