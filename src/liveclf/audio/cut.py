"""Cut many short stretches from a long file in one pass."""

from collections.abc import Iterator, Sequence

import numpy as np

from liveclf.audio.files import AudioFile
from liveclf.units import Floats


def cut(audio: AudioFile, spans: Sequence[tuple[float, float]]) -> Iterator[tuple[int, Floats]]:
    """Each span's index and samples, in order of time. Spans are in seconds, and may overlap."""
    frames = [[max(0, round(seconds * audio.rate)) for seconds in span] for span in spans]
    in_order = sorted(range(len(spans)), key=spans.__getitem__)
    if audio.can_seek:
        yield from ((i, audio.between(*frames[i])) for i in in_order)
        return
    blocks = audio.samples()
    held: Floats = np.empty(0, np.float32)
    held_from = 0
    for i in in_order:
        start, end = frames[i]
        while held_from + len(held) < end and (block := next(blocks, None)) is not None:
            passed = min(start - held_from, len(held))
            held = np.concatenate([held[passed:], block])
            held_from += passed
        yield i, held[start - held_from : end - held_from]
