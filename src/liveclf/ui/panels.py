"""The dashboard's parts, each as a function from what is known to rows of text."""

import itertools
from collections.abc import Sequence

import numpy as np
from rich.style import Style

from liveclf.events import Utterance, Word
from liveclf.listeners.console import word_text
from liveclf.ui.big_text import HEIGHT, big
from liveclf.ui.lines import ACCENT, ALARM, BAD, BOLD, DIM, DOUBT, GOOD, PLAIN, VERDICTS, Line
from liveclf.ui.scope import Column

_SHADES = ("#121212", "#1d1740", "#35206b", "#5a2a84", "#853585", "#b3437a", "#db5a63", "#f58354")
_HALVES = [Style(color=top, bgcolor=bottom) for top in _SHADES for bottom in _SHADES]
_PITCH_DOTS = [Style(color="#ffffff", bgcolor=shade, bold=True) for shade in _SHADES]
_PITCH_LOW, _PITCH_HIGH = 75, 800
_METER_FLOOR_DB = -60


def level_meter(
    level_db: float | None, clipping: bool, speech: bool, hertz: float | None, width: int
) -> list[Line]:
    size = max(4, width - 42)
    filled = 0 if level_db is None else int(np.clip(1 - level_db / _METER_FLOOR_DB, 0, 1) * size)
    return [
        [
            ("level ", DIM),
            ("█" * filled, BAD if clipping else GOOD),
            ("·" * (size - filled), DIM),
            ("    – dB " if level_db is None else f" {level_db:4.0f} dB ", PLAIN),
            (" CLIP ", ALARM) if clipping else ("      ", PLAIN),
            (" ● SPEECH ", ACCENT) if speech else (" ○ quiet  ", DIM),
            (f" • {hertz:3.0f} Hz" if hertz else " • pitch", PLAIN if hertz else DIM),
        ]
    ]


def spectrogram(columns: Sequence[Column], width: int, height: int) -> list[Line]:
    """Two bands to a row, 0 to 8 kHz upward, with pitch as dots on a scale of its own."""
    width -= 6
    if not (columns := list(columns)[-max(1, width) :]) or height < 1:
        return []
    bands = np.array([column.brightness for column in columns]).T
    starts = np.linspace(0, len(bands), 2 * height, endpoint=False).astype(int)
    shades = (np.maximum.reduceat(bands, starts)[::-1] ** 1.5 * (len(_SHADES) - 0.01)).astype(int)
    cells = shades[::2] * len(_SHADES) + shades[1::2]
    place = np.log(np.array([column.hertz for column in columns]) / _PITCH_LOW) / np.log(
        _PITCH_HIGH / _PITCH_LOW
    )
    voiced = np.flatnonzero(~np.isnan(place))
    rows = ((1 - place[voiced]) * height).clip(0, height - 1).astype(int)
    cells[rows, voiced] = -1 - shades[2 * rows, voiced]
    lines = []
    for y, row in enumerate(cells.tolist()):
        label = "8 kHz" if y == 0 else "0" if y == height - 1 else ""
        line: Line = [(f"{label:>5} " + " " * (width - len(row)), DIM)]
        for cell, run in itertools.groupby(row):
            glyph, style = (
                ("▀" if cell else " ", _HALVES[cell])
                if cell >= 0
                else ("•", _PITCH_DOTS[-1 - cell])
            )
            line.append((glyph * len(list(run)), style))
        lines.append(line)
    return lines


def phone_marks(word: Word) -> list[Line]:
    """Each phone with a mark, and beneath it how likely it was wrong."""
    names: Line = [("phones ", DIM)]
    numbers: Line = [("error  ", DIM)]
    worst = max(word.phones, key=lambda phone: phone.error_p or 0)
    for phone in word.phones:
        blamed = phone.heard != phone.phone or phone is worst
        mark, style = VERDICTS[word.verdict if blamed else "right"]
        name = phone.phone + mark + ("" if phone.heard == phone.phone else f"→{phone.heard or '∅'}")
        size = max(len(name), 3) + 1
        names.append((name.ljust(size), style))
        numbers.append(
            (f"{min(phone.error_p or 0, 0.99):.0%}".ljust(size), style if blamed else PLAIN)
        )
    return [names, numbers]


def last_word(word: Word | None, guess: str | None, width: int) -> list[Line]:
    """The CNN's guess stands in, dimmed, while the checker has yet to judge it."""
    if guess:
        return [*([(row, DIM)] for row in big(guess, width)), [(f"{guess}?  checking…", DOUBT)]]
    if word is None:
        return [[], [], [("Waiting for a listed word…", DIM)]]
    mark, style = VERDICTS[word.verdict]
    verdict = {"right": "said right", "unsure": "unsure how said", "wrong": f"wrong: {word.error}"}[
        word.verdict
    ]
    summary: Line = [
        (word_text(word), BOLD),
        (f"  confidence {word.confidence:.0%}  ", PLAIN),
        (f"{mark} {verdict}", style),
    ]
    letters = [[(row, BAD if word.verdict == "wrong" else BOLD)] for row in big(word.form, width)]
    assert len(letters) == HEIGHT
    return [*letters, summary, *phone_marks(word)]


def register_gauge(latest: Word | Utterance | None, width: int) -> list[Line]:
    size = max(5, width - 30) | 1
    track = list("─" * (size // 2) + "┼" + "─" * (size // 2))
    verdict: tuple[str, Style] = ("", PLAIN)
    if latest and latest.voice == "infant":
        verdict = ("not speech", DIM)
    elif latest and latest.register_p is None:
        verdict = ("too short to tell", DIM)
    elif latest and latest.register_p is not None:
        track[round(latest.register_p * (size - 1))] = "█"
        verdict = (
            f"{latest.register.upper()} {latest.register_p:.2f}",
            DOUBT if latest.register == "unsure" else ACCENT,
        )
    return [[("adult ", DIM), ("".join(track), PLAIN), (" infant ", DIM), verdict]]
