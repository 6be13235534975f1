"""Have the checker write down the sounds of the Common Voice English clips that have no text.

This is how it teaches the CNN, which then hears the same clips disguised. Phones suit that better
than spelling, since they follow each speaker's accent. Writes `model-labelled.tsv` beside the
clips, and continues where it stopped.
"""

import argparse
import csv
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import BLANK, TOKENS, WORD_END
from liveclf.lexicon import phones
from liveclf.lexicon.phones import Pronunciation
from liveclf.units import RATE, STEP, Floats
from training.prepare import load

_LONGEST = 12 * RATE  # the phone head has only learnt from short windows


def heard_words(log_probs: Floats) -> Iterator[tuple[Pronunciation, float]]:
    """The likeliest path's words, each with the mean certainty of its phones."""
    steps = zip(log_probs.argmax(axis=1), np.exp(log_probs.max(axis=1)), strict=True)
    runs = itertools.groupby(steps, lambda step: step[0])
    emitted = [(token, max(p for _, p in run)) for token, run in runs if token != BLANK]
    for is_end, word in itertools.groupby(emitted, lambda each: each[0] == WORD_END):
        if not is_end:
            tokens, certainties = zip(*word, strict=True)
            yield tuple(TOKENS[token] for token in tokens), float(np.mean(certainties))


def _listed(table: Path) -> set[str]:
    with table.open(encoding="utf-8") as file:
        return {row["path"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds clips/ and validated.tsv")
    folder = parser.parse_args().folder
    out = folder / "model-labelled.tsv"
    if not out.exists():
        out.write_text("path\tphones\tcertainty\n")
    done = _listed(out) | _listed(folder / "validated.tsv")
    model = Model.load()
    with out.open("a", encoding="utf-8") as table:
        for clip in sorted((folder / "clips").iterdir()):
            if clip.name in done or not RATE < len(audio := load(clip)) < _LONGEST:
                continue
            track = model.track_of(audio, "en")
            window = model.checker.hear(track, "en", range(len(audio) // STEP - 1))
            tokens = window.hearing.tokens
            if words := list(heard_words(tokens[0 : tokens.end])):
                said = " ".join(phones.join([way for way, _ in words]))
                sure = " ".join(f"{certainty:.2f}" for _, certainty in words)
                print(clip.name, said, sure, sep="\t", file=table, flush=True)


if __name__ == "__main__":
    main()
