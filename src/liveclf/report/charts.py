"""The report's pictures, as SVG."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from liveclf.events import Vowel
from liveclf.recording.annotation import Annotation
from liveclf.report.comparison import Comparison
from liveclf.storage.text import clock, printable

_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 10}
_INK, _FAINT, _FAULT = "#0b6aa2", "#9aa4b2", "#c00000"
_ROWS = ("faults", "adult", "unsure", "infant", "words", "blocks")


def _axes(width: float, height: float) -> Axes:
    axes = Figure((width, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    out = io.StringIO()
    figure = axes.figure
    assert isinstance(figure, Figure)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about letters that its font lacks; the browser draws them
        figure.savefig(
            out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
        )
    return out.getvalue()[out.getvalue().index("<svg") :]


@matplotlib.rc_context(_STYLE)
def timeline(annotation: Annotation) -> str:
    axes = _axes(10, 2.3)
    thinnest = annotation.seconds / 700

    def bars(row: str, spans: Sequence[tuple[float, float]], colour: str) -> None:
        sized = [(start, max(end - start, thinnest)) for start, end in spans]
        axes.broken_barh(sized, (_ROWS.index(row) - 0.35, 0.7), color=colour, linewidth=0)

    for i, block in enumerate(annotation.blocks):
        bars("blocks", [(block.start, block.end)], ("#d6e6f2", "#ece3cf")[i % 2])
        axes.text(
            block.start,
            _ROWS.index("blocks"),
            f" {printable(block.name)[:24]}",
            va="center",
            clip_on=True,
            in_layout=False,
        )
    bars("words", [(said.start, said.end) for said in annotation.words if said.counts], "#1b1f24")
    for register, colour in (("infant", "#d9700a"), ("unsure", _FAINT), ("adult", _INK)):
        bars(
            register,
            [
                (u.start, u.end)
                for u in annotation.utterances
                if u.register == register and u.voice != "infant"
            ],
            colour,
        )
    bars(
        "faults",
        [(gap.start, gap.end) for gap in annotation.gaps]
        + [(a.start, a.start) for a in annotation.faults],
        _FAULT,
    )
    for span in annotation.excluded:
        axes.axvspan(
            span.start, span.end, facecolor="#ffffffb0", edgecolor=_FAINT, hatch="//", linewidth=0
        )
    axes.set(xlim=(0, max(annotation.seconds, 1)), ylim=(-0.6, len(_ROWS) - 0.4))
    axes.set_yticks(range(len(_ROWS)), _ROWS)
    steps = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)
    ticks = range(
        0,
        int(annotation.seconds) + 1,
        next((s for s in steps if annotation.seconds / s < 12), 7200),
    )
    axes.set_xticks(ticks, [clock(tick) for tick in ticks])
    return _svg(axes)


@matplotlib.rc_context(_STYLE)
def by_block(values: Mapping[str, Sequence[float]], label: str) -> str:
    axes = _axes(5, 1 + 0.45 * len(values))
    jitter = np.random.default_rng(0)
    for y, numbers in enumerate(values.values()):
        if numbers:
            axes.plot(
                numbers, y + jitter.uniform(-0.22, 0.22, len(numbers)), ".", color=_INK, alpha=0.4
            )
            axes.vlines(np.median(numbers), y - 0.35, y + 0.35, color="#1b1f24", zorder=3)
    axes.set_yticks(range(len(values)), [printable(name)[:24] for name in values])
    axes.set(xlabel=label, ylim=(len(values) - 0.5, -0.5))
    return _svg(axes)


@matplotlib.rc_context(_STYLE)
def by_speaker(comparison: Comparison) -> str:
    """A line for each speaker, and beside them each block's mean with its interval."""
    axes = _axes(3.3, 3.2)
    places = {block: x for x, block in enumerate(comparison.blocks)}
    for values in comparison.values.values():
        its = [block for block in places if block in values]
        xs = [places[block] for block in its]
        axes.plot(xs, [values[block] for block in its], ".-", color=_FAINT, linewidth=1)
    for block, mean in comparison.means().items():
        x = places[block] + (0.15 if places[block] else -0.15)
        axes.errorbar(x, mean.mean, mean.margin, fmt="o", color=_INK, capsize=4, zorder=3)
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len(places) > 2 else {}
    axes.set_xticks(range(len(places)), [printable(name)[:16] for name in places], **slant)
    axes.set(title=comparison.title, xlim=(-0.5, len(places) - 0.5))
    return _svg(axes)


@matplotlib.rc_context(_STYLE)
def vowel_chart(vowels: Mapping[str, Sequence[Vowel]]) -> str:
    """Each block's vowels, with each vowel's symbol at its median."""
    axes = _axes(7, 4.5)
    for i, (block, its_vowels) in enumerate(vowels.items()):
        phones = np.array([vowel.phone for vowel in its_vowels])
        points = np.array([(vowel.f2_hz, vowel.f1_hz) for vowel in its_vowels])
        colour = f"C{i % 10}"
        if len(points):
            axes.plot(
                *points.T,
                "os^Dv<>"[i % 7],
                markersize=4,
                alpha=0.4,
                color=colour,
                label=f" {printable(block)[:24]}",
            )
        for phone in sorted(set(phones)):
            f2, f1 = np.median(points[phones == phone], axis=0)
            axes.text(f2, f1, phone, color=colour, size=17, weight="bold", ha="center", va="center")
    axes.set(xlabel="F2 (Hz)", ylabel="F1 (Hz)")
    axes.invert_xaxis()
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _svg(axes)


@matplotlib.rc_context(_STYLE)
def calibration(points: Sequence[tuple[float, float, int]], what: str) -> str:
    """Predicted probability, observed share and the number of clips, for each bin."""
    axes = _axes(4, 3.8)
    (predicted, observed, clips) = np.array(points).T
    axes.plot([0, 1], [0, 1], color=_FAINT, linestyle="--")
    axes.scatter(predicted, observed, 15 + 300 * clips / clips.sum(), _INK, clip_on=False)
    limits = (0, 1.05)  # with room for a large dot at 1
    axes.set(xlim=limits, ylim=limits)
    axes.set(xlabel=f"Predicted probability of {what}", ylabel="Observed share")
    return _svg(axes)
