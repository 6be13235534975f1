"""The annotation as the tiers of a Praat TextGrid."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from liveclf.errors import LiveclfError
from liveclf.events import Utterance
from liveclf.recording.annotation import Annotation
from liveclf.recording.praat_file import Tier, grid_text, read_grid
from liveclf.storage.text import printable

TEXTGRID = "audio.TextGrid"
GAP = "gap"
"""The label of lost audio in the tier `excluded`."""
NOT_SPEECH = "not speech"
"""The label of an infant's sounds in the tier `utterances`, where `infant` is a register."""
CHILD = "child"
"""The label of an utterance that a person has called a child's."""
TRANSCRIPT = "transcript"
FOLLOWING_TIERS = ("phones", TRANSCRIPT)
"""They follow the corrections, until a person changes them."""
STAMP = "liveclf "
"""Starts the name of an empty tier that tells one rewriting of the file from another."""
_SHORTEST = 0.001  # seconds; Praat refuses a TextGrid of no length


class Interval(NamedTuple):
    start: float
    end: float
    label: str


Tiers = dict[str, list[Interval]]
"""Each tier's labelled intervals, in order of time."""


def interval(start: float, end: float, label: str) -> Interval:
    return Interval(round(start, 3), round(end, 3), printable(label).strip())


def _disjoint(spans: Iterable[tuple[float, float, str]], seconds: float) -> list[Interval]:
    """Where two overlap, the later one gives way."""
    placed: list[Interval] = []
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
        fitted = interval(max(start, placed[-1].end if placed else 0), min(end, seconds), label)
        if fitted.end > fitted.start and fitted.label:
            placed.append(fitted)
    return placed


def _utterance_label(utterance: Utterance, annotation: Annotation) -> str:
    if utterance.voice == "child" and utterance.start in annotation.voice_corrected:
        return CHILD
    return NOT_SPEECH if utterance.voice == "infant" else utterance.register


def interval_tiers(annotation: Annotation) -> Tiers:
    words = [said for said in annotation.words if said.counts]
    phones = [phone for said in words if said.measured for phone in said.measured.phones]
    spans: dict[str, list[tuple[float, float, str]]] = {
        "utterances": [
            (u.start, u.end, _utterance_label(u, annotation))
            for u in annotation.utterances
            if not annotation.is_excluded(u)
        ],
        "words": [(said.start, said.end, said.word) for said in words],
        "phones": [
            (p.start, p.end, p.phone) for p in phones if p.start is not None and p.end is not None
        ],
        "blocks": [(block.start, block.end, block.name) for block in annotation.blocks],
        "excluded": [
            *((s.start, s.end, s.name) for s in annotation.excluded),
            *((g.start, g.end, GAP) for g in annotation.gaps),
        ],
    }
    if annotation.is_transcribed:
        kept = (u for u in annotation.utterances if not annotation.is_excluded(u))
        spans[TRANSCRIPT] = [(u.start, u.end, u.text or "") for u in kept]
    return {name: _disjoint(tier, _length(annotation)) for name, tier in spans.items()}


def _length(annotation: Annotation) -> float:
    return round(max(annotation.seconds, _SHORTEST), 3)


def all_tiers(annotation: Annotation, tiers: Tiers | None = None) -> list[Tier]:
    """`tiers` stand in for the annotation's `interval_tiers`."""
    tiers = tiers or interval_tiers(annotation)
    points = [(at, at, text) for at, text in _markers(annotation).items()]
    grid = [Tier(name, list(intervals)) for name, intervals in tiers.items()]
    grid.append(Tier("markers", points, has_points=True))
    # Praat scripts go by a tier's number, so the one that may be absent comes last.
    return sorted(grid, key=lambda tier: tier.name == TRANSCRIPT)


def textgrid(annotation: Annotation, tiers: Tiers | None = None, stamp: str = "") -> str:
    return stamped_text(all_tiers(annotation, tiers), annotation, stamp)


def stamped_text(grid: list[Tier], annotation: Annotation, stamp: str) -> str:
    """Any earlier stamp is dropped."""
    grid = [tier for tier in grid if not is_stamp(tier)]
    if stamp:
        grid.append(Tier(STAMP + stamp, [], has_points=True))
    ends = (tier.entries[-1][1] for tier in grid if tier.entries)
    return grid_text(grid, max([_length(annotation), *ends]))


def is_stamp(tier: Tier) -> bool:
    return tier.name.startswith(STAMP) and tier.has_points and not tier.entries


def _markers(annotation: Annotation) -> dict[float, str]:
    """Those at the same time are joined, since Praat allows one point at a time."""
    notes = [(m.start, m.text or "marker") for m in annotation.notes]
    notes += [(alert.start, f"warning: {alert.code}") for alert in annotation.alerts]
    points: dict[float, list[str]] = {}
    for at, text in sorted(notes):
        points.setdefault(min(round(at, 3), _length(annotation)), []).append(printable(text))
    return {at: "; ".join(texts) for at, texts in points.items()}


def tier_named(grid: list[Tier], name: str, path: Path) -> Tier:
    tier = next((tier for tier in grid if tier.name.strip().lower() == name), None)
    if not tier or tier.has_points:
        raise LiveclfError(
            f"{path} has no interval tier named {name!r}. Give that tier its name back."
        )
    return tier


def labelled(tier: Tier) -> list[Interval]:
    entries = (interval(*entry) for entry in tier.entries)
    return [entry for entry in entries if entry.label]


def read_tiers(path: Path, names: Iterable[str]) -> Tiers:
    """Those tiers, from any format or encoding that Praat saves."""
    grid = read_grid(path.read_bytes(), path)
    return {name: labelled(tier_named(grid, name, path)) for name in names}
