"""Write a recording's folder as things happen, so that it is whole after a kill at any moment."""

import contextlib
import itertools
import os
import shutil
import struct
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from liveclf.audio.source import FULL_SCALE
from liveclf.errors import LiveclfError
from liveclf.events import Event
from liveclf.recording.annotation import Annotation
from liveclf.recording.derived import DERIVED, write_derived
from liveclf.recording.edits import EDITS
from liveclf.recording.manifest import NAME, Manifest
from liveclf.recording.transcribed import TRANSCRIBED
from liveclf.storage.claim import Busy, Claim
from liveclf.storage.jsonl import to_line
from liveclf.units import Floats

AUDIO = "audio.wav"
EVENTS = "events.jsonl"
_CLAIM = ".in-use"
_BRIEF_SECONDS = 10  # longer than saving a correction takes
MAX_WAV_BYTES = 2**32 - 2**20  # the format's limit: 12 hours at 48 kHz
_HELD_BYTES = 100_000_000  # kept in memory while the disk is full: 17 minutes at 48 kHz
_LOW_DISK_BYTES = 400_000_000  # about an hour
_WAV_HEADER = struct.Struct("<4sI8sIHHIIHH4sI")
_FORMAT_BYTES = 16  # of the header's format chunk
_PCM = 1  # that chunk's code for plain samples
_SAMPLE_BYTES = 2


def holds_results(folder: Path) -> bool:
    return any(
        os.path.lexists(folder / name)
        for name in (AUDIO, EVENTS, TRANSCRIBED, EDITS, NAME, *DERIVED)
    )


def new_folder(out: Path | None) -> Path:
    """`out`, or a folder named after the moment. It holds no recording."""
    if out is None:
        return _dated_folder()
    _refuse_results(out)
    out.mkdir(parents=True, exist_ok=True)
    return out


def _refuse_results(folder: Path) -> None:
    if holds_results(folder):
        raise LiveclfError(
            f"{folder} already holds a recording, which is never overwritten. Give another --out."
        )


def _dated_folder() -> Path:
    stamp = f"liveclf-{datetime.now():%Y-%m-%d-%H%M%S}"
    folder = Path(stamp)
    for number in itertools.count(2):
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
        folder = Path(f"{stamp}-{number}")
    return folder


def claim(folder: Path, part: str = "") -> Claim:
    """For as long as the folder, or that part of a corpus, is recorded or replayed into."""
    return Claim(folder / f"{_CLAIM}{part}")


def claim_briefly(folder: Path) -> Claim:
    """For saving corrections, which waits its turn."""
    return Claim(folder / _CLAIM, patience=_BRIEF_SECONDS)


def is_being_written(folder: Path) -> bool:
    try:
        if (folder / _CLAIM).exists():
            claim(folder).release()
    except Busy:
        return True
    return False


class _Appender:
    """A new file. What the disk refuses is held, and written once there is room."""

    def __init__(self, path: Path) -> None:
        self.file = path.open("xb", buffering=0)
        self.held = bytearray()
        self.size = 0

    def append(self, data: bytes) -> None:
        self.held += data
        while self.held:
            written = self.file.write(self.held)
            self.size += written
            del self.held[:written]


class Recording:
    def __init__(self, folder: Path, manifest: Manifest, held: Claim | None = None) -> None:
        """A replay gives the claim under which it cleared the folder. `close` releases it."""
        self.folder = folder
        self.manifest = manifest
        self.trouble: str | None = None
        """Why writing fails, while it does."""
        self.before_finish: Callable[[Annotation], None] | None = None
        """Writes anything without which the folder must not count as finished."""
        self._audio: _Appender | None = None
        with contextlib.ExitStack() as on_failure:
            self._claim = held or on_failure.enter_context(claim(folder))
            if not held:
                _refuse_results(folder)
            manifest.write(folder)  # first, since it says whose the other files are
            on_failure.callback((folder / NAME).unlink)
            self._events = self._create(EVENTS, on_failure)
            if manifest.audio == AUDIO and not manifest.replayed:
                self._audio = self._create(AUDIO, on_failure)
                self._audio.append(self._header(0))
            on_failure.pop_all()

    def _create(self, name: str, on_failure: contextlib.ExitStack) -> _Appender:
        appender = _Appender(self.folder / name)
        on_failure.callback((self.folder / name).unlink)
        on_failure.callback(appender.file.close)
        return appender

    @property
    def keeps_audio(self) -> bool:
        return self._audio is not None

    def is_short_of_room(self) -> bool:
        return self.keeps_audio and shutil.disk_usage(self.folder).free < _LOW_DISK_BYTES

    def _header(self, size: int) -> bytes:
        """For `size` bytes of sound."""
        rate = self.manifest.rate
        riff = (b"RIFF", _WAV_HEADER.size - 8 + size)  # it does not count these two fields
        pcm_mono = (_FORMAT_BYTES, _PCM, 1, rate, _SAMPLE_BYTES * rate, _SAMPLE_BYTES, 16)
        return _WAV_HEADER.pack(*riff, b"WAVEfmt ", *pcm_mono, b"data", size)

    def add_audio(self, samples: Floats) -> None:
        if not self._audio:
            return
        if len(self._audio.held) > _HELD_BYTES:
            raise LiveclfError(
                f"Stopped: {self.folder} cannot be written ({self.trouble}). "
                "What was saved is intact."
            )
        if self._audio.size + _SAMPLE_BYTES * len(samples) > MAX_WAV_BYTES:
            raise LiveclfError(
                f"Stopped: {AUDIO} has reached a WAV file's limit of 4 GB. Start a new recording."
            )
        self._audio.held += (samples * FULL_SCALE).astype("<i2").tobytes()
        self._flush()

    def add_event(self, event: Event) -> None:
        self._events.held += (to_line(event) + "\n").encode(errors="backslashreplace")
        self._flush()

    def _flush(self) -> None:
        try:
            self._events.append(b"")
            if self._audio and self._audio.held:
                try:
                    self._audio.append(b"")
                finally:
                    sound = self._audio.size - _WAV_HEADER.size
                    self._audio.file.seek(0)
                    self._audio.file.write(self._header(sound - sound % _SAMPLE_BYTES))
                    self._audio.file.seek(0, os.SEEK_END)
            self.trouble = None
        except OSError as error:
            self.trouble = error.strerror

    def close(self, seconds: float | None) -> None:
        """`seconds` is None for a replay that was cut short, so that it is redone."""
        with self._claim:
            self._flush()
            try:
                self._close_files()
                if self.trouble is None and seconds is not None:
                    self._finish(seconds)
            except OSError as error:
                self.trouble = error.strerror
        if self.trouble is not None:
            then = "the same command again" if self.manifest.replayed else "liveclf report on it"
            raise LiveclfError(
                f"{self.folder} could not be finished ({self.trouble}). What was saved is intact: "
                f"make room, then run {then}."
            )

    def _close_files(self) -> None:
        with contextlib.ExitStack() as files:
            for appender in filter(None, (self._events, self._audio)):
                files.callback(appender.file.close)  # a share may say only now that it is full
                if not self.manifest.replayed:  # a replay can be run again; a session cannot
                    with contextlib.suppress(OSError):
                        os.fsync(appender.file.fileno())

    def _finish(self, seconds: float) -> None:
        """The derived files come last. Whoever opens the folder writes those that are missing."""
        annotation = Annotation.read(self.folder / EVENTS, seconds, self.manifest.format)
        if self.before_finish:
            self.before_finish(annotation)
        self.manifest.seconds = seconds
        self.manifest.write(self.folder)
        write_derived(self.folder, annotation, self.manifest.format)
