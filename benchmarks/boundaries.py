"""Compare word boundaries with PocketSphinx's forced alignment, an independent reference."""

import argparse
import csv
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder

from liveclf import Pipeline, Word
from liveclf.acoustic.model import Model
from liveclf.audio.files import AudioFile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="with the columns file and sentence")
    table = parser.parse_args().table
    decoder, model, errors = Decoder(lm=None, bestpath=False, loglevel="FATAL"), Model.load(), []
    with table.open(encoding="utf-8") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if all(map(decoder.lookup_word, row["sentence"].split()))
        ]
    for row in rows[::2]:
        audio = AudioFile(table.parent / row["file"]).whole(60)
        decoder.set_align_text(row["sentence"])
        decoder.start_utt()
        decoder.process_raw((audio * 32767).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        # Both take a frame to stand for the 10 ms at its window's centre.
        reference = [
            (s.word.split("(")[0], s.start_frame / 100 + 0.008, s.end_frame / 100 + 0.018)
            for s in decoder.seg() or ()
        ]
        if not (listed := [word for word in row["sentence"].split() if len(word) > 3]):
            continue
        pipeline = Pipeline(listed, model=model)
        for event in pipeline.feed(audio) + pipeline.finish():
            for word, start, end in reference:
                if (
                    isinstance(event, Word)
                    and event.word == word
                    and event.start < end
                    and start < event.end
                ):
                    errors += [abs(event.start - start), abs(event.end - end)]
    median, p90 = np.percentile(errors, [50, 90]) * 1000
    print(f"{len(errors)} boundaries: median error {median:.0f} ms, p90 {p90:.0f} ms")


if __name__ == "__main__":
    main()
