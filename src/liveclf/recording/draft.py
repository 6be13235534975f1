"""The TextGrid that liveclf draws from a recording's predictions, and the words' names in it."""

import functools

from liveclf.events import NearMiss
from liveclf.recording.annotation import Annotation, Said
from liveclf.recording.edits import EDITABLE_TIERS, Seen, WordId
from liveclf.recording.praat_file import Tier
from liveclf.recording.textgrid import (
    FOLLOWING_TIERS,
    all_tiers,
    interval,
    interval_tiers,
    textgrid,
)


def word_id(word: Said | NearMiss) -> WordId:
    """What edits call a word, however it has been moved or relabelled."""
    if isinstance(word, Said) and word.first_place:
        return WordId(*word.first_place)
    return interval(word.start, word.end, word.word)


class Draft:
    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self._interval_tiers = interval_tiers(annotation)
        self.tiers = {name: self._interval_tiers[name] for name in EDITABLE_TIERS}
        self.following = {n: its for n, its in self._interval_tiers.items() if n in FOLLOWING_TIERS}
        self.ids = [word_id(said) for said in annotation.words]
        """One for each of the annotation's words."""
        words = list(zip(self.ids, annotation.words, strict=True))
        self.predicted = {word for word, said in words if said.status != "struck"}
        self.near_misses = set(map(word_id, annotation.near_misses))
        # A word that overlaps the one before it starts later in the TextGrid; its end is its own.
        by_ending: dict[tuple[float, str], WordId] = {}
        for word, said in words:
            if said.counts:
                place = interval(said.start, min(said.end, annotation.seconds), said.word)
                by_ending.setdefault((place.end, place.label), word)
        self.word_ids = {
            entry: by_ending.get((entry.end, entry.label), entry) for entry in self.tiers["words"]
        }
        """The word that each interval of the tier `words` stands for."""

    def seen(self, stamp: str = "") -> Seen:
        return Seen(self.tiers, list(self.word_ids.values()), stamp)

    @functools.cached_property
    def grid(self) -> list[Tier]:
        return all_tiers(self.annotation, self._interval_tiers)

    @functools.cached_property
    def content(self) -> bytes:
        return textgrid(self.annotation, self._interval_tiers).encode()
