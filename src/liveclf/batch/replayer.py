"""Replay one file, unless its results are there and still hold."""

import contextlib
import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from liveclf.acoustic.model import Model
from liveclf.audio.files import AudioFile
from liveclf.audio.source import Source
from liveclf.batch.earlier import EarlierSession
from liveclf.batch.jobs import Job, path_from
from liveclf.batch.progress import Progress
from liveclf.errors import LiveclfError, explain
from liveclf.events import Event
from liveclf.lexicon.wordlist import WordList
from liveclf.pipeline import Pipeline
from liveclf.prosody import speakers
from liveclf.prosody.baselines import Baseline
from liveclf.recording.annotation import Annotation
from liveclf.recording.audio_identity import has_content, has_size, identity, is_untouched
from liveclf.recording.derived import DERIVED, write_derived
from liveclf.recording.edits import EDITS
from liveclf.recording.manifest import NAME, Manifest, model_file_of, settings_of
from liveclf.recording.transcribed import current_events
from liveclf.recording.writer import EVENTS, Recording, claim, claim_briefly
from liveclf.session import Session
from liveclf.storage.claim import Busy
from liveclf.transcription.recogniser import Recogniser
from liveclf.transcription.resumable import Resumable


@dataclass(frozen=True)
class Options:
    words: WordList
    model: Model
    one_word: bool
    sensitivity: float | None
    channel: int | None
    quick: bool = False
    recogniser: Recogniser | None = None


@dataclass
class Outcome:
    job: Job
    state: Literal["done", "reused", "failed", "stopped", "busy"]
    """A job is busy if another run is doing it."""
    error: str | None = None
    events: list[Event] = field(default_factory=list)
    """Only when another process did the job."""


class Replayer:
    """Does one job after another with one pipeline."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._resumable = Resumable(options.recogniser) if options.recogniser else None
        self.pipeline = Pipeline(
            options.words,
            one_word=options.one_word,
            sensitivity=options.sensitivity,
            quick=options.quick,
            model=options.model,
            recogniser=self._resumable,
        )
        self._settings = settings_of(self.pipeline, channel=options.channel)

    def run(self, job: Job, stop: threading.Event, show: Callable[[Event], None]) -> Outcome:
        if stop.is_set():
            return Outcome(job, "stopped")
        try:
            if job.folder and self.is_done(job, job.folder):
                for event in _reuse(job.folder, job.path):
                    show(event)
                return Outcome(job, "reused")
            audio = AudioFile(job.path, self.options.channel)
            session = self.session(job, audio)
            session.on_event.append(show)
            if self._resumable:
                self._resumable.folder = job.folder
                session.on_audio.append(Progress(audio).advance)
            session.run(stop)
            if self._resumable and not stop.is_set():
                self._resumable.forget()
            show_corrections(session)
        except Busy as error:
            return Outcome(job, "busy", explain(error))
        except Exception as error:  # whatever one file brings about, the others go on
            return Outcome(job, "failed", explain(error, job.path))
        return Outcome(job, "stopped" if stop.is_set() else "done")

    def session(self, job: Job, source: Source) -> Session:
        """It holds the job's folder until it has run."""
        earlier = EarlierSession.of(job.path)
        baselines = _baselines(job, earlier)
        marks = earlier.marks if earlier else None
        kept = None
        if job.folder:
            from liveclf.batch.redo import clear

            self.pipeline.reset(source.rate)  # refuses a rate before any file exists
            manifest = self._manifest(job, job.folder, source, earlier)
            job.folder.mkdir(parents=True, exist_ok=True)
            with contextlib.ExitStack() as on_failure:
                held = on_failure.enter_context(claim(job.folder))
                if marked := clear(job.folder, job.path):
                    marks = marked
                    manifest.marked = True
                kept = Recording(job.folder, manifest, held)
                on_failure.pop_all()
            if earlier:
                listed = self._settings["words"]
                kept.before_finish = functools.partial(earlier.hand_down, job.folder, listed=listed)
        session = Session(source, self.pipeline, kept, job.speaker)
        for baseline, start in baselines:
            session.use_baseline(baseline, start)
        if marks:
            session.carry_over(marks)
        return session

    def _manifest(
        self, job: Job, folder: Path, source: Source, earlier: EarlierSession | None
    ) -> Manifest:
        return Manifest(
            self._settings,
            source.name,
            source.rate,
            source.channel,
            _speaker(job, earlier),
            path_from(folder, job.path),
            identity(job.path),
            model_file=model_file_of(self.options.model),
            carried=earlier.fingerprint if earlier else None,
        )

    def is_done(self, job: Job, folder: Path, trust_size: bool = False) -> bool:
        """With `trust_size`, a file of the right size is taken for the same without being read."""
        if not (folder / NAME).exists():
            return False
        old = Manifest.read(folder)
        if old.seconds is None or old.settings != self._settings or not old.replayed:
            return False
        earlier = EarlierSession.of(job.path)
        return (
            (has_size if trust_size else has_content)(old.replayed, job.path)
            and (folder / EVENTS).exists()
            and old.speaker == _speaker(job, earlier)
            and old.carried == (earlier and earlier.fingerprint)
            and (old.marked or old.timed_baselines() == _baselines(job, earlier))
        )


def show_corrections(session: Session) -> None:
    """Put those that a finished replay carried over into its TextGrid."""
    kept = session.recording
    if kept and kept.manifest.seconds is not None and (kept.folder / EDITS).exists():
        from liveclf.recording.editor import Editor

        Editor(kept.folder).export()


def _speaker(job: Job, earlier: EarlierSession | None) -> str | None:
    return job.speaker or (earlier.manifest.speaker if earlier else None)


def _baselines(job: Job, earlier: EarlierSession | None) -> list[tuple[Baseline, float]]:
    """A recording replays as it was heard live, unless a speaker is named."""
    if job.speaker and (stored := speakers.load_baseline(job.speaker)):
        return [(stored, 0.0)]
    return earlier.manifest.timed_baselines() if earlier else []


def _reuse(folder: Path, audio: Path) -> list[Event]:
    """Its events. The folder gains any files that it lacks, and follows audio that has moved."""
    manifest = Manifest.read(folder)
    events = list(current_events(folder / EVENTS))
    if not all((folder / name).exists() for name in DERIVED):
        annotation = Annotation(events, manifest.seconds, manifest.format)
        write_derived(folder, annotation, manifest.format)
    moved = path_from(folder, audio)
    if manifest.audio != moved or not is_untouched(manifest.replayed or {}, audio):
        # Results that are only read, as from an archive, are none the worse without this.
        with contextlib.suppress(OSError, LiveclfError), claim_briefly(folder):
            replace(Manifest.read(folder), audio=moved, replayed=identity(audio)).write(folder)
    return events
