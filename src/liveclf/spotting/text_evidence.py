"""What Whisper's decoder says about a word: would it write that word, at that place?"""

import math
import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from liveclf.acoustic.decoder import HOPELESS, Decoder, Transcript
from liveclf.lexicon.language import language
from liveclf.lexicon.spelling import in_dictionary, normalise
from liveclf.search.patterns import Pattern

_SLACK_FRAMES = 4  # by which the decoder's attention may miss a word at no cost
_FRAMES_PER_NAT = 4.0  # and what it costs to miss it by more
_LAST_WORD_FRAMES = 40
_MANY_LETTERS = 12
_RARE_TOKENS = 4  # a longer spelling is no rarer for that
_OTHER_SPELLING_NATS = 2.5  # a spelling that starts this much worse than the best is not tried


def spellings(pattern: Pattern, lang: str) -> list[str]:
    """The ways in which this form may be written."""
    word = normalise(pattern.target.word)
    form = normalise(pattern.form)
    possessive = language(lang).possessive
    if possessive and form in (f"{word}s", f"{word}es", f"{word[:-1]}ies"):
        return [form, word + possessive]
    return [form]


def is_real_word(pattern: Pattern, lang: str) -> bool:
    """In a language without a dictionary, every word is taken to be."""
    parts = set(re.findall(r"[\w']+", normalise(pattern.target.word)))
    return not language(lang).dictionary or len(in_dictionary(parts, lang)) == len(parts)


@dataclass(frozen=True)
class Written:
    """A word of the transcript."""

    text: str
    at: int
    """The index of the choice that starts it."""
    first: int
    end: int
    """The window's frames from where the decoder listened for it to where it did for the next."""

    def miss(self, frame: float) -> float:
        """What it costs, in nats, to take this for the word at that frame."""
        frames = max(self.first - frame, frame - self.end) - _SLACK_FRAMES
        return max(0, frames) / _FRAMES_PER_NAT


class TextEvidence:
    def __init__(self, decoder: Decoder, transcript: Transcript, lang: str) -> None:
        self._decoder = decoder
        self._transcript = transcript
        self._lang = lang
        self._spelt: dict[tuple[str, str], list[tuple[int, ...]]] = {}
        words = transcript.words()
        firsts = [transcript.choices[at].frame for at in words]
        ends = [*firsts[1:], firsts[-1] + _LAST_WORD_FRAMES]
        self.written = [
            Written(normalise(text), at, first, max(first, end))
            for (at, text), first, end in zip(words.items(), firsts, ends, strict=True)
        ]

    def _tokens(self, pattern: Pattern) -> list[tuple[int, ...]]:
        if (key := (pattern.target.word, pattern.form)) not in self._spelt:
            texts = spellings(pattern, self._lang)
            cased = (case for text in texts for case in (text, text.capitalize()))
            self._spelt[key] = list(filter(None, map(self._decoder.spell, cased)))
        return self._spelt[key]

    def opening(self, pattern: Pattern, word: Written) -> float:
        """The log probability that this form's best spelling starts in that word's place."""
        log_probs = self._transcript.choices[word.at].log_probs
        return max(HOPELESS, *(float(log_probs[tokens[0]]) for tokens in self._tokens(pattern)))

    def place(self, pattern: Pattern, frame: float | None) -> Written | None:
        """The written word for which this one would stand. None if Whisper cannot spell it."""
        if not self._tokens(pattern):
            return None

        def fit(word: Written) -> float:
            miss = 0 if frame is None else word.miss(frame)
            return self.opening(pattern, word) + _likeness(pattern.form, word.text) - miss

        return max(self.written, key=fit)

    def log_prob(self, pattern: Pattern, word: Written) -> float:
        """That Whisper writes this form in that word's place."""
        options = self._tokens(pattern)
        log_probs = self._transcript.choices[word.at].log_probs
        best = max(log_probs[tokens[0]] for tokens in options)
        tried = (t for t in options if log_probs[t[0]] >= best - _OTHER_SPELLING_NATS)
        return math.log(sum(math.exp(self._transcript.log_prob(word.at, t)) for t in tried))

    def rarity(self, pattern: Pattern) -> float:
        """Whisper's tokens are in order of frequency, and it writes a rare word less readily."""
        return sum(math.log(token + 1) for token in self._tokens(pattern)[0][:_RARE_TOKENS])

    def _likeness_nearby(self, form: str, first: int, end: int) -> float:
        """To any run of the letters in those frames. Whisper often splits or joins Dutch words."""
        nearby = (w for w in self.written if w.first - _SLACK_FRAMES < end and w.end >= first)
        padding = " " * len(form)
        letters = padding + "".join(word.text for word in nearby) + padding
        return fuzz.partial_ratio(form, letters) / 100

    def measures(self, pattern: Pattern, word: Written, first: int, end: int) -> dict[str, float]:
        """For a hit in those frames of the window, which stands for `word`.

        "text" is left at the most that it can be, since `log_prob` may have to run the decoder.
        """
        letters = normalise(pattern.form).replace(" ", "")
        nearby = self._likeness_nearby(letters, first, end)
        is_written = word.text in spellings(pattern, self._lang)
        opening = self.opening(pattern, word)
        return {
            "text": opening,
            "text_start": opening,
            "text_miss": min(word.miss((first + end) / 2), -HOPELESS),
            "text_letters": _likeness(pattern.form, word.text),
            "text_nearby": nearby,
            # A few letters match by chance, and many do not.
            "text_nearby_letters": max(0, nearby - 0.5) * min(len(letters), _MANY_LETTERS),
            "text_is_written": float(is_written),
            "text_is_part": float(not is_written and normalise(pattern.form) in word.text),
            # How sure Whisper is of whatever it wrote there.
            "text_sure": float(self._transcript.choices[word.at].log_probs.max()),
            "text_rarity": self.rarity(pattern),
        }


def _likeness(form: str, written: str) -> float:
    return fuzz.ratio(normalise(form), written) / 100
