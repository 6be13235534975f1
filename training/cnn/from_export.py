"""Set a network's weights from an exported model, so that training can go on from a release.

The export has its batch norms folded into their neighbours. They are unfolded on real batches.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import Tensor, nn

from liveclf.acoustic.cnn import Cnn
from liveclf.units import Floats
from training.cnn.network import WIDTH, Network

_OPS = schema.BuiltinOperator
_TYPES = {
    schema.TensorType.FLOAT32: np.float32,
    schema.TensorType.FLOAT16: np.float16,
    schema.TensorType.INT8: np.int8,
}
MAX_DIVERGENCE = 0.003
"""Between torch and an export that computes in 8 bits. Rounding gives about a sixth of this."""
FILTER_SIZE = 0.6
"""The length given to each filter before a batch norm. It sets how quickly the filter learns."""


def divergence(exact: Floats, rounded: Floats) -> float:
    """Mean Kullback-Leibler divergence in nats, of log probabilities that are steps by classes."""
    return float((np.exp(exact) * (exact - rounded)).sum(axis=1).mean())


def _constants(tflite: bytes) -> dict[int, Iterator[list[Tensor]]]:
    """For each kind of operation, the float constants that each one takes, in running order."""
    model = schema.ModelT.InitFromPackedBuf(tflite, 0)
    graph, known, found = model.subgraphs[-1], {}, defaultdict(list)
    for i, tensor in enumerate(graph.tensors):
        buffer = model.buffers[tensor.buffer]
        data = tflite[buffer.offset :][: buffer.size] if buffer.data is None else bytes(buffer.data)
        if data and tensor.type in _TYPES:
            values = np.frombuffer(data, _TYPES[tensor.type]).astype(np.float32)
            if tensor.type == schema.TensorType.INT8:  # each row has its own scale
                values = values.reshape(tensor.shape) * tensor.quantization.scale[:, None]
            known[i] = torch.from_numpy(values).reshape(tuple(tensor.shape))
    for op in graph.operators:
        kind = model.operatorCodes[op.opcodeIndex].builtinCode
        taken = [known[i] for i in op.inputs if i in known]
        if kind == _OPS.DEQUANTIZE:
            known[op.outputs[0]] = taken[0]
        elif taken and taken[-1].numel() > 1 and (kind != _OPS.FULLY_CONNECTED or len(taken) == 2):
            found[kind].append(taken)
    return {kind: iter(ops) for kind, ops in found.items()}


def _load_folded(network: Network, tflite: bytes) -> None:
    ops = _constants(tflite)

    def linear(layer: nn.Linear) -> None:
        layer.weight[:], layer.bias[:] = next(ops[_OPS.FULLY_CONNECTED])

    for conv, bias in ((network.stem[0], network.stem[1].bias), (network.stem[3], None)):
        weight, (conv.bias if bias is None else bias)[:] = next(ops[_OPS.CONV_2D])
        conv.weight[:] = weight.permute(0, 3, 1, 2)
    linear(network.project)
    for i, block in enumerate(network.blocks):
        network.not_english[i] = next(ops[_OPS.MUL])[0].view(WIDTH)
        weight, block.norm.bias[:] = next(ops[_OPS.DEPTHWISE_CONV_2D])
        block.along_time.weight[:] = weight.permute(3, 0, 1, 2)
        linear(block.widen)
        linear(block.narrow)
    linear(network.tokens)
    linear(network.frames)


def _statistics(network: Network, features: Tensor, live: Tensor) -> dict[nn.Module, tuple]:
    """The variance and mean of what reaches each batch norm."""
    seen = {}

    def note(norm: nn.Module, inputs: tuple[Tensor]) -> None:
        seen[norm] = torch.var_mean(inputs[0].transpose(0, 1).flatten(1), 1)

    norms = [m for m in network.modules() if isinstance(m, nn.BatchNorm1d | nn.BatchNorm2d)]
    hooks = [norm.register_forward_pre_hook(note) for norm in norms]
    network(features, *Network.fresh_state(), live)
    for hook in hooks:
        hook.remove()
    return seen


@torch.no_grad()
def load_export(network: Network, tflite: bytes, features: Tensor, live: Tensor) -> None:
    """`network` must be new. Raises ValueError unless it then agrees with the export."""
    _load_folded(network.eval(), tflite)
    before = {network.stem[1]: network.stem[0]} | {b.norm: b.along_time for b in network.blocks}
    for norm, (variance, mean) in _statistics(network, features, live).items():
        if conv := before.get(norm):
            scale = FILTER_SIZE / conv.weight.flatten(1).norm(dim=1)
            conv.weight *= scale.view(-1, 1, 1, 1)
            norm.running_mean[:], norm.running_var[:] = mean * scale, variance * scale**2
            norm.weight[:] = (norm.running_var + norm.eps).sqrt() / scale
            norm.bias += mean
        else:
            norm.running_mean[:], norm.running_var[:] = mean, variance
            for head in (network.tokens, network.frames):
                head.bias += head.weight @ mean
                head.weight *= (variance + norm.eps).sqrt()
    sample, cnn = features[:3000], Cnn(tflite)
    ours = network(sample, *Network.fresh_state())["tokens"].numpy()
    theirs = cnn.run(sample.numpy(), cnn.fresh_state()).tokens
    if not (difference := divergence(ours, theirs)) < MAX_DIVERGENCE:
        raise ValueError(f"The loaded weights differ from the export by {difference:.3f}.")
    network.train()
