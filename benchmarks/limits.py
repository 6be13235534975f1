"""The least time that the networks' arithmetic could take on this core."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from unittest import mock

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from liveclf.acoustic import checker
from liveclf.acoustic.whisper_input import CHANNELS, MEL_BANDS

# Multiplications in the matrix products. Attention's own products are small beside them.
_SQUARE = CHANNELS**2
_HALF_ENCODER = 3 * 12 * _SQUARE  # three layers, each with attention and a feed-forward part
PER_POSITION = {
    "lower": 2 * 3 * MEL_BANDS * CHANNELS + 3 * _SQUARE + _HALF_ENCODER,
    "upper": _HALF_ENCODER,
    "phones": 1_570_000,
}
PER_TOKEN = 6 * 16 * _SQUARE  # six layers, each with two attentions and a feed-forward part
CNN_PER_SECOND = 80_000_000
_SIDE = 1024
_MANY_OUTPUTS = 40_000  # so that the weights outgrow the caches, as the decoder's do


@dataclass(frozen=True)
class Peaks:
    """Multiplications a second, in plain matrix products with 8-bit weights."""

    many_rows: float
    one_row: float
    """Each weight is read from memory for a single multiplication."""

    @classmethod
    def measure(cls) -> Peaks:
        return cls(_peak(_SIDE, _SIDE), _peak(1, _MANY_OUTPUTS))


def _product(rows: int, inputs: int, outputs: int) -> Callable[[], None]:
    """A LiteRT model of one matrix product, with floats around 8-bit weights as in the networks."""
    scales = schema.QuantizationParametersT(scale=[0.01] * outputs, zeroPoint=[0] * outputs)
    matrix = schema.TensorT(
        [outputs, inputs], schema.TensorType.INT8, buffer=1, quantization=scales
    )
    operator = schema.OperatorT(
        inputs=[0, 1, -1],
        outputs=[2],
        builtinOptionsType=schema.BuiltinOptions.FullyConnectedOptions,
        builtinOptions=schema.FullyConnectedOptionsT(),
    )
    tensors = [schema.TensorT(shape=[rows, inputs]), matrix, schema.TensorT(shape=[rows, outputs])]
    code = schema.BuiltinOperator.FULLY_CONNECTED
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)],
        subgraphs=[schema.SubGraphT(tensors, inputs=[0], outputs=[2], operators=[operator])],
        buffers=[schema.BufferT(), schema.BufferT(data=np.ones(outputs * inputs, np.uint8))],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    interpreter = Interpreter(model_content=bytes(builder.Output()), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, np.ones((rows, inputs), np.float32))
    return interpreter.invoke


def _peak(rows: int, outputs: int) -> float:
    multiply = _product(rows, _SIDE, outputs)
    times = []
    for _ in range(10):
        began = time.process_time()
        multiply()
        times.append(time.process_time() - began)
    return rows * outputs * _SIDE / min(times)


class _Counted:
    def __init__(self, name: str, runner, work: Counter) -> None:
        self._name = name
        self._runner = runner
        self._work = work

    def __getattr__(self, name: str):
        return getattr(self._runner, name)

    def __call__(self, **inputs: np.ndarray) -> dict:
        outputs = self._runner(**inputs)
        if self._name in PER_POSITION:
            positions = len(inputs.get("positions", inputs.get("lower", inputs.get("layers"))))
            self._work["encoder"] += positions * PER_POSITION[self._name]
        elif self._name == "logits":
            self._work["decoder"] += outputs["logits"].size * CHANNELS
        else:
            self._work["decoder"] += PER_TOKEN
        return outputs


@contextlib.contextmanager
def counted_work() -> Iterator[Counter]:
    """The multiplications of the `encoder` and the `decoder`, in checkers that load meanwhile."""
    work = Counter()
    load = checker.load_runners

    def load_counted(*args, **options) -> dict:
        runners = load(*args, **options)
        return {name: _Counted(name, runner, work) for name, runner in runners.items()}

    with mock.patch.object(checker, "load_runners", load_counted):
        yield work
