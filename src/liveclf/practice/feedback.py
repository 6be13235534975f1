"""Judge one attempt at a prompt, and say what to change."""

from dataclasses import dataclass
from typing import Literal

from liveclf.acoustic.track import Track
from liveclf.events import Verdict, Word
from liveclf.lexicon.phones import VOWELS
from liveclf.practice.advice import Advice, advise
from liveclf.practice.prompts import Prompt
from liveclf.practice.sentences import Reading, read_out
from liveclf.practice.vowels import Point, where_heard
from liveclf.scorer import Scorer
from liveclf.search.found import Found
from liveclf.spotting.evidence import attempt_measures
from liveclf.units import Floats

_ATTEMPT_FROM = 0.5  # the probability that it was an attempt at this word
_OTHER_WORD = 0.5  # of the phones wrong: the same line, for a lab's model that has no such head


@dataclass(frozen=True)
class Feedback:
    prompt: Prompt
    verdict: Verdict | Literal["unheard"]
    message: str
    tip: str | None = None
    result: Word | None = None
    """For a lone word, as are the next three."""
    advice: Advice | None = None
    vowel: str | None = None
    vowel_heard_at: Point | None = None
    reading: Reading | None = None
    """For a sentence."""
    moves_on: bool = False
    """Whether this was the last try at the prompt."""


def _is_another_word(scorer: Scorer, track: Track, found: Found, word: Word) -> bool:
    if word.verdict == "right":
        return False
    if head := scorer.model.heads.get("attempt"):
        return bool(head(attempt_measures(track, scorer.words.lang, found)) < _ATTEMPT_FROM)
    changed = sum(phone.heard != phone.phone for phone in word.phones)
    return changed > max(1, _OTHER_WORD * len(word.phones))


def _judge_word(scorer: Scorer, audio: Floats, prompt: Prompt, start: int) -> Feedback:
    track, (found,) = scorer.find(audio, prompt.words, start)
    (word,) = scorer.describe(track, [found])
    if not (found and word) or _is_another_word(scorer, track, found, word):
        return Feedback(prompt, "unheard", "That did not sound like this word.")
    advice = advise(word, scorer.words)
    charted = word.vowel.phone if word.vowel else None
    if advice and advice.sound in VOWELS:
        charted = advice.sound
    vowels = [phone for phone in word.phones if phone.phone == charted]
    vowel = max(vowels, key=lambda phone: phone.error_p or 0, default=None)
    return Feedback(
        prompt,
        word.verdict,
        advice.message if advice else "Right.",
        advice.tip if advice else None,
        word,
        advice,
        vowel.phone if vowel else None,
        where_heard(track, vowel) if vowel else None,
    )


def _judge_sentence(scorer: Scorer, audio: Floats, prompt: Prompt, start: int) -> Feedback:
    words = scorer.describe(*scorer.find(audio, prompt.words, start))
    reading = read_out(prompt.words, words, scorer.words)
    if 2 * sum(map(bool, words)) < len(words):
        return Feedback(prompt, "unheard", "That did not sound like this sentence.")
    tip = reading.advice[0].tip if reading.advice else None
    return Feedback(prompt, reading.verdict, reading.message, tip, reading=reading)


def judge_attempt(scorer: Scorer, audio: Floats, prompt: Prompt, start: int) -> Feedback:
    """`audio` begins at the stream's sample `start`."""
    judge = _judge_sentence if prompt.is_sentence else _judge_word
    return judge(scorer, audio, prompt, start)
