"""A widget made of ready rows of text, and the colours that the screens share."""

from collections.abc import Iterable

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from liveclf.storage.text import printable

PLAIN, BOLD, DIM = Style(), Style(bold=True), Style(color="#9aa4b2")
GOOD, DOUBT, BAD = (Style(color=c, bold=True) for c in ("#5fd787", "#ffd75f", "#ff6b6b"))
ACCENT = Style(color="#5fd7ff", bold=True)
ALARM = Style(color="#ffffff", bgcolor="#c00000", bold=True)
REVERSE = Style(reverse=True)
VERDICTS = {"right": ("✓", GOOD), "unsure": ("?", DOUBT), "wrong": ("✗", BAD)}

Line = list[tuple[str, Style]]


class Lines(Widget):
    """Drawing rows directly is far cheaper than `Static.update`, and never reads text as markup."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._lines: list[Line] = []

    def show(self, lines: Iterable[Line]) -> None:
        if (lines := list(lines)) != self._lines:
            self._lines = lines
            self.refresh()

    def render_line(self, y: int) -> Strip:
        line, base = self._lines[y] if y < len(self._lines) else [], self.rich_style
        strip = Strip([Segment(printable(text), base + style) for text, style in line])
        return strip.adjust_cell_length(self.size.width, base)
