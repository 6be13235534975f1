"""Train the phone CNN. Run it again to continue from `cnn.pt` in the work folder."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import Dataset

from liveclf.acoustic.cnn import INPUTS, with_language
from liveclf.acoustic.mfcc import Filters, RelativeLevel, cepstra
from liveclf.acoustic.tokens import TOKENS
from liveclf.units import FRAMES_PER_STEP
from training import augment, card, loop
from training.cnn.from_export import load_export
from training.cnn.network import KERNEL, LOOK_AHEAD, STARTING_WEIGHTS, WIDTH, Network
from training.ctc import Targets, timed_ctc
from training.examples import Example, Examples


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
        state = [zeros.to(features.device) for zeros in Network.fresh_state()]
        with loop.half_precision():
            out = self.network(features, *state, live)
            early = self.early_frames(functional.rms_norm(out["inner"][:, 0], [WIDTH]))
        frames = (out["frames"], early.view_as(out["frames"]))
        return out["tokens"], *(functional.cross_entropy(x.float(), labels) for x in frames)


def main() -> None:
    args = loop.options(__doc__, updates=30000, batch_steps=8192, learning_rate=3e-3)
    torch.manual_seed(0)
    learner = Learner()
    batches = Batches(Examples(args.corpora, args.work), args.batch_steps)
    checkpoint = args.work / "cnn.pt"
    if starts_from_export := args.start and not checkpoint.exists():
        sample = [batches[n] for n in range(4)]
        features, live = (np.concatenate([b[k] for b in sample]) for k in ("features", "live"))
        tflite = (args.start / "phones.tflite").read_bytes()
        load_export(learner.network, tflite, torch.from_numpy(features), torch.from_numpy(live))
        torch.save(learner.network.state_dict(), args.work / STARTING_WEIGHTS)
    run = loop.Run(learner.to(loop.DEVICE), checkpoint, args)
    if starts_from_export:
        run.earlier = card.read(args.start)["updates"]
    compiled = loop.compiled(learner)

    def losses_of(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        tokens, frames, early = compiled(batch["features"], batch["live"], batch["labels"])
        return {"ctc": timed_ctc(tokens, batch), "frames": 0.3 * frames, "early": 0.1 * early}

    run.train(batches, losses_of)


if __name__ == "__main__":
    main()
