"""Judge one attempt at a prompt, and say what to change."""

import functools
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from liveclf.acoustic.tokens import TOKENS
from liveclf.acoustic.track import Track
from liveclf.events import Phone, Verdict, Word
from liveclf.lexicon.phones import VOWELS
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.scorer import Scorer
from liveclf.search.found import Found
from liveclf.spotting.evidence import attempt_measures
from liveclf.units import Floats

Point = tuple[float, float]
"""On the vowel chart: 0 is front and 1 back; then 0 is close and 1 open."""

# A diphthong stands where it starts.
VOWEL_PLACES: dict[str, Point] = {
    "i": (0, 0), "y": (0.15, 0), "u": (1, 0), "ɪ": (0.2, 0.2), "ʏ": (0.4, 0.25), "ʊ": (0.8, 0.2),
    "e": (0.05, 0.35), "eɪ": (0.05, 0.4), "ø": (0.25, 0.4), "o": (1, 0.35), "oʊ": (0.9, 0.4),
    "ə": (0.5, 0.5), "ɝ": (0.55, 0.4), "ɛ": (0.15, 0.6), "ɛi": (0.1, 0.65), "œy": (0.35, 0.7),
    "ʌ": (0.65, 0.7), "ɔ": (1, 0.7), "ɔɪ": (1, 0.6), "æ": (0.2, 0.85), "a": (0.45, 1),
    "aɪ": (0.55, 1), "aʊ": (0.5, 0.95), "ɑ": (0.9, 1),
}  # fmt: skip
_ATTEMPT_FROM = 0.5  # the probability that it was an attempt at this word
_OTHER_WORD = 0.5  # of the phones wrong: the same line, for a lab's model that has no such head


@dataclass(frozen=True)
class Feedback:
    type: Literal["attempt"] = field(default="attempt", init=False)
    word: str
    verdict: Verdict | Literal["unheard"]
    message: str
    tip: str | None = None
    result: Word | None = None
    vowel: str | None = None
    vowel_heard_at: Point | None = None


@functools.cache
def _articulation() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("articulation.toml").read_text(encoding="utf-8"))


def _where_heard(track: Track, vowel: Phone) -> Point:
    """By the CNN's ear, not by formants, which differ more between voices than between vowels."""
    logits = track.hearing.frames[
        track.frame_at(vowel.start or 0) : track.frame_at(vowel.end or 0) + 1
    ]
    probs = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares = probs[:, [TOKENS.index(phone) for phone in VOWEL_PLACES]].sum(axis=0) + 1e-9
    back, low = np.average(list(VOWEL_PLACES.values()), axis=0, weights=shares).round(2).tolist()
    return back, low


def _diagnose(word: Word, worst: Phone, words: WordList) -> tuple[str, str]:
    """What went wrong, and one tip."""
    if worst.heard == worst.phone and word.added:
        message, tip = (
            f"You added [{word.added[0].phone}].",
            "Go straight from sound to sound, and stop cleanly at the end.",
        )
    else:
        outcomes = {worst.phone: "was unclear", "": "was left out"}
        message = (
            f"[{worst.phone}] {outcomes.get(worst.heard or '', f'sounded like [{worst.heard}]')}."
        )
        tip = _articulation()[worst.phone]
    named = (
        error.tip for error in words.errors if error.name == word.error and error.fits(word.word)
    )
    return message, next(named, tip)


def _is_another_word(scorer: Scorer, track: Track, found: Found, word: Word) -> bool:
    if word.verdict == "right":
        return False
    if head := scorer.model.heads.get("attempt"):
        return bool(head(attempt_measures(track, scorer.words.lang, found)) < _ATTEMPT_FROM)
    changed = sum(phone.heard != phone.phone for phone in word.phones)
    return changed > max(1, _OTHER_WORD * len(word.phones))


def judge_attempt(scorer: Scorer, audio: Floats, target: Target, start: int) -> Feedback:
    track, (found,) = scorer.find(audio, [target], start)
    (word,) = scorer.describe(track, [found])
    if not (found and word) or _is_another_word(scorer, track, found, word):
        return Feedback(target.word, "unheard", "That did not sound like this word. Try again.")
    worst = max(word.phones, key=lambda phone: phone.error_p or 0)
    message, tip = "Right.", None
    if word.verdict == "unsure":
        message = "Unsure, try again."
    elif word.verdict == "wrong":
        message, tip = _diagnose(word, worst, scorer.words)
    stressed = [phone for phone in word.phones if word.vowel and phone.phone == word.vowel.phone]
    vowel = (
        worst if word.verdict != "right" and worst.phone in VOWELS else next(iter(stressed), None)
    )
    place = (vowel.phone, _where_heard(track, vowel)) if vowel else (None, None)
    return Feedback(target.word, word.verdict, message, tip, word, *place)
