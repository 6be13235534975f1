"""Where on the vowel chart a vowel belongs, and where it was heard."""

import numpy as np

from liveclf.acoustic.tokens import TOKENS
from liveclf.acoustic.track import Track
from liveclf.events import Phone

Point = tuple[float, float]
"""On the vowel chart: 0 is front and 1 back; then 0 is close and 1 open."""

# A diphthong stands where it starts.
VOWEL_PLACES: dict[str, Point] = {
    "i": (0, 0), "y": (0.15, 0), "u": (1, 0), "ɪ": (0.2, 0.2), "ʏ": (0.4, 0.25), "ʊ": (0.8, 0.2),
    "e": (0.05, 0.35), "eɪ": (0.05, 0.4), "ø": (0.25, 0.4), "o": (1, 0.35), "oʊ": (0.9, 0.4),
    "ə": (0.5, 0.5), "ɝ": (0.55, 0.4), "ɛ": (0.15, 0.6), "ɛi": (0.1, 0.65), "œy": (0.35, 0.7),
    "ʌ": (0.65, 0.7), "ɔ": (1, 0.7), "ɔɪ": (1, 0.6), "æ": (0.2, 0.85), "a": (0.45, 1),
    "aɪ": (0.55, 1), "aʊ": (0.5, 0.95), "ɑ": (0.9, 1),
}  # fmt: skip


def where_heard(track: Track, vowel: Phone) -> Point:
    """By the CNN's ear, not by formants, which differ more between voices than between vowels."""
    logits = track.hearing.frames[
        track.frame_at(vowel.start or 0) : track.frame_at(vowel.end or 0) + 1
    ]
    probs = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares = probs[:, [TOKENS.index(phone) for phone in VOWEL_PLACES]].sum(axis=0) + 1e-9
    back, low = np.average(list(VOWEL_PLACES.values()), axis=0, weights=shares).round(2).tolist()
    return back, low
