"""What to tell a learner about a word or sentence. The drill and `score` both use it."""

from collections.abc import Iterator
from dataclasses import dataclass

from liveclf.events import Verdict
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.practice.advice import Advice, advise
from liveclf.practice.letters import bracketed
from liveclf.practice.syllables import stressed
from liveclf.practice.wording import counted, some
from liveclf.pronunciation.sentence import Between, Scored, ScoredWord

_STRESS_TIP = "Make the part in capitals longer and louder, and the rest short and light."
_SKIPPED_TIP = "Say every word, the small ones too."
_EXTRA_TIP = "Read the sentence through first, then say it in one go."


@dataclass(frozen=True)
class ReadWord:
    target: Target
    result: ScoredWord | None
    """None if it was not spoken."""
    advice: Advice | None = None
    stress: str | None = None
    """As in WIN-dow, for a spoken word of several syllables."""
    stress_heard: str | None = None
    """The same, or None if it could not be told."""

    @property
    def marked(self) -> str:
        return bracketed(self.target.word, self.advice.letters if self.advice else ())

    @property
    def explained(self) -> str:
        """Its advice, with the word named once."""
        message = self.advice.message if self.advice else ""
        is_named = message.startswith(f'Your "{self.target.word}"')
        return message if is_named else f'In "{self.target.word}": {message}'

    @property
    def stress_message(self) -> str | None:
        """Only if the stress fell elsewhere. That is no part of the verdict."""
        if self.stress_heard in (None, self.stress):
            return None
        return f'The stress sounded like "{self.stress_heard}". Say "{self.stress}".'


@dataclass(frozen=True)
class Reading:
    scored: Scored
    words: tuple[ReadWord, ...]

    def _with(self, verdict: Verdict | None) -> list[ReadWord]:
        """None stands for the words that were not spoken."""
        return [w for w in self.words if (w.result.verdict if w.result else None) == verdict]

    def as_spoken(self) -> Iterator[tuple[Between | None, Between | None, ReadWord]]:
        """Each word, after the extra speech and the pause that came before it, if any."""
        extra = {between.before: between for between in self.scored.extra}
        pauses = {between.before: between for between in self.scored.pauses}
        for index, word in enumerate(self.words):
            yield extra.get(index), pauses.get(index), word

    @property
    def faulty(self) -> list[ReadWord]:
        """The words with advice. What matters most comes first."""

        def doubt(word: ReadWord) -> float:
            return -word.result.error_p if word.result else 0

        return sorted(self._with("wrong"), key=doubt) + sorted(self._with("unsure"), key=doubt)

    @property
    def stress_messages(self) -> list[str]:
        return [word.stress_message for word in self.words if word.stress_message]

    @property
    def message(self) -> str:
        """It names what decided the verdict."""
        groups = {
            "Wrong:": self._with("wrong"),
            "Not heard:": self._with(None),
            "Extra speech before": [self.words[extra.before] for extra in self.scored.extra],
            "Unsure:": self._with("unsure"),
        }
        parts = [
            f"{title} {some([word.target.word for word in words])}."
            for title, words in groups.items()
            if words
        ]
        return " ".join(parts) or ("The sounds were right." if self.stress_messages else "Right.")

    @property
    def tip(self) -> str | None:
        """For the first piece of advice, or else for what else was amiss."""
        tips = [word.advice.tip for word in self.faulty if word.advice]
        if self._with(None):
            tips.append(_SKIPPED_TIP)
        if self.scored.extra:
            tips.append(_EXTRA_TIP)
        if self.stress_messages:
            tips.append(_STRESS_TIP)
        return next(iter(tips), None)

    def figures(self) -> Iterator[str]:
        """Of the whole."""
        scored = self.scored
        yield f"Accuracy {scored.accuracy:.0%}"
        yield f"{len(scored.spoken)} of {len(self.words)} words said"
        if scored.syllables_per_s is not None:
            yield f"{scored.syllables_per_s:.1f} syllables a second"
        yield counted(len(scored.pauses), "pause") if scored.pauses else "no pauses"


def _read_word(target: Target, word: ScoredWord | None, words: WordList) -> ReadWord:
    if not word:
        return ReadWord(target, None)
    phones = tuple(phone.phone for phone in word.phones)
    syllables = (word.stress.expected, word.stress.heard) if word.stress else (None, None)
    expected, heard = (
        None if syllable is None else stressed(target.word, phones, syllable, words.lang)
        for syllable in syllables
    )
    return ReadWord(target, word, advise(word, words), expected, heard)


def read_out(scored: Scored, words: WordList) -> Reading:
    """`words` gives the language and its typical errors."""
    pairs = zip(scored.text, scored.words, strict=True)
    return Reading(scored, tuple(_read_word(target, word, words) for target, word in pairs))
