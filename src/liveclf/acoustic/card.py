"""Read the parts that the CNN's card and the checker's have in common."""

import hashlib
import json
from typing import Any

import numpy as np

from liveclf.acoustic.heads import matrix
from liveclf.storage.shipped import shipped as shipped
from liveclf.units import WINDOW, Floats

Card = dict[str, Any]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fingerprint(card: Card) -> str:
    """A card holds the hashes of its other files, so this stands for the whole model."""
    return sha256(json.dumps(card).encode())


def mel_filters(bands: list[tuple[int, list[float]]]) -> Floats:
    """FFT bins by bands, from each band's first bin and its weights."""
    mel = np.zeros((WINDOW // 2 + 1, len(bands)))
    for band, (first, weights) in enumerate(bands):
        mel[first : first + len(weights), band] = weights
    if mel.min() < 0:
        raise ValueError("its front end is out of range")
    return matrix(mel)
