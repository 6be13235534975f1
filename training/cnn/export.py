"""Convert the CNN to TFLite, with one signature for each block size."""

import copy
import tempfile
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import quantizer

from liveclf.acoustic.card import sha256
from liveclf.acoustic.cnn import INPUTS, Cnn, with_language
from liveclf.acoustic.mfcc import Filters, Mfcc, RelativeLevel
from liveclf.acoustic.model import FEATURES, FORMAT
from liveclf.acoustic.tokens import TOKENS
from liveclf.units import FRAMES_PER_STEP
from training import card as cards
from training.agreement import demo_audio, within
from training.cnn.network import INNER, LOOK_AHEAD, TOLERANCE, Network
from training.examples import DUTCH, ENGLISH
from training.loop import trained_weights

BLOCK_STEPS = (1, 8, 64)


def load_network(checkpoint: Path) -> tuple[Network, int]:
    trained, updates = trained_weights(checkpoint)
    prefix = "network."
    weights = {k.removeprefix(prefix): v for k, v in trained.items() if k.startswith(prefix)}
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
        halver = quantizer.Quantizer(path)
        halver.add_weight_only_config(".*", "FULLY_CONNECTED", 16, algorithm_key="float_casting")
        return bytes(halver.quantize().quantized_model)


def disagreement(network: Network, tflite: bytes, filters: Filters) -> float:
    """Torch takes the clip whole; LiteRT takes it in pieces that use every signature."""
    features = RelativeLevel(filters).feed(Mfcc(filters).feed(demo_audio()))
    features = features[: len(features) // FRAMES_PER_STEP * FRAMES_PER_STEP]
    features = np.concatenate([with_language(features, lang) for lang in (ENGLISH, DUTCH)])
    with torch.inference_mode():
        whole = network(torch.from_numpy(features), *Network.fresh_state())
    cnn, piece = Cnn(tflite), sum(BLOCK_STEPS) * FRAMES_PER_STEP
    state = cnn.fresh_state()
    pieces = [cnn.run(features[at : at + piece], state) for at in range(0, len(features), piece)]
    streamed = {
        name: torch.from_numpy(np.concatenate([getattr(p, name) for p in pieces]))
        for name in ("tokens", "frames")
    }
    return max(
        (ours.softmax(1) - whole[name].softmax(1)).abs().max().item()
        for name, ours in streamed.items()
    )


def export_cnn(work: Path, out: Path) -> float:
    network, updates = load_network(work / "cnn.pt")
    filters = Filters.from_librosa()
    tflite = convert(network)
    worst = within(disagreement(network, tflite, filters), TOLERANCE)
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
