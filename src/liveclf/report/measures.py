"""Sum up what each speaker said in each block."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable

from scipy.spatial import ConvexHull, QhullError

from liveclf.recording import bids
from liveclf.report.study import NO_BLOCK, Cell, spoken_words

_CORNERS = 3  # the fewest vowels that enclose an area

Formants = dict[str, tuple[float, float]]
"""Each vowel's median F1 and F2."""


def summary_rows(cells: list[Cell]) -> list[bids.Row]:
    by_speaker: defaultdict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        by_speaker[cell.speaker].append(cell)
    rows = []
    for its_cells in by_speaker.values():
        vowels = _shared_vowels(its_cells)
        rows += [
            _row(cell) | _talk(cell) | _vowel_space(_formants(cell), vowels) for cell in its_cells
        ]
    return rows


def _median(values: Iterable[float | None], digits: int) -> float | None:
    measured = [value for value in values if value is not None and not math.isnan(value)]
    return round(statistics.median(measured), digits) if measured else None


def _row(cell: Cell) -> bids.Row:
    minutes = cell.seconds / 60
    utterances = cell.utterances
    measured = [said.measured for said in cell.words if said.measured]
    # An ending makes a word longer, so only plain forms are timed.
    plain = [w for w in cell.words if not w.measured or w.measured.form == w.word]
    return {
        "recording": "; ".join(cell.recordings),
        "speaker": cell.speaker,
        "block": cell.block,
        "block_register": cell.register,
        "status": "checked" if cell.is_checked else "predicted",
        "minutes": round(minutes, 3),
        "speaking_s": round(sum(u.end - u.start for u in utterances), 2),
        "utterances": len(utterances),
        "words": len({said.word for said in cell.words}),
        "tokens": len(cell.words),
        "tokens_checked": sum(said.status != "predicted" for said in cell.words),
        "tokens_per_minute": round(len(cell.words) / minutes, 2) if minutes else None,
        "utterance_duration": _median((u.end - u.start for u in utterances), 3),
        "f0_median_hz": _median((u.f0_median_hz for u in utterances), 1),
        "f0_range_st": _median((u.f0_range_st for u in utterances), 2),
        "phones_per_s": _median((u.phones_per_s for u in utterances), 2),
        "word_duration": _median((said.end - said.start for said in plain), 3),
        "word_f0_median_hz": _median((word.f0_median_hz for word in measured), 1),
        "left_out_s": round(sum(cell.left_out_seconds.values()), 2),
        "left_out_tokens": cell.left_out_words.total(),
    }


def _talk(cell: Cell) -> bids.Row:
    """Nothing unless every utterance has a transcript: a part would pass for the whole."""
    counts = [count for u in cell.utterances if (count := spoken_words(u)) is not None]
    speaking_seconds = sum(u.end - u.start for u in cell.utterances)
    if len(counts) < len(cell.utterances) or not (speaking_seconds and cell.seconds):
        return {}
    lengths = [count for count in counts if count]
    return {
        "spoken_words": sum(counts),
        "words_per_minute": round(60 * sum(counts) / cell.seconds, 1),
        "words_per_speaking_minute": round(60 * sum(counts) / speaking_seconds, 1),
        "words_per_utterance": round(statistics.fmean(lengths), 2) if lengths else None,
    }


def _formants(cell: Cell) -> Formants:
    points: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for vowel in (said.measured.vowel for said in cell.words if said.measured):
        # A diphthong has no one place.
        if vowel and vowel.f1_hz and vowel.f2_hz and len(vowel.phone) == 1:
            points[vowel.phone].append((vowel.f1_hz, vowel.f2_hz))
    return {
        phone: (statistics.median(f1 for f1, _ in its), statistics.median(f2 for _, f2 in its))
        for phone, its in points.items()
    }


def _shared_vowels(cells: list[Cell]) -> set[str]:
    """More vowels enclose more, so all of a speaker's blocks are measured on the same ones.

    A block that would leave too few gets no area, and has no say. Nor has time outside the blocks.
    """
    in_blocks = [cell for cell in cells if cell.block != NO_BLOCK] or cells
    shared: set[str] = set()
    for cell in sorted(in_blocks, key=lambda cell: -len(cell.words)):
        its = set(_formants(cell))
        if len(fewer := shared & its if shared else its) >= _CORNERS:
            shared = fewer
    return shared


def _vowel_space(formants: Formants, vowels: set[str]) -> bids.Row:
    if not vowels or not vowels <= formants.keys():
        return {}
    try:
        area = ConvexHull([formants[vowel] for vowel in vowels]).volume  # in a plane, the area
    except QhullError:  # they lie on one line
        area = 0.0
    return {"vowel_space_hz2": round(area), "vowel_space_vowels": " ".join(sorted(vowels))}
