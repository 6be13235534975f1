"""The targets and the loss that teach a model which phones came, and when."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from liveclf.acoustic.tokens import TOKENS, WORD_END
from liveclf.units import FRAMES_PER_STEP

EARLY, LATE = 1, 1
"""Steps by which a token may miss its sound. Left free, CTC answers late, which costs latency."""
MISTIMED_COST = 8.0
"""In nats, for a token further from its sound than that."""
_UNLABELLED = -100  # what torch's cross-entropy passes over


class Targets:
    """Those of examples that lie end to end in one batch."""

    def __init__(self, steps: int) -> None:
        self._labels = np.full(steps * FRAMES_PER_STEP, _UNLABELLED)
        self._allowed = np.zeros((steps, len(TOKENS)), bool)
        self._allowed[:, 0] = True
        self._spans, self._tokens = [], []

    def add(self, first: int, labels: np.ndarray, tokens: np.ndarray) -> None:
        """An example whose outputs start at step `first`. Its labels fill whole steps."""
        self._labels[first * FRAMES_PER_STEP :][: len(labels)] = labels
        allowed = self._allowed[first:][: len(labels) // FRAMES_PER_STEP]
        for token, start, end in tokens.tolist():
            late = LATE * 2 if token == WORD_END else LATE
            earliest = max(0, start // FRAMES_PER_STEP - EARLY)
            allowed[earliest : end // FRAMES_PER_STEP + late + 1, token] = True
        self._spans.append((first, len(allowed), len(tokens)))
        self._tokens.append(tokens[:, 0])

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "labels": self._labels,
            "allowed": self._allowed,
            "spans": np.array(self._spans),
            "targets": np.concatenate(self._tokens),
        }


def timed_ctc(log_probs: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """CTC per step, with a penalty on tokens emitted away from their aligned time."""
    penalised = log_probs - MISTIMED_COST * ~batch["allowed"]
    first, steps, lengths = batch["spans"].T
    offsets = torch.arange(steps.max(), device=first.device)
    rows = (first + offsets[:, None]).clamp(max=len(log_probs) - 1)
    padded = penalised.detach()[rows].requires_grad_()
    loss = functional.ctc_loss(
        padded, batch["targets"], steps, lengths, reduction="sum", zero_infinity=True
    )
    (gradient,) = torch.autograd.grad(loss, padded)
    # torch's gradient assumes normalised inputs; what is left without that term is the occupancy.
    occupancy = (padded.detach().exp() - gradient) * (gradient != 0).any(-1, keepdim=True)
    weights = torch.zeros_like(log_probs).index_add_(0, rows.flatten(), occupancy.flatten(0, 1))
    surrogate = -(weights * log_probs).sum()
    return (surrogate + (loss - surrogate).detach()) / len(log_probs)
