"""Print events as they come: as JSON Lines or a table, with warnings on standard error."""

import os
import sys
from threading import Event as Flag

from liveclf.events import Alert, Event, Gap, Utterance, Word
from liveclf.storage.jsonl import to_line
from liveclf.storage.text import padded, printable, tell

_WORD_WIDTH = 18
_ROW = "{:>8} {:>8}  {} {:>10}  {:<7} {:<12} {}"


def tell_alert(file: str | None, event: Alert | Gap) -> None:
    what = (
        f"Audio from {event.start:.2f} to {event.end:.2f} s was lost."
        if isinstance(event, Gap)
        else event.message
    )
    tell(f"warning: {file}: {what}" if file else f"warning: {what}")


def register_text(event: Word | Utterance) -> str:
    if event.voice == "infant":
        return ""
    return (
        event.register if event.register_p is None else f"{event.register} {event.register_p:.2f}"
    )


def word_text(word: Word) -> str:
    return word.word if word.form == word.word else f"{word.word} ({word.form})"


def verdict_text(word: Word) -> str:
    return f"{word.verdict} {word.error_p:.2f} {word.error or ''}".rstrip()


def marked_phones(word: Word) -> str:
    """As in "w→v ɛ t +s": what was replaced, dropped (∅) or added."""
    marks = [p.phone if p.heard == p.phone else f"{p.phone}→{p.heard or '∅'}" for p in word.phones]
    for added in reversed(word.added):
        marks.insert(added.before, f"+{added.phone}")
    return " ".join(marks)


class Console:
    def __init__(self, as_json: bool, stop: Flag, headings: bool = False) -> None:
        """`stop` is set when nobody reads any more. With `headings`, the table names each file."""
        self._json = as_json
        self._stop = stop
        self._headings = headings
        self._started = False
        self._file: str | None = None

    def show(self, event: Event, file: str | None = None) -> None:
        if isinstance(event, Alert | Gap):
            tell_alert(file, event)
        if self._json:
            self.print(to_line(event, **{"file": file} if file else {}))
        elif isinstance(event, Word):
            self._row(file, event, word_text(event), f"{event.confidence:.2f}", verdict_text(event))
        elif isinstance(event, Utterance):
            self._row(file, event, "(utterance)", "", "")

    def _row(
        self, file: str | None, event: Word | Utterance, what: str, confidence: str, verdict: str
    ) -> None:
        if not self._started:
            self._started = True
            word = padded("word", _WORD_WIDTH)
            self.print(
                _ROW.format("start", "end", word, "confidence", "voice", "register p", "error p")
            )
        if self._headings and file != self._file:
            self._file = file
            self.print(printable(f"{file}:"))
        cells = (
            f"{event.start:.2f}",
            f"{event.end:.2f}",
            padded(what, _WORD_WIDTH),
            confidence,
            event.voice,
            register_text(event),
            verdict,
        )
        self.print(printable(_ROW.format(*cells)).rstrip())

    def finish(self) -> None:
        if not (self._json or self._started):
            tell("No speech was heard.")

    def print(self, line: str) -> None:
        try:
            print(line, flush=True)
        except OSError:
            self._stop.set()
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, sys.stdout.fileno())  # or exit would fail again
