"""Pass training examples through Whisper's encoder once, and keep what the phone head reads.

The encoder costs three times as much as learning from its output, so each example is used several
times. Shard n is the same in every run. Shards that exist are kept.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

from liveclf.acoustic.whisper_input import whisper_input
from training import augment
from training.checker.whisper import Whisper, mel_filters
from training.examples import Examples
from training.loop import half_precision

LAYERS = slice(3, None)
"""The outputs of the third to the sixth layer."""
SHARD_FRAMES = 90_000
"""A quarter of an hour, which takes 90 MB."""
LEVELS_PER_SD = 24
"""The features are stored as 8-bit standard scores."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--shards", type=int, default=108)
    parser.add_argument("--first", type=int, default=0, help="to share the work among processes")
    args = parser.parse_args()
    encoder = Whisper(args.work).encoder
    with half_precision():  # or the frozen weights would be converted anew for every example
        for layer in encoder.modules():
            if isinstance(layer, nn.Linear | nn.Conv1d) and torch.is_autocast_enabled("cpu"):
                layer.bfloat16()
    examples = Examples(args.corpora, args.work)
    filters = mel_filters()
    (folder := args.work / "encoded").mkdir(exist_ok=True)
    for n in range(args.first, args.shards):
        if (path := folder / f"{n}.npz").exists():
            continue
        rng = np.random.default_rng([1, n])
        features, labels, tokens, index = [], [], [], []
        while sum(map(len, labels)) < SHARD_FRAMES:
            example = examples.draw(rng, cut_share=0.5)
            mel = whisper_input(example.power @ augment.mel_filters(rng, filters))
            with half_precision():
                features.append(torch.cat(encoder(torch.from_numpy(mel))[LAYERS], 1))
            labels.append(np.pad(example.labels, (0, len(mel) - len(example.labels))))
            tokens.append(example.tokens)
            index.append((len(mel), len(example.tokens), example.language))
        joined = torch.cat(features)
        spread, mean = torch.std_mean(joined, 0)
        levels = joined.sub_(mean).mul_(LEVELS_PER_SD / spread).round_().clamp_(-127, 127)
        np.save(path.with_suffix(".npy"), levels.to(torch.int8).numpy())
        # The index comes last and whole, so a shard that has one is complete.
        np.savez(
            part := args.work / f"part-{n}.npz",
            mean=mean.numpy(),
            spread=spread.numpy(),
            labels=np.concatenate(labels),
            tokens=np.concatenate(tokens),
            index=index,
        )
        part.replace(path)
        print(f"shard {n}: {len(index)} examples", flush=True)


if __name__ == "__main__":
    main()
