"""Summarise the padding of Whisper's 30 s window, so that short windows can do without it.

Whisper hears a few padded clips. The keys that each attention head makes of the padding are
clustered, and each cluster becomes one key and one value. No weight of Whisper's is changed.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from sklearn.cluster import KMeans
from torch import Tensor

from liveclf.acoustic.whisper_input import FRAMES_PER_POSITION, whisper_input
from training.checker.whisper import HEADS, POSITIONS, TAIL, TAILS_FILE, Tail, Whisper, mel_filters
from training.examples import Examples

CLIPS = 12
_EVERY = 4  # neighbouring positions of the padding are nearly the same


def summarise(tail: Tail, keys: Tensor, values: Tensor, weight: float) -> None:
    """`keys` and `values` are heads by positions by channels; each position counts `weight`."""
    for head in range(HEADS):
        groups = torch.from_numpy(KMeans(TAIL, n_init=1, random_state=0).fit_predict(keys[head]))
        for group in range(TAIL):
            members = groups == group
            tail.keys[head, group] = keys[head, members].mean(0)
            tail.values[head, group] = values[head, members].mean(0)
            tail.bias[head, 0, group] = (members.sum() * weight).log()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    whisper = Whisper()
    examples = Examples(args.corpora, args.work)
    rng = np.random.default_rng(0)
    memories = defaultdict(list)
    for _ in range(CLIPS):
        mel = whisper_input(examples.draw(rng).power @ mel_filters())
        padding = slice(len(mel) // FRAMES_PER_POSITION, None, _EVERY)
        mel = np.pad(mel, ((0, POSITIONS * FRAMES_PER_POSITION - len(mel)), (0, 0)), "edge")
        *inputs, last = whisper.encoder(torch.from_numpy(mel))
        for layer, x in zip(whisper.encoder.layers, inputs, strict=True):
            normed = layer.self_attn_layer_norm(x[padding])
            memories[layer.tail].append(layer.self_attn.memory(normed))
        encoded = whisper.encoder.layer_norm(last[padding])
        for layer in whisper.decoder.layers:
            memories[layer.tail].append(layer.encoder_attn.memory(encoded))
    for tail, pairs in memories.items():
        keys, values = (torch.cat(parts, 1) for parts in zip(*pairs, strict=True))
        summarise(tail, keys, values, _EVERY / CLIPS)
    tails = {name: value for name, value in whisper.state_dict().items() if ".tail." in name}
    save_file(tails, args.work / TAILS_FILE)


if __name__ == "__main__":
    main()
