"""How often each listed word has been said in the current block."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rich.cells import set_cell_size

from liveclf.events import Marker, Word
from liveclf.ui.history import Row
from liveclf.ui.lines import BOLD, DIM, GOOD, PLAIN, Line


class Tally:
    """A child's words are kept apart. A voice that is unsure counts as an adult's."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._adults: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by block, then word
        self._children: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def count(self, row: Row, by: int) -> None:
        if row.struck or row.excluded:
            return
        match row.event:
            case Word(voice="child" | "infant", word=word):
                self._children[row.block][word] += by
            case Word(word=word) | Marker(kind="missed", text=word):
                self._adults[row.block][word] += by

    def lines(self, block: str, width: int, height: int, page: int) -> list[Line]:
        """A long list is shown a page at a time."""
        adults, children = self._adults[block], self._children[block]
        has_child = children.total() > 0
        size = max(1, height - (2 if has_child else 1))
        pages = -(-len(self.words) // size)
        missing = sum(not adults[word] for word in self.words)
        progress = f" {missing} to go" if missing else " all said"
        if pages > 1:
            progress += f" {page % pages + 1}/{pages}"
        title = set_cell_size(block or "tally", max(0, width - len(progress)))
        lines: list[Line] = [[(title, BOLD), (progress, DIM)]]
        if has_child:
            lines.append([("adult child".rjust(width), DIM)])
        for word in self.words[page % pages * size :][:size]:
            apart = f"{children[word] or '–':>6}" if has_child else ""
            name = set_cell_size(word, max(0, width - 7 - len(apart)))
            line: Line = [(f"○ {name}    –", DIM)]
            if adults[word]:
                line = [("● ", GOOD), (name, PLAIN), (f"{adults[word]:5}", BOLD)]
            lines.append([*line, (apart, DIM)])
        return lines
