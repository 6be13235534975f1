"""Open finished recordings, and complete the folder of one that was killed."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from liveclf.audio.files import AudioFile
from liveclf.errors import LiveclfError
from liveclf.recording.annotation import Annotation
from liveclf.recording.audio_identity import has_content
from liveclf.recording.derived import write_derived
from liveclf.recording.edits import Corrections
from liveclf.recording.manifest import NAME, Manifest
from liveclf.recording.writer import EVENTS, is_being_written


@dataclass
class Folder:
    path: Path
    manifest: Manifest
    annotation: Annotation
    audio: AudioFile | None
    corrections: Corrections | None = None
    """Once they are applied, and if they change anything."""
    corrected: bool = False
    """Whether a person has edited or checked it."""
    stored: Corrections | None = None
    """What `edits.json` held when it was last read or written."""
    changed_words: int = 0
    """How many words were added, removed, moved or relabelled."""
    notices: list[str] = field(default_factory=list)
    """What the user should know of the corrections, such as a label that is not in the list."""


def find_folders(paths: Sequence[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in paths:
        if not (manifests := sorted(path.rglob(NAME))):
            raise LiveclfError(
                f"{path} holds no recording. Give a folder that listen or replay --out made."
            )
        found |= {manifest.resolve(): manifest.parent for manifest in manifests}
    return list(found.values())


def open_folder(path: Path, audio_may_differ: bool = False) -> Folder:
    """With `audio_may_differ`, a replayed file that has changed since counts as missing."""
    manifest = Manifest.read(path)
    if manifest.seconds is None and is_being_written(path):
        doing = "replayed. Let it finish" if manifest.replayed else "recorded. Stop the recording"
        raise LiveclfError(f"{path} is still being {doing} first.")
    if manifest.seconds is None and manifest.replayed:
        raise LiveclfError(f"The replay in {path} did not finish. Run it again.")
    audio = None
    if manifest.audio:
        with contextlib.suppress(LiveclfError):  # the page says that it is missing
            audio = AudioFile(path / manifest.audio, manifest.channel if manifest.replayed else 1)
    if audio and manifest.replayed and not has_content(manifest.replayed, audio.path):
        if not audio_may_differ:
            raise LiveclfError(
                f"{audio.path} has changed since it was replayed into {path}. Replay it again, "
                "put the old file back, or move the new one away."
            )
        audio = None
    annotation = Annotation.read(path / EVENTS, manifest.seconds, manifest.format)
    if manifest.seconds is None:
        manifest.seconds = round(max(annotation.seconds, (audio and audio.seconds) or 0), 3)
        annotation = Annotation.read(path / EVENTS, manifest.seconds, manifest.format)
        manifest.write(path)
    write_derived(path, annotation, manifest.format)
    return Folder(path, manifest, annotation, audio)
