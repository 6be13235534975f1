"""Decode each corpus once into `NAME.pcm` (16 kHz, 16 bits) with an index in `NAME.json`."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from liveclf.audio.files import AudioFile
from liveclf.errors import LiveclfError, about
from liveclf.units import RATE
from training.corpora import READERS


def load(path: Path) -> np.ndarray:
    """The first channel, decoded and resampled as liveclf does it."""
    with about(path):
        return AudioFile(path, channel=1).whole()


def samples(work: Path, corpus: str) -> np.ndarray:
    return np.asarray(np.memmap(work / f"{corpus}.pcm", np.int16, "r"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=READERS, default=list(READERS))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        if (args.work / f"{name}.json").exists():
            continue
        index, at = [], 0
        with (args.work / f"{name}.pcm").open("wb") as pcm:
            for clip in READERS[name](args.corpora):
                try:
                    audio = load(clip.path)
                except LiveclfError as error:
                    print(f"Left out {error}")
                    continue
                if len(audio) > RATE // 2 and (peak := abs(audio).max()) > 0:
                    pcm.write((audio * (30000 / peak)).astype(np.int16).tobytes())
                    words = [asdict(word) for word in clip.words]
                    index.append(
                        {"speaker": clip.speaker, "at": at, "length": len(audio), "words": words}
                    )
                    at += len(audio)
        (args.work / f"{name}.json").write_text(json.dumps(index))
        print(f"{name}: {len(index)} clips, {at / RATE / 3600:.2f} h", flush=True)


if __name__ == "__main__":
    main()
