"""Load a `.tflite` file with LiteRT."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from liveclf.errors import explain
from liveclf.units import Floats

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError as error:  # for a program that imports liveclf; the command line says it too
    error.add_note(explain(error))
    raise


class Runner(Protocol):
    """One signature of a model. It must stay on one thread at a time."""

    def __call__(self, **inputs: NDArray[Any]) -> dict[str, Floats]: ...

    def get_input_details(self) -> dict[str, dict[str, Any]]: ...

    def get_output_details(self) -> dict[str, dict[str, Any]]: ...


@contextlib.contextmanager
def _quiet_stderr() -> Iterator[None]:
    """LiteRT announces its delegate on file descriptor 2, and has no switch for that."""
    saved = os.dup(2)
    with open(os.devnull, "wb") as null:
        os.dup2(null.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _interpreter(tflite: bytes | Path) -> Interpreter:
    """A file is mapped, so that processes share it and the system can drop its idle pages."""
    if isinstance(tflite, bytes):
        return Interpreter(model_content=tflite, num_threads=1)
    if str(tflite).isascii():
        return Interpreter(model_path=str(tflite), num_threads=1)
    return _interpreter(tflite.read_bytes())  # LiteRT may not open such a name on Windows


def load_runners(tflite: bytes | Path) -> dict[str, Runner]:
    """By name. Each has run once, so that the first word does not wait for it to get ready."""
    with _quiet_stderr():
        interpreter = _interpreter(tflite)
        names = interpreter.get_signature_list()
        runners: dict[str, Runner] = {n: interpreter.get_signature_runner(n) for n in names}
        for runner in runners.values():
            inputs = runner.get_input_details()
            runner(**{name: np.zeros(i["shape"], i["dtype"]) for name, i in inputs.items()})
    return runners
