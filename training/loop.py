"""The optimisers, schedule and checkpoints that the CNN and the checker's phone head share."""

import argparse
import math
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

WARM_UP, COOL_DOWN = 200, 0.9
_SAVE_EVERY_SECONDS = 30
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # the published coefficients of Muon
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_HAS_BFLOAT16 = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()


def options(description: str, **defaults: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--updates", type=int)
    parser.add_argument("--minutes", type=float, default=math.inf, help="finish by then")
    parser.add_argument("--batch-steps", type=int)
    parser.add_argument("--learning-rate", type=float)
    parser.add_argument("--start", type=Path, help="a folder like models/, to go on from")
    parser.add_argument("--workers", type=int, default=1, help="processes that make examples")
    parser.set_defaults(**defaults)
    return parser.parse_args()


def half_precision() -> torch.autocast:
    """bfloat16 is several times quicker on a processor that has it, and far slower on any other."""
    return torch.autocast(DEVICE, torch.bfloat16, enabled=_HAS_BFLOAT16)


def compiled(network: nn.Module) -> Callable:
    """A GPU waits for examples anyway, so compiling would only delay its start."""
    return torch.compile(network) if DEVICE == "cpu" else network


class Muon(torch.optim.Optimizer):
    """Momentum, made nearly orthogonal. torch's own works in bfloat16, which many CPUs lack."""

    def __init__(self, matrices: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        a, b, c = _NEWTON_SCHULZ
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
            wide = (matrix.T, update.T) if len(matrix) > matrix.shape[1] else (matrix, update)
            by_shape[wide[0].shape].append(wide)
        for shape, pairs in by_shape.items():
            matrices, updates = zip(*pairs, strict=True)
            x = torch.stack(updates)
            x /= x.norm(dim=(1, 2), keepdim=True) + 1e-7
            with half_precision():
                for _ in range(5):
                    gram = x @ x.mT
                    x = a * x + (b * gram + c * gram @ gram) @ x
            size = 0.2 * max(shape) ** 0.5  # that of an AdamW update
            for matrix, update in zip(matrices, x, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * size)


class Run:
    """Goes on from `checkpoint` if that exists."""

    def __init__(self, learner: nn.Module, checkpoint: Path, args: argparse.Namespace) -> None:
        hidden, rest = [], []
        for name, weights in learner.named_parameters():
            is_hidden = weights.ndim == 2 and ("blocks" in name or "project" in name)
            (hidden if is_hidden and min(weights.shape) > 16 else rest).append(weights)
        self._learner = learner
        self._checkpoint = checkpoint
        self._args = args
        self._optimisers = [
            Muon(hidden, weight_decay=0.05),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]
        self.done = 0
        self.earlier = 0
        """The updates of the export that this run started from."""
        if checkpoint.exists():
            saved = torch.load(checkpoint, "cpu", weights_only=True)
            for part, state in zip([learner, *self._optimisers], saved["states"], strict=True):
                part.load_state_dict(state)
            self.done = saved["updates"]
            self.earlier = saved["earlier"]

    def _save(self) -> None:
        states = [part.state_dict() for part in (self._learner, *self._optimisers)]
        part = self._checkpoint.with_suffix(".part")
        torch.save({"states": states, "updates": self.done, "earlier": self.earlier}, part)
        part.replace(self._checkpoint)

    def _loader(self, batches: Dataset) -> DataLoader:
        return DataLoader(
            batches,
            batch_size=None,
            sampler=range(self.earlier + self.done, self.earlier + self._args.updates),
            num_workers=self._args.workers,
            multiprocessing_context="fork",  # any other would copy the corpora into each worker
            prefetch_factor=4,
            timeout=300,
        )

    def _update(self, loss: Tensor, progress: float) -> None:
        loss.backward()
        nn.utils.clip_grad_norm_(self._learner.parameters(), 1.0)
        share = min(self.done / WARM_UP, 1, (1 - progress) / COOL_DOWN + 0.01)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._args.learning_rate * share
            optimiser.step()
            optimiser.zero_grad()

    def train(
        self, batches: Dataset, losses_of: Callable[[dict[str, Tensor]], dict[str, Tensor]]
    ) -> None:
        """The sum of the named losses is minimised, until the updates or the minutes run out."""
        recent = []
        began = last_saved = time.monotonic()
        for batch in self._loader(batches):
            self.done += 1
            minutes = (time.monotonic() - began) / 60
            progress = min(1, max(self.done / self._args.updates, minutes / self._args.minutes))
            losses = losses_of({name: array.to(DEVICE) for name, array in batch.items()})
            self._update(sum(losses.values()), progress)
            recent.append(torch.stack(list(losses.values())).detach())
            if time.monotonic() - last_saved >= _SAVE_EVERY_SECONDS or progress == 1:
                self._save()
                means = zip(losses, torch.stack(recent).mean(0), strict=True)
                figures = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
                pace = (time.monotonic() - last_saved) / len(recent)
                print(f"{self.done}: {figures}, {pace:.3f} s an update", flush=True)
                recent = []
                last_saved = time.monotonic()
            if progress == 1:
                return


def trained_weights(checkpoint: Path) -> tuple[dict[str, Tensor], int]:
    """A checkpoint's weights, and how many updates they have had in all."""
    saved = torch.load(checkpoint, "cpu", weights_only=True)
    return saved["states"][0], saved["earlier"] + saved["updates"]
