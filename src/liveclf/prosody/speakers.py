"""Speakers' baselines, kept between runs in the user's data folder."""

import hashlib
import json
import os
from pathlib import Path

from liveclf.errors import LiveclfError
from liveclf.prosody.baselines import STYLE, Baseline
from liveclf.storage.checked import DAMAGE, restore
from liveclf.storage.text import write_whole

FORMAT = 1


def data_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("LIVECLF_DATA") or user_data_path("liveclf", appauthor=False))


def _path(speaker: str) -> Path:
    """Any ID gives a safe file name, the same on every system."""
    return (
        data_folder()
        / "speakers"
        / f"{hashlib.sha256(speaker.strip().casefold().encode()).hexdigest()[:16]}.json"
    )


def load_baseline(speaker: str) -> Baseline | None:
    if not (path := _path(speaker)).exists():
        return None
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["format"] > FORMAT:
            raise LiveclfError(f"{path} is from a newer liveclf. Upgrade liveclf.")
        return {name: restore(float, stored["baseline"][name]) for name in STYLE}
    except DAMAGE:
        raise LiveclfError(
            f"The baseline of {speaker} is damaged. Delete {path} and record it again."
        ) from None


def save_baseline(speaker: str, baseline: Baseline) -> None:
    (path := _path(speaker)).parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps({"format": FORMAT, "speaker": speaker, "baseline": baseline}))
