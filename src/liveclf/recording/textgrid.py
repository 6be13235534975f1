"""The annotation as a Praat TextGrid, and a TextGrid as Praat reads it.

Only Praat reads every format that it saves. It does not write here, since building a tier takes it
three calls for each interval, which comes to seconds for a long recording.
"""

import itertools
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import parselmouth
from parselmouth.praat import call

from liveclf.errors import LiveclfError
from liveclf.recording.annotation import Annotation
from liveclf.storage.checked import LARGEST
from liveclf.storage.text import printable

GAP = "gap"
"""The label of lost audio in the tier `excluded`."""
NOT_SPEECH = "not speech"
"""The label of an infant's sounds in the tier `utterances`, where `infant` is a register."""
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


def interval_tiers(annotation: Annotation) -> Tiers:
    words = [said for said in annotation.words if said.counts]
    phones = [phone for said in words if said.measured for phone in said.measured.phones]
    spans: dict[str, list[tuple[float, float, str]]] = {
        "utterances": [
            (u.start, u.end, NOT_SPEECH if u.voice == "infant" else u.register)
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
    return {name: _disjoint(tier, _length(annotation)) for name, tier in spans.items()}


def _length(annotation: Annotation) -> float:
    return round(max(annotation.seconds, _SHORTEST), 3)


def textgrid(annotation: Annotation, tiers: Tiers | None = None) -> str:
    """In Praat's long text format. `tiers` stand in for the annotation's `interval_tiers`."""
    seconds = _length(annotation)
    tiers = tiers or interval_tiers(annotation)
    items = [_interval_tier(name, intervals, seconds) for name, intervals in tiers.items()]
    items.append(_point_tier("markers", _markers(annotation), seconds))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += _fields(xmin=0, xmax=seconds)
    lines += ["tiers? <exists> ", *_fields(size=len(items)), "item []: "]
    lines += _indented(_numbered("item", items))
    return "\n".join(lines) + "\n"


def _markers(annotation: Annotation) -> dict[float, str]:
    """Those at the same time are joined, since Praat allows one point at a time."""
    notes = [(m.start, m.text or "marker") for m in annotation.markers if m.kind == "note"]
    notes += [(alert.start, f"warning: {alert.code}") for alert in annotation.alerts]
    points: dict[float, list[str]] = {}
    for at, text in sorted(notes):
        points.setdefault(min(round(at, 3), _length(annotation)), []).append(printable(text))
    return {at: "; ".join(texts) for at, texts in points.items()}


def _interval_tier(name: str, intervals: list[Interval], seconds: float) -> list[str]:
    """Praat wants an empty interval wherever there is no labelled one."""
    labels = {entry.start: entry.label for entry in intervals}
    edges = sorted({0, seconds, *labels, *(entry.end for entry in intervals)})
    entries = [
        _fields(xmin=start, xmax=end, text=labels.get(start, ""))
        for start, end in itertools.pairwise(edges)
    ]
    return _tier("IntervalTier", name, seconds, "intervals", entries)


def _point_tier(name: str, points: dict[float, str], seconds: float) -> list[str]:
    entries = [_fields(number=at, mark=text) for at, text in points.items()]
    return _tier("TextTier", name, seconds, "points", entries)


def _tier(kind: str, name: str, seconds: float, noun: str, entries: list[list[str]]) -> list[str]:
    head = _fields(**{"class": kind}, name=name, xmin=0, xmax=seconds)
    return [*head, f"{noun}: size = {len(entries)} ", *_numbered(noun, entries)]


def _fields(**values: str | float) -> list[str]:
    return [f"{name} = {_literal(value)} " for name, value in values.items()]


def _literal(value: str | float) -> str:
    return '"{}"'.format(value.replace('"', '""')) if isinstance(value, str) else f"{value:.15g}"


def _numbered(noun: str, entries: list[list[str]]) -> Iterator[str]:
    for number, lines in enumerate(entries, 1):
        yield f"{noun} [{number}]:"
        yield from _indented(lines)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def read_tiers(path: Path, names: Iterable[str]) -> Tiers:
    """Those tiers, from any format or encoding that Praat saves."""
    try:
        with (
            tempfile.TemporaryDirectory() as plain,  # Praat takes only paths that are UTF-8
            # It skips null bytes, which costs no label, and would name the copy in saying so.
            warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning),
        ):
            grid = parselmouth.read(str(shutil.copyfile(path, Path(plain, path.name))))
        return {name: list(_read_tier(grid, name, path)) for name in names}
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0].replace(plain, str(path.parent))
        raise LiveclfError(
            f"Praat cannot read {path} ({cause}). Save it again from Praat, or move it away."
        ) from None


def _read_tier(grid: parselmouth.TextGrid, name: str, path: Path) -> Iterator[Interval]:
    numbers = range(1, call(grid, "Get number of tiers") + 1)
    tier = next((n for n in numbers if call(grid, "Get tier name", n).strip().lower() == name), 0)
    if not (tier and call(grid, "Is interval tier", tier)):
        raise LiveclfError(
            f"{path} has no interval tier named {name!r}. Give that tier its name back."
        )
    for number in range(1, call(grid, "Get number of intervals", tier) + 1):
        label = call(grid, "Get label of interval", tier, number)
        if not label.strip():
            continue
        start = call(grid, "Get start time of interval", tier, number)
        end = call(grid, "Get end time of interval", tier, number)
        if not (abs(start) < LARGEST and abs(end) < LARGEST):
            raise LiveclfError(
                f"{path}: interval {number} of the tier {name!r} has an impossible time. "
                "Correct it, or move the file away."
            )
        yield interval(start, end, label)
