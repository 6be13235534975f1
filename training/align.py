"""Give every training clip phone times, with a small hybrid HMM trained from a flat start.

Its network sees only 30 ms either side, so it cannot learn to place a phone away from its sound.
It also picks among pronunciations and distrusts words that fit badly. Writes `NAME.aligned.json`.
"""

import argparse
import json
import random
from pathlib import Path

import numba
import numpy as np
import torch
from torch import nn

from liveclf.acoustic.mfcc import Filters, Mfcc
from liveclf.lexicon.phones import PHONES
from liveclf.units import RATE
from training.corpora import READERS
from training.prepare import samples

STATES, CONTEXT, COEFFICIENTS = 3, 3, 20
NUMBER = {phone: i for i, phone in enumerate(PHONES, 1)}  # 0 is silence
_FEW_VOICES_OR_WORDS = ("single_words", "german", "acted", "story_words", "stories")
WORST_FIT = -2.6  # mean log ratio to the best state; about 3% of read words fall below


@numba.njit
def viterbi(scores, emits, slot, first, last):
    """The best state for each frame. Even slots are optional silences; odd slots are words."""
    frames, states, slots = len(scores), len(emits), slot[-1] + 1
    came_from = np.zeros((frames, states), np.int16)
    best = np.where(first & (slot < 2), scores[0][emits], np.float32(-1e30))
    for t in range(1, frames + 1):
        exit_score, exit_state = (
            np.full(slots + 2, -1e30, np.float32),
            np.zeros(slots + 2, np.int16),
        )
        for s in range(states):
            if last[s] and best[s] > exit_score[slot[s] + 2]:
                exit_score[slot[s] + 2], exit_state[slot[s] + 2] = best[s], s
        if t == frames:
            break
        for s in range(states - 1, -1, -1):
            score, source = best[max(s - 1, 0)], s - 1
            if first[s]:
                j = slot[s] + 1
                if slot[s] % 2 and exit_score[j - 1] > exit_score[j]:
                    j -= 1
                score, source = exit_score[j], exit_state[j]
            if best[s] >= score:
                score, source = best[s], s
            best[s], came_from[t, s] = score + scores[t, emits[s]], source
    path = np.empty(frames, np.int64)
    path[-1] = exit_state[slots + np.argmax(exit_score[slots:])]
    for t in range(frames - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return path


class Sentence:
    """One clip's features, its graph of states, and its current alignment."""

    def __init__(self, clip: dict, pcm: np.ndarray, filters: Filters) -> None:
        audio = pcm[clip["at"] :][: clip["length"]].astype(np.float32)
        mfccs = Mfcc(filters).feed(
            audio + np.random.default_rng(0).random(len(audio), np.float32) * 8 - 4
        )
        self.loud = mfccs[:, 0] > np.percentile(mfccs[:, 0], [5, 95]) @ [0.6, 0.4]
        mfccs = mfccs[:, :COEFFICIENTS] - mfccs[self.loud, :COEFFICIENTS].mean(0)
        self.features = torch.from_numpy(mfccs / np.r_[80, 40, [15] * (COEFFICIENTS - 2)]).half()
        chains = [(0, [0])]
        for i, word in enumerate(clip["words"]):
            chains += [
                *((2 * i + 1, [NUMBER[p] for p in way]) for way in word["ways"]),
                (2 * i + 2, [0]),
            ]
        sizes = np.array([STATES * len(chain) for _, chain in chains])
        self.emits = (
            STATES * np.concatenate([c for _, c in chains])[:, None] + np.arange(STATES)
        ).ravel()
        self.emits[self.emits < STATES] = 0
        self.slot = np.repeat([slot for slot, _ in chains], sizes)
        self.last = np.zeros(len(self.emits), bool)
        self.last[sizes.cumsum() - 1] = True
        self.clip, self.labels = clip, np.zeros(len(mfccs), int)

    def windows(self) -> torch.Tensor:
        padded = torch.cat(
            [self.features[[0] * CONTEXT], self.features, self.features[[-1] * CONTEXT]]
        )
        return padded.unfold(0, 2 * CONTEXT + 1, 1).flatten(1).float()

    def spread_evenly(self) -> None:
        numbers = [NUMBER[p] for word in self.clip["words"] for p in word["ways"][0]]
        states = (STATES * np.array(numbers)[:, None] + np.arange(STATES)).ravel()
        start, end = np.flatnonzero(self.loud)[[0, -1]]
        self.labels[start:end] = states[np.arange(end - start) * len(states) // (end - start)]

    @torch.inference_mode()
    def align(self, network: nn.Module, log_prior: np.ndarray) -> None:
        scores = network(self.windows()).log_softmax(1).numpy()
        self.path = viterbi(
            scores - log_prior, self.emits, self.slot, np.roll(self.last, 1), self.last
        )
        self.labels = self.emits[self.path]
        self.fit = scores[np.arange(len(scores)), self.labels] - scores.max(1)

    def result(self) -> dict | None:
        """The clip, with each word's phones and their edges in frames."""
        edges = np.flatnonzero(np.diff(self.path // STATES, prepend=-1, append=-1))
        slots, words = self.slot[self.path[edges[:-1]]], []
        for i, word in enumerate(self.clip["words"]):
            if not len(mine := np.flatnonzero(slots == 2 * i + 1)):
                return None  # too short for its text
            times = edges[mine[0] : mine[-1] + 2]
            fit = float(self.fit[times[0] : times[-1]].mean())
            words.append(
                {
                    "phones": [PHONES[label // STATES - 1] for label in self.labels[times[:-1]]],
                    "edges": times.tolist(),
                    "trusted": word["trusted"] and fit > WORST_FIT,
                    "fit": round(fit, 2),
                }
            )
        return self.clip | {"words": words}


def fit(
    network: nn.Module, optimiser: torch.optim.Optimizer, sentences: list[Sentence]
) -> np.ndarray:
    """One pass over every other frame; returns the states' log prior."""
    inputs = torch.cat([s.windows()[::2] for s in sentences])
    labels = torch.from_numpy(np.concatenate([s.labels[::2] for s in sentences]))
    for batch in torch.randperm(len(labels)).split(1024)[:-1]:
        loss = nn.functional.cross_entropy(network(inputs[batch]), labels[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    print(f"{len(sentences)} clips, loss {loss.item():.2f}", flush=True)
    counts = np.bincount(labels, minlength=STATES * (len(PHONES) + 1)) + 100
    return (0.8 * np.log(counts / counts.sum())).astype(np.float32)


def frame_network() -> nn.Module:
    return nn.Sequential(
        nn.Linear(COEFFICIENTS * (2 * CONTEXT + 1), 320), nn.ReLU(), nn.Linear(320, 320), nn.ReLU(),
        nn.Linear(320, STATES * (len(PHONES) + 1)),
    )  # fmt: skip


def bootstrap(pool: list[Sentence]) -> tuple[nn.Module, np.ndarray]:
    network = frame_network()
    optimiser = torch.optim.AdamW(network.parameters(), 2e-3, fused=True)
    short = [s for s in pool if len(s.clip["words"]) > 2 and len(s.labels) < 450]
    for sentence in short:
        sentence.spread_evenly()
    log_prior = fit(network, optimiser, short)
    for source, count in [(short, 1000)] * 12 + [(pool, 3000)] * 8:
        chosen = random.sample(source, min(count, len(source)))
        for sentence in chosen:
            sentence.align(network, log_prior)
        log_prior = fit(network, optimiser, chosen)
    return network, log_prior


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    random.seed(0)
    torch.manual_seed(0)
    filters = Filters.from_librosa()
    indexes = {n: json.loads(p.read_text()) for n in READERS if (p := work / f"{n}.json").exists()}
    audio = {name: samples(work, name) for name in indexes}
    if not (saved := work / "aligner.pt").exists():
        pool = []
        for name, index in indexes.items():
            short = [clip for clip in index if clip["length"] < 8 * RATE]
            chosen = random.sample(
                short, min(len(short), 600 if name in _FEW_VOICES_OR_WORDS else 1800)
            )
            pool += [Sentence(clip, audio[name], filters) for clip in chosen]
        network, log_prior = bootstrap(pool)
        torch.save([network.state_dict(), torch.from_numpy(log_prior)], saved)
    weights, log_prior = torch.load(saved, weights_only=True)
    network = frame_network()
    network.load_state_dict(weights)
    for name, index in indexes.items():
        if (out := work / f"{name}.aligned.json").exists():
            continue
        aligned = []
        for clip in index:
            sentence = Sentence(clip, audio[name], filters)
            sentence.align(network, log_prior.numpy())
            aligned += filter(None, [sentence.result()])
        out.write_text(json.dumps(aligned))
        trusted = np.mean([word["trusted"] for clip in aligned for word in clip["words"]])
        print(f"{name}: {len(aligned)} clips, {trusted:.0%} of words trusted", flush=True)


if __name__ == "__main__":
    main()
