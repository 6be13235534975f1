"""The live dashboard. The session runs on its own thread and never waits for the screen."""

import math
import textwrap
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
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
from liveclf.lexicon.spelling import normalise
from liveclf.recording.annotation import declared_register
from liveclf.session import Session
from liveclf.storage.text import clock
from liveclf.ui import panels
from liveclf.ui.history import History, Row
from liveclf.ui.lines import ACCENT, ALARM, BAD, BOLD, DIM, PLAIN, Line, Lines
from liveclf.ui.prompt import Prompt
from liveclf.ui.scope import Scope
from liveclf.ui.tally import Tally

_TICK_SECONDS = 0.1
_NOTICE_SECONDS, _CLIP_SECONDS, _PAGE_SECONDS = 6.0, 1.5, 4.0
_RINGING_ALARMS = ("silent", "stalled", "disk")
_LASTING_ALARMS = (*_RINGING_ALARMS, "behind")
_STRETCH_KEYS = ("block", "exclude", "take_out")
_LIVE_KEYS = ("note", "strike", "missed", "baseline")
_STRUCK = {"strike": True, "unstrike": False, "unmissed": True}  # what each kind does to a row
_TAKING_OUT = ("take-out", "take-out-end", "put-back")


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
        Binding("n", "block", "Block"),
        Binding("t", "missed", "Tick"),
        Binding("s", "strike", "Strike"),
        Binding("x", "exclude", "Exclude", key_display="x/X"),
        Binding("X", "take_out", show=False),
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
        self._tally = Tally([target.word for target in session.pipeline.words.targets])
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
        session.on_capture.append(self._scope.take)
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
        is_recording = self._paced is None and self._session.recording is not None
        if action in _STRETCH_KEYS:
            return is_recording or self._paced is not None
        return is_recording or action not in _LIVE_KEYS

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
        self._catch_up()
        heard = self._scope.update()
        if heard and self._scope.clipping:
            self._clipped_until = time.monotonic() + _CLIP_SECONDS
        self._draw()

    def _catch_up(self) -> None:
        while self._inbox:
            self._absorb(self._inbox.popleft())

    def _follow(self, marker: Marker) -> bool:
        """Change the rows that a marker is about. False if it gets a row of its own."""
        if marker.kind in ("exclude", "include"):
            self._excluding = marker.kind == "exclude"
        if marker.kind in _TAKING_OUT:
            for row in self._history.rows:
                self._change(row, row.struck)
            return True
        if marker.kind not in _STRUCK and marker.kind != "missed":
            return False
        for row in self._history.rows:
            if (row.event.start, row.word) == (marker.start, marker.text):
                self._change(row, _STRUCK.get(marker.kind, False))
                return True
        return marker.kind != "missed"

    def _change(self, row: Row, struck: bool) -> None:
        self._tally.count(row, -1)
        row.struck = struck
        row.excluded = self._is_excluded(row.event)
        self._tally.count(row, 1)

    def _is_excluded(self, event: Event) -> bool:
        return isinstance(event, Word | Utterance) and self._session.marks.is_excluded(event)

    def _absorb(self, event: Event) -> None:
        if isinstance(event, NearMiss) or (isinstance(event, Marker) and self._follow(event)):
            return
        row = Row(event, self._session.marks.block_name(event.start), self._is_excluded(event))
        self._history.add(row)
        self._tally.count(row, 1)
        if isinstance(event, Word | Utterance):
            self._latest = event
        if isinstance(event, Word):
            speed = self._paced.speed if self._paced else 1
            self._word, self._delay = event, max(0, self._session.now() - event.end) / speed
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
        if code in _RINGING_ALARMS:
            self.bell()

    def _draw(self) -> None:
        now, scope, pipeline = time.monotonic(), self._scope, self._session.pipeline
        self._alarms = {code: alarm for code, alarm in self._alarms.items() if alarm[1] > now}
        live = not self._ended.is_set() and "stalled" not in self._alarms
        hertz = scope.hertz if live else None
        block = self._session.marks.block_name(self._session.now())
        level = scope.level_db if live else None
        drawers: dict[str, Callable[[int, int], list[Line]]] = {
            "meter": lambda w, _: panels.level_meter(
                level, now < self._clipped_until, live and pipeline.in_speech, hertz, w
            ),
            "spectrogram": lambda w, h: panels.spectrogram(scope.columns, w, h),
            "word": lambda w, _: panels.last_word(self._word, pipeline.guess, w),
            "gauge": lambda w, _: panels.register_gauge(self._latest, w),
            "tally": lambda w, h: self._tally.lines(block, w, h, int(now / _PAGE_SECONDS)),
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
        # Being behind can last a whole session, and must not hide a fault that costs audio.
        code = max(reversed(self._alarms), key=lambda code: code != "behind")
        message, _ = self._alarms[code]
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
        if behind := session.behind:
            delay = f"  {clock(behind)} behind"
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
            (delay, BAD if behind else DIM),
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

    def _mark(self, marker: Marker) -> bool:
        if not (is_marked := self._session.mark(marker)):
            self._raise("key", "The audio has ended, so nothing more can be marked here.")
        elif not self._session.recording:
            self._raise("key", "This changes only the tally. To save it, give a new --out folder.")
        self._catch_up()  # a second key press must find the rows as this one left them
        return is_marked

    def _mark_now(self, kind: MarkerKind) -> bool:
        return self._mark(Marker(self._session.now(), kind))

    def action_note(self) -> None:
        at = self._session.now()

        def add(text: str | None) -> None:
            if text is not None:
                self._mark(Marker(at, "note", text))

        self.push_screen(Prompt("Note (Enter alone leaves a bare marker)"), add)

    def action_missed(self) -> None:
        at = self._session.now()

        def tick(typed: str | None) -> None:
            if not typed:
                return
            fitting = _words_starting(typed, self._tally.words)
            if len(fitting) == 1:
                self._mark(Marker(at, "missed", fitting[0]))
            else:
                fits = ", ".join(fitting[:5]) or "no listed word"
                self._raise("key", f"Nothing was ticked: {typed!r} fits {fits}. Press t again.")

        self.push_screen(Prompt("The word that was missed, or its first letters"), tick)

    def action_block(self) -> None:
        was_paused = bool(self._paced and self._paced.paused)
        if self._paced:  # or the block would start wherever the typing ends
            self._paced.paused = True

        def start(name: str | None) -> None:
            if name:
                if self._in_baseline:
                    self.action_baseline()
                self._mark(Marker(self._session.now(), "block", name, declared_register(name)))
            if self._paced:
                self._paced.paused = was_paused

        self.push_screen(
            Prompt("Block name; end it with infant or adult to declare its register"), start
        )

    def action_strike(self) -> None:
        if not (row := self._history.chosen_word()):
            return
        kind: MarkerKind = "unstrike" if row.struck else "strike"
        if isinstance(row.event, Marker):
            kind = "missed" if row.struck else "unmissed"
        self._mark(Marker(row.event.start, kind, row.word or ""))

    def action_exclude(self) -> None:
        self._mark_now("include" if self._excluding else "exclude")

    def action_take_out(self) -> None:
        if not (utterance := self._history.chosen_utterance()):
            self._raise("key", "There is no finished utterance here to take out.")
        elif self._session.marks.is_taken_out(utterance):
            self._mark(Marker(utterance.start, "put-back"))
        elif self._mark(Marker(utterance.start, "take-out")):
            self._mark(Marker(utterance.end, "take-out-end"))

    def action_baseline(self) -> None:
        self._in_baseline ^= self._mark_now("baseline-end" if self._in_baseline else "baseline")


def _words_starting(typed: str, words: Sequence[str]) -> list[str]:
    """The word itself, or else all that start so."""
    typed = normalise(typed)
    exact = [word for word in words if normalise(word) == typed]
    return exact or [word for word in words if normalise(word).startswith(typed)]
