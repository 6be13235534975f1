"""Train the Dutch letter model: python -m training.dutch.train WORK MODEL.npz [UPDATES]"""

import json
import math
import sys
from argparse import Namespace
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import Dataset

from liveclf.lexicon.letter_model import ALPHABET, LAYERS, letter_codes, run_codes, run_rows
from training.loop import DEVICE, Run, half_precision

UPDATES, LEARNING_RATE, LETTERS_A_BATCH = 6000, 6e-3, 3000
KNOWN_RUNS, LETTER_SIZE, RUN_SIZE, HIDDEN = 30_000, 48, 48, 160
_RUN_GAIN = 3  # a run is seldom seen, so each sighting must count for more
_RUN_DROPOUT, _DROPOUT = 0.35, 0.15


class Network(nn.Module):
    def __init__(self, tags: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(len(ALPHABET), LETTER_SIZE)
        self.runs = nn.Embedding(KNOWN_RUNS + 1, RUN_SIZE, padding_idx=0)
        nn.init.zeros_(self.runs.weight)
        self.blocks = nn.LSTM(
            LETTER_SIZE + RUN_SIZE, HIDDEN, LAYERS, dropout=_DROPOUT, bidirectional=True
        )
        self.out = nn.Linear(2 * HIDDEN, 2 * tags + 1)

    def forward(self, letters: Tensor, runs: Tensor) -> Tensor:
        """As LetterModel.scores."""
        gain = torch.full(runs.shape, float(_RUN_GAIN))
        gain = nn.functional.dropout(gain, _RUN_DROPOUT, self.training)
        around = (self.runs(runs) * gain[..., None]).sum(-2)
        features = torch.cat([self.letters(letters), around], -1).transpose(0, 1)
        with half_precision():
            scores = self.out(self.blocks(features)[0])
        return scores.float().transpose(0, 1)

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        scores = self(batch["letters"], batch["runs"])
        words, length = batch["letters"].shape
        weak, strong = scores[..., :-1].chunk(2, -1)
        is_stressed = torch.arange(length) == batch["stress"][:, None]
        chosen = torch.where(is_stressed[..., None], strong, weak)
        tags = cross_entropy(chosen.flatten(0, 1), batch["tags"].flatten(), reduction="sum")
        stress = cross_entropy(scores[..., -1], batch["stress"])
        return {"tags": tags / words, "stress": stress}


def by_length(examples: list, tags: list[str]) -> list[dict[str, np.ndarray]]:
    """A batch holds words of one length, so that nothing is padded."""
    number = {tag: i for i, tag in enumerate(tags)}
    groups = []
    for _, group in groupby(sorted(examples, key=lambda e: len(e[0])), lambda e: len(e[0])):
        words, says, stress, weights = zip(*group, strict=True)
        groups.append(
            {
                "letters": letter_codes(words),
                "tags": np.array([[number[tag] for tag in word] for word in says]),
                "stress": np.array(stress),
                "weights": np.array(weights),
            }
        )
    return groups


def commonest_runs(groups: list[dict[str, np.ndarray]]) -> np.ndarray:
    """Sorted, after a 0 that stands for all the others."""
    runs = np.concatenate([run_codes(group["letters"]).ravel() for group in groups])
    codes, counts = np.unique(runs, return_counts=True)
    return np.sort([0, *codes[np.argsort(-counts, kind="stable")[:KNOWN_RUNS]]])


class Batches(Dataset):
    """Each holds words of one length. Batch n is the same in every run."""

    def __init__(self, groups: list, known: np.ndarray) -> None:
        self._groups = groups
        self._known = known
        shares = np.array([g["weights"].sum() * g["tags"].shape[1] ** 0.5 for g in groups])
        self._shares = shares / shares.sum()

    def __getitem__(self, n: int) -> dict[str, np.ndarray]:
        rng = np.random.default_rng(n)
        group = self._groups[rng.choice(len(self._groups), p=self._shares)]
        size = LETTERS_A_BATCH // max(group["tags"].shape[1], 8)
        picked = rng.choice(len(group["tags"]), size, p=group["weights"] / group["weights"].sum())
        batch = {name: group[name][picked] for name in ("letters", "tags", "stress")}
        return batch | {"runs": run_rows(batch["letters"], self._known)}


def exported(network: Network, tags: list[str], known: np.ndarray) -> dict[str, np.ndarray]:
    arrays = {"tags": np.array(tags), "known_runs": known}
    for name, tensor in network.state_dict().items():
        weights = tensor.cpu().numpy() * (_RUN_GAIN if name == "runs.weight" else 1)
        if weights.ndim == 2:
            scale = np.abs(weights).max(1, keepdims=True) / 127
            arrays[f"{name}.scale"] = scale
            weights = np.rint(weights / np.maximum(scale, 1e-12)).astype(np.int8)
        arrays[name] = weights
    return arrays


def main(work: Path, model: Path, updates: int) -> None:
    examples = json.loads((work / "examples.json").read_text(encoding="utf-8"))
    tags = sorted(Counter(tag for example in examples for tag in example[1]))
    groups = by_length(examples, tags)
    known = commonest_runs(groups)
    torch.manual_seed(0)
    network = Network(len(tags)).to(DEVICE)
    plan = Namespace(updates=updates, minutes=math.inf, learning_rate=LEARNING_RATE, workers=1)
    Run(network, work / f"letters-{updates}.pt", plan).train(Batches(groups, known), network.losses)
    np.savez_compressed(model, **exported(network, tags, known))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else UPDATES)
