"""A judged text as JSON and as plain lines, for `score` and `practice`."""

import dataclasses
from collections.abc import Iterator

from liveclf.events import Phone
from liveclf.lexicon.phones import sounds
from liveclf.listeners.console import marked_phones
from liveclf.practice.sentences import Reading, ReadWord
from liveclf.pronunciation.sentence import ScoredWord
from liveclf.storage.jsonl import as_dict
from liveclf.storage.text import padded

_HEADER = ("word", "verdict", "stress", "error p", "error", "phones")
_OF_THE_WHOLE = ("verdict", "accuracy", "completeness", "syllables_per_s", "pauses", "extra")


def _word_json(word: ReadWord) -> dict[str, object]:
    advice = word.advice
    told = {
        "marked": word.marked,
        "message": advice.message if advice else None,
        "tip": advice.tip if advice else None,
    }
    if word.result:
        return as_dict(word.result) | {"spoken": True} | told
    phones = [Phone(phone, None, None, None, None) for phone in sounds(word.target.ways[0])]
    unmeasured = dict.fromkeys(field.name for field in dataclasses.fields(ScoredWord))
    known = {"type": "word", "word": word.target.word, "phones": phones, "added": []}
    return unmeasured | known | {"spoken": False} | told


def reading_json(reading: Reading) -> dict[str, object]:
    whole = {name: getattr(reading.scored, name) for name in _OF_THE_WHOLE}
    return {"words": list(map(_word_json, reading.words))} | whole


def _stress_cell(word: ReadWord) -> str:
    if not word.stress:
        return ""
    marks = {word.stress: "✓", None: "?"}
    return f"{marks.get(word.stress_heard, '✗')} {word.stress}"


def _rows(reading: Reading) -> Iterator[tuple[str, ...]]:
    for extra, pause, word in reading.as_spoken():
        if extra:
            yield "(extra)", f"{extra.start:.1f}-{extra.end:.1f} s"
        if pause:
            yield "(pause)", f"{pause.end - pause.start:.1f} s"
        if result := word.result:
            numbers = (f"{result.error_p:.2f}", result.error or "", marked_phones(result))
            yield word.marked, result.verdict, _stress_cell(word), *numbers
        else:
            yield word.marked, "not heard"


def table_lines(reading: Reading) -> Iterator[str]:
    rows = [_HEADER, *_rows(reading)]
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(len(_HEADER))]
    for row in rows:
        yield "  ".join(map(padded, row, widths, strict=False)).rstrip()


def advice_lines(reading: Reading) -> Iterator[str]:
    """For every word that needs it, and then the figures of a sentence."""
    for word in reading.faulty:
        if word.advice:
            yield word.explained
            yield f"  Tip: {word.advice.tip}"
    yield from reading.stress_messages
    if reading.tip and not reading.faulty:
        yield f"  Tip: {reading.tip}"
    if len(reading.words) > 1:
        yield f"{', '.join(reading.figures())}."
