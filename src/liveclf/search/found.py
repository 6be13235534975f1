"""Place a hit's phones in time."""

from dataclasses import dataclass, replace

import numpy as np

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import IS_VOWEL, TOKENS, WORD_END, numbers
from liveclf.lexicon.likeness import likeness
from liveclf.lexicon.spelling import normalise
from liveclf.search.align import MIN_FRAMES, Alignment, align, frame_scores
from liveclf.search.patterns import Hit, Pattern
from liveclf.units import Floats

_LOOK_BACK = 12  # steps by which a word may start before its first phone's token
_LOOK_ON = 4  # steps, from the closing boundary's, in which it may still sound
_LONGEST_CLOSURE = 12  # frames; a longer silence is a pause
_SHORTEST_SYLLABLE = 4  # steps
_MOST_SHARED = 0.4  # of the shorter word's length, for two words that were both said


@dataclass(frozen=True)
class Found:
    hearing: Hearing
    """The model's output in which it was placed."""
    hit: Hit
    steps: slice
    """The word, from the boundary before it to the one after."""
    origin: int
    """The frame at which `scores` and `alignment` start."""
    scores: Floats
    """Frames by phones, from `frame_scores`."""
    alignment: Alignment
    said_p: float = 1.0
    """The probability that the word was said, were it the only one listed."""
    confidence: float = 1.0
    """The same, shared with listed words that sound alike."""
    is_alone: bool = False
    """Whether a pause comes before it and after it."""
    by_cnn: Found | None = None
    """Where this is the checker's placing: the same word as the CNN places it."""

    @property
    def as_cnn_placed(self) -> Found:
        return self.by_cnn or self

    @property
    def word(self) -> str:
        return self.hit.pattern.target.word

    @property
    def start(self) -> int:
        return int(self.origin + self.alignment.edges[0])

    @property
    def end(self) -> int:
        return int(self.origin + self.alignment.edges[-1])

    def rated(self, said_p: float) -> Found:
        return replace(self, said_p=said_p, confidence=round(said_p, 3))

    def as_other(self, pattern: Pattern) -> Found | None:
        """The same speech as another word, unless it is too short for that word's phones."""
        if len(phones := numbers(pattern.said)) > len(self.scores):
            return None
        if (by_cnn := self.by_cnn) and not (by_cnn := by_cnn.as_other(pattern)):
            return None
        hit = replace(self.hit, pattern=pattern)
        return replace(self, hit=hit, alignment=align(self.scores, phones), by_cnn=by_cnn)

    def excludes(self, other: Found) -> bool:
        """Two words cannot share their sounds, unless one is a phrase that holds the other."""
        # The alignment of "plastic" may take in the k of "cup", but the paths then do not meet.
        if not self.hit.meets(other.hit):
            return False
        shared = min(self.end, other.end) - max(self.start, other.start)
        if shared <= _MOST_SHARED * min(self.end - self.start, other.end - other.start):
            return False
        return not may_share_sounds(self.word, other.word)


def may_share_sounds(word: str, other: str) -> bool:
    """Whether one is a longer phrase that holds the other."""
    ours, theirs = (f" {normalise(text)} " for text in (word, other))
    return ours != theirs and (ours in theirs or theirs in ours)


def scores_between(hearing: Hearing, lang: str, first: int, end: int) -> Floats:
    """The `frame_scores` of those frames."""
    return frame_scores(hearing.frames[first:end], likeness(TOKENS, lang, lenient=True))


def with_joined_syllables(found: Found) -> Found:
    """Its steps take in any syllables that run into it: "zeventien" is not a right "tien"."""
    hearing = found.hearing
    size = hearing.frames_per_step
    runs = hearing.sounding_runs(hearing.frames.end, _LONGEST_CLOSURE)
    joined = [run for run in runs if run[0] < found.end and run[-1] >= found.start]
    if not joined:
        return found
    first, end = found.steps.start, found.steps.stop
    before = slice(int(joined[0][0]) // size, found.start // size)
    after = slice(found.end // size + 1, int(joined[-1][-1]) // size + 1)

    def has_syllable(steps: slice) -> bool:
        is_long = steps.stop - steps.start >= _SHORTEST_SYLLABLE
        return bool(is_long and IS_VOWEL[hearing.tokens[steps].argmax(axis=1)].any())

    if has_syllable(before):
        first = min(first, before.start)
    if has_syllable(after):
        end = max(end, after.stop)
    return replace(found, steps=slice(first, end))


def locate(
    hearing: Hearing, lang: str, hit: Hit, heard_until: int, previous: Found | None = None
) -> Found:
    """Align a hit, with only the steps before `heard_until`, whatever else has been heard."""
    earliest = min(previous.hit.last, hit.first) if previous else hearing.first
    first = max(hit.first - _LOOK_BACK, earliest)
    boundaries = np.flatnonzero(hearing.tokens[first : hit.first].argmax(axis=1) == WORD_END)
    if len(boundaries):
        first += int(boundaries[-1])
    phones = numbers(hit.pattern.said)
    end = min(hit.last + _LOOK_ON, heard_until) * hearing.frames_per_step
    origin = (first - 1) * hearing.frames_per_step  # a boundary's token may come a step late
    if previous:
        origin = min(max(origin, previous.end), end - MIN_FRAMES * len(phones))
    origin = max(origin, hearing.first_frame)
    scores = scores_between(hearing, lang, origin, end)
    return Found(hearing, hit, slice(first, hit.last + 1), origin, scores, align(scores, phones))
