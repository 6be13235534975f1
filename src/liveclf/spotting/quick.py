"""Rate the CNN's hits on the CNN's evidence alone."""

from collections import defaultdict
from dataclasses import replace

from liveclf.acoustic.heads import Head
from liveclf.acoustic.track import Track
from liveclf.lexicon.wordlist import WordList
from liveclf.search.align import FRAME_WEIGHT
from liveclf.search.found import Found, locate
from liveclf.search.longer_words import LongerWords
from liveclf.search.patterns import Hit
from liveclf.spotting.evidence import sound_measures, stands_alone
from liveclf.spotting.rivals import best_rivals

_WORTH_A_WAIT = -6.0  # a hit's score, in nats


def _match(found: Found) -> float:
    """The frames show a faint final s that the tokens all but pass over."""
    return found.hit.score + FRAME_WEIGHT * found.alignment.score


def _forms_by_sound(rated: list[Found]) -> list[Found]:
    """The head doubts every plural, but which ending was said is up to the sounds.

    Of a word's forms in one place, the best match gets the highest probability.
    """
    places: dict[tuple[str, int, int], list[Found]] = defaultdict(list)
    for found in rated:
        places[found.word, found.hit.first, found.hit.last].append(found)
    return [
        found.rated(said_p)
        for forms in places.values()
        for found, said_p in zip(
            sorted(forms, key=_match), sorted(found.said_p for found in forms), strict=True
        )
    ]


class QuickRater:
    def __init__(self, confidence: Head, words: WordList, needed: float) -> None:
        """Only a hit whose probability reaches `needed` is compared with longer words."""
        self._confidence = confidence
        self._lang = words.lang
        self._needed = needed
        self._longer = LongerWords(words.lang)

    def is_too_early(self, track: Track, hits: list[Hit], heard_until: int) -> bool:
        """Whether the best of these hits may yet turn out to start a longer word."""
        return (
            hits[0].score > _WORTH_A_WAIT
            and self._longer.start_with(track.hearing, hits[0], heard_until) is None
        )

    def rate(self, track: Track, hits: list[Hit], heard_until: int) -> list[Found]:
        """`hits` ended together, and the best comes first."""
        return _forms_by_sound([self._rated(track, hit, heard_until) for hit in best_rivals(hits)])

    def _rated(self, track: Track, hit: Hit, heard_until: int) -> Found:
        hearing = track.hearing
        found = locate(hearing, self._lang, hit, heard_until)
        measures = sound_measures(track, self._lang, found, heard_until)
        said_p = float(self._confidence(measures))
        if said_p >= self._needed:
            said_p *= self._longer.whole_word_p(hearing, hit, heard_until)
        return replace(found.rated(said_p), is_alone=stands_alone(measures))
