"""Train the phone CNN. Run it again to continue from `cnn.pt` in the work folder."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from liveclf.acoustic.cnn import INPUTS, with_language
from liveclf.acoustic.mfcc import Filters, RelativeLevel, cepstra
from liveclf.acoustic.tokens import TOKENS
from liveclf.units import FRAMES_PER_STEP
from training import augment, card
from training.cnn.from_export import load_export
from training.cnn.network import KERNEL, LOOK_AHEAD, WIDTH, Network
from training.ctc import Targets, timed_ctc
from training.examples import Example, Examples
from training.loop import Run, half_precision


class Batches(Dataset):
    """Examples packed end to end into one fixed shape. Batch n is the same in every run."""

    def __init__(self, examples: Examples, steps: int) -> None:
        self._examples = examples
        self._steps = steps
        self._filters = Filters.from_librosa()

    def _features(self, rng: np.random.Generator, example: Example) -> np.ndarray:
        count = len(example.power) - len(example.power) % FRAMES_PER_STEP
        disguised = Filters(augment.mel_filters(rng, self._filters.mel), self._filters.dct)
        features = RelativeLevel(self._filters).feed(cepstra(example.power[:count], disguised))
        augment.mask_bands(rng, features, self._filters)
        return with_language(features, example.language)

    def __getitem__(self, n: int) -> dict[str, np.ndarray]:
        rng = np.random.default_rng(n)
        features = np.zeros((self._steps * FRAMES_PER_STEP, INPUTS), np.float32)
        live = np.zeros((self._steps, 1), np.float32)
        targets = Targets(self._steps)
        at = 0
        while True:
            example = self._examples.draw(rng)
            steps = len(example.power) // FRAMES_PER_STEP
            if not LOOK_AHEAD < steps <= self._steps:
                continue
            if at + steps > self._steps:
                return {"features": features, "live": live, **targets.arrays()}
            features[at * FRAMES_PER_STEP :][: steps * FRAMES_PER_STEP] = self._features(
                rng, example
            )
            live[at : at + steps] = 1
            labels = example.labels[: (steps - LOOK_AHEAD) * FRAMES_PER_STEP]
            targets.add(at + LOOK_AHEAD, labels, example.tokens)
            at += steps + KERNEL - 1


class Learner(nn.Module):
    """The network, with a second frame output part-way up that only shapes training."""

    def __init__(self) -> None:
        super().__init__()
        self.network = Network()
        self.early_frames = nn.Linear(WIDTH, FRAMES_PER_STEP * (len(TOKENS) - 1))

    def forward(
        self, features: Tensor, live: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        with half_precision():
            out = self.network(features, *Network.fresh_state(), live)
            early = self.early_frames(functional.rms_norm(out["inner"][:, 0], [WIDTH]))
        frames = (out["frames"], early.view_as(out["frames"]))
        return out["tokens"], *(functional.cross_entropy(x.float(), labels) for x in frames)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--updates", type=int, default=40000)
    parser.add_argument("--batch-steps", type=int, default=4096)
    parser.add_argument("--learning-rate", type=float, default=3e-3)
    parser.add_argument("--start", type=Path, help="a folder like models/, to go on from")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    torch.manual_seed(0)
    learner = Learner()
    batches = Batches(Examples(args.corpora, args.work), args.batch_steps)
    run = Run(learner, args.work / "cnn.pt")
    if args.start and not run.done:
        sample = [batches[n] for n in range(4)]
        features, live = (np.concatenate([b[k] for b in sample]) for k in ("features", "live"))
        tflite = (args.start / "phones.tflite").read_bytes()
        load_export(learner.network, tflite, torch.from_numpy(features), torch.from_numpy(live))
        run.earlier = card.read(args.start)["updates"]
    numbers = run.batch_numbers(args.updates)
    loader = iter(
        DataLoader(
            batches, None, sampler=numbers, num_workers=args.threads, prefetch_factor=8, timeout=300
        )
    )
    torch.set_num_threads(args.threads)
    compiled = torch.compile(learner)

    def losses_of(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        tokens, frames, early = compiled(batch["features"], batch["live"], batch["labels"])
        return {"ctc": timed_ctc(tokens, batch), "frames": 0.3 * frames, "early": 0.1 * early}

    run.train(loader, losses_of, args.updates, args.learning_rate)


if __name__ == "__main__":
    main()
