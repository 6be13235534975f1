"""The search says that one of a lab's own words was said; the lab's probes say which."""

from dataclasses import replace

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.probe import Probe, joint_chances, word_embeddings
from liveclf.acoustic.track import Track
from liveclf.lexicon.spelling import normalise
from liveclf.search.found import Found
from liveclf.search.patterns import Patterns


class OwnWords:
    def __init__(self, probes: list[Probe], checker: Checker | None, patterns: Patterns) -> None:
        self._probes = probes
        self._checker = checker if len(probes) > 1 else None
        usual = {
            normalise(p.target.word): p
            for p in reversed(patterns.items)
            if p.said == p.way and not p.is_form
        }
        classes = map(normalise, probes[0].classes if probes else ())
        self._listed = {i: usual[word] for i, word in enumerate(classes) if word in usual}
        self._words = {pattern.target.word for pattern in self._listed.values()}

    def rename(self, track: Track, found: Found, frames: tuple[int, int]) -> Found:
        """Any other word comes back as it was."""
        if found.word not in self._words:
            return found
        embeddings = word_embeddings(track, self._checker, *frames)
        chances = joint_chances(self._probes, embeddings)[list(self._listed)]
        pattern = list(self._listed.values())[chances.argmax()]
        renamed = found if pattern.target.word == found.word else found.as_other(pattern)
        if not renamed:
            return found
        share = float(chances.max() / (chances.sum() + 1e-12))
        return replace(renamed, confidence=round(found.said_p * share, 3))
