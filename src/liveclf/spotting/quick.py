"""Rate the CNN's hits on the CNN's evidence alone."""

from liveclf.acoustic.heads import Head
from liveclf.acoustic.hearing import Hearing
from liveclf.lexicon.wordlist import WordList
from liveclf.search.found import Found, locate
from liveclf.search.longer_words import LongerWords
from liveclf.search.patterns import Hit
from liveclf.spotting.evidence import sound_measures

MAX_WORD_STEPS = 300
RIVALS = 3
"""How many of the hits that end together are looked at."""
_NOT_A_COMPOUND = 0.2  # the chance that what sounds like "softball" was "soft ball"
_WORTH_A_WAIT = -6.0  # a hit's score, in nats


class QuickRater:
    def __init__(self, confidence: Head, words: WordList, needed: float) -> None:
        """Only a hit whose probability reaches `needed` is compared with longer words."""
        self._confidence = confidence
        self._lang = words.lang
        self._needed = needed
        self._longer = LongerWords(words)

    def is_too_early(self, hearing: Hearing, hits: list[Hit], heard_until: int) -> bool:
        """Whether the best of these hits may yet turn out to start a longer word."""
        return (
            hits[0].score > _WORTH_A_WAIT
            and self._longer.start_with(hearing, hits[0], heard_until) is None
        )

    def rate(self, hearing: Hearing, hits: list[Hit], heard_until: int) -> list[Found]:
        """`hits` ended together, and the best comes first."""
        hits = [hit for hit in hits if hit.last - hit.first < MAX_WORD_STEPS][:RIVALS]
        return [self._rated(hearing, hit, heard_until) for hit in hits]

    def _rated(self, hearing: Hearing, hit: Hit, heard_until: int) -> Found:
        found = locate(hearing, self._lang, hit, heard_until)
        said_p = float(self._confidence(sound_measures(hearing, self._lang, found)))
        if said_p >= self._needed and (
            self._longer.end_in(hearing, hit) or self._longer.start_with(hearing, hit, heard_until)
        ):
            said_p *= _NOT_A_COMPOUND
        return found.rated(said_p)
