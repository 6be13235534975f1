"""The parts of the drill's screen, each as a function from what is known to rows of text."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.style import Style

from liveclf.lexicon.phones import written
from liveclf.listeners.console import marked_phones
from liveclf.practice.drill import Drill
from liveclf.practice.feedback import Feedback
from liveclf.practice.letters import Span, pieces
from liveclf.practice.sentences import Reading, ReadWord
from liveclf.practice.syllables import stress_pattern
from liveclf.storage.text import clock
from liveclf.ui.big_text import big
from liveclf.ui.lines import ACCENT, BAD, BOLD, DIM, DOUBT, GOOD, PLAIN, VERDICTS, Line

_BAR = 20  # cells
_MARKED = Style(underline=True, reverse=True)  # shows without colour too
_WELCOME = "Just speak: there is no key to press. Press m to hear how it should sound."


def wrapped(text: str, style: Style, width: int) -> list[Line]:
    rows = textwrap.wrap(text, max(10, width), break_on_hyphens=False)
    return [[(row, style)] for row in rows]


def _flowed(items: Iterable[Line], width: int) -> list[Line]:
    """As many to a row as fit, with none split."""
    rows: list[Line] = [[]]
    for item in items:
        if rows[-1] and sum(cell_len(text) for text, _ in rows[-1] + item) > width:
            rows.append([])
        rows[-1] += [*item, ("  ", PLAIN)]
    return rows


def _spelt(word: str, marked: Sequence[Span], style: Style) -> Line:
    return [(text, style + _MARKED if bad else BOLD) for text, bad in pieces(word, marked)]


def status(drill: Drill, playing: str) -> Line:
    goal = drill.goal
    done = drill.order.done
    line: Line = [(f"{drill.history.learner}  ", BOLD)]
    if goal.words or goal.minutes:
        filled = int(_BAR * min(1, goal.share(done, drill.seconds)))
        line += [("█" * filled, GOOD), ("░" * (_BAR - filled) + "  ", DIM)]
    words = f"{done} of {goal.words} done" if goal.words else f"{done} done"
    time = clock(drill.seconds) + (f" of {clock(60 * goal.minutes)}" if goal.minutes else "")
    return [*line, (f"{words}   {time}", PLAIN), (f"   ♪ {playing}" if playing else "", ACCENT)]


def _setting(drill: Drill) -> str:
    order = drill.order
    if order.is_opening:
        number = order.opening.index(order.prompt) + 1
        return f"First, to find your weak sounds: word {number} of {len(order.opening)}"
    lesson = drill.course.lesson_of(order.prompt)
    return f"Lesson: {lesson.title}" if lesson else ""


def prompt(drill: Drill, width: int) -> list[Line]:
    order = drill.order
    text = order.prompt.text
    again = f" again (try {order.tries + 1} of {order.allowed_tries})" if order.tries else ""
    heading: list[Line] = [[(_setting(drill), DIM)], [(f"Say{again}:", ACCENT)]]
    if order.prompt.is_sentence:
        return [*heading, [], [], *wrapped(text, BOLD, width)]
    way = order.prompt.words[0].ways[0]
    stress = stress_pattern(text, way, drill.words.lang)
    return [
        *heading,
        *([(row, BOLD)] for row in big(text, width)),
        [(text, BOLD), (f"   {stress}" if stress else "", ACCENT), (f"   [{written(way)}]", DIM)],
    ]


def ending(title: str, summary: Sequence[str], width: int) -> list[Line]:
    rows = [row for line in summary for row in wrapped(line, PLAIN, width)]
    return [[(title, GOOD)], *rows]


def _next_step(feedback: Feedback, is_over: bool) -> str:
    if feedback.verdict == "right" or is_over:
        return ""
    return "On to the next. Press r to go back." if feedback.moves_on else "Try again."


def _read_word(word: ReadWord) -> Line:
    text = word.target.word
    if not word.result:
        return [("–", BAD), (text, DIM + Style(strike=True))]
    mark, style = VERDICTS[word.result.verdict]
    return [(mark, style), *_spelt(text, word.advice.letters if word.advice else (), style)]


def _word_by_word(reading: Reading) -> Iterator[Line]:
    for extra, pause, word in reading.as_spoken():
        if extra:
            yield [("+extra", BAD)]
        if pause:
            yield [(f"({pause.end - pause.start:.1f} s)", DIM)]
        yield _read_word(word)


def _sentence(reading: Reading, style: Style, step: str, width: int) -> list[Line]:
    """Room is short, so only the worst word and the first misplaced stress are explained."""
    rows = _flowed(_word_by_word(reading), width)
    rows += wrapped(", ".join(reading.figures()), DIM, width)
    rows += wrapped(f"{reading.message} {step}", style, width)
    for word in reading.faulty[:1]:
        rows += wrapped(word.explained, PLAIN, width)
    tip = wrapped(f"Tip: {reading.tip}" if reading.tip else "", PLAIN, width)
    stress = wrapped(next(iter(reading.stress_messages), ""), PLAIN, width)
    return rows + (tip + stress if reading.scored.verdict != "right" else stress + tip)


def verdict(feedback: Feedback | None, is_over: bool, width: int) -> list[Line]:
    if not feedback:
        return [] if is_over else wrapped(_WELCOME, DIM, width)
    mark, style = VERDICTS.get(feedback.verdict, ("…", DOUBT))
    text = feedback.prompt.text
    step = _next_step(feedback, is_over)
    if feedback.reading and feedback.prompt.is_sentence:
        return _sentence(feedback.reading, style, step, width)
    word = feedback.word
    if word and word.result and word.advice:
        spelt = _spelt(word.target.word, word.advice.letters, style)
        heading = [(f"{mark} ", style), *spelt, (f": {feedback.verdict}", style)]
        rows = [[*heading, (f"   [{marked_phones(word.result)}]", DIM)]]
        rows += wrapped(feedback.message, PLAIN, width)
    else:
        name = "" if feedback.prompt.is_sentence else f"{text}: "
        rows = wrapped(f"{mark} {name}{feedback.message}", style, width)
    if feedback.tip:
        rows += wrapped(f"Tip: {feedback.tip}", PLAIN, width)
    return rows + wrapped(step, DIM, width)
