"""The drill's screen."""

import dataclasses
import math
import threading
import time
from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from liveclf.errors import LiveclfError
from liveclf.events import Alert, Event
from liveclf.practice.drill import Drill
from liveclf.practice.feedback import Feedback
from liveclf.practice.guide import guide
from liveclf.practice.progress_text import progress_text
from liveclf.practice.prompts import Prompt
from liveclf.practice.records import now
from liveclf.practice.voice import model_audio
from liveclf.storage.text import printable
from liveclf.ui import panels, practice_panels
from liveclf.ui.lines import DOUBT, Line, Lines
from liveclf.ui.scope import Scope
from liveclf.ui.vowel_chart import vowel_chart
from liveclf.units import Floats

_PROMPT_ROWS = 8
_WARNING_SECONDS = 10
_UNTIL_OVER = ("silent", "stalled", "behind")  # warnings whose end is announced


class Progress(ModalScreen[None]):
    DEFAULT_CSS = "Progress { background: $background; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "app.quit", "Quit"),
        Binding("p,escape", "dismiss", "Back"),
    ]

    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self._text = "\n".join(map(printable, lines))

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(Text(self._text)))
        yield Footer()


class Practice(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Lines { padding: 0 1; }
    #meter, #status { height: 1; }
    Horizontal { height: 1fr; border-top: solid $panel-lighten-2; }
    #feedback { width: 1fr; }
    #chart { width: 31; }
    #status { background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("c", "go_on", "Continue"),
        Binding("m", "play_model", "Hear model"),
        Binding("a", "play_attempt", "Hear you"),
        Binding("b", "play_both", "Hear both"),
        Binding("r", "retry", "Retry"),
        Binding("s", "skip", "Skip"),
        Binding("p", "progress", "Progress"),
    ]

    def __init__(self, drill: Drill, stop: threading.Event, ended: threading.Event) -> None:
        super().__init__()
        self._drill = drill
        self._stop = stop
        self._ended = ended
        self._scope = Scope(drill.session.source.rate, drill.session.pipeline.model.filters)
        self._feedback: Feedback | None = None
        self._summary: list[str] = []
        self._playing = ""
        self._warning = ""
        self._warning_until = 0.0
        names = ("status", "meter", "prompt", "feedback", "chart", "warning")
        self._panels = {name: Lines(name) for name in names}
        drill.session.on_capture.append(self._scope.take)
        drill.session.on_event.append(self._notice)
        drill.on_feedback.append(self._take)

    def compose(self) -> ComposeResult:
        yield from (self._panels[name] for name in ("status", "meter", "prompt"))
        yield Horizontal(self._panels["feedback"], self._panels["chart"])
        yield from (self._panels["warning"], Footer())

    def on_mount(self) -> None:
        self.set_interval(0.05, self._tick)

    def _take(self, feedback: Feedback) -> None:
        self._feedback = feedback

    def _warn(self, message: str, seconds: float = _WARNING_SECONDS) -> None:
        self._warning = message
        self._warning_until = time.monotonic() + seconds

    def _notice(self, event: Event) -> None:
        if not isinstance(event, Alert):
            return
        if event.code.endswith("-over"):
            self._warn("")
        else:
            self._warn(event.message, math.inf if event.code in _UNTIL_OVER else _WARNING_SECONDS)

    def _tick(self) -> None:
        if self._stop.is_set():
            return self.exit()
        is_over = self._drill.is_over or self._ended.is_set()
        if is_over != bool(self._summary):
            self._summary = self._drill.summary() if is_over else []
            self.refresh_bindings()
        parts = self._panels
        width = parts["meter"].size.width
        scope = self._scope
        scope.update()
        speech = self._drill.session.pipeline.in_speech
        parts["status"].show([practice_panels.status(self._drill, self._playing)])
        parts["meter"].show(
            panels.level_meter(scope.level_db, scope.clipping, speech, scope.hertz, width)
        )
        self._fill("prompt", self._prompt(width), _PROMPT_ROWS)
        chart = self._chart()
        parts["chart"].display = bool(chart)
        parts["chart"].show(chart)
        parts["feedback"].show(
            practice_panels.verdict(self._feedback, is_over, parts["feedback"].size.width)
        )
        is_warned = self._warning and time.monotonic() < self._warning_until and not is_over
        warning = f"! {self._warning}" if is_warned else ""
        self._fill("warning", practice_panels.wrapped(warning, DOUBT, width))

    def _fill(self, name: str, lines: list[Line], least: int = 0) -> None:
        self._panels[name].styles.height = max(least, len(lines))
        self._panels[name].show(lines)

    def _prompt(self, width: int) -> list[Line]:
        if not self._summary:
            return practice_panels.prompt(self._drill, width)
        title = "That is the session done. Press c for another, or q to quit."
        if self._ended.is_set():
            title = "The recording has ended. Press q to quit."
        return practice_panels.ending(title, self._summary, width)

    def _chart(self) -> list[Line]:
        """Only beside advice about a vowel."""
        feedback = self._feedback
        if not (feedback and feedback.vowel and feedback.vowel_heard_at):
            return []
        advice = feedback.word.advice if feedback.word else None
        if not advice or advice.sound != feedback.vowel:
            return []
        return vowel_chart(feedback.vowel, feedback.vowel_heard_at, guide(self._drill.words.lang))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The footer offers only the keys that would do something."""
        if action == "go_on":
            return self._drill.is_over and not self._ended.is_set()
        if action in ("play_model", "retry", "skip"):
            return not self._summary
        return True

    def _play(self, what: str, sounds: Callable[[], list[Floats]]) -> None:
        def play() -> None:
            try:
                self._drill.play(*sounds())
            except LiveclfError as error:
                self._warn(str(error))
            self._playing = ""

        if not self._playing:
            self._playing = what
            threading.Thread(target=play, daemon=True).start()

    def _model(self, prompt: Prompt) -> Floats:
        return model_audio(prompt, self._drill.words.lang)

    def action_play_model(self) -> None:
        prompt = self._drill.order.prompt
        self._play(
            "teacher" if prompt.recording else "synthetic voice", lambda: [self._model(prompt)]
        )

    def action_play_attempt(self) -> None:
        if last := self._drill.last:
            self._play("you", lambda: [last.take.audio])

    def action_play_both(self) -> None:
        """The model of what was last tried, though the drill may have moved on."""
        if last := self._drill.last:
            prompt = last.feedback.prompt
            self._play("model, then you", lambda: [self._model(prompt), last.take.audio])

    def action_go_on(self) -> None:
        self._feedback = None
        self._drill.go_on()

    def action_retry(self) -> None:
        self._drill.retry()
        if self._feedback and self._feedback.moves_on:
            self._feedback = dataclasses.replace(self._feedback, moves_on=False)

    def action_skip(self) -> None:
        self._feedback = None  # or it would go on asking for another try
        self._drill.skip()

    def action_progress(self) -> None:
        """Nothing is judged while the prompt is hidden."""
        drill = self._drill
        records = drill.history.records(drill.words.lang)
        lines = progress_text(drill.history.learner, records, now().date())
        drill.pause()
        self.push_screen(Progress(lines), lambda _: drill.resume())
