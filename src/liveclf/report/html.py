"""Write a page from its template. Users' text is always escaped."""

import operator
import os
import statistics
from pathlib import Path

import jinja2

from liveclf import __version__
from liveclf.errors import LiveclfError
from liveclf.storage.text import clock, write_whole

_SIGNATURE = b'<meta name="generator" content="liveclf'
_HEAD_BYTES = 1000  # within which a page has its signature


def page_path(given: str | Path, name: str) -> Path:
    """Where the page goes: in `given` as `name`, unless that is a file's name."""
    out = Path(given)
    if out.is_dir() or str(given).endswith(("/", os.sep)) or not (out.suffix or out.exists()):
        out.mkdir(parents=True, exist_ok=True)
        out /= name
    if out.exists():
        with out.open("rb") as old:
            if _SIGNATURE not in old.read(_HEAD_BYTES):
                raise LiveclfError(f"{out} exists and is not a liveclf report. Give another --out.")
    return out


def write_html(out: Path, template: str, **values: object) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("liveclf.report", "."), autoescape=True, trim_blocks=True
    )
    templates.filters |= {
        "clock": clock,
        "count_of": operator.getitem,
        "median": lambda xs: f"{statistics.median(xs):.0f}" if xs else "–",
    }
    write_whole(out, templates.get_template(template).render(version=__version__, **values))
