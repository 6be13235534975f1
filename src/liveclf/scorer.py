"""Judge a recording against the text that it should say."""

from collections.abc import Sequence
from dataclasses import replace

from liveclf.acoustic.model import Model
from liveclf.acoustic.track import Track
from liveclf.describe import HARDLY_SPEECH, Describer
from liveclf.errors import LiveclfError
from liveclf.events import Word
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.utterances import is_speech
from liveclf.search.found import Found, locate, with_joined_syllables
from liveclf.search.known_text import place_words
from liveclf.search.patterns import Patterns
from liveclf.spotting.evidence import sound_measures
from liveclf.units import RATE, Floats

MAX_SECONDS, MAX_WORDS = 180, 600


class Scorer:
    def __init__(self, words: WordList, model: Model | None = None) -> None:
        """`words` gives the language and its typical errors; each call brings its own text."""
        self.model = model or Model.load()
        self.words = words
        self.describer = Describer(self.model, self.model.checker, words)
        self._patterns: dict[Target, Patterns] = {}

    def find(
        self, audio: Floats, text: Sequence[Target], start: int = 0
    ) -> tuple[Track, list[Found | None]]:
        """`audio` is at the pipeline's rate, from sample `start`. None is an unspoken word."""
        if len(audio) > MAX_SECONDS * RATE or len(text) > MAX_WORDS:
            raise LiveclfError(
                f"The limits are {MAX_SECONDS} s and {MAX_WORDS} words. Split it into sentences."
            )
        track = self.model.track_of(audio, self.words.lang, start)
        steps = range(track.hearing.tokens.end)
        if not is_speech(track.hearing, 0, track.hearing.frames.end):
            return track, [None] * len(text)
        for target in set(text) - self._patterns.keys():
            self._patterns[target] = Patterns.of(
                replace(self.words, targets=(replace(target, forms=()),))
            )
        hits = place_words(
            track.hearing.tokens[0 : steps.stop], [self._patterns[target] for target in text]
        )
        found: list[Found | None] = []
        previous = None
        for hit in hits:
            found.append(
                locate(track.hearing, self.words.lang, hit, steps.stop, previous) if hit else None
            )
            previous = found[-1] or previous
        if len(text) == 1 and previous:
            return track, [with_joined_syllables(previous)]
        return track, found

    def _rated(self, track: Track, found: Found) -> Found:
        measures = sound_measures(track, self.words.lang, found, track.hearing.tokens.end)
        return found.rated(float(self.model.heads["confidence"](measures)))

    def describe(self, track: Track, found: list[Found | None]) -> list[Word | None]:
        if not (spoken := [self._rated(track, word) for word in found if word]):
            return [None] * len(found)
        manner = self.describer.manner(track, ProsodyMeter(track, spoken[0].start), spoken[-1].end)
        if manner.source.speech_p < HARDLY_SPEECH:
            return [None] * len(found)
        words = iter(self.describer.words(track, spoken, manner))
        return [next(words) if word else None for word in found]

    def score(self, audio: Floats, text: Sequence[Target]) -> list[Word | None]:
        return self.describe(*self.find(audio, text))
