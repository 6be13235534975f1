"""Have our own models listen where the recogniser points, which it does only roughly."""

import functools
from dataclasses import replace

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.track import Track
from liveclf.search.found import Found, locate
from liveclf.search.patterns import Pattern, Patterns
from liveclf.spotting.checked import CheckedRater
from liveclf.spotting.schedule import Request

_STEPS_BEFORE, _STEPS_AFTER = 38, 18  # the checker's context, as in the first pass
_SLACK_STEPS = 5  # by which a word's tokens may lie outside the recogniser's times


def _steps(track: Track, times: tuple[float, float], before: int, after: int) -> range:
    first, last = (track.frame_at(at) // track.hearing.frames_per_step for at in times)
    return range(max(0, first - before), min(track.hearing.tokens.end, last + 1 + after))


class Placer:
    def __init__(self, checker: Checker, patterns: Patterns) -> None:
        self._checker = checker
        self._patterns = patterns
        self._lang = patterns.lang
        self._finder = functools.cache(self._new_finder)

    def _new_finder(self, word: str, form: str) -> tuple[Patterns, CheckedRater]:
        """They know no other word, so the checker cannot prefer one."""
        items = [p for p in self._patterns.items if p.form == form and p.target.word == word]
        ways = Patterns(items, self._lang)
        return ways, CheckedRater(self._checker, ways, by_sound=True)

    def place(self, track: Track, pattern: Pattern, times: tuple[float, float]) -> Found | None:
        """That form, rated by its sound alone. None if it has no room near those seconds."""
        ways, rater = self._finder(pattern.target.word, pattern.form)
        window = _steps(track, times, _STEPS_BEFORE, _STEPS_AFTER)
        near = _steps(track, times, _SLACK_STEPS, _SLACK_STEPS)
        if not near:
            return None
        if not (hit := ways.best_in(track.hearing.tokens[near.start : near.stop], near.start)):
            return None
        # Where the CNN missed the word, its best path says little about the place.
        pointed = _steps(track, times, 0, 0)
        suspect = locate(track.hearing, self._lang, hit, window.stop)
        suspect = replace(suspect, hit=replace(hit, first=pointed.start, last=pointed.stop - 1))

        def shared(found: Found) -> float:
            start, end = times
            return min(end, track.seconds(found.end)) - max(start, track.seconds(found.start))

        rated = rater.rate(track, Request(window, window, 0, [suspect], shortened=False))
        return max(rated, key=shared, default=None)
