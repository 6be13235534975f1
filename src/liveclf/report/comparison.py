"""Compare blocks within each speaker. A speaker counts once, however much they said."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass

from scipy.special import stdtrit

from liveclf.recording import bids
from liveclf.recording.annotation import BASELINE_BLOCK
from liveclf.report.study import NO_BLOCK

MAX_BLOCKS = 8
_MEASURES = {  # by the summary's column: the title, a factor for its unit, and the decimals
    "f0_median_hz": ("Pitch (Hz)", 1, 1),
    "f0_range_st": ("Pitch range (semitones)", 1, 2),
    "phones_per_s": ("Speech rate (phones/s)", 1, 2),
    "word_duration": ("Word duration (ms)", 1000, 0),
    "tokens_per_minute": ("Tokens per minute", 1, 2),
    "words_per_minute": ("Spoken words per minute", 1, 1),
    "words_per_utterance": ("Utterance length (words)", 1, 2),
    "vowel_space_hz2": ("Vowel space (1000 Hz²)", 0.001, 1),
}


@dataclass(frozen=True)
class Estimate:
    """A mean over speakers, with Student's 95% interval."""

    speakers: int
    mean: float
    margin: float | None
    """None for a single speaker."""

    @classmethod
    def of(cls, values: list[float]) -> Estimate:
        count = len(values)
        margin = None
        if count > 1:
            margin = float(stdtrit(count - 1, 0.975)) * statistics.stdev(values) / math.sqrt(count)
        return cls(count, statistics.fmean(values), margin)


@dataclass(frozen=True)
class Comparison:
    title: str
    decimals: int
    blocks: list[str]
    """The others are compared with the first."""
    values: dict[str, dict[str, float]]
    """By speaker and block."""

    def means(self) -> dict[str, Estimate]:
        by_block = {
            block: [its[block] for its in self.values.values() if block in its]
            for block in self.blocks
        }
        return {block: Estimate.of(values) for block, values in by_block.items() if values}

    def differences(self) -> dict[str, Estimate]:
        """Over the speakers who have both blocks."""
        first, *others = self.blocks
        have_first = [its for its in self.values.values() if first in its]
        by_block = {
            block: [its[block] - its[first] for its in have_first if block in its]
            for block in others
        }
        return {block: Estimate.of(values) for block, values in by_block.items() if values}


def _blocks(rows: list[bids.Row]) -> list[str]:
    """Those that most speakers have. Talk to an adult is the natural one to compare with."""
    speakers = Counter(str(row["block"]) for row in rows if row["block"] != NO_BLOCK)
    to_adult = {row["block"] for row in rows if row["block_register"] == "adult"}
    ranked = sorted(
        speakers, key=lambda name: (name == BASELINE_BLOCK, -speakers[name], name not in to_adult)
    )
    return ranked[:MAX_BLOCKS]


def compare(rows: list[bids.Row]) -> list[Comparison]:
    """From the summary's rows: each measure that some speaker has in two blocks."""
    blocks = _blocks(rows)
    comparisons = []
    for column, (title, factor, decimals) in _MEASURES.items() if blocks else ():
        values: dict[str, dict[str, float]] = {}
        for row in rows:
            if row["block"] in blocks and isinstance(value := row.get(column), float | int):
                values.setdefault(str(row["speaker"]), {})[str(row["block"])] = value * factor
        comparisons.append(Comparison(title, decimals, blocks, values))
    return [comparison for comparison in comparisons if comparison.differences()]
