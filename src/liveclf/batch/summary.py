"""One table of all events and one status for each file, those of other shards too."""

import contextlib
import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from liveclf.batch.jobs import STATUS, Job
from liveclf.batch.redo import persons_files
from liveclf.batch.replayer import Outcome, Replayer
from liveclf.errors import LiveclfError, explain
from liveclf.recording import bids
from liveclf.recording.annotation import Annotation
from liveclf.recording.corrections import apply_corrections
from liveclf.recording.derived import may_be_corrected
from liveclf.recording.folder import open_folder
from liveclf.recording.manifest import NAME, Manifest
from liveclf.recording.writer import EVENTS
from liveclf.storage.claim import Claim
from liveclf.storage.text import printable, table_text, tell, write_whole
from liveclf.storage.whole import remove_file

_ERROR = "error.txt"
_CLAIM = ".tables-in-use"
_PATIENCE_SECONDS = 3600  # many shards may end at once


def keep_error(outcome: Outcome) -> None:
    """In the file's own folder, where every shard's summary finds it."""
    assert outcome.job.folder
    path = outcome.job.folder / _ERROR
    if outcome.state == "failed":
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, outcome.error or "")
    elif outcome.state in ("done", "reused"):
        remove_file(path)


def write_summary(out: Path, jobs: list[Job], replayer: Replayer) -> None:
    """Results from other settings count as still to do.

    Shards take turns, so that the last one to end leaves the tables complete.
    """
    out.mkdir(parents=True, exist_ok=True)
    with Claim(out / _CLAIM, _PATIENCE_SECONDS):
        statuses = [_status(out, job, replayer) for job in jobs]
        _write_tables(out, zip((job.folder for job in jobs), statuses, strict=True), statuses)


def _status(out: Path, job: Job, replayer: Replayer) -> bids.Row:
    assert job.folder
    status: bids.Row = {"file": job.folder.relative_to(out).as_posix(), "status": "waiting"}
    try:
        if (job.folder / _ERROR).exists():
            message = (job.folder / _ERROR).read_text(encoding="utf-8")
            return status | {"status": "failed", "message": message}
        # Each file's own shard has looked at its content, or will.
        if replayer.is_done(job, job.folder, trust_size=True):
            return status | {"status": "done"}
    except (LiveclfError, OSError) as error:  # its own shard has not come to it yet
        return status | {"status": "failed", "message": explain(error, job.path)}
    return status


def corpus_of(folder: Path) -> Path | None:
    """The results folder whose tables hold this recording."""
    return next((above for above in folder.resolve().parents if (above / STATUS).exists()), None)


def refresh_summary(out: Path) -> None:
    """Bring the table of events up to date with people's corrections."""

    def key(name: str) -> str:
        return printable(name).lstrip("'")  # as far as a name survives in a table

    folders = {key(p.parent.relative_to(out).as_posix()): p.parent for p in out.rglob(NAME)}
    with Claim(out / _CLAIM, _PATIENCE_SECONDS):
        with (out / STATUS).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            listed = [bids.Row(row) for row in csv.DictReader(file, delimiter="\t")]
        if not all(row.get("file") and row.get("status") for row in listed):
            raise LiveclfError(f"{out / STATUS} is damaged. Run the replay again to rewrite it.")
        _write_tables(out, ((folders.get(key(str(row["file"]))), row) for row in listed), None)


def _write_tables(
    out: Path, results: Iterable[tuple[Path | None, bids.Row]], statuses: list[bids.Row] | None
) -> None:
    def rows() -> Iterator[bids.Row]:
        for folder, status in results:
            try:
                if folder and (status["status"] == "done" or _holds_work(folder)):
                    yield from _rows(out, folder)
            except (LiveclfError, OSError) as error:
                status |= {"status": "failed", "message": explain(error)}
                tell(f"warning: {status['file']} is not in {out / 'events.tsv'}: {explain(error)}")

    events = bids.table(rows(), bids.CORPUS_COLUMNS)
    if statuses is not None:  # first, since it marks the folder as a corpus's
        columns = ("file", "status", "message")
        write_whole(out / STATUS, table_text(columns, statuses, "\t", "n/a"))
    write_whole(out / "events.json", bids.sidecar(bids.CORPUS_COLUMNS))
    write_whole(out / "events.tsv", events)


def _holds_work(folder: Path) -> bool:
    """A result that is kept for a person's sake stays in the table, though it is not current."""
    with contextlib.suppress(LiveclfError, OSError):
        manifest = Manifest.read(folder)
        return manifest.seconds is not None and bool(persons_files(folder, manifest))
    return False


def _rows(out: Path, path: Path) -> list[bids.Row]:
    manifest = Manifest.read(path)
    annotation = Annotation.read(path / EVENTS, manifest.seconds, manifest.format)
    if manifest.checked or may_be_corrected(path, annotation):
        folder = open_folder(path, audio_may_differ=True)
        apply_corrections(folder)
        annotation = folder.annotation
    names = {"file": path.relative_to(out).as_posix(), "speaker": manifest.speaker}
    return [row | names for row in bids.rows(annotation)]
