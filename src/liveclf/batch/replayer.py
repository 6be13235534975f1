"""Replay one file, unless its results are there and still hold."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from liveclf.acoustic.model import Model
from liveclf.audio.files import AudioFile
from liveclf.audio.source import Source
from liveclf.batch.jobs import Job, is_replay_of, path_from
from liveclf.errors import LiveclfError, explain
from liveclf.events import Event
from liveclf.lexicon.wordlist import WordList
from liveclf.pipeline import Pipeline
from liveclf.prosody import speakers
from liveclf.prosody.baselines import Baseline
from liveclf.recording import derived
from liveclf.recording.annotation import Annotation
from liveclf.recording.edits import EDITS
from liveclf.recording.manifest import NAME, Manifest, model_file_of, settings_of
from liveclf.recording.textgrid import TEXTGRID
from liveclf.recording.writer import AUDIO, EVENTS, Recording, holds_results
from liveclf.session import Session
from liveclf.storage.jsonl import read_events


@dataclass(frozen=True)
class Options:
    words: WordList
    model: Model
    one_word: bool
    sensitivity: float
    channel: int | None
    quick: bool = False


@dataclass
class Outcome:
    job: Job
    state: Literal["done", "reused", "failed", "stopped"]
    error: str | None = None
    events: list[Event] = field(default_factory=list)
    """Only when another process did the job."""


class Replayer:
    """Does one job after another with one pipeline."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.pipeline = Pipeline(
            options.words,
            one_word=options.one_word,
            sensitivity=options.sensitivity,
            quick=options.quick,
            model=options.model,
        )
        self._settings = settings_of(self.pipeline, channel=options.channel)

    def run(self, job: Job, stop: threading.Event, show: Callable[[Event], None]) -> Outcome:
        if stop.is_set():
            return Outcome(job, "stopped")
        try:
            if job.folder and self.is_done(job, job.folder):
                for event in read_events(job.folder / EVENTS):
                    show(event)
                return Outcome(job, "reused")
            session = self.session(job, AudioFile(job.path, self.options.channel))
            session.on_event.append(show)
            session.run(stop)
        except Exception as error:  # whatever one file brings about, the others go on
            return Outcome(job, "failed", explain(error, job.path))
        return Outcome(job, "stopped" if stop.is_set() else "done")

    def session(self, job: Job, source: Source) -> Session:
        baselines = self._baselines(job)
        kept = None
        if job.folder:
            _clear(job, job.folder)
            job.folder.mkdir(parents=True, exist_ok=True)
            audio = path_from(job.folder, job.path)
            manifest = Manifest(
                self._settings,
                source.name,
                source.rate,
                source.channel,
                job.speaker,
                audio,
                _stamp(job.path),
                model_file=model_file_of(self.options.model),
            )
            kept = Recording(job.folder, manifest)
        session = Session(source, self.pipeline, kept, job.speaker)
        for baseline, start in baselines:
            session.use_baseline(baseline, start)
        return session

    @staticmethod
    def _baselines(job: Job) -> list[tuple[Baseline, float]]:
        """A recording replays as it was heard live, unless a speaker is named."""
        if job.speaker and (stored := speakers.load_baseline(job.speaker)):
            return [(stored, 0.0)]
        if job.path.name == AUDIO and (job.path.parent / NAME).exists():
            return Manifest.read(job.path.parent).timed_baselines()
        return []

    def is_done(self, job: Job, folder: Path) -> bool:
        if not (folder / NAME).exists():
            return False
        old = Manifest.read(folder)
        return (
            old.seconds is not None
            and old.settings == self._settings
            and old.replayed == _stamp(job.path)
            and old.audio == path_from(folder, job.path)
            and old.speaker == job.speaker
            and old.timed_baselines() == self._baselines(job)
        )


def _stamp(path: Path) -> dict[str, int]:
    stat = path.stat()
    return {"bytes": stat.st_size, "changed": int(stat.st_mtime)}


def _clear(job: Job, folder: Path) -> None:
    """Remove an earlier replay of the same file, if nobody has added anything to it."""
    if not holds_results(folder):
        return
    old = Manifest.read(folder) if (folder / NAME).exists() else None
    if not (old and is_replay_of(old, folder, job.path)):
        raise LiveclfError(
            f"{folder} holds another recording, which is never overwritten. Give another --out."
        )
    if (folder / EVENTS).exists():
        annotation = Annotation.read(folder / EVENTS, old.seconds, old.format)
        changed = derived.edited(folder, annotation, old.format)
        if old.checked:
            changed.append(TEXTGRID)
    else:
        changed = [name for name in (*derived.DERIVED, EDITS) if (folder / name).exists()]
    if changed:
        raise LiveclfError(
            f"{folder / changed[0]} holds someone's edits, so it is not redone. Give another --out."
        )
    for name in (*derived.DERIVED, EVENTS):
        (folder / name).unlink(missing_ok=True)
