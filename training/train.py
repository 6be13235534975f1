"""Train the phone CNN. Run it again to continue from `checkpoint.pt` in the work folder."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from liveclf.acoustic.cnn import INPUTS
from liveclf.acoustic.model import TOKENS
from liveclf.units import FRAMES_PER_STEP, RATE, STEP
from training import card
from training.examples import Examples
from training.from_export import load_export
from training.network import KERNEL, LOOK_AHEAD, WIDTH, Network

BATCH_STEPS = 4096
LEARNING_RATE, WARM_UP, COOL_DOWN = 3e-3, 200, 0.9
EARLY, LATE = 1, 1
"""Steps by which a token may miss its sound. Left free, CTC answers late, which costs latency."""


class Batches(Dataset):
    """Examples packed end to end into one fixed shape. Batch n is the same in every run."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples

    def __getitem__(self, n: int) -> dict[str, np.ndarray]:
        rng = np.random.default_rng(n)
        features = np.zeros((BATCH_STEPS * FRAMES_PER_STEP, INPUTS), np.float32)
        labels = np.full(len(features), -100)
        live = np.zeros((BATCH_STEPS, 1), np.float32)
        allowed = np.zeros((BATCH_STEPS, len(TOKENS)), bool)
        allowed[:, 0] = True
        at, spans, targets = 0, [], []
        while True:
            example = self._examples.draw(rng)
            steps = len(example.features) // FRAMES_PER_STEP
            if at + steps > BATCH_STEPS:
                break
            first = at + LOOK_AHEAD
            features[at * FRAMES_PER_STEP :][: len(example.features)] = example.features
            labels[first * FRAMES_PER_STEP :][: len(example.labels)] = example.labels
            live[at : at + steps] = 1
            for token, start, end in example.tokens.tolist():
                late = LATE * 2 if token == len(TOKENS) - 1 else LATE
                allowed[
                    first + start // FRAMES_PER_STEP - EARLY : first
                    + end // FRAMES_PER_STEP
                    + late
                    + 1,
                    token,
                ] = True
            spans.append((first, steps - LOOK_AHEAD, len(example.tokens)))
            targets.append(example.tokens[:, 0])
            at += steps + KERNEL - 1
        return {
            "features": features,
            "labels": labels,
            "live": live,
            "allowed": allowed,
            "spans": np.array(spans),
            "targets": np.concatenate(targets),
        }


def timed_ctc(log_probs: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """CTC per step, with a penalty on tokens emitted away from their aligned time."""
    penalised = log_probs - 8 * ~batch["allowed"]
    first, steps, lengths = batch["spans"].T
    rows = (first + torch.arange(steps.max())[:, None]).clamp(max=BATCH_STEPS - 1)
    padded = penalised.detach()[rows].requires_grad_()
    loss = functional.ctc_loss(
        padded, batch["targets"], steps, lengths, reduction="sum", zero_infinity=True
    )
    (gradient,) = torch.autograd.grad(loss, padded)
    # torch's gradient assumes normalised inputs; what is left without that term is the occupancy.
    occupancy = (padded.detach().exp() - gradient) * (gradient != 0).any(-1, keepdim=True)
    weights = torch.zeros_like(log_probs).index_add_(0, rows.flatten(), occupancy.flatten(0, 1))
    surrogate = -(weights * log_probs).sum()
    return (surrogate + (loss - surrogate).detach()) / BATCH_STEPS


class Learner(nn.Module):
    """The network, with a second frame output part-way up that only shapes training."""

    def __init__(self) -> None:
        super().__init__()
        self.network = Network()
        self.early_frames = nn.Linear(WIDTH, FRAMES_PER_STEP * (len(TOKENS) - 1))

    def forward(
        self, features: Tensor, live: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        with torch.autocast("cpu"):
            out = self.network(features, *Network.fresh_state(), live)
            early = self.early_frames(functional.rms_norm(out["inner"][:, 0], [WIDTH])).view_as(
                out["frames"]
            )
        frame_losses = [functional.cross_entropy(x.float(), labels) for x in (out["frames"], early)]
        return out["tokens"], *frame_losses


def optimisers_for(learner: Learner) -> list[torch.optim.Optimizer]:
    hidden = {
        n: p
        for n, p in learner.named_parameters()
        if p.ndim == 2 and ("blocks" in n or "project" in n)
    }
    rest = [p for n, p in learner.named_parameters() if n not in hidden]
    return [
        torch.optim.Muon(hidden.values(), weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--updates", type=int, default=40000)
    parser.add_argument("--start", type=Path, help="a folder like models/, to go on from")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    torch.manual_seed(0)
    learner = Learner()
    batches = Batches(Examples(args.corpora, args.work))
    optimisers, done, earlier = optimisers_for(learner), 0, 0
    if (checkpoint := args.work / "checkpoint.pt").exists():
        saved = torch.load(checkpoint, weights_only=True)
        for part, state in zip([learner, *optimisers], saved["states"], strict=True):
            part.load_state_dict(state)
        done, earlier = saved["updates"], saved["earlier"]
    elif args.start:
        sample = [batches[n] for n in range(4)]
        features, live = (np.concatenate([b[k] for b in sample]) for k in ("features", "live"))
        tflite = (args.start / "phones.tflite").read_bytes()
        load_export(learner.network, tflite, torch.from_numpy(features), torch.from_numpy(live))
        earlier = card.read(args.start)["updates"]
    loader = iter(
        DataLoader(
            batches,
            None,
            sampler=range(earlier + done, earlier + args.updates),
            num_workers=args.threads,
            prefetch_factor=8,
            timeout=300,
        )
    )
    torch.set_num_threads(args.threads)
    compiled, losses, began = torch.compile(learner), [], time.monotonic()
    for n, batch in enumerate(loader, done + 1):
        tokens, frame_loss, early_loss = compiled(batch["features"], batch["live"], batch["labels"])
        ctc_loss = timed_ctc(tokens, batch)
        (ctc_loss + 0.3 * frame_loss + 0.1 * early_loss).backward()
        nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
                n / WARM_UP, 1, (1 - n / args.updates) / COOL_DOWN + 0.01
            )
            optimiser.step()
            optimiser.zero_grad()
        losses.append((ctc_loss.item(), frame_loss.item()))
        if n % 100 == 0 or n == args.updates:
            states = [part.state_dict() for part in (learner, *optimisers)]
            saved = {"states": states, "updates": n, "earlier": earlier}
            torch.save(saved, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            ctc, frame = np.mean(losses, 0)
            pace = len(losses) * BATCH_STEPS * STEP / RATE / (time.monotonic() - began)
            print(f"{n}: ctc {ctc:.3f}, frames {frame:.3f}, {pace:.0f}x real time", flush=True)
            losses, began = [], time.monotonic()


if __name__ == "__main__":
    main()
