"""What people added to a session, for the replay of its `audio.wav` to carry over."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from liveclf.recording.annotation import Annotation, Said
from liveclf.recording.derived import may_be_corrected
from liveclf.recording.draft import Draft, word_id
from liveclf.recording.edits import (
    AddWord,
    ConfirmWord,
    Corrections,
    Edit,
    MoveWord,
    RemoveWord,
    WordEdit,
)
from liveclf.recording.manifest import NAME, Manifest
from liveclf.recording.textgrid import Interval, interval
from liveclf.recording.writer import AUDIO, EVENTS


@dataclass(frozen=True)
class EarlierSession:
    manifest: Manifest
    marks: Annotation
    """As it was recorded."""
    corrected: Annotation
    edits: list[Edit]

    @classmethod
    def of(cls, audio: Path) -> EarlierSession | None:
        """None for a file that liveclf did not record."""
        path = audio.parent
        if audio.name != AUDIO or not (path / NAME).exists():
            return None
        manifest = Manifest.read(path)
        if manifest.replayed:
            return None
        marks = Annotation((), manifest.seconds)
        if (path / EVENTS).exists():
            marks = Annotation.read(path / EVENTS, manifest.seconds, manifest.format)
            if manifest.seconds and (manifest.checked or may_be_corrected(path, marks)):
                from liveclf.recording.corrections import Corrector
                from liveclf.recording.folder import open_folder

                corrector = Corrector(folder := open_folder(path))
                corrector.apply(corrections := corrector.read())
                return cls(manifest, marks, folder.annotation, corrections.edits)
        return cls(manifest, marks, marks, [])

    @property
    def fingerprint(self) -> str:
        """It changes when there is something else to carry over."""
        work = (self.marks.markers, self.edits, self.manifest.checked)
        return hashlib.sha256(repr(work).encode()).hexdigest()[:16]

    def hand_down(self, folder: Path, replayed: Annotation, listed: Collection[str]) -> None:
        """Store the corrections as edits of the new predictions."""
        # The others go by their times alone, and so hold for any predictions.
        edits: list[Edit] = [edit for edit in self.edits if not isinstance(edit, WordEdit)]
        edits += self._word_edits(replayed, listed)
        if edits:
            seen = Draft(replayed).seen()
            Corrections(edits=edits, textgrid=seen, inherited=len(edits)).write(folder)

    def _word_edits(self, replayed: Annotation, listed: Collection[str]) -> Iterator[Edit]:
        unmatched = [said for said in replayed.words if said.status != "struck"]
        vouched = [w for w in self.corrected.words if w.status in ("checked", "corrected")]
        for said in (said for said in vouched if said.word in listed):
            if not (found := next((w for w in unmatched if w.is_same(said)), None)):
                form = said.measured.form if said.measured else said.word
                yield AddWord(interval(said.start, said.end, form))
                continue
            unmatched.remove(found)
            if said.status == "corrected":
                yield MoveWord(word_id(found), said.start, said.end)
            yield ConfirmWord(word_id(found))
        first_places = (Interval(*said.first_place) for said in vouched if said.first_place)
        wrong = [*self.corrected.removed, *(Said(*place, "struck", None) for place in first_places)]
        kept = [said for said in self.corrected.words if said.status != "struck"]
        checked_words = self.manifest.settings["words"] if self.manifest.checked else ()
        for found in unmatched:
            # In a checked session, a listed word that its checker did not have was not said.
            is_extra = found.counts and found.word in checked_words
            if any(map(found.is_same, wrong)) or (is_extra and not any(map(found.is_same, kept))):
                yield RemoveWord(word_id(found))
