"""Read any stretch of a recording's audio at once, whatever its file's format."""

import tempfile
import threading

import numpy as np
import soxr

from liveclf.audio.files import AudioFile
from liveclf.audio.source import FULL_SCALE
from liveclf.errors import LiveclfError, explain
from liveclf.units import Floats

_SAMPLE = np.dtype("<i2")
_EDGE_SECONDS = 0.05  # within which a resampler rings


class Decoded(AudioFile):
    """A file that can only be decoded from its start, such as an MP3 or a video.

    It is decoded once, in the background. The copy has no name, so that not even a crash leaves
    someone's speech behind.
    """

    def __init__(self, audio: AudioFile) -> None:
        super().__init__(audio.path, audio.channel)
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115 (until `close`)
        self._progress = threading.Condition()
        self._frames = 0
        self._has_ended = False
        self._failure: Exception | None = None
        threading.Thread(target=self._fill, daemon=True).start()

    def _fill(self) -> None:
        try:
            for block in self.samples():
                scaled = np.clip(np.round(block * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1)
                with self._progress:
                    if self._has_ended:
                        return
                    self._copy.seek(self._frames * _SAMPLE.itemsize)
                    self._copy.write(scaled.astype(_SAMPLE).tobytes())
                    self._frames += len(block)
                    self._progress.notify_all()
        except (LiveclfError, OSError) as error:
            self._failure = error
        finally:
            with self._progress:
                self._has_ended = True
                self._progress.notify_all()

    @property
    def can_seek(self) -> bool:
        return True

    def between(self, first: int, end: int) -> Floats:
        """Waits until the decoding has come that far."""
        with self._progress:
            self._progress.wait_for(lambda: self._has_ended or self._frames >= end)
            if self._copy.closed:
                raise LiveclfError(f"{self.path} was closed. Open its recording again.")
            if self._failure and self._frames < end:
                where = tempfile.gettempdir() if isinstance(self._failure, OSError) else self.path
                raise LiveclfError(explain(self._failure, where))
            self._copy.seek(first * _SAMPLE.itemsize)
            content = self._copy.read(max(0, end - first) * _SAMPLE.itemsize)
        return np.frombuffer(content, _SAMPLE).astype(np.float32) / FULL_SCALE

    def close(self) -> None:
        with self._progress:
            self._has_ended = True
            self._copy.close()


def stretch_of(audio: AudioFile, start: float, end: float, rate: int) -> Floats:
    """At that rate, and so that neighbours join without a click. Outside the file it is silent."""
    first = round((start - _EDGE_SECONDS) * audio.rate)
    samples = np.zeros(round((end + _EDGE_SECONDS) * audio.rate) - first, np.float32)
    held = audio.between(max(0, first), max(0, first + len(samples)))
    samples[max(0, -first) :][: len(held)] = np.nan_to_num(held)
    skipped = round((start - first / audio.rate) * rate)
    resampled = samples if rate == audio.rate else soxr.resample(samples, audio.rate, rate)
    return np.asarray(resampled[skipped : skipped + round((end - start) * rate)])
