"""Run a session in the foreground: in the dashboard or printing, until it ends or is stopped."""

import os
import queue
import signal
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from liveclf.cli.windows import stop_on_console_events
from liveclf.events import Event
from liveclf.listeners.console import Console
from liveclf.session import STOP_SIGNALS, Session
from liveclf.storage.text import clock, tell

if TYPE_CHECKING:
    from textual.app import App

_EXIT_SECONDS = 3.0


class Stop(threading.Event):
    """Set by the first signal. A signal that comes when it is set already sets `again`."""

    def __init__(self) -> None:
        super().__init__()
        self.again = threading.Event()

    def ask(self) -> None:
        (self.again if self.is_set() else self).set()


def stop_on_signals() -> Stop:
    stop = Stop()
    for number in STOP_SIGNALS:
        # nohup ignores SIGHUP so that a run outlives its terminal.
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
            # From a new thread: the interrupted one may hold the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop.ask).start())
    stop_on_console_events(stop.ask)
    return stop


def _explain_wait(session: Session, stop: threading.Event) -> None:
    stop.wait()
    if (behind := session.behind) and not session.give_up.is_set():
        tell(f"Stopped listening. Analysing the last {clock(behind)} of audio; Ctrl-C skips that.")


def wants_dashboard(as_json: bool) -> bool:
    return (
        not as_json
        and sys.stdout.isatty()
        and sys.stdin.isatty()
        and os.environ.get("TERM") != "dumb"
    )


def run_printing(
    session: Session, as_json: bool, stop: threading.Event, file: str | None = None
) -> None:
    """Prints from another thread, so that a reader who stalls never holds up the audio."""
    console, waiting = Console(as_json, stop), queue.SimpleQueue[Event | None]()

    def print_all() -> None:
        while event := waiting.get():
            console.show(event, file)

    printer = threading.Thread(target=print_all, daemon=True)
    printer.start()
    threading.Thread(target=_explain_wait, args=(session, stop), daemon=True).start()
    session.on_event.append(waiting.put)
    try:
        session.run(stop)
    finally:
        waiting.put(None)
        while printer.is_alive() and not stop.is_set():
            printer.join(0.1)
        printer.join(_EXIT_SECONDS)
    if printer.is_alive():  # the files are finished, and nobody reads
        os._exit(0)
    console.finish()


def run_dashboard(session: Session, stop: threading.Event) -> None:
    from liveclf.ui.dashboard import Dashboard

    run_screen(lambda ended: Dashboard(session, stop, ended), session, stop)


def run_screen(
    make: Callable[[threading.Event], App[None]], session: Session, stop: threading.Event
) -> None:
    """`make` gets an event that is set when the audio has ended."""
    ended, closed, failures = threading.Event(), threading.Event(), list[BaseException]()
    screen = make(ended)

    def work() -> None:
        try:
            session.run(stop)
        except BaseException as error:  # raised again below, once the terminal is restored
            failures.append(error)
            stop.set()
        ended.set()
        stop.wait()
        if not closed.wait(_EXIT_SECONDS):  # the files are finished, and the terminal is gone
            os._exit(bool(failures))

    worker = threading.Thread(target=work)
    worker.start()
    try:
        screen.run(mouse=False)
    finally:
        closed.set()
        stop.set()
        _explain_wait(session, stop)
        worker.join()
    if failures:
        raise failures[0]
