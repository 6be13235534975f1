"""A small vowel chart: where the learner's vowel was heard, among key words."""

from liveclf.practice.guide import Guide
from liveclf.practice.vowels import VOWEL_PLACES, Point
from liveclf.ui.lines import ACCENT, DIM, GOOD, Line

WIDTH, HEIGHT = 17, 6
_MARGIN = 5  # letters, for the key words on either side


def _cell(point: Point) -> tuple[int, int]:
    return round(point[1] * (HEIGHT - 1)), 2 * round(point[0] * (WIDTH - 1) / 2)


def vowel_chart(target: str, heard: Point, names: Guide) -> list[Line]:
    """Nothing if both are in one place: the fault then lies in something that it cannot show."""
    grid: list[Line] = [
        [("·" if x % 2 == 0 else " ", DIM) for x in range(WIDTH)] for _ in range(HEIGHT)
    ]
    wanted = _cell(VOWEL_PLACES[target])
    landed = _cell(heard)
    if landed == wanted:
        return []
    grid[wanted[0]][wanted[1]] = "○", GOOD
    grid[landed[0]][landed[1]] = "●", ACCENT
    front, back = (
        {_cell(VOWEL_PLACES[vowel])[0]: names.key(vowel)[1] for vowel in side}
        for side in (names.chart_front, names.chart_back)
    )
    return [
        [(f"{'tongue forward':<{_MARGIN + WIDTH + 1}}back", DIM)],
        *(
            [(f"{front.get(y, ''):<{_MARGIN}}", DIM), *row, (f" {back.get(y, '')}", DIM)]
            for y, row in enumerate(grid)
        ),
        [(f"○ {names.label(target)}", GOOD), ("  ● you", ACCENT)],
    ]
