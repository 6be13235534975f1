"""`edits.json`: what people changed in a recording, in Praat or elsewhere.

Each edit states a result and never a difference, so making it twice does no harm. The edits are
always applied in order to the predictions, so dropping one from the list undoes it.
"""

import json
from pathlib import Path

import msgspec

from liveclf.errors import LiveclfError
from liveclf.events import Register, Utterance, Voice, Word
from liveclf.recording.textgrid import GAP, Interval, Tiers, interval
from liveclf.storage.checked import DAMAGE, restore
from liveclf.storage.text import write_whole

FORMAT = 2
EDITS = "edits.json"
EDITABLE_TIERS = ("words", "utterances", "blocks", "excluded")

WordId = Interval
"""A word as it was first placed, by liveclf or a person. It keeps this name through every edit."""


class _Edit(msgspec.Struct, forbid_unknown_fields=True, tag_field="edit"):
    pass


class AddWord(_Edit, tag="add-word"):
    """Also brings back a word that was removed."""

    word: WordId


class ConfirmWord(_Edit, tag="confirm-word"):
    """The word was said where it now stands. This also makes a word of a near miss."""

    word: WordId


class RemoveWord(_Edit, tag="remove-word"):
    """Also turns down a near miss."""

    word: WordId


class MoveWord(_Edit, tag="move-word"):
    word: WordId
    start: float
    end: float


class RelabelWord(_Edit, tag="relabel-word"):
    word: WordId
    label: str


class SetRegister(_Edit, tag="set-register"):
    """Of each utterance whose middle lies in this stretch."""

    start: float
    end: float
    register: Register


class SetVoice(_Edit, tag="set-voice"):
    """Of each utterance whose middle lies in this stretch."""

    start: float
    end: float
    voice: Voice


class ConfirmUtterance(_Edit, tag="confirm-utterance"):
    """The voice and register are right, in each utterance whose middle lies in this stretch."""

    start: float
    end: float


class AddUtterance(_Edit, tag="add-utterance"):
    """It replaces those whose middles lie in it."""

    start: float
    end: float


class RemoveUtterance(_Edit, tag="remove-utterance"):
    """Each whose middle lies in this stretch. Its words stay."""

    start: float
    end: float


class AddBlock(_Edit, tag="add-block"):
    stretch: Interval


class RemoveBlock(_Edit, tag="remove-block"):
    """Takes this stretch out of the blocks that have its label."""

    stretch: Interval


class AddExclusion(_Edit, tag="add-exclusion"):
    stretch: Interval


class RemoveExclusion(_Edit, tag="remove-exclusion"):
    """Takes this stretch out of the exclusions that have its label."""

    stretch: Interval


WordEdit = AddWord | ConfirmWord | RemoveWord | MoveWord | RelabelWord
UtteranceEdit = SetRegister | SetVoice | ConfirmUtterance | AddUtterance | RemoveUtterance
StretchEdit = AddBlock | RemoveBlock | AddExclusion | RemoveExclusion
Edit = WordEdit | UtteranceEdit | StretchEdit


def checked_edit(edit: Edit, seconds: float) -> Edit:
    """As a TextGrid would hold it: to the millisecond, with plain labels, inside the recording."""

    def fitted(start: float, end: float, label: str) -> Interval:
        place = interval(max(start, 0), min(end, seconds), label)
        if not place.start < place.end:
            raise LiveclfError(f"{start} to {end} s is no stretch of this recording.")
        if not place.label or (isinstance(edit, AddExclusion) and place.label == GAP):
            raise LiveclfError(f"{label!r} cannot be a label. Give another.")
        return place

    match edit:
        case AddWord():
            return AddWord(fitted(*edit.word))
        case MoveWord():
            return MoveWord(edit.word, *fitted(edit.start, edit.end, edit.word.label)[:2])
        case RelabelWord():
            return RelabelWord(edit.word, fitted(0, seconds, edit.label).label)
        case AddUtterance():
            return AddUtterance(*fitted(edit.start, edit.end, "utterance")[:2])
        case AddBlock() | AddExclusion():
            return type(edit)(fitted(*edit.stretch))
    return edit


class Measured(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A word or an utterance that a person placed. Stored, it outlasts its model and its audio."""

    id: WordId | None
    place: Interval
    is_judged: bool
    """Whether the recording's own model measured it."""
    word: Word | None = None
    utterance: Utterance | None = None


Line = tuple[str, Interval, WordId | None]
"""An interval of a TextGrid, with its tier's name and the word that it stands for."""


class Seen(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The TextGrid when it was last read. Only what changes after that makes new edits."""

    tiers: Tiers
    word_ids: list[WordId]
    """The word that each interval of the tier `words` stands for."""
    stamp: str = ""
    """Which of liveclf's rewritings it stems from."""

    def __post_init__(self) -> None:
        if set(self.tiers) != set(EDITABLE_TIERS) or len(self.word_ids) != len(self.tiers["words"]):
            raise ValueError("the tiers and their words do not match")

    def lines(self) -> set[Line]:
        words = zip(self.tiers["words"], self.word_ids, strict=True)
        others = (name for name in self.tiers if name != "words")
        lines: set[Line] = {("words", entry, word) for entry, word in words}
        return lines | {(name, entry, None) for name in others for entry in self.tiers[name]}

    @classmethod
    def of(cls, lines: set[Line], stamp: str) -> Seen:
        ordered = _in_order(lines)
        tiers = {
            name: [entry for tier, entry, _ in ordered if tier == name] for name in EDITABLE_TIERS
        }
        return cls(
            tiers, [word or entry for tier, entry, word in ordered if tier == "words"], stamp
        )


def _in_order(lines: set[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: line[:2])


class Earlier(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How the TextGrid with this stamp differed from the state that followed it."""

    stamp: str
    had: list[Line]
    lacked: list[Line]


class Corrections(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """One file holds both, so that a crash can neither lose a change nor have it read twice."""

    format: int = FORMAT
    edits: list[Edit]
    inherited: int = 0
    """How many of the first edits came from the session whose audio was replayed."""
    actions: list[tuple[int, int]] = []
    """For each step that an editor can undo: the index of its first edit, and how many it has."""
    textgrid: Seen
    earlier: list[Earlier] = []
    measured: list[Measured] = []

    def note(self, seen: Seen) -> None:
        """The TextGrid is now in that state."""
        old, self.textgrid = self.textgrid, seen
        if old == seen or not (self.earlier or old.stamp != seen.stamp):
            return
        before, now = old.lines(), seen.lines()
        step = Earlier(old.stamp, _in_order(before - now), _in_order(now - before))
        self.earlier = [*self.earlier, step]

    def last_seen(self, stamp: str) -> Seen | None:
        """The TextGrid when it last had that stamp."""
        if stamp == self.textgrid.stamp:
            return self.textgrid
        lines = self.textgrid.lines()
        for step in reversed(self.earlier):
            lines.difference_update(step.lacked)
            lines.update(step.had)
            if step.stamp == stamp:
                return Seen.of(lines, stamp)
        return None

    def write(self, folder: Path) -> None:
        content = msgspec.json.encode(msgspec.structs.replace(self, format=FORMAT))
        write_whole(folder / EDITS, content.decode() + "\n", sync=True)

    @classmethod
    def read(cls, folder: Path) -> Corrections | None:
        """None if nothing is stored."""
        path = folder / EDITS
        if not path.exists():
            return None
        try:
            fields = json.loads(path.read_text(encoding="utf-8-sig"))
            if fields["format"] > FORMAT:
                raise LiveclfError(f"{path} is from a newer liveclf. Upgrade liveclf.")
            corrections: Corrections = restore(cls, fields)
            msgspec.json.encode(corrections)  # refuses text that is not Unicode
        except DAMAGE:
            raise LiveclfError(
                f"{path} is damaged. Restore it, or move it away to keep only the corrections "
                "that are in the TextGrid."
            ) from None
        return corrections
