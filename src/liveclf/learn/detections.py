"""Compare a recording's detections with its corrected TextGrid."""

import bisect
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from liveclf.errors import LiveclfError
from liveclf.lexicon.spelling import normalise
from liveclf.recording.corrections import apply_corrections
from liveclf.recording.folder import open_folder
from liveclf.storage.text import tell

_LOOK_BACK = 8  # words that start before a detection's end and may still overlap it
_MOVED_SECONDS = 0.002  # more than the TextGrid's rounding


@dataclass(frozen=True)
class Detections:
    recordings: int
    left_out: int
    """Recordings whose words nobody has corrected or checked."""
    minutes: float
    words: int
    """Listed words in the corrected TextGrids."""
    found: float | None
    false_per_minute: float
    moved: int
    """Boundaries of found words that the person moved."""
    boundary_error_ms: float | None
    """The mean over all boundaries of found words; one left alone counts as 0."""


def compare_detections(paths: list[Path]) -> Detections:
    seconds = 0.0
    words = 0
    false = 0
    errors = list[float]()
    left_out = 0
    for path in paths:
        folder = open_folder(path)
        listed = set(map(normalise, folder.manifest.settings["words"]))
        detected = folder.annotation.words  # those struck out too: they were false
        apply_corrections(folder)
        annotation = folder.annotation
        # Drawing a block says nothing of the words, which would then all count as right.
        if not (folder.changed_words or folder.manifest.checked):
            left_out += 1
            continue
        for notice in folder.notices:
            tell(f"warning: {path}: {notice}")
        true = [said for said in annotation.words if said.counts and normalise(said.word) in listed]
        seconds += annotation.seconds - sum(span.end - span.start for span in annotation.excluded)
        words += len(true)
        for said in (said for said in detected if not annotation.is_excluded(said)):
            before = bisect.bisect_left(true, said.end, key=lambda word: word.start)
            overlapping = (
                w
                for w in true[max(0, before - _LOOK_BACK) : before]
                if w.end > said.start and w.word == said.word
            )
            if match := next(overlapping, None):
                true.remove(match)
                errors += [abs(match.start - said.start), abs(match.end - said.end)]
            else:
                false += 1
    if left_out == len(paths):
        rest = f", and so are those of the other {left_out - 1}" if left_out > 1 else ""
        raise LiveclfError(
            f"The words in {paths[0]} are as liveclf wrote them{rest}. Correct them in review or "
            "in Praat, or run report --checked."
        )
    minutes = max(seconds, 1) / 60
    found = round(len(errors) / 2 / words, 4) if words else None
    mean = round(1000 * float(np.mean(errors)), 1) if errors else None
    return Detections(
        len(paths) - left_out,
        left_out,
        round(minutes, 2),
        words,
        found,
        round(false / minutes, 3),
        sum(e > _MOVED_SECONDS for e in errors),
        mean,
    )
