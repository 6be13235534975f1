"""The optimisers, schedule and checkpoints that the CNN and the checker's phone head share."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

WARM_UP, COOL_DOWN = 200, 0.9
_SAVE_EVERY = 100
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # the published coefficients of Muon
_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def half_precision() -> torch.autocast:
    """bfloat16 is several times quicker on a processor that has it, and far slower on any other."""
    return torch.autocast("cpu", enabled=_HAS_BFLOAT16)


class Muon(torch.optim.Optimizer):
    """Momentum, made nearly orthogonal. torch's own works in bfloat16, which many CPUs lack."""

    def __init__(self, matrices: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        a, b, c = _NEWTON_SCHULZ
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
            is_tall = len(update) > update.shape[1]
            x = (update.T if is_tall else update) / (update.norm() + 1e-7)
            with half_precision():
                for _ in range(5):
                    gram = x @ x.T
                    x = a * x + (b * gram + c * gram @ gram) @ x
            size = 0.2 * max(matrix.shape) ** 0.5  # that of an AdamW update
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(x.T if is_tall else x, alpha=group["lr"] * size)


class Run:
    """Goes on from `checkpoint` if that exists."""

    def __init__(self, learner: nn.Module, checkpoint: Path) -> None:
        hidden, rest = [], []
        for name, weights in learner.named_parameters():
            is_hidden = weights.ndim == 2 and ("blocks" in name or "project" in name)
            (hidden if is_hidden and min(weights.shape) > 16 else rest).append(weights)
        self._learner = learner
        self._checkpoint = checkpoint
        self._optimisers = [
            Muon(hidden, weight_decay=0.05),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]
        self.done = 0
        self.earlier = 0
        """The updates of the export that this run started from."""
        if checkpoint.exists():
            saved = torch.load(checkpoint, weights_only=True)
            for part, state in zip([learner, *self._optimisers], saved["states"], strict=True):
                part.load_state_dict(state)
            self.done = saved["updates"]
            self.earlier = saved["earlier"]

    def batch_numbers(self, updates: int) -> range:
        return range(self.earlier + self.done, self.earlier + updates)

    def _save(self) -> None:
        states = [part.state_dict() for part in (self._learner, *self._optimisers)]
        part = self._checkpoint.with_suffix(".part")
        torch.save({"states": states, "updates": self.done, "earlier": self.earlier}, part)
        part.replace(self._checkpoint)

    def train(
        self,
        batches: Iterable[dict[str, Tensor]],
        losses_of: Callable[[dict[str, Tensor]], dict[str, Tensor]],
        updates: int,
        learning_rate: float,
    ) -> None:
        """The sum of the named losses is minimised."""
        recent = []
        began = time.monotonic()
        for batch in batches:
            self.done += 1
            losses = losses_of(batch)
            sum(losses.values()).backward()
            nn.utils.clip_grad_norm_(self._learner.parameters(), 1.0)
            cooled = (1 - self.done / updates) / COOL_DOWN + 0.01
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = learning_rate * min(
                    self.done / WARM_UP, 1, cooled
                )
                optimiser.step()
                optimiser.zero_grad()
            recent.append([loss.item() for loss in losses.values()])
            if self.done % _SAVE_EVERY == 0 or self.done == updates:
                self._save()
                means = zip(losses, np.mean(recent, 0), strict=True)
                figures = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
                pace = (time.monotonic() - began) / len(recent)
                print(f"{self.done}: {figures}, {pace:.2f} s an update", flush=True)
                recent = []
                began = time.monotonic()


def trained_weights(checkpoint: Path) -> tuple[dict[str, Tensor], int]:
    """A checkpoint's weights, and how many updates they have had in all."""
    saved = torch.load(checkpoint, weights_only=True)
    return saved["states"][0], saved["earlier"] + saved["updates"]
