"""The scrollable list of what was heard, newest first."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from rich.cells import set_cell_size
from rich.style import Style

from liveclf.events import Alert, Event, Gap, Marker, Utterance, Word
from liveclf.listeners.console import register_text, verdict_text
from liveclf.storage.text import clock
from liveclf.ui.lines import ACCENT, BAD, BOLD, DIM, PLAIN, REVERSE, VERDICTS, Line

MAX_ROWS = 2000
_SOUNDS = {
    "adult": "adult speaks",
    "child": "child speaks",
    "infant": "infant sounds",
    "unsure": "utterance",
}


@dataclass
class Row:
    event: Event
    block: str
    excluded: bool = False
    struck: bool = False

    @property
    def word(self) -> str | None:
        """The listed word that was found or ticked."""
        match self.event:
            case Word(word=word) | Marker(kind="missed", text=word):
                return word
        return None


class History:
    def __init__(self) -> None:
        self.rows: deque[Row] = deque(maxlen=MAX_ROWS)
        self._cursor: int | None = None  # None follows the newest

    def add(self, row: Row) -> None:
        self.rows.appendleft(row)
        if self._cursor is not None:
            self.move(1)

    def move(self, by: int) -> None:
        at = min((-1 if self._cursor is None else self._cursor) + by, len(self.rows) - 1)
        self._cursor = at if at >= 0 else None

    def follow(self) -> None:
        self._cursor = None

    def chosen_word(self) -> Row | None:
        """The word under the cursor, or else the newest."""
        return next((row for row in self._choosable() if row.word), None)

    def chosen_utterance(self) -> Utterance | None:
        """The utterance under the cursor or that of the word there, or else the newest."""
        events = (row.event for row in self.rows)
        utterances = (event for event in events if isinstance(event, Utterance))
        if self._cursor is None:
            return next(utterances, None)
        chosen = self.rows[self._cursor].event
        middle = (chosen.start + getattr(chosen, "end", chosen.start)) / 2
        return next((u for u in utterances if u.start <= middle <= u.end), None)

    def _choosable(self) -> Iterable[Row]:
        return self.rows if self._cursor is None else [self.rows[self._cursor]]

    def lines(self, height: int) -> list[Line]:
        size = max(1, height - 1)
        top = max(0, (self._cursor or 0) - size + 1)
        hint = "" if self._cursor is None else "  (Esc: newest)"
        lines: list[Line] = [[(f"    time  {'heard':<16}conf.  register p   error p{hint}", DIM)]]
        for i in range(top, min(top + size, len(self.rows))):
            row, chosen = self.rows[i], i == self._cursor
            lines.append(
                [
                    (
                        f"{'▶' if chosen else ' '}{clock(row.event.start):>7}",
                        REVERSE if chosen else DIM,
                    ),
                    ("  ", PLAIN),
                    *_describe(row),
                ]
            )
        return lines


def _describe(row: Row) -> Line:
    match event := row.event:
        case Word() | Marker(kind="missed") if row.struck or row.excluded:
            return [
                (row.word or "", DIM + Style(strike=True)),
                (" struck out" if row.struck else " excluded", DIM),
            ]
        case Word():
            mark, style = VERDICTS[event.verdict]
            measures = f" {event.confidence:.2f}   {register_text(event):<13}"
            return [
                (set_cell_size(event.form, 15), BOLD),
                (measures, PLAIN),
                (f"{mark} {verdict_text(event)}", style),
            ]
        case Utterance():
            what = f"{_SOUNDS[event.voice]} {event.end - event.start:.1f} s"
            return [(f"{what:<23}{'excluded' if row.excluded else register_text(event)}", DIM)]
        case Gap():
            return [(f"! {event.end - event.start:.2f} s of audio lost", BAD)]
        case Alert():
            return [(f"! {event.message}", PLAIN if event.code.endswith("-over") else BAD)]
        case Marker():
            return [(f"» {event.kind} {event.text} {event.register or ''}", ACCENT)]
    return []
