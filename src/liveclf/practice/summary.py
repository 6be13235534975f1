"""How a session closes: what improved, and what to practise next."""

from collections.abc import Sequence
from datetime import date

from liveclf.practice.course import lesson_for
from liveclf.practice.guide import guide
from liveclf.practice.progress import SoundProgress, Tally, by_sound, by_word, trend
from liveclf.practice.records import Record
from liveclf.practice.spacing import due_days
from liveclf.practice.wording import counted, listed, some

_SOUNDS_NAMED = 2
_WEAK_FROM = 0.15  # one miss among many tries is no reason to practise a sound


def _improved(earlier: Sequence[Record], session: Sequence[Record], lang: str) -> str:
    before = {sound.phone: sound.total for sound in by_sound(earlier)}
    sounds = []
    for sound in by_sound(session):
        old = before.get(sound.phone, Tally(0, 0))
        if trend(old, sound.total) == "better":
            change = f"from {old.share:.0%} to {sound.total.share:.0%} right"
            sounds.append(f"{guide(lang).label(sound.phone)}, {change}")
    last_before = {word.word: word.verdicts[-1:] for word in by_word(earlier)}
    mended = [
        word.word
        for word in by_word(session)
        if word.verdicts[-1] == "right"
        and "wrong" in last_before.get(word.word, []) + word.verdicts
    ]
    parts = sounds[:_SOUNDS_NAMED]
    if mended:
        parts.append(f"{some(mended)} went from wrong to right")
    return f"Improved: {'; '.join(parts)}." if parts else ""


def weak_sounds(records: Sequence[Record]) -> list[SoundProgress]:
    """The few that most need practice."""
    weak = [s for s in by_sound(records) if s.total.share < 1 and s.weakness >= _WEAK_FROM]
    return weak[:_SOUNDS_NAMED]


def _next(earlier: Sequence[Record], session: Sequence[Record], lang: str) -> str:
    sounds = []
    for sound in weak_sounds([*earlier, *session]):
        lesson = lesson_for(sound.phone, lang)
        sounds.append(
            guide(lang).label(sound.phone) + (f" (--lesson {lesson.name})" if lesson else "")
        )
    if sounds:
        return f"Practise next: {listed(sounds)}."
    if unsettled := [word.word for word in by_word(session) if word.verdicts[-1] != "right"]:
        return f"Practise next: {some(unsettled)}."
    return "No sound stands out as weak, so go on to new words next time."


def _return(records: Sequence[Record], today: date) -> str:
    waits = [max(1, (day - today).days) for day in due_days(records).values()]
    when = "tomorrow" if min(waits) == 1 else f"in {min(waits)} days"
    return f"To repeat {when}: {counted(waits.count(min(waits)), 'word')}."


def summary(earlier: Sequence[Record], session: Sequence[Record], today: date) -> list[str]:
    """A few sentences. The records are of one language."""
    if not session:
        return ["Nothing was judged in this session."]
    lang = session[0].lang
    first_tries = Tally.of(word.verdicts[0] for word in by_word(session))
    lines = [
        f"Right at the first try: {first_tries.right} of {first_tries.tries}.",
        _improved(earlier, session, lang),
        _next(earlier, session, lang),
        _return([*earlier, *session], today),
    ]
    return list(filter(None, lines))
