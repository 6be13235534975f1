"""Apply edits to utterances."""

import bisect
from collections.abc import Callable
from dataclasses import replace

from liveclf.events import Utterance
from liveclf.recording.annotation import Annotation, Status
from liveclf.recording.edits import (
    AddUtterance,
    ConfirmUtterance,
    Edit,
    RemoveUtterance,
    SetRegister,
    SetVoice,
    UtteranceEdit,
)

Times = tuple[float, float]
Label = SetRegister | SetVoice | ConfirmUtterance


def correct_utterances(
    annotation: Annotation,
    edits: list[Edit],
    measure: Callable[[list[Times]], list[Utterance]],
) -> dict[Utterance, dict[str, object]]:
    """Returns the fields that a person changed in each utterance, which its words share."""
    length = round(annotation.seconds, 3)
    predicted = {(u.start, min(u.end, length)): u for u in annotation.utterances}
    places = _places(list(predicted), edits)
    added = [place for place in places if place not in predicted]
    measured = [_with_text(utterance, annotation) for utterance in measure(added)]
    utterances = predicted | dict(zip(added, measured, strict=True))
    labels: list[list[Label]] = [[] for _ in places]
    for edit in edits:
        if isinstance(edit, Label):
            for its in labels[_held(places, edit)]:
                its.append(edit)

    annotation.utterances = []
    annotation.utterance_status = {}
    changed = {}
    for place, its_labels in zip(places, labels, strict=True):
        utterance = utterances[place]
        if changes := _changes(utterance, its_labels):
            utterance = replace(utterance, **changes)  # type: ignore[arg-type]
            changed[utterance] = changes
        status: Status | None = None
        if changes or place not in predicted:
            status = "corrected"
        elif any(isinstance(edit, ConfirmUtterance) for edit in its_labels):
            status = "checked"
        annotation.utterances.append(utterance)
        if status:
            annotation.utterance_status[utterance.start] = status
    annotation.voice_corrected = {u.start for u, changes in changed.items() if "voice" in changes}
    return changed


def _with_text(placed: Utterance, annotation: Annotation) -> Utterance:
    """An utterance that a person placed takes the words that were written down within it."""
    if not annotation.is_transcribed:
        return placed
    words = [
        (word, at)
        for old in annotation.utterances
        if old.start < placed.end and placed.start < old.end
        for word, at in zip((old.text or "").split(), old.text_times or (), strict=False)
        if placed.start <= at < placed.end
    ]
    text = " ".join(word for word, _ in words)
    return replace(placed, text=text, text_times=tuple(at for _, at in words))


def _middle(place: Times) -> float:
    return (place[0] + place[1]) / 2


def _held(places: list[Times], edit: UtteranceEdit) -> slice:
    """Those whose middles lie in the edit's stretch."""
    first = bisect.bisect_left(places, edit.start, key=_middle)
    return slice(first, bisect.bisect_right(places, edit.end, key=_middle))


def _places(predicted: list[Times], edits: list[Edit]) -> list[Times]:
    """In order of their middles. An utterance that is added replaces those that it holds."""
    places = sorted(predicted, key=_middle)
    for edit in edits:
        if isinstance(edit, AddUtterance):
            places[_held(places, edit)] = [(edit.start, edit.end)]
        elif isinstance(edit, RemoveUtterance):
            del places[_held(places, edit)]
    return places


def _changes(utterance: Utterance, edits: list[Label]) -> dict[str, object]:
    register = utterance.register
    voice = utterance.voice
    for edit in edits:
        if isinstance(edit, SetRegister):
            register = edit.register
        elif isinstance(edit, SetVoice):
            voice = edit.voice
    changes: dict[str, object] = {}
    if voice != utterance.voice:
        changes["voice"] = voice
    if changes and voice == "infant":  # a cry is spoken to nobody
        changes |= {"register": "unsure", "register_p": None}
    elif register != utterance.register:
        changes |= {"register": register, "register_p": None}
    return changes
