"""Say how far the transcription of one long file has come."""

import sys
import time

from liveclf.audio.files import AudioFile
from liveclf.storage.text import clock, tell
from liveclf.units import Floats

_TERMINAL_SECONDS, _LOG_SECONDS = 15, 60  # between lines


class Progress:
    def __init__(self, audio: AudioFile) -> None:
        self._audio = audio
        self._seconds = 0.0
        self._began = self._shown = time.monotonic()
        self._interval = _TERMINAL_SECONDS if sys.stderr.isatty() else _LOG_SECONDS

    def advance(self, samples: Floats) -> None:
        self._seconds += len(samples) / self._audio.rate
        if (now := time.monotonic()) - self._shown < self._interval:
            return
        self._shown = now
        line = f"Transcribing {self._audio.path}: {clock(self._seconds)}"
        if (total := self._audio.seconds or 0) > self._seconds > 0:
            left = (now - self._began) * (total - self._seconds) / self._seconds
            line += f" of {clock(total)}, about {clock(left)} left"
        tell(line)
