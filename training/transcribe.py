"""Transcribe the Common Voice English clips that have no text, with wav2vec2-base.

A letter-by-letter teacher suits phone labels: when it misspells a word, it still spells the sounds.
Writes `model-labelled.tsv` beside the clips, and continues where it stopped.
"""

import argparse
import csv
import itertools
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import librosa
import numpy as np
import torch
from transformers import AutoTokenizer, Wav2Vec2ForCTC

from liveclf.units import RATE, Floats
from training.prepare import load

TEACHER = "facebook/wav2vec2-base-960h"
_FRAME_SECONDS = 0.02
_BOUNDARY = "|"
_SILENCE_DB = 25  # under the clip's peak
_LEAD_IN = round(0.15 * RATE)  # samples kept before the speech
_LEAD_OUT = round(0.2 * RATE)
_SHORTEST = RATE // 2
_LENGTH_STEP = RATE // 4  # few distinct lengths, so that the compiled convolutions are reused


class Heard(NamedTuple):
    """A word or a letter. A word lasts from its first letter's first frame to its last one's."""

    text: str
    start: float
    end: float
    certainty: float


def greedy_words(logits: torch.Tensor, tokens: list[str]) -> Iterator[Heard]:
    """`logits` is frame by token. A word is as certain as its least certain letter."""
    certainty, best = logits.float().softmax(-1).max(-1)
    letters = []
    frame = 0
    for token, run in itertools.groupby(best.tolist()):
        length = len(list(run))
        if len(tokens[token]) == 1:  # the blank and the other special tokens have longer names
            start = frame * _FRAME_SECONDS
            surest = float(certainty[frame : frame + length].max())
            letters.append(Heard(tokens[token], start, start + _FRAME_SECONDS, surest))
        frame += length
    for is_boundary, group in itertools.groupby(letters, lambda letter: letter.text == _BOUNDARY):
        if not is_boundary:
            word = list(group)
            text = "".join(letter.text for letter in word).lower()
            yield Heard(text, word[0].start, word[-1].end, min(each.certainty for each in word))


class Teacher:
    def __init__(self) -> None:
        self._network = Wav2Vec2ForCTC.from_pretrained(TEACHER).eval().bfloat16()
        numbers = range(self._network.config.vocab_size)
        self._tokens = AutoTokenizer.from_pretrained(TEACHER).convert_ids_to_tokens(numbers)

    @torch.inference_mode()
    def words(self, audio: Floats, length_step: int = 1) -> list[Heard]:
        """The audio is padded to a multiple of `length_step` samples."""
        audio = np.pad(audio / (audio.std() + 1e-7), (0, -len(audio) % length_step))
        logits = self._network(torch.from_numpy(audio)[None].bfloat16()).logits[0]
        return list(greedy_words(logits, self._tokens))


def listed(table: Path) -> set[str]:
    if not table.exists():
        return set()
    with table.open(encoding="utf-8") as file:
        return {row["path"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds clips/ and validated.tsv")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop after this long")
    args = parser.parse_args()
    torch.set_num_threads(1)
    out = args.folder / "model-labelled.tsv"
    if not out.exists():
        out.write_text("path\tsentence\tcertainty\n")
    done = set().union(*(listed(table) for table in args.folder.glob("*.tsv")))
    clips = sorted(p for p in (args.folder / "clips").iterdir() if p.name not in done)
    random.Random(0).shuffle(clips)
    teacher = Teacher()
    deadline = time.monotonic() + 60 * args.minutes
    with out.open("a", encoding="utf-8") as table:
        for clip in itertools.takewhile(lambda _: time.monotonic() < deadline, clips):
            audio = load(clip)
            start, end = librosa.effects.trim(audio, top_db=_SILENCE_DB)[1]
            audio = audio[max(0, start - _LEAD_IN) : end + _LEAD_OUT]
            if len(audio) < _SHORTEST:
                continue
            words = teacher.words(audio, _LENGTH_STEP)
            text = " ".join(word.text for word in words)
            sure = " ".join(f"{word.certainty:.2f}" for word in words)
            print(clip.name, text, sure, sep="\t", file=table, flush=True)


if __name__ == "__main__":
    main()
