"""Let one run at a time write to a folder, on any disk and from any computer.

Many network shares have no file locks, or locks that hold on one computer only. A claim is
therefore a file that its owner keeps touching. That of a process that died on this computer is
taken over at once, and any other once it has lain untouched for `LEASE_SECONDS`.
"""

import contextlib
import os
import time
from pathlib import Path
from typing import Self

from liveclf.errors import LiveclfError
from liveclf.storage.text import tell

LEASE_SECONDS = 30.0
_TOUCH_SECONDS = 1.0
_POLL_SECONDS = 0.1
_SILENT_SECONDS = 3.0  # after which the user is told what the wait is for
_GRACE_SECONDS = 2.0  # for taking over, once the lease has run out


class Busy(LiveclfError):
    """Another run holds the claim."""


class Claim:
    """Taken when it is made, and held until `release` or the end of a `with`."""

    def __init__(self, path: Path, patience: float = 0) -> None:
        """A running owner is waited for until `patience` seconds have passed."""
        from filelock import SoftFileLease

        self._path = path
        self._lease = SoftFileLease(
            path,
            lease_duration=LEASE_SECONDS,
            heartbeat_interval=_TOUCH_SECONDS,
            thread_local=False,
        )
        self._wait(patience)

    def _wait(self, patience: float) -> None:
        began = touched_at = time.monotonic()
        touch = self._last_touch()
        has_told = False
        while not self._take():
            now = time.monotonic()
            if (latest := self._last_touch()) != touch:
                if touch and latest and now - began >= patience:
                    raise self._busy()
                touch = latest
                touched_at = now
            elif now - touched_at > LEASE_SECONDS + _GRACE_SECONDS:
                # A power cut can leave a claim that names no owner, and that never runs out.
                self._path.unlink(missing_ok=True)
            elif now - touched_at > _SILENT_SECONDS and not has_told:
                folder = self._path.parent
                tell(f"Waiting up to {LEASE_SECONDS:.0f} s for an earlier run in {folder}.")
                has_told = True

    def _take(self) -> bool:
        try:
            self._lease.acquire(_POLL_SECONDS)
        except TimeoutError:
            return False
        except OSError as error:  # under the name that the user knows
            raise OSError(error.errno, error.strerror, str(self._path.parent)) from None
        return True

    def _last_touch(self) -> int | None:
        with contextlib.suppress(OSError):
            # Opening it makes an NFS client look again. On Windows, that would block its removal.
            if os.name == "posix":
                self._path.open("rb").close()
            return self._path.stat().st_mtime_ns
        return None

    def _busy(self) -> Busy:
        return Busy(
            f"Another liveclf is writing to {self._path.parent}. "
            "Let it finish, or give another folder."
        )

    def release(self) -> None:
        self._lease.release(force=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
