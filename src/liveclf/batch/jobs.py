"""Which files to replay, and where their results go."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from liveclf.audio.folders import audio_files
from liveclf.errors import LiveclfError, UsageError
from liveclf.recording.audio_identity import has_content
from liveclf.recording.manifest import NAME, Manifest
from liveclf.recording.writer import holds_results
from liveclf.storage import tables

STATUS = "status.tsv"


@dataclass(frozen=True)
class Job:
    path: Path
    speaker: str | None
    folder: Path | None = None
    """Where its results go."""


def find_jobs(paths: Sequence[Path], speaker: str | None, out: Path | None) -> list[Job]:
    """Each file once, with a folder under `out` that mirrors its place among the others."""
    found: dict[str, Job] = {}
    roots = []
    for path in paths:
        if path.is_dir():
            jobs = [Job(file, speaker) for file in audio_files(path, out)]
            if not jobs:
                raise LiveclfError(f"{path} holds no audio or video files. Check the path.")
        elif path.suffix.lower() in tables.SUFFIXES:
            jobs = [
                Job(file, row.cells.get("speaker", speaker))
                for file, row in tables.read_clips(path, "speaker")
            ]
        else:
            jobs = [Job(path, speaker)]
        roots += [path] if path.is_dir() else [job.path.parent for job in jobs]
        for job in jobs:
            found.setdefault(os.path.abspath(job.path), job)
    if out is None:
        return list(found.values())
    if len(paths) == 1 and len(found) == 1 and next(iter(found.values())).path == paths[0]:
        return [Job(paths[0], speaker, out)]
    if holds_results(out) and not (out / STATUS).exists():
        raise LiveclfError(
            f"{out} already holds other results, which are never overwritten. Give another --out."
        )
    try:
        root = os.path.commonpath([os.path.abspath(root) for root in roots])
    except ValueError:
        raise UsageError(
            "With --out, the inputs must be on one drive. Replay each drive by itself."
        ) from None
    jobs = [
        Job(job.path, job.speaker, out / os.path.relpath(path, root)) for path, job in found.items()
    ]
    if others := _other_results(jobs, out):
        raise LiveclfError(
            f"{out} holds {len(others)} result(s) from other inputs, such as {others[0]}. Its "
            "tables would lose them, and report would still count them. Give the same inputs as "
            "before or another --out, or move those results away."
        )
    return jobs


def _other_results(jobs: list[Job], out: Path) -> list[Path]:
    """The finished replays under `out` that these jobs would neither reuse nor redo."""
    paths = {job.folder: job.path for job in jobs}
    others = []
    for folder in sorted(manifest.parent for manifest in out.rglob(NAME)):
        with contextlib.suppress(LiveclfError, OSError):  # a damaged one fails only its own job
            old = Manifest.read(folder)
            is_ours = folder in paths and is_replay_of(old, folder, paths[folder])
            if old.replayed and old.seconds is not None and not is_ours:
                others.append(folder)
    return others


def is_replay_of(manifest: Manifest, folder: Path, path: Path) -> bool:
    """Of the file in that place, whatever it now holds, or of that content, wherever it lay."""
    if not manifest.replayed:
        return False
    is_in_place = manifest.audio == path_from(folder, path)
    return is_in_place or ("sha256" in manifest.replayed and has_content(manifest.replayed, path))


def path_from(folder: Path, path: Path) -> str:
    """Relative where possible, so that a corpus and its results can move together."""
    with contextlib.suppress(ValueError):
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return path.resolve().as_posix()
