"""Correct one recording step by step. Every step is saved at once, and can be undone."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from liveclf.errors import LiveclfError
from liveclf.recording.corrections import Corrector, write_corrected_table, write_edits
from liveclf.recording.draft import Draft
from liveclf.recording.edits import Corrections, Edit, checked_edit
from liveclf.recording.folder import open_folder
from liveclf.recording.from_praat import new_stamp
from liveclf.recording.manifest import Manifest
from liveclf.recording.transcribed import TRANSCRIBED
from liveclf.recording.writer import claim_briefly


class Editor:
    """Use it on one thread at a time. Other editors, `report` and Praat may share the recording.

    `folder.annotation` is the recording as corrected so far, and is replaced by every change.
    `predicted` is the recording as liveclf heard it. `folder.notices` are for the user to read.
    A method that raises LiveclfError or OSError has lost nothing, and can be called again.
    """

    def __init__(self, path: Path, model: Path | None = None) -> None:
        self.folder = open_folder(path)
        self.predicted = self.folder.annotation
        self._had_transcript = (path / TRANSCRIBED).exists()
        self._corrector = Corrector(self.folder, model)
        self.refresh()

    @property
    def edits(self) -> list[Edit]:
        return self.folder.corrections.edits if self.folder.corrections else []

    @property
    def can_undo(self) -> bool:
        return bool(self.folder.corrections and self.folder.corrections.actions)

    def listed(self, label: str) -> str:
        """The listed word that a label stands for, or else the label."""
        return self._corrector.measurer.listed(label)

    def refresh(self) -> bool:
        """Take in what was saved in Praat or elsewhere. Returns whether the edits changed."""
        before = self.edits
        self._corrector.apply(self._corrector.read())
        return self.edits != before

    def apply(self, *edits: Edit) -> None:
        """Save these edits as one step. `draft.word_id` gives the name of a word or near miss."""
        new = [checked_edit(edit, self.predicted.seconds) for edit in edits]
        with self._saving() as corrections:
            corrections.actions = [*corrections.actions, (len(corrections.edits), len(new))]
            corrections.edits = [*corrections.edits, *new]

    def undo(self) -> list[Edit]:
        """Take back the last step, from this sitting or an earlier one, but none made in Praat.

        Returns its edits, which `apply` can make again.
        """
        with self._saving() as corrections:
            if not corrections.actions:
                return []
            *corrections.actions, (first, count) = corrections.actions
            edits = corrections.edits
            corrections.edits = edits[:first] + edits[first + count :]
        return edits[first : first + count]

    def set_checked(self, checked: bool) -> None:
        """Declare that a person has checked every word, or take that back."""
        with self._saving():
            manifest = Manifest.read(self.folder.path)
            manifest.checked = checked
            manifest.write(self.folder.path)
            self.folder.manifest = manifest

    def export(self, always_stamp: bool = False) -> None:
        """Show the corrections in the TextGrid and in `corrected_events.tsv`.

        For a long recording this takes longer than a step does, so call it when the user pauses.
        A stamp lets a person's changes be told from liveclf's, even after the predictions change.
        """
        with claim_briefly(self.folder.path):
            corrections = self._corrector.read()
            self._corrector.apply(corrections)
            corrected = Draft(self.folder.annotation)
            praat = self._corrector.praat
            following = {name: corrected.following[name] for name in praat.untouched}
            is_behind = always_stamp or corrected.tiers != corrections.textgrid.tiers
            is_behind |= praat.untouched != following
            if is_behind:
                corrections.note(corrected.seen(new_stamp(following)))
                self.folder.corrections = corrections
            # First, so that a TextGrid that stays as it was is still known by its stamp.
            write_edits(self.folder)
            if is_behind:
                praat.rewrite(corrections.textgrid, following)
        write_corrected_table(self.folder)

    @contextlib.contextmanager
    def _saving(self) -> Iterator[Corrections]:
        """The latest corrections, to be changed. If they cannot be saved, they do not show."""
        folder = self.folder
        with claim_briefly(folder.path):
            if Manifest.read(folder.path).started != folder.manifest.started:
                raise LiveclfError(f"{folder.path} was replayed in the meantime. Open it again.")
            if (folder.path / TRANSCRIBED).exists() != self._had_transcript:
                raise LiveclfError(f"{folder.path} was transcribed in the meantime. Open it again.")
            corrections = self._corrector.read()
            yield corrections
            shown = dict(vars(folder))
            try:
                self._corrector.apply(corrections)
                write_edits(folder)
            except BaseException:
                vars(folder).update(shown)
                raise
