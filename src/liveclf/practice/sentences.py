"""What to tell a learner about a sentence, word by word. The drill and `score` both use it."""

from collections.abc import Sequence
from dataclasses import dataclass

from liveclf.events import Verdict, Word
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.practice.advice import Advice, advise
from liveclf.practice.wording import listed


@dataclass(frozen=True)
class ReadWord:
    target: Target
    result: Word | None
    """None if it was not spoken."""
    advice: Advice | None


@dataclass(frozen=True)
class Reading:
    words: tuple[ReadWord, ...]

    def _named(self, verdict: Verdict | None) -> list[str]:
        """None stands for the words that were not spoken."""
        return [
            f'"{word.target.word}"'
            for word in self.words
            if (word.result.verdict if word.result else None) == verdict
        ]

    @property
    def verdict(self) -> Verdict:
        if self._named("wrong") or self._named(None):
            return "wrong"
        return "unsure" if self._named("unsure") else "right"

    @property
    def advice(self) -> list[Advice]:
        """What matters most comes first."""
        ranked = [
            (word.result.verdict == "wrong", word.result.error_p, word.advice)
            for word in self.words
            if word.result and word.advice
        ]
        return [row[2] for row in sorted(ranked, key=lambda row: row[:2], reverse=True)]

    @property
    def message(self) -> str:
        """It names every word that decided the verdict."""
        groups = {
            "Wrong": self._named("wrong"),
            "Not heard": self._named(None),
            "Unsure": self._named("unsure"),
        }
        parts = [f"{title}: {listed(words)}." for title, words in groups.items() if words]
        return " ".join(parts) or "Right."


def read_out(text: Sequence[Target], results: Sequence[Word | None], words: WordList) -> Reading:
    """`words` gives the language and its typical errors."""
    pairs = zip(text, results, strict=True)
    return Reading(
        tuple(
            ReadWord(target, word, advise(word, words) if word else None) for target, word in pairs
        )
    )
