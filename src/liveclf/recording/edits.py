"""`edits.json`: what people changed in a recording, in Praat or elsewhere.

Each edit states a result and never a difference, so making it twice does no harm. The edits are
always applied in order to the predictions, so dropping one from the list undoes it.
"""

import json
from pathlib import Path

import msgspec

from liveclf.errors import LiveclfError
from liveclf.events import Register
from liveclf.recording.textgrid import Interval, Tiers
from liveclf.storage.checked import DAMAGE, restore
from liveclf.storage.text import write_whole

FORMAT = 1
EDITS = "edits.json"
EDITABLE_TIERS = ("words", "utterances", "blocks", "excluded")

WordId = Interval
"""A word as it was first placed, by liveclf or a person. It keeps this name through every edit."""


class _Edit(msgspec.Struct, forbid_unknown_fields=True, tag_field="edit"):
    pass


class AddWord(_Edit, tag="add-word"):
    """Also brings back a word that was removed."""

    word: WordId


class RemoveWord(_Edit, tag="remove-word"):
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


WordEdit = AddWord | RemoveWord | MoveWord | RelabelWord
Edit = WordEdit | SetRegister | AddBlock | RemoveBlock | AddExclusion | RemoveExclusion


class Seen(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The TextGrid when it was last read. Only what changes after that makes new edits."""

    tiers: Tiers
    word_ids: list[WordId]
    """The word that each interval of the tier `words` stands for."""

    def __post_init__(self) -> None:
        if set(self.tiers) != set(EDITABLE_TIERS) or len(self.word_ids) != len(self.tiers["words"]):
            raise ValueError("the tiers and their words do not match")


class Corrections(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """One file holds both, so that a crash can neither lose a change nor have it read twice."""

    format: int = FORMAT
    edits: list[Edit]
    textgrid: Seen

    def write(self, folder: Path) -> None:
        write_whole(folder / EDITS, msgspec.json.encode(self).decode() + "\n")

    @classmethod
    def read(cls, folder: Path) -> "Corrections | None":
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
