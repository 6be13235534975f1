"""Train the checker's phone head. Run it again to continue from `head.pt` in the work folder."""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from liveclf.acoustic.checker import CARD
from liveclf.acoustic.whisper_input import FRAMES_PER_POSITION
from liveclf.units import FRAMES_PER_STEP
from training import card
from training.checker.encode import LEVELS_PER_SD
from training.checker.head import HEAD_WEIGHTS, INPUTS, Head
from training.ctc import Targets, timed_ctc
from training.loop import Run, half_precision

_GAP_STEPS = 2  # between examples: as far as one block reaches
_CHANNELS_DROPPED = 0.35  # in each example, since every one is used several times


class Batches:
    """Encoded examples, packed end to end. Batch n is the same for the same shards."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._steps = steps
        self._examples = []
        shards = [dict(np.load(path)) | {"path": path} for path in sorted(folder.glob("*.npz"))]
        # Each shard has its own standard scores. They differ so little that one set serves.
        self.mean = np.mean([shard["mean"] for shard in shards], 0)
        self.spread = np.mean([shard["spread"] for shard in shards], 0)
        for shard in shards:
            levels = np.asarray(np.load(shard["path"].with_suffix(".npy"), mmap_mode="r"))
            frames, tokens, languages = shard["index"].T
            self._examples += zip(
                np.split(levels, frames.cumsum()[:-1] // FRAMES_PER_POSITION),
                np.split(shard["labels"], frames.cumsum()[:-1]),
                np.split(shard["tokens"], tokens.cumsum()[:-1]),
                languages,
                strict=True,
            )

    def __getitem__(self, n: int) -> dict[str, Tensor]:
        rng = np.random.default_rng(n)
        positions = self._steps * FRAMES_PER_STEP // FRAMES_PER_POSITION
        scores = np.zeros((positions, INPUTS), np.float32)
        language, live = np.zeros((2, self._steps, 1), np.float32)
        targets = Targets(self._steps)
        at = 0
        while True:
            levels, labels, tokens, told = self._examples[rng.integers(len(self._examples))]
            end = at + len(labels) // FRAMES_PER_STEP
            if end - at > self._steps:
                continue
            if end > self._steps:
                break
            kept = rng.random(INPUTS) > _CHANNELS_DROPPED
            scale = kept.astype(np.float32) / (LEVELS_PER_SD * (1 - _CHANNELS_DROPPED))
            first = at * FRAMES_PER_STEP // FRAMES_PER_POSITION
            np.multiply(levels, scale, out=scores[first : first + len(levels)])
            language[at:end] = told
            live[at:end] = 1
            targets.add(at, labels, tokens)
            at = end + _GAP_STEPS
        arrays = {"scores": scores, "language": language, "live": live, **targets.arrays()}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--updates", type=int, default=3400)
    parser.add_argument("--batch-steps", type=int, default=3072)
    parser.add_argument("--learning-rate", type=float, default=2.5e-3)
    parser.add_argument("--start", type=Path, help="a folder like models/, to go on from")
    args = parser.parse_args()
    torch.manual_seed(0)
    head = Head()
    batches = Batches(args.work / "encoded", args.batch_steps)
    run = Run(head, args.work / "head.pt")
    if args.start and not run.done:
        head.load_state_dict(load_file(args.start / HEAD_WEIGHTS))
        run.earlier = card.read(args.start, CARD)["updates"]
    head.mean[:] = torch.from_numpy(batches.mean)
    head.spread[:] = torch.from_numpy(batches.spread)
    compiled = torch.compile(head)

    def losses_of(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        with half_precision():
            out = compiled(batch["scores"], batch["language"], batch["live"])
        return {
            "ctc": timed_ctc(out["tokens"].float().log_softmax(-1), batch),
            "frames": 0.3 * functional.cross_entropy(out["frames"].float(), batch["labels"]),
        }

    numbered = (batches[n] for n in run.batch_numbers(args.updates))
    run.train(numbered, losses_of, args.updates, args.learning_rate)


if __name__ == "__main__":
    main()
