"""Convert the CNN to TFLite, with one signature for each block size, in 8-bit arithmetic."""

import copy
import tempfile
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import quantizer
from scipy.special import log_softmax

from liveclf.acoustic.card import sha256
from liveclf.acoustic.cnn import INPUTS, Cnn, with_language
from liveclf.acoustic.mfcc import Filters, Mfcc, RelativeLevel
from liveclf.acoustic.model import FEATURES, FORMAT
from liveclf.acoustic.tokens import TOKENS
from liveclf.units import FRAMES_PER_STEP, Floats
from training import card as cards
from training.agreement import demo_audio, within
from training.cnn.from_export import MAX_DIVERGENCE, divergence
from training.cnn.network import INNER, LOOK_AHEAD, STARTING_WEIGHTS, TOLERANCE, Network
from training.examples import DUTCH, ENGLISH
from training.loop import trained_weights

BLOCK_STEPS = (1, 8, 64)
_LARGE_LAYERS = "Linear_(project|widen|narrow)"  # in 8 bits, the spectrum's transform is too coarse
_BLOCK_TOLERANCE = 1e-5  # on any probability


def load_network(checkpoint: Path) -> tuple[Network, int]:
    trained, updates = trained_weights(checkpoint)
    prefix = "network."
    weights = {k.removeprefix(prefix): v for k, v in trained.items() if k.startswith(prefix)}
    if (start := checkpoint.with_name(STARTING_WEIGHTS)).exists():
        # Halfway between them, the network keeps what a short run on other audio makes it forget.
        earlier = torch.load(start, "cpu", weights_only=True)
        weights = {name: (value + earlier[name]) / 2 for name, value in weights.items()}
    network = Network()
    network.load_state_dict(weights)
    return network.eval(), updates


@torch.no_grad()
def _with_last_norm_folded(network: Network) -> Network:
    """The converter folds it in only some block sizes, whose weights would then round apart."""
    folded = copy.deepcopy(network)
    norm, folded.norm = folded.norm, torch.nn.Identity()
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    for head in (folded.tokens, folded.frames):
        head.bias += head.weight @ (norm.bias - norm.running_mean * scale)
        head.weight *= scale
    return folded


def convert(network: Network) -> bytes:
    converter, network = litert_torch, _with_last_norm_folded(network)
    for steps in BLOCK_STEPS:
        state = dict(zip(("past_features", "past_blocks"), Network.fresh_state(), strict=True))
        inputs = {"features": torch.zeros(steps * FRAMES_PER_STEP, INPUTS), **state}
        converter = converter.signature(f"steps_{steps}", network, sample_kwargs=inputs)
    with tempfile.TemporaryDirectory() as folder:
        converter.convert().export(path := f"{folder}/full.tflite")
        return Path(path).read_bytes()


def in_8_bits(tflite: bytes) -> bytes:
    """Each step's activations are scaled by their own range, so the block size cannot matter."""
    rounder = quantizer.Quantizer(bytearray(tflite))
    rounder.add_dynamic_config(_LARGE_LAYERS, "FULLY_CONNECTED", 8)
    return bytes(rounder.quantize().quantized_model)


def _demo_features(filters: Filters) -> Floats:
    features = RelativeLevel(filters).feed(Mfcc(filters).feed(demo_audio()))
    features = features[: len(features) // FRAMES_PER_STEP * FRAMES_PER_STEP]
    return np.concatenate([with_language(features, lang) for lang in (ENGLISH, DUTCH)])


def _log_probs(tokens: Floats, frames: Floats) -> Floats:
    """Both outputs as rows of one array. The frames get a boundary that is never heard."""
    padded = np.pad(frames, ((0, 0), (0, 1)), constant_values=-1e4)
    return log_softmax(np.concatenate([tokens, padded]), axis=1)


def _streamed(tflite: bytes, features: Floats, steps: int) -> Floats:
    cnn = Cnn(tflite)
    state = cnn.fresh_state()
    size = steps * FRAMES_PER_STEP
    pieces = [cnn.run(features[at : at + size], state) for at in range(0, len(features), size)]
    tokens = np.concatenate([piece.tokens for piece in pieces])
    return _log_probs(tokens, np.concatenate([piece.frames for piece in pieces]))


def _largest_difference(ours: Floats, theirs: Floats) -> float:
    return float(abs(np.exp(ours) - np.exp(theirs)).max())


def checked_export(network: Network, filters: Filters) -> tuple[bytes, float]:
    """The model, and its divergence from torch, which takes the demo recording whole."""
    features = _demo_features(filters)
    with torch.inference_mode():
        whole = network(torch.from_numpy(features), *Network.fresh_state())
    exact = _log_probs(whole["tokens"].numpy(), whole["frames"].numpy())
    every_signature = sum(BLOCK_STEPS)
    floats = convert(network)
    within(_largest_difference(exact, _streamed(floats, features, every_signature)), TOLERANCE)
    tflite = in_8_bits(floats)
    rounded = _streamed(tflite, features, every_signature)
    if not _largest_difference(rounded, _streamed(tflite, features, 1)) <= _BLOCK_TOLERANCE:
        raise ValueError("The export's results depend on the block size.")
    return tflite, within(divergence(exact, rounded), MAX_DIVERGENCE)


def export_cnn(work: Path, out: Path) -> float:
    network, updates = load_network(work / "cnn.pt")
    filters = Filters.from_librosa()
    tflite, worst = checked_export(network, filters)
    card = cards.read(out) | {
        "format": FORMAT,
        "sha256": sha256(tflite),
        "parameters": sum(p.numel() for p in network.parameters()),
        "updates": updates,
        "look_ahead_steps": LOOK_AHEAD,
        "inner_blocks": INNER,
        "tokens": TOKENS,
        "features": FEATURES,
        "mel": cards.mel_bands(filters.mel),
        "dct": filters.dct.tolist(),
    }
    (out / "phones.tflite").write_bytes(tflite)
    cards.write(out, card)
    return worst
