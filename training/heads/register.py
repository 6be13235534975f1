"""Fit the register heads on the mothers, and measure them on each mother left out."""

import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from liveclf.acoustic.heads import Head
from liveclf.acoustic.model import Model
from liveclf.events import Utterance
from liveclf.pipeline import Pipeline
from liveclf.prosody.register import baseline_of, head_inputs, style
from training.heads.fitting import clips, fit_head

READERS_WEIGHT = 15
"""In clips. Learners reading aloud, half of them children, are slow but not infant-directed."""


@dataclass
class Clip:
    speaker: str
    infant: bool
    utterances: list[Utterance]
    weight: float = 1.0
    baseline: dict[str, float] | None = None

    def rows(self) -> tuple[list[dict[str, float]], np.ndarray]:
        seconds = np.array([u.end - u.start for u in self.utterances])
        return [
            head_inputs(style(u), self.baseline) for u in self.utterances
        ], seconds / seconds.sum()

    def predict(self, head: Head) -> float:
        rows, shares = self.rows()
        return float(shares @ [head(row) for row in rows]) if rows else 0.5


def _hear(pipeline: Pipeline, labelled: list[tuple[np.ndarray, dict[str, str]]]) -> list[Clip]:
    heard = []
    for audio, row in labelled:
        utterances = [
            e
            for e in pipeline.feed(audio) + pipeline.finish()
            if isinstance(e, Utterance) and style(e)
        ]
        heard.append(Clip(row["speaker"], row.get("register") == "infant", utterances))
    return heard


def _fit(heard: list[Clip]) -> Head:
    rows, targets, weights = [], [], []
    for clip in heard:
        its_rows, shares = clip.rows()
        rows += its_rows
        targets += [clip.infant] * len(shares)
        weights += list(clip.weight * shares)
    return fit_head(rows, np.array(targets, float), np.array(weights), penalty=3)


def _fit_and_measure(name: str, mothers: list[Clip], readers: list[Clip]) -> Head:
    without = {
        who: _fit([c for c in mothers if c.speaker != who] + readers)
        for who in {c.speaker for c in mothers}
    }
    scores = np.array([clip.predict(without[clip.speaker]) for clip in mothers])
    infant, speakers = np.array([c.infant for c in mothers]), np.array([c.speaker for c in mothers])
    rng, resampled = np.random.default_rng(0), []
    for _ in range(500):
        i = np.concatenate(
            [np.flatnonzero(speakers == who) for who in rng.choice(sorted(without), len(without))]
        )
        resampled.append(
            (roc_auc_score(infant[i], scores[i]), np.mean((scores[i] > 0.5) == infant[i]))
        )
    (auc_low, low), (auc_high, high) = np.percentile(resampled, [2.5, 97.5], axis=0)
    print(
        f"{name}, each mother left out: AUC {roc_auc_score(infant, scores):.3f} "
        f"({auc_low:.2f}-{auc_high:.2f}), "
        f"accuracy {np.mean((scores > 0.5) == infant):.3f} ({low:.2f}-{high:.2f}), "
        f"{len(mothers)} clips"
    )
    return _fit(mothers + readers)


def fit_register(model: Model, speech: Path) -> dict[str, Head]:
    # Only the measures are wanted here, so any head will do while the pipeline runs.
    model.heads.setdefault("register", Head(["rate"], [np.zeros((2, 1))]))
    pipeline = Pipeline("ball", model=model)
    mothers, readers = (
        _hear(pipeline, clips(speech / "mothers")),
        _hear(pipeline, clips(speech / "learners")[::5]),
    )
    sizes = Counter((clip.speaker, clip.infant) for clip in mothers)
    for clip in mothers:  # one mother has half of the infant-directed clips
        clip.weight = min(1, 13 / sizes[clip.speaker, clip.infant]) * (1.4 if clip.infant else 1)
    for clip in readers:
        clip.weight = READERS_WEIGHT / len(readers)
    heads = {"register": _fit_and_measure("register", mothers, readers)}
    rng = random.Random(0)
    for clip in mothers:
        others = [
            c for c in mothers if c.speaker == clip.speaker and not c.infant and c is not clip
        ]
        clip.baseline = baseline_of(
            u for c in rng.sample(others, min(5, len(others))) for u in c.utterances
        )
    with_baseline = [clip for clip in mothers if clip.baseline]
    return heads | {
        "register_with_baseline": _fit_and_measure("register with a baseline", with_baseline, [])
    }
