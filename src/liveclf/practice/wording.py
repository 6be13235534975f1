"""Small turns of phrase that the drill, its reports and `score` share."""

from collections.abc import Sequence

from liveclf.practice.guide import Guide

MARKS = {"right": "✓", "unsure": "?", "wrong": "✗"}
_WORDS_NAMED = 4


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some(words: Sequence[str]) -> str:
    """The first few, in quotes."""
    names = [f'"{word}"' for word in words[:_WORDS_NAMED]]
    more = len(words) - len(names)
    return listed([*names, f"{more} more"] if more else names)


def listed(items: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def outcome(phone: str, heard: str, names: Guide, is_sure: bool = True, avoid: str = "") -> str:
    """What became of a sound. One that is in doubt is never worded as a fact."""
    if heard == phone:
        return "was not clear" if is_sure else "may not have been clear"
    if not heard:
        return "was left out" if is_sure else "may have been left out"
    maybe = "" if is_sure else "may have "
    if phone == f"{heard}ʰ":
        return f"{maybe}had no puff of air after it"
    if heard == f"{phone}ʰ":
        return f"{maybe}had a puff of air after it"
    return f"{maybe}sounded like {names.phrase(heard, avoid)}"


def slip_text(phone: str, heard: str, names: Guide) -> str:
    if not phone:
        return f"an extra sound, like {names.phrase(heard)}"
    return f"{names.phrase(phone)} {outcome(phone, heard, names)}"
