"""The labels that the number keys give a word."""

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from liveclf.recording.manifest import Manifest

_KEYS = 9


class Choices:
    def __init__(self, manifest: Manifest) -> None:
        listed = manifest.settings["words"].items()
        self._sounds: dict[str, list[str]] = {
            word: ways[0].split() if ways else [] for word, ways in listed
        }
        self._known: dict[str, list[str]] = {}

    def of(self, label: str) -> list[str]:
        """A short list keeps its numbers throughout. A long one offers the likest sounds."""
        if len(self._sounds) <= _KEYS or label not in self._sounds:
            return list(self._sounds)[:_KEYS]
        if label not in self._known:
            nearest = process.extract(
                self._sounds[label],
                self._sounds,
                scorer=Levenshtein.normalized_distance,
                limit=_KEYS + 1,
            )
            self._known[label] = [word for _, _, word in nearest if word != label][:_KEYS]
        return self._known[label]
