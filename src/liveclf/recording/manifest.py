"""`recording.json`: what was recorded, and with which model, words and settings."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from liveclf import __version__
from liveclf.acoustic.card import shipped
from liveclf.acoustic.model import Model, read_ways
from liveclf.errors import LiveclfError
from liveclf.lexicon.language import LANGUAGES
from liveclf.lexicon.phones import Pronunciation
from liveclf.lexicon.typical_errors import TypicalError, typical_errors
from liveclf.pipeline import Pipeline
from liveclf.prosody.baselines import STYLE, Baseline
from liveclf.recording.audio_identity import Identity
from liveclf.storage.checked import DAMAGE, restore
from liveclf.storage.text import write_whole

FORMAT = 2
NAME = "recording.json"


@dataclass
class Manifest:
    settings: dict[str, Any]
    """Everything but the audio that decides the events."""
    device: str
    """The input device, or the file that was replayed."""
    rate: int
    channel: int
    speaker: str | None
    audio: str | None
    """The sound's path, from the folder; None if it was not kept."""
    replayed: Identity | None = None
    """A replayed file's size and hash. None marks a recording, which is never redone."""
    baselines: list[dict[str, float]] = field(default_factory=list)
    started: str = field(
        default_factory=lambda: datetime.now().astimezone().isoformat("T", "seconds")
    )
    seconds: float | None = None
    """None until the audio has ended."""
    checked: bool = False
    """Whether a person has vouched for every word in the TextGrid."""
    model_file: str | None = None
    """Where a lab's own model lay."""
    carried: str | None = None
    """A hash of the markers and corrections that a replay took over from a session."""
    marked: bool = False
    """Whether a person put markers in a replay while it ran."""
    version: str = __version__
    format: int = FORMAT

    def add_baseline(self, baseline: Baseline, start: float) -> None:
        self.baselines.append({"start": start, **baseline})

    def timed_baselines(self) -> list[tuple[Baseline, float]]:
        return [
            ({name: float(b[name]) for name in STYLE}, float(b["start"])) for b in self.baselines
        ]

    def forms(self) -> dict[str, dict[str, list[str]]]:
        """Each word's other forms, with their pronunciations. Format 1 has none."""
        return dict(restore(dict[str, dict[str, list[str]]], self.settings.get("forms", {})))

    def own_errors(self) -> tuple[TypicalError, ...]:
        """The typical errors that came from a teacher's file."""
        return tuple(restore(list[TypicalError], self.settings.get("own_errors", [])))

    def watched_errors(self) -> dict[str, str]:
        """By word, the error that the list said to watch for."""
        return dict(restore(dict[str, str], self.settings.get("watched_errors", {})))

    def _check(self) -> None:
        self.timed_baselines()
        self.watched_errors()
        for error in self.own_errors():
            read_ways([" ".join((expected, *said)) for expected, said in error.changes])
            error.fits("")  # compiles its pattern
        for ways in restore(dict[str, list[str]], self.settings["words"]).values():
            read_ways(ways)
        for forms in self.forms().values():
            for ways in forms.values():
                read_ways(ways)
        if self.settings["lang"] not in LANGUAGES or self.channel < 1:
            raise ValueError("no such language or channel")
        if b"\0" in os.fsencode(self.audio or ""):
            raise ValueError("no such path")

    def write(self, folder: Path) -> None:
        write_whole(folder / NAME, json.dumps(asdict(self), ensure_ascii=False, indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        path = folder / NAME
        try:
            fields = json.loads(path.read_text(encoding="utf-8-sig"))
            if fields["format"] > FORMAT:
                raise LiveclfError(f"{path} is from a newer liveclf. Upgrade liveclf.")
            manifest: Manifest = restore(cls, fields)
            manifest._check()
        except (*DAMAGE, re.error):
            raise LiveclfError(
                f"{path} is damaged or not liveclf's. Restore it, or move it away."
            ) from None
        return manifest


def model_file_of(model: Model) -> str | None:
    return str(model.path.resolve()) if model.path and model.path != shipped() else None


def settings_of(pipeline: Pipeline, **options: object) -> dict[str, Any]:
    words = pipeline.words
    own_errors = [asdict(e) for e in words.errors if e not in typical_errors(words.lang)]
    return {
        "model": pipeline.model.fingerprint,
        "checker": pipeline.checker and pipeline.checker.fingerprint,
        "lang": pipeline.words.lang,
        "one_word": pipeline.one_word,
        "sensitivity": pipeline.sensitivity,
        **options,
        **({"recogniser": pipeline.recogniser.fingerprint} if pipeline.recogniser else {}),
        "typical_errors": hashlib.sha256(repr(pipeline.words.errors).encode()).hexdigest()[:16],
        "own_errors": json.loads(json.dumps(own_errors)),  # with lists, as it is read back
        "watched_errors": {target.word: target.error for target in words.targets if target.error},
        "words": {target.word: _spelt_out(target.ways) for target in pipeline.words.targets},
        "forms": {
            target.word: {form.text: _spelt_out(form.ways) for form in target.forms}
            for target in pipeline.words.targets
        },
    }


def _spelt_out(ways: tuple[Pronunciation, ...]) -> list[str]:
    return [" ".join(way) for way in ways]
