"""Keep the recogniser's work on disk, so that a run that was stopped does not repeat it."""

import contextlib
import hashlib
import io
import shutil
from pathlib import Path

import numpy as np

from liveclf.errors import LiveclfError
from liveclf.storage.whole import replace_file
from liveclf.transcription.recogniser import Reading, Recogniser
from liveclf.units import Floats

FORMAT = 1
UNFINISHED = ".transcribing"


class Resumable:
    """A recogniser that does the same as the one it is given."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self.fingerprint = recogniser.fingerprint
        self.folder: Path | None = None
        """That of the recording under way. Without one, nothing is kept."""

    def encode(self, samples: Floats) -> Floats:
        if not self.folder:
            return self._recogniser.encode(samples)
        content = hashlib.sha256(samples.tobytes()).hexdigest()[:32]
        path = self.folder / UNFINISHED / f"{FORMAT}-{self.fingerprint}-{content}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path, allow_pickle=False))
        encoded = self._recogniser.encode(samples)
        np.save(stored := io.BytesIO(), encoded)
        with contextlib.suppress(OSError, LiveclfError):  # it only saves time
            path.parent.mkdir(exist_ok=True)
            replace_file(path, stored.getvalue())
        return encoded

    def read(self, encoded: Floats) -> Reading:
        return self._recogniser.read(encoded)

    def forget(self) -> None:
        """The recording is done."""
        if self.folder:
            shutil.rmtree(self.folder / UNFINISHED, ignore_errors=True)
