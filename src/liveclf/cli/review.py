"""`liveclf review`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path

from liveclf.cli.running import stop_on_signals
from liveclf.recording.folder import find_folders
from liveclf.review.server import Server
from liveclf.review.study import Study
from liveclf.storage.text import tell


def _has_browser() -> bool:
    """With no desktop, Python would start a text browser in this very terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(sign) for sign in signs)


def run_review(paths: list[Path], port: int, opens_browser: bool, model: Path | None) -> None:
    study = Study(find_folders(paths), model)
    if len(study.paths) == 1:  # of several, one that cannot be read is named on the page
        with study.sitting(0):
            pass
    stop = stop_on_signals()
    server = Server(study, port)
    tell(f"Review {len(study.paths)} recording(s) at this address. Ctrl-C stops.")
    print(server.url, flush=True)
    if opens_browser and _has_browser():
        threading.Thread(target=webbrowser.open, args=[server.single_use_url], daemon=True).start()
    try:
        study.export_until(stop)
    finally:
        server.close()
        study.close()
    tell(f"{study.progress.count('checked')} of {len(study.paths)} recording(s) are checked.")
