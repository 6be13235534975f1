"""One table of all events and one status for each file, those of other shards too."""

from collections.abc import Iterator
from pathlib import Path

from liveclf.batch.jobs import STATUS, Job
from liveclf.batch.replayer import Outcome, Replayer
from liveclf.errors import LiveclfError, explain
from liveclf.recording import bids
from liveclf.recording.annotation import Annotation
from liveclf.recording.manifest import Manifest
from liveclf.recording.writer import EVENTS
from liveclf.storage.text import table_text, write_whole

_ERROR = "error.txt"


def keep_error(outcome: Outcome) -> None:
    """In the file's own folder, where every shard's summary finds it."""
    assert outcome.job.folder
    path = outcome.job.folder / _ERROR
    if outcome.error:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, outcome.error)
    elif outcome.state != "stopped":
        path.unlink(missing_ok=True)


def write_summary(out: Path, jobs: list[Job], replayer: Replayer) -> None:
    """Results from other settings count as still to do."""
    statuses = []

    def rows() -> Iterator[bids.Row]:
        for job in jobs:
            assert job.folder
            name = job.folder.relative_to(out).as_posix()
            state = "waiting"
            error = None
            try:
                if (job.folder / _ERROR).exists():
                    state = "failed"
                    error = (job.folder / _ERROR).read_text(encoding="utf-8")
                elif replayer.is_done(job, job.folder):
                    state = "done"
                    seconds = Manifest.read(job.folder).seconds
                    for row in bids.rows(Annotation.read(job.folder / EVENTS, seconds, 2)):
                        yield row | {"file": name, "speaker": job.speaker}
            except (LiveclfError, OSError) as failure:  # its own shard has not come to it yet
                state = "failed"
                error = explain(failure, job.path)
            statuses.append({"file": name, "status": state, "message": error})

    out.mkdir(parents=True, exist_ok=True)
    events = bids.table(rows(), bids.CORPUS_COLUMNS)
    write_whole(out / STATUS, table_text(("file", "status", "message"), statuses, "\t", "n/a"))
    write_whole(out / "events.tsv", events)
    write_whole(out / "events.json", bids.sidecar(bids.CORPUS_COLUMNS))
