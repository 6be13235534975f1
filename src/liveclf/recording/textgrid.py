"""The annotation as a Praat TextGrid, and a TextGrid as Praat reads it."""

import shutil
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import parselmouth
from parselmouth.praat import call
from praatio.utilities.textgrid_io import getTextgridAsStr

from liveclf.errors import LiveclfError
from liveclf.recording.annotation import Annotation
from liveclf.storage.text import printable

_SHORTEST = 0.001  # seconds


class Interval(NamedTuple):
    start: float
    end: float
    label: str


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


def interval_tiers(annotation: Annotation) -> dict[str, list[Interval]]:
    words = [said for said in annotation.words if said.counts]
    phones = [phone for said in words if said.measured for phone in said.measured.phones]
    spans: dict[str, list[tuple[float, float, str]]] = {
        "utterances": [
            (u.start, u.end, u.register)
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
            *((g.start, g.end, "gap") for g in annotation.gaps),
        ],
    }
    return {name: _disjoint(tier, _length(annotation)) for name, tier in spans.items()}


def _length(annotation: Annotation) -> float:
    return round(max(annotation.seconds, _SHORTEST), 3)


def textgrid(annotation: Annotation, intervals: dict[str, list[Interval]] | None = None) -> str:
    """`intervals` are its `interval_tiers`, if the caller has them already."""
    seconds = _length(annotation)
    points: dict[float, list[str]] = {}  # Praat allows one point at a time
    notes = [(m.start, m.text or "marker") for m in annotation.markers if m.kind == "note"]
    for at, text in sorted(
        notes + [(alert.start, f"warning: {alert.code}") for alert in annotation.alerts]
    ):
        points.setdefault(min(round(at, 3), seconds), []).append(printable(text))
    tiers = [("IntervalTier", *tier) for tier in (intervals or interval_tiers(annotation)).items()]
    markers = ("TextTier", "markers", [(at, "; ".join(texts)) for at, texts in points.items()])
    extent = {"xmin": 0, "xmax": seconds}
    described = [
        {"class": kind, "name": name, "entries": entries} | extent
        for kind, name, entries in (*tiers, markers)
    ]
    return str(
        getTextgridAsStr({"tiers": described} | extent, "long_textgrid", includeBlankSpaces=True)
    )


def read_tiers(path: Path, names: Iterable[str]) -> dict[str, list[Interval]]:
    """The labelled intervals of those tiers, in any format or encoding that Praat saves."""
    try:
        with (
            tempfile.TemporaryDirectory() as plain,  # Praat takes only paths that are UTF-8
            # It skips null bytes, which costs no label, and would name the copy in saying so.
            warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning),
        ):
            grid = parselmouth.read(str(shutil.copyfile(path, Path(plain, path.name))))
        count = call(grid, "Get number of tiers")
        numbers = {call(grid, "Get tier name", n).strip().lower(): n for n in range(count, 0, -1)}
        tiers = {}
        for name in names:
            if name not in numbers or not call(grid, "Is interval tier", numbers[name]):
                raise LiveclfError(
                    f"{path} has no interval tier named {name!r}. Give that tier its name back."
                )
            tier, tiers[name] = numbers[name], list[Interval]()
            for i in range(1, call(grid, "Get number of intervals", tier) + 1):
                if (label := call(grid, "Get label of interval", tier, i)).strip():
                    start, end = (
                        call(grid, f"Get {edge} time of interval", tier, i)
                        for edge in ("start", "end")
                    )
                    tiers[name].append(interval(start, end, label))
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0].replace(plain, str(path.parent))
        raise LiveclfError(
            f"Praat cannot read {path} ({cause}). Save it again from Praat, or move it away."
        ) from None
    return tiers
