"""Export a training checkpoint to `models/phones.tflite`, with its card `phones.json`.

Nothing is written unless the streamed TFLite model agrees with torch on the demo recording.
The card's heads, thresholds and notes are kept; `training/fit_heads.py` refits the heads.
"""

import argparse
import copy
import hashlib
import sys
import tempfile
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import quantizer

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from liveclf.acoustic.cnn import INPUTS, Cnn, with_language
from liveclf.acoustic.mfcc import Filters, Mfcc, RelativeLevel
from liveclf.acoustic.model import FEATURES, FORMAT
from liveclf.acoustic.tokens import TOKENS
from liveclf.units import FRAMES_PER_STEP
from training import card as cards
from training.cnn.network import INNER, LOOK_AHEAD, Network
from training.examples import DUTCH, ENGLISH
from training.prepare import load

BLOCK_STEPS = (1, 8, 64)
TOLERANCE = 0.02
"""On any probability. The weights are stored as 16-bit floats, which halves the file."""


def load_network(checkpoint: Path) -> tuple[Network, int]:
    saved = torch.load(checkpoint, weights_only=True)
    weights = {
        k.removeprefix("network."): v
        for k, v in saved["states"][0].items()
        if k.startswith("network.")
    }
    network = Network()
    network.load_state_dict(weights)
    return network.eval(), saved["earlier"] + saved["updates"]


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
    features = RelativeLevel(filters).feed(
        Mfcc(filters).feed(load(ROOT / "src/liveclf/demo/synthetic-speech.flac"))
    )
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--out", type=Path, default=ROOT / "models")
    args = parser.parse_args()
    network, updates = load_network(args.checkpoint)
    filters, tflite = Filters.from_librosa(), convert(network)
    worst = disagreement(network, tflite, filters)
    if not worst <= TOLERANCE:
        sys.exit(
            f"The export differs from torch by {worst:.4f}; the limit is {TOLERANCE}. "
            "Nothing was written."
        )
    card = cards.read(ROOT / "models") | {
        "format": FORMAT,
        "sha256": hashlib.sha256(tflite).hexdigest(),
        "parameters": sum(p.numel() for p in network.parameters()),
        "updates": updates,
        "look_ahead_steps": LOOK_AHEAD,
        "inner_blocks": INNER,
        "tokens": TOKENS,
        "features": FEATURES,
        "mel": [
            (int(np.flatnonzero(band)[0]), np.trim_zeros(band).tolist()) for band in filters.mel.T
        ],
        "dct": filters.dct.tolist(),
    }
    args.out.mkdir(exist_ok=True)
    (args.out / "phones.tflite").write_bytes(tflite)
    cards.write(args.out, card)
    print(f"Wrote {len(tflite) / 1e6:.1f} MB to {args.out}; it is within {worst:.4f} of torch.")


if __name__ == "__main__":
    main()
