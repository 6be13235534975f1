"""Fit the register heads on the mothers, and measure them on each mother left out.

They learn from pieces of equal length through varied rooms, so that neither a clip's length nor
its room can stand in for its register.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from sklearn.metrics import roc_auc_score

from liveclf.acoustic.heads import Head
from liveclf.acoustic.summary import SUMMARY_FRAMES, Voter
from liveclf.events import Prosody, Utterance
from liveclf.pipeline import Pipeline
from liveclf.prosody.baselines import Baseline, baseline_of, learnt_baseline, style
from liveclf.prosody.meter import Measured
from liveclf.prosody.register import head_inputs, is_register_in_doubt, judge_register
from liveclf.units import RATE
from training import augment
from training.heads.fitting import Sources, clips, fit_head
from training.heads.samples import CHECKER, CNN, heard, measured, pieces

HEADS = ("register", "register_with_low_pitch", "register_with_baseline")
PASSES = 5
_PIECE_FRAMES = range(60, SUMMARY_FRAMES + 1)
READERS = {"learners": 2, "background": 3, "dutch": 1}
"""Every nth clip of these is adult-directed, though a learner is slow and a child is high."""
_READERS_SHARE = 0.15  # of all the weight, in each register
_YOUNGEST_ADULT = 18
_LONGEST_READING = 6 * RATE
_SUMMARY_SCALE = 0.035
_ROWS_PER_CLIP = 2.0  # how many independent examples the pieces of one clip are worth
_FULL_SHARE = 12  # clips; a mother who has more in one register counts no more for that


def _versions(rng: Generator, audio: np.ndarray, row: dict) -> Iterator[tuple[np.ndarray, str]]:
    """A clip to learn from, in each register that it is given.

    Were readers never infant-directed, Dutch or a quiet studio would count as adult-directed. So
    adults' reading is also made high, swinging and slow, and resynthesised without that change.
    """
    if "register" in row:
        yield from [(audio, row["register"])] * PASSES
        return
    yield audio, "adult"
    if int(row.get("age", _YOUNGEST_ADULT)) >= _YOUNGEST_ADULT:
        audio = audio[:_LONGEST_READING]
        higher, swing, slower = rng.uniform([1.4, 1.4, 1.1], [2.0, 2.2, 1.4])
        yield augment.resynthesise(audio, lambda hertz: hertz * higher, swing, slower), "infant"
        yield augment.resynthesise(audio, lambda hertz: hertz, 1), "adult"


def collect(sources: Sources) -> list[dict]:
    """The pieces to learn from, and each mother's whole utterances to measure on."""
    rng = np.random.default_rng(0)
    model = sources.model
    surroundings = sources.surroundings()
    pipeline = Pipeline("ball", quick=True, model=model)
    rows = []
    for name, every in {"mothers": 1, **READERS}.items():
        for audio, row in clips(sources.speech / name, every):
            about = {key: row.get(key, "adult") for key in ("file", "speaker", "register")}
            about["is_mother"] = name == "mothers"
            for version, register in _versions(rng, audio, row):
                disguised = augment.through_microphone(rng, surroundings.around(rng, version))
                its_pieces = pieces(model, heard(model, disguised), rng, 2, _PIECE_FRAMES)
                rows += [about | piece | {"register": register} for piece in its_pieces]
            if name == "mothers":
                track = heard(model, audio)
                for event in pipeline.feed(audio) + pipeline.finish():
                    if isinstance(event, Utterance):
                        span = (max(0, track.frame_at(event.start)), track.frame_at(event.end))
                        rows.append(
                            about
                            | measured(model, track, *span)
                            | {"whole": event.end - event.start}
                        )
    return [row for row in rows if style(Prosody(**row["prosody"]))]


def _utterance(row: dict) -> Utterance:
    return Utterance(0, row.get("whole", row["seconds"]), None, "unsure", **row["prosody"])


def _baselines(rows: list[dict], head: str, rng: Generator) -> Iterator[Baseline | None]:
    """For each row, what a session might have shown of its speaker in other clips."""
    by_speaker = defaultdict(list)
    for row in rows:
        if "whole" in row or not row["is_mother"]:
            by_speaker[row["speaker"]].append(row)
    everyone = [row for its in by_speaker.values() for row in its]
    for row in rows:
        others = [other for other in by_speaker[row["speaker"]] if other["file"] != row["file"]]
        rng.shuffle(others)
        to_adults = [other for other in others if other["register"] == "adult"]
        if head == "register_with_baseline":
            yield baseline_of(map(_utterance, to_adults[:5]))
        elif head == "register_with_low_pitch":
            # A session may hold one register only, and another speaker too.
            kept = rng.choice(["adult", "infant", "both", "both"])
            session = [other for other in others if kept in ("both", other["register"])][:12]
            if rng.random() < 0.25:
                session += by_speaker[everyone[rng.integers(len(everyone))]["speaker"]][:4]
            yield learnt_baseline(map(_utterance, session))
        else:
            yield None


def _weights(rows: list[dict]) -> np.ndarray:
    """Either register is as likely, whatever the clips' numbers."""
    pieces_of = Counter((row["speaker"], row["file"], row["register"]) for row in rows)
    clips_of = Counter(who for who, _ in {((r["speaker"], r["register"]), r["file"]) for r in rows})
    weights = np.array(
        [
            min(1, _FULL_SHARE / clips_of[row["speaker"], row["register"]])
            / pieces_of[row["speaker"], row["file"], row["register"]]
            for row in rows
        ]
    )
    is_mother = np.array([row["is_mother"] for row in rows])
    to_infant = np.array([row["register"] == "infant" for row in rows])
    total = _ROWS_PER_CLIP * weights[is_mother].sum()
    for register in (to_infant, ~to_infant):
        for who, share in ((is_mother, 0.5 - _READERS_SHARE), (~is_mother, _READERS_SHARE)):
            weights[register & who] *= total * share / weights[register & who].sum()
    return weights


def _fit_one(rows: list[dict], card: str, head: str) -> Head:
    baselines = _baselines(rows, head, np.random.default_rng(0))
    usable = [
        (row, baseline)
        for row, baseline in zip(rows, baselines, strict=True)
        if "whole" not in row and (baseline or head == "register")
    ]
    inputs = [head_inputs(style(_utterance(row)), row[card], b) for row, b in usable]
    targets = np.array([row["register"] == "infant" for row, _ in usable], int)
    weights = _weights([row for row, _ in usable])
    return fit_head(inputs, targets, weights, summary_scale=_SUMMARY_SCALE)


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    return {card: {head: _fit_one(rows, card, head) for head in HEADS} for card in (CNN, CHECKER)}


def _interval(scores: np.ndarray, infant: np.ndarray, speakers: np.ndarray) -> str:
    """Mothers are resampled, since one mother's clips are alike."""
    rng = np.random.default_rng(0)
    each = [np.flatnonzero(speakers == who) for who in sorted(set(speakers))]
    draws = [
        np.concatenate([each[i] for i in rng.integers(len(each), size=len(each))])
        for _ in range(500)
    ]
    figures = [
        (roc_auc_score(infant[i], scores[i]), np.mean((scores[i] > 0.5) == infant[i]))
        for i in (np.arange(len(scores)), *draws)
        if len(set(infant[i])) == 2
    ]
    low, high = np.percentile(figures[1:], [2.5, 97.5], axis=0)
    named = zip(("AUC", "accuracy"), figures[0], low, high, strict=True)
    return ", ".join("{} {:.3f} ({:.2f}-{:.2f})".format(*figure) for figure in named)


def report(rows: list[dict]) -> None:
    """Each clip's probability is its utterances' mean by length, by heads that lack its mother."""
    mothers = sorted({row["speaker"] for row in rows if row["is_mother"]})
    for name in HEADS:
        baselines = list(_baselines(rows, name, np.random.default_rng(1)))
        by_clip = {"default": defaultdict(list), "quick": defaultdict(list)}
        for mother in mothers:
            others = [row for row in rows if row["speaker"] != mother]
            heads = {
                card: {head: _fit_one(others, card, head) for head in {"register", name}}
                for card in (CNN, CHECKER)
            }
            for row, baseline in zip(rows, baselines, strict=True):
                if row["speaker"] != mother or "whole" not in row:
                    continue
                said = Measured(row["seconds"], Prosody(**row["prosody"]))
                voters = [Voter(its, row[card]) for card, its in heads.items()]
                by_default = (
                    voters if is_register_in_doubt(voters[0], said, baseline) else voters[:1]
                )
                for mode, asked in (("default", by_default), ("quick", voters[:1])):
                    if (p := judge_register(asked, 0, said, baseline)[0]) is not None:
                        clip = mother, row["register"], row["file"]
                        by_clip[mode][clip].append((p, row["whole"]))
        for mode, judged in by_clip.items():
            scores = [
                np.average([p for p, _ in its], weights=[s for _, s in its])
                for its in judged.values()
            ]
            speakers, registers, _ = map(np.array, zip(*judged, strict=True))
            figures = _interval(np.array(scores), registers == "infant", speakers)
            print(f"{name}, {mode}, each mother left out, {len(scores)} clips: {figures}")
