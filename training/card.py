"""Read and write the cards in a model folder."""

import json
from pathlib import Path

import numpy as np

CNN = "phones.json"
_MATRICES = ("heads", "mel", "dct")


def read(folder: Path, name: str = CNN) -> dict:
    return json.loads((folder / name).read_text(encoding="utf-8"))


def write(folder: Path, card: dict, name: str = CNN) -> None:
    """Readable parts first and indented; each long list on one line."""
    parts = []
    for key in sorted(card, key=lambda key: key in _MATRICES):
        indent = None if key in (*_MATRICES, "tokens", "inner_blocks", "left_out") else 2
        value = json.dumps(card[key], ensure_ascii=False, indent=indent).replace("\n", "\n  ")
        parts.append(f'  "{key}": {value}')
    (folder / name).write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")


def mel_bands(mel: np.ndarray) -> list[tuple[int, list[float]]]:
    """From FFT bins by bands to each band's first bin and its weights."""
    return [(int(np.flatnonzero(band)[0]), np.trim_zeros(band).tolist()) for band in mel.T]
