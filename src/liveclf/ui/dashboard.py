"""The live dashboard. The session runs on its own thread and never waits for the screen."""

import math
import textwrap
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from typing import ClassVar

from rich.cells import set_cell_size
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Footer

from liveclf.audio.paced import SPEEDS, Paced
from liveclf.events import (
    Alert,
    Event,
    Gap,
    Marker,
    MarkerKind,
    NearMiss,
    Utterance,
    Word,
)
from liveclf.recording.annotation import declared_register
from liveclf.session import Session
from liveclf.storage.text import clock
from liveclf.ui import panels
from liveclf.ui.history import History, Row
from liveclf.ui.lines import ACCENT, ALARM, BAD, BOLD, DIM, PLAIN, Line, Lines
from liveclf.ui.prompt import Prompt
from liveclf.ui.scope import Scope

_TICK_SECONDS = 0.1
_NOTICE_SECONDS, _CLIP_SECONDS, _PAGE_SECONDS = 6.0, 1.5, 4.0
_LASTING_ALARMS = ("silent", "stalled", "disk")
_MARKING = ("note", "block", "strike", "exclude", "baseline")


class Dashboard(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Screen { overflow: hidden; }
    Lines { padding: 0 1; }
    #meter, #gauge, #status { height: 1; }
    #spectrogram { height: 1fr; min-height: 2; margin-bottom: 1; }
    #middle { height: 2fr; min-height: 15; }
    #word { height: 8; }
    #tally { width: 24; height: 100%; }
    #history { height: 1fr; min-height: 2; }
    #alarm { height: 2; dock: top; display: none; background: #c00000; }
    #status { background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "leave", "Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("space", "pause", "Pause"),
        Binding("plus,equals_sign", "speed(1)", "Faster", key_display="+"),
        Binding("minus", "speed(-1)", "Slower", key_display="-"),
        Binding("m", "note", "Note"),
        Binding("n", "block", "New block"),
        Binding("s", "strike", "Strike"),
        Binding("x", "exclude", "Exclude"),
        Binding("b", "baseline", "Baseline"),
        Binding("down", "history(1)", "History", key_display="↑↓"),
        Binding("up", "history(-1)", show=False),
        Binding("pagedown", "history(10)", show=False),
        Binding("pageup", "history(-10)", show=False),
        Binding("escape,home", "follow", show=False),
    ]

    def __init__(self, session: Session, stop: threading.Event, ended: threading.Event) -> None:
        """The dashboard closes when `stop` is set. After `ended` it stays, to be read."""
        super().__init__()
        self._session, self._stop, self._ended = session, stop, ended
        self._paced = session.source if isinstance(session.source, Paced) else None
        self._scope = Scope(session.source.rate, session.pipeline.model.filters)
        self._inbox: deque[Event] = deque()
        self._history = History()
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._excluding = self._in_baseline = False
        self._word: Word | None = None
        self._latest: Word | Utterance | None = None
        self._delay: float | None = None
        self._alarms: dict[str, tuple[str, float]] = {}  # by code: the message, and when it goes
        self._clipped_until = self._leaving_until = 0.0
        self._panels = {
            name: Lines(name)
            for name in "alarm meter spectrogram word gauge tally history status".split()
        }
        session.on_audio.append(self._scope.take)
        session.on_event.append(self._arrive)

    def compose(self) -> ComposeResult:
        yield from (self._panels["alarm"], self._panels["meter"])
        left = Vertical(*(self._panels[name] for name in ("spectrogram", "word", "gauge")))
        yield Horizontal(left, self._panels["tally"], id="middle")
        yield from (self._panels["history"], self._panels["status"], Footer())

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("pause", "speed"):
            return self._paced is not None
        return action not in _MARKING or (
            self._paced is None and self._session.recording is not None
        )

    def _arrive(self, event: Event) -> None:
        """On the session's thread. A word is drawn at once, not at the next tick."""
        self._inbox.append(event)
        if (
            isinstance(event, Word)
            and self.is_running
            and (not self._paced or self._paced.speed <= 1)
        ):
            self.call_later(self._tick)

    def _tick(self) -> None:
        if self._stop.is_set():
            return self.exit()
        while self._inbox:
            self._absorb(self._inbox.popleft())
        heard = self._scope.update()
        if heard and self._scope.clipping:
            self._clipped_until = time.monotonic() + _CLIP_SECONDS
        self._draw()

    def _absorb(self, event: Event) -> None:
        if isinstance(event, NearMiss) or (isinstance(event, Marker) and "strike" in event.kind):
            return
        marks = self._session.marks
        excluded = isinstance(event, Word) and marks.is_excluded(event)
        block = None if excluded else marks.block_name(event.start)
        self._history.add(Row(event, block))
        if isinstance(event, Word | Utterance):
            self._latest = event
        if isinstance(event, Word):
            speed = self._paced.speed if self._paced else 1
            self._word, self._delay = event, max(0, self._session.now() - event.end) / speed
            if block is not None:
                self._counts[block][event.word] += 1
        elif isinstance(event, Gap):
            self._raise("gap", f"{event.end - event.start:.2f} s of audio was lost.")
        elif isinstance(event, Alert) and event.code.endswith("-over"):
            self._alarms.pop(event.code.removesuffix("-over"), None)
        elif isinstance(event, Alert):
            self._raise(event.code, event.message)

    def _raise(self, code: str, message: str) -> None:
        self._alarms.pop(code, None)  # the newest is shown, and the newest is last
        self._alarms[code] = (
            message,
            math.inf if code in _LASTING_ALARMS else time.monotonic() + _NOTICE_SECONDS,
        )
        if code in _LASTING_ALARMS:
            self.bell()

    def _draw(self) -> None:
        now, scope, pipeline = time.monotonic(), self._scope, self._session.pipeline
        self._alarms = {code: alarm for code, alarm in self._alarms.items() if alarm[1] > now}
        live = not self._ended.is_set() and "stalled" not in self._alarms
        hertz = scope.hertz if live else None
        words, block = (
            [target.word for target in pipeline.words.targets],
            self._session.marks.block_name(self._session.now()),
        )
        level = scope.level_db if live else None
        drawers: dict[str, Callable[[int, int], list[Line]]] = {
            "meter": lambda w, _: panels.level_meter(
                level, now < self._clipped_until, live and pipeline.in_speech, hertz, w
            ),
            "spectrogram": lambda w, h: panels.spectrogram(scope.columns, w, h),
            "word": lambda w, _: panels.last_word(self._word, pipeline.guess, w),
            "gauge": lambda w, _: panels.register_gauge(self._latest, w),
            "tally": lambda w, h: panels.tally(
                words, self._counts[block], block, w, h, int(now / _PAGE_SECONDS)
            ),
            "history": lambda _, h: self._history.lines(h),
            "status": lambda w, _: [self._status(w)],
            "alarm": lambda w, _: self._alarm_lines(),
        }
        for name, draw in drawers.items():
            self._panels[name].show(draw(*self._panels[name].size))
        self._panels["alarm"].display = bool(self._alarms)

    def _alarm_lines(self) -> list[Line]:
        if not self._alarms:
            return []
        message, _ = next(reversed(self._alarms.values()))
        return [
            [(line, ALARM)] for line in textwrap.wrap(f"!! {message}", max(20, self.size.width - 2))
        ]

    def _status(self, width: int) -> Line:
        session, paced, kept = self._session, self._paced, self._session.recording
        if time.monotonic() < self._leaving_until:
            return [("Press q again to stop recording.", ALARM)]
        if paced:
            mode = (
                "■ END"
                if self._ended.is_set()
                else "‖ PAUSED"
                if paced.paused
                else f"▶ {paced.speed:g}x"
            )
            state = (
                f"{mode} {clock(session.seconds)}"
                + (f"/{clock(paced.seconds)}" if paced.seconds else ""),
                ACCENT,
            )
        elif kept:
            mode = (
                "NOT SAVING" if kept.trouble else "● REC" if kept.keeps_audio else "● EVENTS ONLY"
            )
            state = (f"{mode} {clock(session.seconds)}", BAD)
        else:
            state = ("○ CHECK, nothing is saved", BOLD)
        flags = " EXCLUDING " * self._excluding + " BASELINE " * self._in_baseline
        delay = "  delay –" if self._delay is None else f"  delay {1000 * self._delay:.0f} ms"
        where = (
            f"  {session.source.name}, {session.source.rate / 1000:g} kHz"
            + "  baseline ✓" * session.has_baseline
        )
        where += f"  → {kept.folder}" if kept else ""
        room = max(0, width - len(state[0]) - 1 - len(flags) - len(delay))
        return [
            state,
            (" ", PLAIN),
            (flags, ALARM),
            (set_cell_size(where, room), PLAIN),
            (delay, DIM),
        ]

    def action_leave(self) -> None:
        """A stray key must not end a session that cannot be repeated."""
        if self._paced or not self._session.recording or time.monotonic() < self._leaving_until:
            self.exit()
        self._leaving_until = time.monotonic() + 3

    def action_pause(self) -> None:
        if self._paced:
            self._paced.paused = not self._paced.paused

    def action_speed(self, by: int) -> None:
        if self._paced:
            self._paced.speed = SPEEDS[
                min(max(SPEEDS.index(self._paced.speed) + by, 0), len(SPEEDS) - 1)
            ]

    def action_history(self, by: int) -> None:
        self._history.move(by)

    def action_follow(self) -> None:
        self._history.follow()

    def _mark(self, kind: MarkerKind) -> bool:
        return self._session.mark(Marker(self._session.now(), kind))

    def action_note(self) -> None:
        at = self._session.now()

        def add(text: str | None) -> None:
            if text is not None:
                self._session.mark(Marker(at, "note", text))

        self.push_screen(Prompt("Note (Enter alone leaves a bare marker)"), add)

    def action_block(self) -> None:
        def start(name: str | None) -> None:
            if not name:
                return
            if self._in_baseline:
                self.action_baseline()
            self._session.mark(Marker(self._session.now(), "block", name, declared_register(name)))

        self.push_screen(
            Prompt("Block name; end it with infant or adult to declare its register"), start
        )

    def action_strike(self) -> None:
        row = self._history.chosen_word()
        if not (row and isinstance(word := row.event, Word)):
            return
        if self._session.mark(
            Marker(word.start, "unstrike" if row.struck else "strike", word.word)
        ):
            row.struck = not row.struck
            if row.block is not None:
                self._counts[row.block][word.word] += -1 if row.struck else 1

    def action_exclude(self) -> None:
        self._excluding ^= self._mark("include" if self._excluding else "exclude")

    def action_baseline(self) -> None:
        self._in_baseline ^= self._mark("baseline-end" if self._in_baseline else "baseline")
