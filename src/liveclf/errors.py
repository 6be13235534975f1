"""Errors that are the user's to fix. Each message names the cause and the remedy."""

import contextlib
from collections.abc import Iterator


class LiveclfError(Exception):
    """An input, device or output folder that cannot be used."""

    def __init__(self, message: str) -> None:
        """One readable line, whatever it quotes from a file."""
        line = " ".join(message.splitlines())
        super().__init__(line if len(line) < 2000 else f"{line[:1500]} … {line[-400:]}")


class UsageError(LiveclfError):
    """A word list or option that cannot be used, found before any audio is read."""


def _lacks_windows_library(error: Exception) -> bool:
    """Python's own words for an extension, and for ctypes, are English on every Windows."""
    return isinstance(error, ImportError | FileNotFoundError) and any(
        words in str(error) for words in ("DLL load failed", "(or one of its dependencies)")
    )


def explain(error: Exception, file: object = None) -> str:
    """One line for the user, led by the file that it is about."""
    if _lacks_windows_library(error):
        return (
            "A library cannot be loaded, most likely because the Visual C++ runtime is missing or "
            "old. Install Microsoft's latest Visual C++ Redistributable (x64): "
            f"winget install Microsoft.VCRedist.2015+.x64 ({error})"
        )
    if isinstance(error, ImportError):
        return f"A library cannot be loaded ({error}). Reinstall liveclf in a new environment."
    if isinstance(error, OSError):
        cause = f"{error.strerror or error}. Check the path, its permissions and the free space."
        return f"{where}: {cause}" if (where := error.filename or file) else cause
    cause = str(error)
    if not isinstance(error, LiveclfError):
        cause = f"Unexpected {type(error).__name__}: {cause}. Please report this as a bug."
    return f"{file}: {cause}" if file else cause


@contextlib.contextmanager
def about(file: object) -> Iterator[None]:
    """Name the file in any error that reading it raises."""
    try:
        yield
    except LiveclfError as error:
        raise type(error)(explain(error, file)) from None
