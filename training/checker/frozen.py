"""Whisper's encoder as a model folder has it, for the phone head to learn from.

The published weights are joined with the tails of the export. Tails that were made again would
differ a little, and the head would learn from features that it never meets.
"""

from pathlib import Path

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from safetensors.torch import load_file, save_file
from torch import Tensor

from liveclf.acoustic.checker import ENCODER
from training.checker.whisper import HEAD_WIDTH, HEADS, TAIL, Encoder, Whisper

_KEYS, _BIAS, _VALUES = (HEADS, HEAD_WIDTH, TAIL), (HEADS, 1, TAIL), (HEADS, TAIL, HEAD_WIDTH)


def _constants(tflite: bytes, shape: tuple[int, ...]) -> list[Tensor]:
    """The export's constants of that shape, in the order in which the layers use them."""
    model = schema.ModelT.InitFromPackedBuf(tflite, 0)
    used = [g.tensors[i] for g in model.subgraphs for op in g.operators for i in op.inputs]
    buffers = [model.buffers[t.buffer] for t in used if np.array_equal(t.shape, shape)]
    stored = [np.frombuffer(tflite, np.float32, b.size // 4, b.offset) for b in buffers if b.size]
    return [torch.tensor(values).view(shape) for values in stored]


def _as_exported(models: Path) -> Encoder:
    encoder = Whisper().encoder
    tflite = (models / ENCODER).read_bytes()
    tails = (_constants(tflite, shape) for shape in (_KEYS, _BIAS, _VALUES))
    for layer, keys, bias, values in zip(encoder.layers, *tails, strict=True):
        layer.tail.load_state_dict({"keys": keys.transpose(1, 2), "bias": bias, "values": values})
    return encoder


def frozen_encoder(models: Path, work: Path) -> Encoder:
    """It is kept in `work`, so that training can move to a machine with no network."""
    if not (kept := work / "encoder.safetensors").exists():
        weights = _as_exported(models).state_dict()
        save_file({name: value.half() for name, value in weights.items()}, kept)
    encoder = Encoder()
    encoder.load_state_dict(load_file(kept))
    return encoder.requires_grad_(False)
