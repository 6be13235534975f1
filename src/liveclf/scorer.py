"""Judge a recording against the text that it should say."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.model import Model
from liveclf.acoustic.track import Track
from liveclf.describe import HARDLY_SPEECH, Describer
from liveclf.errors import LiveclfError
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.pronunciation.sentence import Between, Scored, ScoredWord
from liveclf.pronunciation.stress import judge_stress
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.utterances import is_speech
from liveclf.search.found import Found
from liveclf.search.known_text import locate_words, place_words, speech_between
from liveclf.search.patterns import Hit, Patterns
from liveclf.spotting.evidence import sound_measures
from liveclf.units import RATE, Floats

MAX_SECONDS, MAX_WORDS = 180, 600


@dataclass(frozen=True)
class HeardClip:
    track: Track
    by_checker: Hearing | None
    """None if the clip holds no speech."""


class Scorer:
    def __init__(self, words: WordList, model: Model | None = None) -> None:
        """`words` gives the language and its typical errors; each call brings its own text."""
        self.model = model or Model.load()
        self.words = words
        self.describer = Describer(self.model, self.model.checker, words)
        self._patterns: dict[Target, Patterns] = {}

    def hear(self, audio: Floats, start: int = 0) -> HeardClip:
        """`audio` is at the pipeline's rate, from sample `start`."""
        if len(audio) > MAX_SECONDS * RATE:
            raise LiveclfError(f"The limit is {MAX_SECONDS} s. Split it into sentences.")
        track = self.model.track_of(audio, self.words.lang, start)
        if not is_speech(track.hearing, 0, track.hearing.frames.end):
            return HeardClip(track, None)
        return HeardClip(track, self.model.checker.hear_whole(track, self.words.lang))

    def _hits(self, hearing: Hearing, text: Sequence[Target]) -> list[Hit | None]:
        for target in set(text) - self._patterns.keys():
            alone = replace(self.words, targets=(replace(target, forms=()),))
            self._patterns[target] = Patterns.of(alone)
        patterns = [self._patterns[target] for target in text]
        return place_words(hearing.tokens[0 : hearing.tokens.end], patterns)

    def place(self, clip: HeardClip, text: Sequence[Target]) -> list[Found | None]:
        """None is an unspoken word."""
        if len(text) > MAX_WORDS:
            raise LiveclfError(f"The limit is {MAX_WORDS} words. Split it into sentences.")
        if not clip.by_checker:
            return [None] * len(text)
        hits = self._hits(clip.by_checker, text)
        # The CNN keeps its own timing, unless it puts the word somewhere else altogether.
        cnn_hits = [
            hit and (own if own and own.meets(hit) else hit)
            for hit, own in zip(hits, self._hits(clip.track.hearing, text), strict=True)
        ]
        by_checker = locate_words(clip.by_checker, self.words.lang, hits)
        by_cnn = locate_words(clip.track.hearing, self.words.lang, cnn_hits)
        pairs = zip(by_checker, by_cnn, strict=True)
        return [found and replace(found, by_cnn=second) for found, second in pairs]

    def find(
        self, audio: Floats, text: Sequence[Target], start: int = 0
    ) -> tuple[Track, list[Found | None]]:
        clip = self.hear(audio, start)
        return clip.track, self.place(clip, text)

    def _rated(self, track: Track, found: Found) -> Found:
        by_cnn = found.as_cnn_placed
        measures = sound_measures(track, self.words.lang, by_cnn, track.hearing.tokens.end)
        return found.rated(float(self.model.heads["confidence"](measures)))

    def describe(self, track: Track, found: list[Found | None]) -> list[ScoredWord | None]:
        if not (spoken := [self._rated(track, word) for word in found if word]):
            return [None] * len(found)
        manner = self.describer.manner(track, ProsodyMeter(track, spoken[0].start), spoken[-1].end)
        if manner.source.speech_p < HARDLY_SPEECH:
            return [None] * len(found)
        head = self.model.checker.heads["stress"]
        scored = (
            ScoredWord.of(word, judge_stress(head, track, place))
            for word, place in zip(self.describer.words(track, spoken, manner), spoken, strict=True)
        )
        return [next(scored) if word else None for word in found]

    def judge(self, track: Track, text: Sequence[Target], found: list[Found | None]) -> Scored:
        words = self.describe(track, found)
        spoken = [(i, place) for i, place in enumerate(found) if place and words[i]]
        extra = [
            Between(track.seconds(frames.start), track.seconds(frames.stop), i)
            for (_, earlier), (i, later) in itertools.pairwise(spoken)
            if (frames := speech_between(earlier, later))
        ]
        return Scored(text, words, extra)

    def score(self, audio: Floats, text: Sequence[Target]) -> Scored:
        track, found = self.find(audio, text)
        return self.judge(track, text, found)
