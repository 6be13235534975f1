"""Apply edits to utterances."""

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
)

Times = tuple[float, float]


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
    utterances = predicted | dict(zip(added, measure(added), strict=True))
    labels = [e for e in edits if isinstance(e, SetRegister | SetVoice | ConfirmUtterance)]

    annotation.utterances = []
    annotation.utterance_status = {}
    changed = {}
    for place in places:
        utterance = utterances[place]
        its_labels = [edit for edit in labels if _holds(edit.start, edit.end, place)]
        changes = _changes(utterance, its_labels)
        utterance = replace(utterance, **changes)  # type: ignore[arg-type]
        status: Status | None = None
        if changes or place not in predicted:
            status = "corrected"
        elif any(isinstance(edit, ConfirmUtterance) for edit in its_labels):
            status = "checked"
        annotation.utterances.append(utterance)
        if status:
            annotation.utterance_status[utterance.start] = status
        if changes:
            changed[utterance] = changes
    return changed


def _holds(start: float, end: float, place: Times) -> bool:
    return start <= (place[0] + place[1]) / 2 <= end


def _places(places: list[Times], edits: list[Edit]) -> list[Times]:
    """An utterance that is added replaces those whose middles it holds."""
    for edit in edits:
        if isinstance(edit, AddUtterance | RemoveUtterance):
            places = [place for place in places if not _holds(edit.start, edit.end, place)]
        if isinstance(edit, AddUtterance):
            places.append((edit.start, edit.end))
    return sorted(places)


def _changes(
    utterance: Utterance, edits: list[SetRegister | SetVoice | ConfirmUtterance]
) -> dict[str, object]:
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
