"""Write and read TextGrid files.

Only Praat reads every format and encoding that it saves. Asking it for each interval would take
seconds for a long recording, so it saves what it read in its plainest format, which is read here.
"""

import itertools
import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import parselmouth
from parselmouth.praat import call

from liveclf.errors import LiveclfError
from liveclf.storage.checked import LARGEST

_VALUE = re.compile(r'"((?:[^"]|"")*)"|(\S+)')
_INTERVALS, _POINTS = "IntervalTier", "TextTier"


class Tier(NamedTuple):
    name: str
    entries: list[tuple[float, float, str]]
    """Start, end and label, in order of time. A point ends where it starts."""
    has_points: bool = False


def grid_text(tiers: list[Tier], seconds: float) -> str:
    """In Praat's long text format."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += _fields(xmin=0, xmax=seconds)
    lines += ["tiers? <exists> ", *_fields(size=len(tiers)), "item []: "]
    lines += _indented(_numbered("item", [_tier_lines(tier, seconds) for tier in tiers]))
    return "\n".join(lines) + "\n"


def _tier_lines(tier: Tier, seconds: float) -> list[str]:
    if tier.has_points:
        kind, noun = _POINTS, "points"
        entries = [_fields(number=at, mark=label) for at, _, label in tier.entries]
    else:  # Praat wants an empty interval wherever there is no labelled one
        kind, noun = _INTERVALS, "intervals"
        labels = {start: label for start, _, label in tier.entries}
        edges = sorted({0, seconds, *labels, *(end for _, end, _ in tier.entries)})
        entries = [
            _fields(xmin=start, xmax=end, text=labels.get(start, ""))
            for start, end in itertools.pairwise(edges)
        ]
    head = _fields(**{"class": kind}, name=tier.name, xmin=0, xmax=seconds)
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


def read_grid(content: bytes, path: Path) -> list[Tier]:
    """Every tier in the content of the file at `path`, with its empty intervals."""
    try:
        with (
            tempfile.TemporaryDirectory() as plain,  # Praat takes only paths that are UTF-8
            # It skips null bytes, which costs no label, and would name the copy in saying so.
            warnings.catch_warnings(action="ignore", category=parselmouth.PraatWarning),
        ):
            copy = Path(plain, path.name)
            copy.write_bytes(content)
            grid = parselmouth.read(str(copy))
            call(grid, "Get number of tiers")  # refuses any other kind of object
            call("Text writing preferences", "UTF-8")
            grid.save(str(copy), "SHORT_TEXT")
            text = copy.read_text(encoding="utf-8", errors="replace")
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0].replace(plain, str(path.parent))
        raise LiveclfError(
            f"Praat cannot read {path} ({cause}). Save it again from Praat, or move it away."
        ) from None
    values = (bare or quoted.replace('""', '"') for quoted, bare in _VALUE.findall(text))
    if "<exists>" not in values:  # this also passes over the heading
        return []
    return [_read_tier(values, path) for _ in range(int(next(values)))]


def _read_tier(values: Iterator[str], path: Path) -> Tier:
    kind, name, _, _, count = itertools.islice(values, 5)
    if kind not in (_INTERVALS, _POINTS):
        raise LiveclfError(f"{path}: the tier {name!r} is of no known kind. Remove it in Praat.")
    tier = Tier(name, [], kind == _POINTS)
    for number in range(1, int(count) + 1):
        *written, label = itertools.islice(values, 2 if tier.has_points else 3)
        times = [LARGEST if time == "--undefined--" else float(time) for time in written]
        if max(map(abs, times)) >= LARGEST:
            raise LiveclfError(
                f"{path}: interval {number} of the tier {name!r} has an impossible time. "
                "Correct it, or move the file away."
            )
        tier.entries.append((times[0], times[-1], label))
    return tier


def as_shown(label: str) -> str:
    r"""What Praat shows for a label: `caf\e'` is café."""
    if "\\" not in label:
        return label
    grid = parselmouth.TextGrid(0, 1, ["label"])
    call(grid, "Set interval text", 1, 1, label)
    call(grid, "Convert to Unicode")
    return str(call(grid, "Get label of interval", 1, 1))
