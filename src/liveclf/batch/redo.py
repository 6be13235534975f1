"""Make room for a replay, without losing anything that a person did."""

from pathlib import Path

from liveclf.batch.jobs import is_replay_of
from liveclf.errors import LiveclfError
from liveclf.recording import derived
from liveclf.recording.annotation import Annotation
from liveclf.recording.audio_identity import has_content
from liveclf.recording.corrections import CORRECTED
from liveclf.recording.edits import EDITS
from liveclf.recording.manifest import NAME, Manifest
from liveclf.recording.textgrid import TEXTGRID
from liveclf.recording.transcribed import TRANSCRIBED
from liveclf.recording.writer import EVENTS, holds_results
from liveclf.storage.whole import remove_file


def persons_files(folder: Path, manifest: Manifest) -> list[str]:
    """Those that a new replay could not make again."""
    if not (folder / EVENTS).exists():
        return [name for name in (*derived.DERIVED, EDITS) if (folder / name).exists()]
    seconds = manifest.seconds or derived.drafted_seconds(folder)
    annotation = Annotation.read(folder / EVENTS, seconds, manifest.format)
    names = derived.edited(folder, annotation, manifest.format)
    return [*names, TEXTGRID] if manifest.checked else names


def clear(folder: Path, audio: Path) -> Annotation | None:
    """Remove an earlier replay of that file. Returns it if someone put markers in it.

    The caller holds the folder's claim.
    """
    if not holds_results(folder):
        return None
    old = Manifest.read(folder) if (folder / NAME).exists() else None
    if not (old and old.replayed and is_replay_of(old, folder, audio)):
        raise LiveclfError(
            f"{folder} holds another recording, which is never overwritten. Give another --out."
        )
    names = persons_files(folder, old)
    marks = None
    if old.marked and (folder / EVENTS).exists():
        marks = Annotation.read(folder / EVENTS, old.seconds, old.format)
        if not has_content(old.replayed, audio):
            names.append(EVENTS)
    if names:
        raise LiveclfError(
            f"{folder / names[0]} holds someone's edits, so it is not redone. Give another --out."
        )
    # The events go last. If a table is open in Excel, the old result is then still there.
    for name in (CORRECTED, *derived.DERIVED, EDITS, TRANSCRIBED, EVENTS):
        remove_file(folder / name)
    return marks
