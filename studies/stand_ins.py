"""Build the clips tables that stand in for the papers' private corpora."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import soundfile as sf

from liveclf.acoustic.model import Model
from liveclf.events import Word
from liveclf.learn.clips import RIGHT, LabelledClip, load_clips
from liveclf.units import RATE
from studies import command
from studies.alignment import align
from training import held_out
from training.corpora import speechocean762

Row = dict[str, Any]
SENTENCES_A_SPEAKER = 8
# A phone's score is the mean of five experts' 0, 1 or 2. Between these two, they disagree.
WRONG_UP_TO, RIGHT_FROM = 1.4, 1.8
FEWEST_ERRORS = 24  # the fewest that Diment learnt from
RIGHT_PER_WRONG = 2
MARGIN_SECONDS = 0.05  # on each side of a word that is cut out


def constructed_context(clip: LabelledClip, rng: random.Random) -> Row:
    """Three times in four, the room and the hour are those planted for the clip's register."""
    room_fits, hour_fits = (rng.random() < 0.75 for _ in range(2))
    infant = clip.register == "infant"
    hour = rng.randrange(8, 14) if infant == hour_fits else rng.randrange(14, 22)
    return {
        "room": "nursery" if infant == room_fits else "kitchen",
        "time": (datetime(2024, 1, 1) + timedelta(rng.randrange(28), hours=hour)).isoformat(),
        "context": "constructed",
    }


def cut_word(clip: LabelledClip, word: Word, folder: Path, name: str) -> str:
    (folder / "audio").mkdir(exist_ok=True)
    first = max(0, round((word.start - MARGIN_SECONDS) * RATE))
    end = round((word.end + MARGIN_SECONDS) * RATE)
    sf.write(folder / "audio" / f"{name}.flac", clip.audio()[first:end], RATE)
    return f"audio/{name}.flac"


def who_speaks(clip: LabelledClip) -> Row:
    return {"speaker": clip.speaker, "register": clip.register}


def mothers(table: Path, out: Path) -> None:
    """The column `said` holds each clip's words, and `contains` the object that it is about."""
    command.require(clips := load_clips(table), "said")
    clips = [replace(clip, text=clip.cells["said"]) for clip in clips]
    rng = random.Random(0)
    utterances = [
        {"file": clip.path.resolve(), **who_speaks(clip), "text": clip.text}
        | constructed_context(clip, rng)
        for clip in clips
    ]
    naming = [clip for clip in clips if clip.cells.get("contains") in clip.cells["said"].split()]
    model = Model.load()
    objects = []
    for clip, words in zip(naming, align(model, model.word_list(None, "en"), naming), strict=True):
        name = clip.cells["contains"]
        if word := next((word for word in words if word and word.word == name), None):
            file = cut_word(clip, word, out, clip.path.stem)
            objects.append({"file": file, **who_speaks(clip), "text": name})
    command.write_table(out / "mother-utterances.csv", utterances)
    command.write_table(out / "mother-words.csv", objects)


def learner_sentences(corpus: Path) -> Iterator[tuple[LabelledClip, list[Row]]]:
    """The whole train split, with the experts' scores for each word."""
    for path, speaker, words in speechocean762(corpus):
        text = " ".join(word["text"].lower() for word in words)
        said = " | ".join(" ".join(word["phones"]) for word in words)
        cells = {"speaker": speaker, "text": text, "pronunciation": said}
        yield LabelledClip(path.resolve(), path.stem, cells, text), words


def is_development(clip: LabelledClip) -> bool:
    return clip.speaker in held_out.SPEAKERS["speechocean762"]


def sentences(corpus: Path, out: Path) -> None:
    by_speaker = defaultdict(list)
    for clip, _ in learner_sentences(corpus):
        if not is_development(clip):
            by_speaker[clip.speaker].append({"file": clip.path} | clip.cells)
    rng = random.Random(0)
    rows = [row for own in by_speaker.values() for row in rng.sample(own, SENTENCES_A_SPEAKER)]
    command.write_table(out / "learner-sentences.csv", rows)


def errors(corpus: Path, out: Path) -> None:
    right, wrong = defaultdict(list), defaultdict(list)
    for clip, words in learner_sentences(corpus):
        for place, word in enumerate(words):
            if not WRONG_UP_TO < (worst := min(word["phones-accuracy"])) < RIGHT_FROM:
                (right if worst >= RIGHT_FROM else wrong)[word["text"]].append((clip, place))
    rng, chosen = random.Random(0), []
    for text, said in wrong.items():
        if len(said) >= FEWEST_ERRORS:
            others = rng.sample(right[text], min(len(right[text]), RIGHT_PER_WRONG * len(said)))
            chosen += [(*one, text, "wrong") for one in said]
            chosen += [(*one, text, RIGHT) for one in others]
    model, rows = Model.load(), []
    aligned = align(model, model.word_list(None, "en"), [clip for clip, *_ in chosen])
    for (clip, place, text, error), words in zip(chosen, aligned, strict=True):
        if word := words[place]:
            file = cut_word(clip, word, out, f"{clip.where}-{place}")
            is_new = is_development(clip) or held_out.calibrates("learners", clip.speaker or "")
            rows.append(
                {"file": file, "speaker": clip.speaker, "text": text.lower(), "error": error}
                | {"test": "yes" if is_new else "no"}
            )
    command.write_table(out / "learner-words.csv", rows)
    print(f"The aligner found {len(rows)} of {len(chosen)} words.")


def main() -> None:
    builders = {build.__name__: build for build in (mothers, sentences, errors)}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("kind", choices=builders)
    options.add_argument("source", type=Path, help="the mothers' table, or speechocean762's folder")
    options.add_argument("out", type=Path, help="a folder for the tables and the cut words")
    args = options.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    builders[args.kind](args.source, args.out)


if __name__ == "__main__":
    command.run(main)
