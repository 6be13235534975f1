"""Every learner's attempts, in one SQLite file in the user's data folder. It holds no audio."""

import contextlib
import dataclasses
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from liveclf.errors import LiveclfError
from liveclf.practice.records import COLUMNS, Record
from liveclf.prosody.speakers import data_folder

FORMAT = 2
# What turns format n into the next. A new file goes through them all, from 0.
_UPGRADES = (
    (
        """CREATE TABLE IF NOT EXISTS attempts (
            time TEXT NOT NULL, learner TEXT NOT NULL, lang TEXT NOT NULL, word TEXT NOT NULL,
            verdict TEXT NOT NULL, error_p REAL, error TEXT, phones TEXT
        )""",
        "CREATE INDEX IF NOT EXISTS by_learner ON attempts (learner)",
    ),
    (
        "ALTER TABLE attempts ADD COLUMN sound TEXT",
        "ALTER TABLE attempts ADD COLUMN sentence TEXT",
        "ALTER TABLE attempts ADD COLUMN accuracy REAL",
    ),
)


class History:
    """Reading never changes the file. One of an older format is upgraded by the next attempt."""

    def __init__(self, learner: str) -> None:
        self.learner = learner.strip().casefold()
        self.path = data_folder() / "practice.sqlite"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._open() as database:
            if not self._format(database):
                self._begin_writing(database)

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, so that any thread may ask."""
        try:
            with contextlib.closing(sqlite3.connect(self.path)) as database, database:
                database.row_factory = sqlite3.Row
                yield database
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise LiveclfError(
                f"Cannot use {self.path} ({error}). Make room, or move that file away."
            ) from None

    def _format(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise LiveclfError(f"{self.path} is from a newer liveclf. Upgrade liveclf.")
        return version

    def _begin_writing(self, database: sqlite3.Connection) -> None:
        """In one transaction, so that neither a crash nor a second drill meets half an upgrade."""
        database.execute("BEGIN IMMEDIATE")
        for statements in _UPGRADES[self._format(database) :]:
            for statement in statements:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT}")

    def add(self, records: Iterable[Record]) -> None:
        if rows := list(map(dataclasses.astuple, records)):
            slots = ", ".join("?" * len(COLUMNS))
            with self._open() as database:
                self._begin_writing(database)
                database.executemany(f"INSERT INTO attempts VALUES ({slots})", rows)

    def records(self, lang: str | None = None) -> list[Record]:
        """Oldest first; of every language unless one is given."""
        query = "SELECT * FROM attempts WHERE learner = ? AND lang = IFNULL(?, lang) ORDER BY rowid"
        with self._open() as database:
            rows: Iterable[Any] = database.execute(query, [self.learner, lang])
            return [Record(**row) for row in rows]
