"""A learner's progress as text, 78 columns wide."""

import textwrap
from collections.abc import Iterator, Sequence
from datetime import date

from liveclf.practice import progress
from liveclf.practice.guide import Guide, guide
from liveclf.practice.records import Record, attempts
from liveclf.practice.spacing import due_days
from liveclf.practice.wording import MARKS, counted, slip_text
from liveclf.storage.text import padded

_WIDTH = 78
_DAYS_SHOWN = 6
_SLIPS_SHOWN = 10
_SLIP_WORDS_SHOWN = 5
_TRIES_SHOWN = 8
_LABELS_IN_A_ROW = 4
_NAME_WIDTH = 26
_PROMPT_WIDTH = 36


def _sounds(records: Sequence[Record], names: Guide) -> Iterator[str]:
    sounds = progress.by_sound(records)
    flawless = [sound for sound in sounds if sound.total.share == 1]
    days = sorted({record.day for record in records})[-_DAYS_SHOWN:]
    if len(flawless) < len(sounds):
        yield from ("", "Sounds, weakest first: how many tries were right each day")
        yield (
            " " * _NAME_WIDTH + "".join(f"{day:%b} {day.day}".rjust(7) for day in days) + "  trend"
        )
    for sound in sounds:
        if sound not in flawless:
            tallies = sound.days
            name = f"{names.label(sound.phone)} [{sound.phone}]"
            cells = "".join(str(tallies.get(day, "·")).rjust(7) for day in days)
            yield f"{name:<{_NAME_WIDTH}}{cells}  {sound.trend or '·'}"
    if flawless:
        yield from ("", "Always right so far")
        labels = sorted(names.label(sound.phone) for sound in flawless)
        for at in range(0, len(labels), _LABELS_IN_A_ROW):
            row = labels[at : at + _LABELS_IN_A_ROW]
            yield "".join(f"  {label:<17}" for label in row).rstrip()


def _slips(records: Sequence[Record], names: Guide) -> Iterator[str]:
    slips = list(progress.by_slip(records).items())[:_SLIPS_SHOWN]
    if slips:
        yield from ("", "What went wrong most")
    for (phone, heard), rows in slips:
        # Names such as "replaced" add nothing to the sentence.
        errors = {row.error for row in rows if row.sound in (None, phone)}
        named = sorted(filter(None, errors - {"replaced", "dropped", "added"}))
        words = ", ".join(progress.words_of(rows)[-_SLIP_WORDS_SHOWN:])
        line = f"{len(rows):3}× {slip_text(phone, heard, names)}: {words}"
        if named:
            line += f" ({', '.join(named)})"
        yield from textwrap.wrap(line, _WIDTH, subsequent_indent=" " * 5, break_on_hyphens=False)


def _words(records: Sequence[Record], today: date) -> Iterator[str]:
    due = due_days(records)
    latest_width = 2 * _TRIES_SHOWN
    yield ""
    yield f"{'Words, weakest first':<{_PROMPT_WIDTH}}  right  {'latest':<{latest_width}} comes back"
    for word in progress.by_word(records):
        name = word.word
        if len(name) > _PROMPT_WIDTH:
            name = f"{name[: _PROMPT_WIDTH - 1]}…"
        latest = " ".join(MARKS[verdict] for verdict in word.verdicts[-_TRIES_SHOWN:])
        wait = (due[word.word] - today).days
        when = "now" if wait <= 0 else "tomorrow" if wait == 1 else f"in {wait} days"
        tally = str(progress.Tally.of(word.verdicts))
        yield f"{padded(name, _PROMPT_WIDTH)}{tally:>7}  {latest:<{latest_width}} {when}"
    yield "   ".join(f"{mark} {verdict}" for verdict, mark in MARKS.items())


def progress_text(learner: str, records: Sequence[Record], today: date) -> list[str]:
    lines = []
    for lang, its in progress.by_language(records).items():
        names = guide(lang)
        tries = counted(len(attempts(its)), "attempt")
        days = counted(len({record.day for record in its}), "day")
        lines += ["", f"{names.name}: {tries} by {learner}, on {days}"]
        lines += [*_sounds(its, names), *_slips(its, names), *_words(its, today)]
    return lines[1:] or [f"No attempts by {learner} yet."]
