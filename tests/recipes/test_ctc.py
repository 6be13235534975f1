"""The timed CTC loss, whose gradient is not torch's own."""

import numpy as np
import pytest
import torch

from liveclf.acoustic.tokens import NUMBER, TOKENS, WORD_END
from liveclf.units import FRAMES_PER_STEP
from training.ctc import EARLY, LATE, MISTIMED_COST, Targets, timed_ctc

STEPS = 16
M, N = NUMBER["m"], NUMBER["n"]


def batch_of(*examples):
    """Each example is its first step, its number of steps, and its (token, step) pairs."""
    targets = Targets(STEPS)
    for first, steps, timed in examples:
        rows = [(token, step * FRAMES_PER_STEP, step * FRAMES_PER_STEP) for token, step in timed]
        labels = np.zeros(steps * FRAMES_PER_STEP, int)
        targets.add(first, labels, np.array(rows, int).reshape(-1, 3))
    return {name: torch.from_numpy(array) for name, array in targets.arrays().items()}


def random_logits():
    generator = torch.Generator().manual_seed(0)
    shape = (STEPS, len(TOKENS))
    return torch.randn(shape, dtype=torch.float64, generator=generator, requires_grad=True)


def test_the_gradient_matches_finite_differences():
    # Unequal lengths, gaps, a repeated token, and an example without speech.
    batch = batch_of(
        (0, 7, [(M, 1), (M, 3), (WORD_END, 4)]),
        (8, 2, []),
        (12, 4, [(N, 0), (WORD_END, 2)]),
    )
    assert torch.autograd.gradcheck(
        lambda logits: timed_ctc(logits.log_softmax(-1), batch), random_logits(), atol=1e-7
    )


def test_an_example_too_short_for_its_tokens_teaches_nothing():
    logits = random_logits()
    batch = batch_of((0, 2, [(M, 0), (N, 1), (WORD_END, 1)]), (4, 4, [(N, 1)]))
    timed_ctc(logits.log_softmax(-1), batch).backward()
    assert logits.grad.any(dim=1).nonzero().flatten().tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize(
    ("delay", "cost"),
    [(-EARLY - 1, MISTIMED_COST), (-EARLY, 0), (0, 0), (LATE, 0), (LATE + 1, MISTIMED_COST)],
)
def test_a_token_costs_more_when_it_comes_away_from_its_sound(delay, cost):
    sound = 8
    emitted = torch.zeros(STEPS, dtype=torch.long)
    emitted[sound + delay] = M
    certain = 30.0 * torch.nn.functional.one_hot(emitted, len(TOKENS))
    loss = timed_ctc(certain.log_softmax(-1), batch_of((0, STEPS, [(M, sound)])))
    assert loss.item() * STEPS == pytest.approx(cost, abs=1e-3)
