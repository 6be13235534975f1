"""Apply people's edits to a recording's predictions, and store them."""

import copy
from collections.abc import Iterable
from pathlib import Path

from rapidfuzz import fuzz, process

from liveclf.errors import LiveclfError
from liveclf.recording import bids
from liveclf.recording.applied.stretches import correct_stretches
from liveclf.recording.applied.utterances import correct_utterances
from liveclf.recording.applied.words import correct_words, share_labels, word_changes
from liveclf.recording.draft import Draft
from liveclf.recording.edits import EDITS, Corrections, Edit
from liveclf.recording.folder import Folder
from liveclf.recording.from_praat import PraatReader
from liveclf.recording.remeasure import Measurer
from liveclf.recording.textgrid import TEXTGRID
from liveclf.recording.writer import claim_briefly
from liveclf.storage.text import write_whole
from liveclf.storage.whole import remove_file

CORRECTED = "corrected_events.tsv"
_MISSPELT_PERCENT = 70  # how alike a label and a listed word are, for the word to be suggested
_NAMED_LABELS = 10


class Corrector:
    """Takes a folder fresh from `open_folder`, and can then apply one list of edits after another.

    `model` is where the recording's own model now lies, if it has moved.
    """

    def __init__(self, folder: Folder, model: Path | None = None) -> None:
        self._folder = folder
        self.draft = Draft(folder.annotation)
        self.praat = PraatReader(folder.path / TEXTGRID, self.draft)
        self.measurer = Measurer(folder, model)

    def read(self) -> Corrections:
        """The stored edits, followed by the TextGrid's latest changes."""
        stored = self._folder.stored = Corrections.read(self._folder.path)
        corrections = copy.copy(stored) or Corrections(edits=[], textgrid=self.draft.seen())
        return self.praat.with_changes(corrections)

    def apply(self, corrections: Corrections) -> None:
        """Gives the folder a new annotation. In a checked one, untouched words are labels too."""
        folder = self._folder
        predicted = self.draft.annotation
        annotation = copy.copy(predicted)
        edits = corrections.edits
        measurer = self.measurer
        measurer.begin(corrections.measured)

        stretches_changed = correct_stretches(annotation, edits, self.draft)
        relabelled = correct_utterances(annotation, edits, measurer.utterances)
        changes = word_changes(edits, self.draft)
        correct_words(annotation, changes, self.draft, folder.manifest.checked, measurer.words)
        share_labels(annotation, relabelled)
        corrections.measured = measurer.used

        is_edited = bool(
            stretches_changed
            or annotation.utterances != predicted.utterances
            or annotation.utterance_status
            or changes
        )
        is_worth_keeping = corrections.actions or corrections.textgrid != self.draft.seen()
        folder.corrections = corrections if is_edited or is_worth_keeping else None
        folder.corrected = is_edited or folder.manifest.checked
        folder.annotation = annotation if folder.corrected else predicted
        folder.changed_words = len(changes.placed) + len(changes.removed & self.draft.predicted)
        folder.notices = [*self.praat.notices, *_unlisted(folder), *measurer.notices()]


def _unlisted(folder: Folder) -> list[str]:
    """A label that is not in the list may be meant, and may be a slip of the finger."""
    listed = folder.manifest.settings["words"]
    first_at: dict[str, float] = {}
    for said in folder.annotation.words:
        if said.status == "corrected" and said.word not in listed:
            first_at.setdefault(said.word, said.start)
    notices = []
    for label, at in list(first_at.items())[:_NAMED_LABELS]:
        near = process.extractOne(
            label, list(listed), scorer=fuzz.ratio, score_cutoff=_MISSPELT_PERCENT
        )
        advice = f"If {near[0]!r} was meant, relabel it." if near else "Relabel it if it is a slip."
        notices.append(
            f"{label!r} at {at} s is not in the word list, so it counts as a word of its own. "
            + advice
        )
    if len(first_at) > _NAMED_LABELS:
        notices.append(f"{len(first_at) - _NAMED_LABELS} more labels are not in the word list.")
    return notices


def apply_corrections(folder: Folder, new: Iterable[Edit] = (), model: Path | None = None) -> None:
    """The stored edits, then the TextGrid's latest changes, then `new` ones.

    This works in memory, once for each `open_folder`; `write_corrected` stores the result.
    """
    corrector = Corrector(folder, model)
    corrections = corrector.read()
    corrections.edits = [*corrections.edits, *new]
    corrector.apply(corrections)


def write_corrected(folder: Folder) -> None:
    """Store what `apply_corrections` found."""
    if folder.corrections != folder.stored:
        with claim_briefly(folder.path):
            if Corrections.read(folder.path) != folder.stored:
                raise LiveclfError(
                    f"{folder.path} was corrected in the meantime. Run the same command again."
                )
            write_edits(folder)
    write_corrected_table(folder)


def write_edits(folder: Folder) -> None:
    """The caller holds the folder's claim. Edits that cancel out leave no file."""
    if not folder.corrections:
        remove_file(folder.path / EDITS)
    elif folder.corrections != folder.stored:
        folder.corrections.write(folder.path)
    folder.stored = copy.copy(folder.corrections)


def write_corrected_table(folder: Folder) -> None:
    if folder.corrected:
        write_whole(folder.path / CORRECTED, bids.table(bids.rows(folder.annotation)))
    else:
        remove_file(folder.path / CORRECTED)
