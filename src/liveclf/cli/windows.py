"""What a shell and a terminal do for a program elsewhere, and Windows leaves to the program.

Typer would expand every argument itself, and so take `rec[1].wav` to mean `rec1.wav`.
"""

import ctypes
import functools
import glob
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_CLOSING_EVENTS = (2, 5, 6)  # the window closes, the user logs off, the computer shuts down
_CLOSING_SECONDS = 5  # after which Windows ends the process anyway
_handlers: list[object] = []  # ctypes frees a callback that nothing refers to


def with_home(argument: str) -> str:
    """Only a lone ~ is the home folder: `~draft.wav` is a file."""
    return os.path.expanduser(argument) if re.match(r"~($|[\\/])", argument) else argument


def _matches(path: Path) -> list[Path]:
    """No name on Windows holds * or ?, so those are wildcards. Brackets are part of a name."""
    if not re.search(r"[*?]", str(path)) or path.exists():
        return [path]
    found = glob.glob(str(path).replace("[", "[[]"), recursive=True)
    return sorted(map(Path, found)) or [path]


def with_wildcards(command: Callable[..., Any]) -> Callable[..., Any]:
    """Expands the arguments that take any number of paths, and never a word or a prompt."""

    def expanded(value: object) -> object:
        if isinstance(value, list) and all(isinstance(path, Path) for path in value):
            return [match for path in value for match in _matches(path)]
        return value

    @functools.wraps(command)
    def expanding(**arguments: object) -> Any:
        return command(**{name: expanded(value) for name, value in arguments.items()})

    return expanding


def stop_on_console_events(ask_to_stop: Callable[[], None]) -> None:
    """On Ctrl-C, and when the window closes.

    Python's own handlers run on the main thread, which Windows does not wake from a wait.
    """
    if sys.platform == "win32":

        def on_event(event: int) -> bool:
            ask_to_stop()
            if event in _CLOSING_EVENTS:  # the process ends when this returns
                time.sleep(_CLOSING_SECONDS)
            return True

        _handlers.append(ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_event))
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_handlers[-1], True)
