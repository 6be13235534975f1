"""Judged words and histories with planted verdicts, for tests that must not hang on a model."""

from datetime import date, timedelta

from liveclf.events import Added, Phone, Word
from liveclf.practice.records import Record

DAY = date(2027, 1, 4)


def judged(text, marks, verdict="wrong", error=None):
    """`marks` is like "w→v ɛ t +s". A ? after a phone makes it the most doubtful, unchanged."""
    phones, added = [], []
    for mark in marks.split():
        if mark.startswith("+"):
            added.append(Added(mark[1:], len(phones)))
            continue
        phone, _, heard = mark.rstrip("?").partition("→")
        error_p = 0.9 if heard or mark.endswith("?") else 0.1
        phones.append(Phone(phone, 0.0, 0.1, error_p, (heard or phone).strip("∅")))
    unmeasured = dict.fromkeys(("register_p", "f0_median_hz", "vowel"))
    return Word(
        start=0.0,
        end=1.0,
        word=text,
        confidence=1.0,
        register="adult",
        error_p=0.9,
        verdict=verdict,
        error=error,
        phones=tuple(phones),
        added=tuple(added),
        intensity_db=-20.0,
        **unmeasured,
    )


def record(word, verdict, phones=None, day=0, learner="me", lang="en", **more):
    """`day` counts from DAY."""
    time = f"{DAY + timedelta(day)}T10:00:00+01:00"
    return Record(time, learner, lang, word, verdict, phones=phones, **more)


def thin(verdict, day=0, **more):
    phones = "θ ɪ n" if verdict == "right" else "θ→s ɪ n"
    return record("thin", verdict, phones, day, **more)
