"""Run one source through the pipeline, and hand on what comes out."""

import contextlib
import math
import signal
import threading
from collections import deque
from collections.abc import Callable

import numpy as np

from liveclf.audio.backlog import Backlog
from liveclf.audio.source import LiveSource, Source
from liveclf.errors import LiveclfError
from liveclf.events import Alert, Event, Gap, Marker, Utterance, Word
from liveclf.pipeline import Pipeline
from liveclf.prosody import speakers
from liveclf.prosody.baselines import BASELINE_SECONDS, Baseline, baseline_of
from liveclf.recording.annotation import Annotation, Said
from liveclf.recording.writer import AUDIO, Recording
from liveclf.storage.text import clock
from liveclf.units import Floats

STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
"""Ctrl-C, a request to end and a closed terminal all ask for the same orderly stop."""
_BEHIND_SECONDS = 10.0  # of waiting audio; less than this may be a passing hitch
_CAUGHT_UP_SECONDS = 1.0
MAX_BEHIND_SECONDS = 3600
"""Of waiting audio, which is held in memory. With more, the session ends."""


class Session:
    """`run` works on one thread; `mark` may be called from another.

    A live source is read and saved on a thread of its own, which never waits for the pipeline.
    """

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
        self.on_capture: list[Callable[[Floats], None]] = []
        """Called as audio comes in."""
        self.on_audio: list[Callable[[Floats], None]] = []
        """Called just before the pipeline gets it."""
        self.give_up = threading.Event()
        """Once this is set, a session that is behind leaves the rest of its audio unanalysed."""
        self.unanalysed: Alert | None = None
        """The warning that it did."""
        self.has_baseline = False
        self._live = source if isinstance(source, LiveSource) else None
        self._backlog = Backlog(source.rate)
        self._announced_backlog = 0.0
        self._frames = self._analysed_frames = 0
        self._lock = threading.Lock()
        self._over = False
        self._disk_trouble: str | None = None
        self._baseline_speech: list[Utterance] | None = None
        self._baseline_end = math.inf
        self._carried: deque[Marker | Gap] = deque()
        self._struck: list[Said] = []
        pipeline.reset(source.rate)

    @property
    def seconds(self) -> float:
        """Of audio taken so far."""
        return self._frames / self.source.rate

    @property
    def _analysed_seconds(self) -> float:
        return round(self._analysed_frames / self.source.rate, 3)

    @property
    def behind(self) -> float:
        """The seconds of live audio that wait for the pipeline, or 0 while it keeps up."""
        return self._backlog.seconds if self._announced_backlog else 0.0

    def now(self) -> float:
        """A microphone is ahead of what was taken from it."""
        return round(self._live.now() if self._live else self.seconds, 3)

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
            if self._live:
                self._run_live(stop)
            else:
                self._capture(stop, self._analyse)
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

    def _capture(self, stop: threading.Event, pass_on: Callable[[Floats], None]) -> None:
        with contextlib.closing(self.source.read(stop)) as items:
            for item in items:
                with self._lock:
                    if not isinstance(item, np.ndarray):
                        self._emit(item)
                        continue
                    self._take(item)
                pass_on(item)

    def _run_live(self, stop: threading.Event) -> None:
        failures: list[BaseException] = []

        def hold(samples: Floats) -> None:
            self._backlog.put(samples)
            self._announce_backlog()
            if self._backlog.seconds > MAX_BEHIND_SECONDS and not stop.is_set():
                stop.set()
                with self._lock:
                    self._warn(
                        "too-far-behind",
                        f"liveclf is {clock(MAX_BEHIND_SECONDS)} behind, so it has stopped "
                        "listening, and now analyses the rest. Use --quick or a faster computer.",
                    )

        def capture() -> None:
            try:
                self._capture(stop, hold)
            except BaseException as error:  # raised again below, without a long wait
                failures.append(error)
                self.give_up.set()
            finally:
                self._backlog.close()

        capturing = threading.Thread(target=capture)
        capturing.start()
        try:
            self._work_off_backlog()
        except BaseException:
            stop.set()
            raise
        finally:
            capturing.join()
        if failures:
            raise failures[0]

    def _work_off_backlog(self) -> None:
        for samples in self._backlog.pieces():
            if self.give_up.is_set() and self.behind:
                message = f"The audio after {clock(self._analysed_seconds)} was not analysed."
                if self.recording and self.recording.keeps_audio:
                    message += f" It is saved: replay {self.recording.folder / AUDIO}."
                self.unanalysed = Alert(self._analysed_seconds, "unanalysed", message)
                with self._lock:
                    return self._emit(self.unanalysed)
            self._analyse(samples)
            self._backlog.done()
            self._announce_backlog()

    def _announce_backlog(self) -> None:
        """When the pipeline falls behind, each time that its backlog doubles, and when it ends."""
        with self._lock:
            seconds = self._backlog.seconds
            if seconds >= max(_BEHIND_SECONDS, 2 * self._announced_backlog):
                self._announced_backlog = seconds
                message = (
                    f"liveclf is {seconds:.0f} s behind, so its results come late. No audio is "
                    "lost. Close other programs"
                )
                could_be_quick = self.pipeline.checker and self.pipeline.words.targets
                self._warn("behind", message + (", or use --quick." if could_be_quick else "."))
            elif self._announced_backlog and seconds < _CAUGHT_UP_SECONDS:
                self._announced_backlog = 0.0
                self._warn("behind-over", "liveclf has caught up.")

    def mark(self, marker: Marker) -> bool:
        """False if the session is over."""
        with self._lock:
            if self._over:
                return False
            if marker.kind == "baseline":
                self._baseline_speech = []
                self._baseline_end = math.inf
            elif marker.kind == "baseline-end":
                self._baseline_end = marker.start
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
        for listener in self.on_capture:
            listener(samples)

    def _analyse(self, samples: Floats) -> None:
        with self._lock:
            for listener in self.on_audio:
                listener(samples)
        events = self.pipeline.feed(samples)  # unlocked, so that no key or audio waits for it
        with self._lock:
            self._analysed_frames += len(samples)
            for event in events:
                self._emit(event)
            # The baseline's last sentence may finish first.
            if self._analysed_seconds >= self._baseline_end and not self.pipeline.in_speech:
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
        heard = self._baseline_speech
        was_ended = self._baseline_end < math.inf
        self._baseline_speech = None
        self._baseline_end = math.inf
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
        self.use_baseline(baseline, self._analysed_seconds)
        if self.speaker:
            try:
                speakers.save_baseline(self.speaker, baseline)
            except OSError as error:
                self._warn(
                    "baseline",
                    f"The baseline is in use, but cannot be kept for later ({error.strerror}).",
                )
