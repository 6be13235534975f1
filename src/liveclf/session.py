"""Run one source through the pipeline, and hand on what comes out."""

import contextlib
import math
import signal
import threading
from collections import deque
from collections.abc import Callable

import numpy as np

from liveclf.audio.source import Source
from liveclf.errors import LiveclfError
from liveclf.events import Alert, Event, Gap, Marker, Utterance, Word
from liveclf.pipeline import Pipeline
from liveclf.prosody import speakers
from liveclf.prosody.baselines import BASELINE_SECONDS, Baseline, baseline_of
from liveclf.recording.annotation import Annotation, Said
from liveclf.recording.writer import Recording
from liveclf.units import Floats

STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
"""Ctrl-C, a request to end and a closed terminal all ask for the same orderly stop."""


class Session:
    """`run` works on one thread; `mark` may be called from another."""

    def __init__(
        self,
        source: Source,
        pipeline: Pipeline,
        recording: Recording | None,
        speaker: str | None = None,
    ) -> None:
        self.source, self.pipeline = source, pipeline
        self.recording, self.speaker = recording, speaker
        self.marks = Annotation((), math.inf)
        """What the markers so far say of any moment."""
        self.on_event: list[Callable[[Event], None]] = []
        self.on_audio: list[Callable[[Floats], None]] = []
        self.has_baseline = False
        self._frames = 0
        self._lock = threading.Lock()
        self._over = False
        self._disk_trouble: str | None = None
        self._baseline_speech: list[Utterance] | None = None
        self._baseline_ending = False
        self._carried: deque[Marker | Gap] = deque()
        self._struck: list[Said] = []
        pipeline.reset(source.rate)

    @property
    def seconds(self) -> float:
        """Of audio taken so far."""
        return self._frames / self.source.rate

    def now(self) -> float:
        """A microphone is ahead of what was taken from it."""
        return round(getattr(self.source, "now", lambda: self.seconds)(), 3)

    def use_baseline(self, baseline: Baseline, start: float) -> None:
        self.pipeline.use_baseline(baseline, start)
        self.has_baseline = True
        if self.recording:
            self.recording.manifest.add_baseline(baseline, start)
            self._save_manifest(self.recording)

    @staticmethod
    def _save_manifest(recording: Recording) -> None:
        # A full disk is announced anyway, and closing tries again.
        with contextlib.suppress(OSError, LiveclfError):
            recording.manifest.write(recording.folder)

    def carry_over(self, earlier: Annotation) -> None:
        """Repeat the markers and gaps of an earlier run on this audio, each in its time."""
        markers = [m for m in earlier.markers if m.kind not in ("strike", "unstrike")]
        timed: list[Marker | Gap] = [*markers, *earlier.gaps]
        self._carried = deque(sorted(timed, key=lambda event: event.start))
        # A strike names its word by the start, which another model may put elsewhere.
        self._struck = [said for said in earlier.words if said.status == "struck"]

    def _repeat_until(self, seconds: float) -> None:
        while self._carried and self._carried[0].start <= seconds:
            self._emit(self._carried.popleft())

    def run(self, stop: threading.Event) -> None:
        """Until the source ends or `stop` is set. The recording is finished whatever happens."""
        ended = False
        try:
            if self.recording and self.recording.is_short_of_room():
                self._warn(
                    "disk-low", "The disk has room for less than an hour of audio. Make room now."
                )
            with contextlib.closing(self.source.read(stop)) as items:
                for item in items:
                    with self._lock:
                        if isinstance(item, np.ndarray):
                            self._take(item)
                        else:
                            self._emit(item)
            with self._lock:
                for event in self.pipeline.finish():
                    self._emit(event)
                self._close_baseline()
                if not stop.is_set():
                    self._repeat_until(math.inf)
            ended = not stop.is_set()
        finally:
            with self._lock:
                self._over = True
                if self.recording:
                    for carried in self._carried:  # the folder may hold their only copy
                        self.recording.add_event(carried)
                    cut_short = self.recording.manifest.replayed and not ended
                    self.recording.close(None if cut_short else round(self.seconds, 3))

    def mark(self, marker: Marker) -> bool:
        """False if the session is over."""
        with self._lock:
            if self._over:
                return False
            if marker.kind == "baseline":
                self._baseline_speech, self._baseline_ending = [], False
            elif marker.kind == "baseline-end":
                self._baseline_ending = True
            kept = self.recording
            if kept and kept.manifest.replayed and not kept.manifest.marked:
                kept.manifest.marked = True
                self._save_manifest(kept)
            self._emit(marker)
            return True

    def _take(self, samples: Floats) -> None:
        if self.recording:
            self.recording.add_audio(samples)
            if (trouble := self.recording.trouble) != self._disk_trouble:
                self._disk_trouble = trouble
                if trouble:
                    self._warn(
                        "disk",
                        f"Cannot save ({trouble}). "
                        "Make room now: the rest is held in memory meanwhile.",
                    )
                else:
                    self._warn("disk-over", "Saving works again, and nothing was lost.")
        self._frames += len(samples)
        self._repeat_until(self.seconds)
        for listener in self.on_audio:
            listener(samples)
        for event in self.pipeline.feed(samples):
            self._emit(event)
        if self._baseline_ending and not self.pipeline.in_speech:  # let the last sentence finish
            self._close_baseline()

    def _emit(self, event: Event) -> None:
        if self.recording:  # first, so that whatever was shown is on disk
            self.recording.add_event(event)
        if self._baseline_speech is not None and isinstance(event, Utterance):
            self._baseline_speech.append(event)
        if isinstance(event, Marker):
            self.marks = Annotation([*self.marks.markers, event], math.inf)
        for listener in self.on_event:
            listener(event)
        if isinstance(event, Word) and any(said.is_same(event) for said in self._struck):
            self._emit(Marker(event.start, "strike", event.word))

    def _warn(self, code: str, message: str) -> None:
        self._emit(Alert(round(self.seconds, 3), code, message))

    def _close_baseline(self) -> None:
        heard, was_ended = self._baseline_speech, self._baseline_ending
        self._baseline_speech, self._baseline_ending = None, False
        if heard is None:
            return
        if not was_ended:
            return self._warn("baseline", "The baseline was never ended, so it was not kept.")
        began = max(marker.start for marker in self.marks.markers if marker.kind == "baseline")
        speech = [u for u in heard if u.start >= began and not self.marks.overlaps_excluded(u)]
        if not (baseline := baseline_of(speech)):
            return self._warn(
                "baseline",
                f"No baseline: it needs {BASELINE_SECONDS:.0f} s of speech. Record it again.",
            )
        self.use_baseline(baseline, round(self.seconds, 3))
        if self.speaker:
            try:
                speakers.save_baseline(self.speaker, baseline)
            except OSError as error:
                self._warn(
                    "baseline",
                    f"The baseline is in use, but cannot be kept for later ({error.strerror}).",
                )
