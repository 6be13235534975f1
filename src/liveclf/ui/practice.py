"""The drill's screen."""

import textwrap
import threading
from collections import Counter, deque
from collections.abc import Callable
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Static

from liveclf.errors import LiveclfError
from liveclf.events import Alert, Event
from liveclf.lexicon.phones import written
from liveclf.practice.drill import Drill
from liveclf.practice.feedback import Feedback
from liveclf.practice.history import progress_text
from liveclf.practice.order import TRIES
from liveclf.practice.voice import model_audio
from liveclf.storage.text import printable
from liveclf.ui import panels
from liveclf.ui.big_text import big
from liveclf.ui.lines import ACCENT, ALARM, BOLD, DIM, DOUBT, PLAIN, VERDICTS, Line, Lines
from liveclf.ui.scope import Scope
from liveclf.ui.vowel_chart import vowel_chart
from liveclf.units import Floats


class Progress(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("p,escape", "dismiss", "Back")]

    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self._text = "\n".join(map(printable, lines))

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(Text(self._text)))
        yield Footer()


class Practice(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Lines, Static { padding: 0 1; }
    #meter, #status { height: 1; }
    #prompt { height: 10; }
    Horizontal { height: 1fr; border-top: solid $panel-lighten-2; }
    #feedback { width: 1fr; }
    #chart { width: 33; }
    #status { background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("m", "play_model", "Hear model"),
        Binding("a", "play_attempt", "Hear attempt"),
        Binding("r", "retry", "Retry"),
        Binding("s", "skip", "Skip"),
        Binding("p", "progress", "Progress"),
    ]

    def __init__(self, drill: Drill, stop: threading.Event, ended: threading.Event) -> None:
        super().__init__()
        self._drill, self._stop, self._ended = drill, stop, ended
        self._scope = Scope(drill.session.source.rate, drill.session.pipeline.model.filters)
        self._inbox: deque[Feedback] = deque()
        self._feedback: Feedback | None = None
        self._verdicts: Counter[str] = Counter()
        self._playing = self._trouble = ""
        self._panels = {
            name: Lines(name) for name in ("meter", "prompt", "feedback", "chart", "status")
        }
        drill.session.on_audio.append(self._scope.take)
        drill.session.on_event.append(self._notice)
        drill.on_feedback.append(self._inbox.append)

    def compose(self) -> ComposeResult:
        yield from (self._panels["meter"], self._panels["prompt"])
        yield Horizontal(self._panels["feedback"], self._panels["chart"])
        yield from (self._panels["status"], Footer())

    def on_mount(self) -> None:
        self.set_interval(0.05, self._tick)

    def _notice(self, event: Event) -> None:
        if isinstance(event, Alert):
            self._trouble = "" if event.code.endswith("-over") else event.message

    def _tick(self) -> None:
        if self._stop.is_set():
            return self.exit()
        while self._inbox:
            self._feedback, self._trouble = self._inbox.popleft(), ""
            self._verdicts[self._feedback.verdict] += 1
        self._scope.update()
        scope, parts, feedback = self._scope, self._panels, self._feedback
        speech = self._drill.session.pipeline.in_speech
        parts["meter"].show(
            panels.level_meter(
                scope.level_db, scope.clipping, speech, scope.hertz, parts["meter"].size.width
            )
        )
        parts["prompt"].show(self._prompt(parts["prompt"].size.width))
        parts["feedback"].show(self._verdict(parts["feedback"].size.width))
        charted = feedback and feedback.vowel and feedback.vowel_heard_at
        parts["chart"].show(
            vowel_chart(feedback.vowel, charted) if feedback and feedback.vowel and charted else []
        )
        parts["status"].show([self._status()])

    def _prompt(self, width: int) -> list[Line]:
        order = self._drill.order
        target, again = (
            order.prompt,
            f" again (try {order.tries + 1} of {TRIES})" if order.tries else "",
        )
        watch = f"   watch for: {target.error}" if target.error else ""
        return [
            [],
            [("The recording has ended." if self._ended.is_set() else f"Say{again}:", DIM)],
            *([(row, BOLD)] for row in big(target.word, width)),
            [],
            [(target.word, BOLD), (f"   [{written(target.ways[0])}]", ACCENT), (watch, DIM)],
        ]

    def _verdict(self, width: int) -> list[Line]:
        def wrapped(text: str, style: Style) -> list[Line]:
            return [[(line, style)] for line in textwrap.wrap(text, max(10, width))]

        if self._trouble:
            return wrapped(f"!! {self._trouble}", ALARM)
        if not (feedback := self._feedback):
            return wrapped("Just speak: there is no key to press. Word stress is not judged.", DIM)
        mark, style = VERDICTS.get(feedback.verdict, ("…", DOUBT))
        lines = wrapped(f"{mark} {feedback.word}: {feedback.message}", style)
        if feedback.result:
            lines += [[], *panels.phone_marks(feedback.result)]
        return lines + ([[], *wrapped(f"Tip: {feedback.tip}", PLAIN)] if feedback.tip else [])

    def _status(self) -> Line:
        counts = "   ".join(
            f"{mark} {self._verdicts[verdict]} {verdict}" for verdict, (mark, _) in VERDICTS.items()
        )
        playing = f"   ♪ playing {self._playing}" if self._playing else ""
        return [(self._drill.history.learner, BOLD), (f"   {counts}", PLAIN), (playing, ACCENT)]

    def _play(self, what: str, audio: Callable[[], Floats]) -> None:
        def play() -> None:
            try:
                self._drill.play(audio())
            except LiveclfError as error:
                self._trouble = str(error)
            self._playing = ""

        if not self._playing:
            self._playing, self._trouble = what, ""
            threading.Thread(target=play, daemon=True).start()

    def action_play_model(self) -> None:
        target = self._drill.order.prompt
        what = "the teacher's recording" if target.recording else "a synthetic voice"
        self._play(what, lambda: model_audio(target, self._drill.words.lang))

    def action_play_attempt(self) -> None:
        if last := self._drill.last:
            self._play("your attempt", lambda: last[1])

    def action_retry(self) -> None:
        self._drill.retry()

    def action_skip(self) -> None:
        self._drill.skip()

    def action_progress(self) -> None:
        self.push_screen(Progress(progress_text(self._drill.history)))
