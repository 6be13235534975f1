"""Judge one attempt at a prompt, and say what to change."""

from dataclasses import dataclass, replace
from typing import Literal

from liveclf.acoustic.track import Track
from liveclf.events import Phone, Verdict, Word
from liveclf.lexicon.phones import VOWELS
from liveclf.practice.prompts import Prompt
from liveclf.practice.sentences import Reading, ReadWord, read_out
from liveclf.practice.vowels import Point, where_heard
from liveclf.scorer import Scorer
from liveclf.search.found import Found
from liveclf.spotting.evidence import attempt_measures
from liveclf.units import Floats

_ATTEMPT_FROM = 0.5  # the probability that it was an attempt at this word
_LEAST_ATTEMPTED = 0.5  # of a sentence's words, for it to be an attempt at that sentence


@dataclass(frozen=True)
class Feedback:
    prompt: Prompt
    verdict: Verdict | Literal["unheard"]
    message: str
    reading: Reading | None = None
    """None if the prompt was not heard."""
    vowel: str | None = None
    """For a lone word: the one at fault, or else the stressed one."""
    vowel_heard_at: Point | None = None
    moves_on: bool = False
    """Whether this was the last try at the prompt."""

    @property
    def tip(self) -> str | None:
        return self.reading.tip if self.reading else None

    @property
    def word(self) -> ReadWord | None:
        """If the prompt is a lone word, and was heard."""
        return self.reading.words[0] if self.reading and not self.prompt.is_sentence else None


def _is_another_word(scorer: Scorer, track: Track, found: Found, word: Word) -> bool:
    if word.verdict == "right":
        return False
    measures = attempt_measures(track, scorer.words.lang, found)
    return bool(scorer.model.checker.heads["attempt"](measures) < _ATTEMPT_FROM)


def _charted_vowel(word: Word, sound: str | None) -> Phone | None:
    charted = sound if sound in VOWELS else word.vowel and word.vowel.phone
    vowels = [phone for phone in word.phones if phone.phone == charted]
    return max(vowels, key=lambda phone: phone.error_p or 0, default=None)


def _of_word(prompt: Prompt, reading: Reading, word: Word, track: Track) -> Feedback:
    advice = reading.words[0].advice
    parts = [advice.message if advice else reading.message, *reading.stress_messages]
    feedback = Feedback(prompt, word.verdict, " ".join(parts), reading)
    if vowel := _charted_vowel(word, advice.sound if advice else None):
        return replace(feedback, vowel=vowel.phone, vowel_heard_at=where_heard(track, vowel))
    return feedback


def judge_attempt(scorer: Scorer, audio: Floats, prompt: Prompt, start: int) -> Feedback:
    """`audio` begins at the stream's sample `start`. The verdicts are those that `score` gives."""
    track, places = scorer.find(audio, prompt.words, start)
    scored = scorer.judge(track, prompt.words, places)
    reading = read_out(scored, scorer.words)
    attempted = [
        word
        for place, word in zip(places, scored.words, strict=True)
        if place and word and not _is_another_word(scorer, track, place, word)
    ]
    if len(attempted) < _LEAST_ATTEMPTED * len(prompt.words):
        what = "sentence" if prompt.is_sentence else "word"
        return Feedback(prompt, "unheard", f"That did not sound like this {what}.")
    if prompt.is_sentence:
        return Feedback(prompt, scored.verdict, reading.message, reading)
    return _of_word(prompt, reading, attempted[0], track)
