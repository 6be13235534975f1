"""What there is to practise: a language's lessons, from `courses/`, or the user's own list."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from liveclf.errors import UsageError
from liveclf.lexicon.wordlist import Learned, WordList
from liveclf.practice.guide import read_data
from liveclf.practice.prompts import Prompt, listed_prompt, partners, text_prompt

_PAIRS_IN_A_ROUND = 2


@dataclass(frozen=True)
class Lesson:
    """`courses/en.toml` explains each field."""

    name: str
    title: str
    sounds: tuple[str, ...]
    pairs: tuple[tuple[str, ...], ...]
    sentences: tuple[str, ...]

    @property
    def texts(self) -> list[str]:
        """In teaching order: a few pairs, then a sentence, and so on."""
        texts: list[str] = []
        sentences = list(self.sentences)
        for number, pair in enumerate(self.pairs, 1):
            texts += pair
            if sentences and number % _PAIRS_IN_A_ROUND == 0:
                texts.append(sentences.pop(0))
        return texts + sentences


@dataclass(frozen=True)
class Course:
    prompts: Mapping[str, Prompt]
    """By their text."""
    partners: Mapping[str, Prompt] = field(default_factory=dict)
    """The minimal pair that follows a prompt."""
    lessons: tuple[Lesson, ...] = ()
    first_words: tuple[str, ...] = ()
    """They show a new learner's weak sounds."""

    def lesson_of(self, prompt: Prompt) -> Lesson | None:
        return next((lesson for lesson in self.lessons if prompt.text in lesson.texts), None)


@functools.cache
def lessons(lang: str) -> tuple[Lesson, ...]:
    return tuple(
        Lesson(
            entry["name"],
            entry["title"],
            tuple(entry["sounds"].split()),
            tuple(tuple(pair.split("/")) for pair in entry["pairs"].split()),
            tuple(entry["sentences"]),
        )
        for entry in read_data(f"courses/{lang}")["lessons"]
    )


def paired_words(lang: str) -> list[str]:
    return [word for lesson in lessons(lang) for pair in lesson.pairs for word in pair]


def lesson_for(sound: str, lang: str) -> Lesson | None:
    return next((lesson for lesson in lessons(lang) if sound in lesson.sounds), None)


def shipped_course(lang: str, only: str | None = None) -> Course:
    """The whole course, or `only` the lesson of that name."""
    chosen = lessons(lang)
    first_words = tuple(read_data(f"courses/{lang}")["first_words"].split())
    if only is not None:
        chosen = tuple(lesson for lesson in chosen if lesson.name == only.strip().lower())
        first_words = ()
        if not chosen:
            names = ", ".join(lesson.name for lesson in lessons(lang))
            raise UsageError(f"There is no lesson {only!r} for --lang {lang}. Use one of {names}.")
    texts = [*(text for lesson in chosen for text in lesson.texts), *first_words]
    prompts = {text: text_prompt(text, lang) for text in texts}
    pairs = [pair for lesson in chosen for pair in lesson.pairs]
    others = {word: prompts[other] for pair in pairs for word, other in (pair, pair[::-1])}
    return Course(prompts, others, chosen, first_words)


def own_course(
    words: WordList, sentences: Sequence[Prompt] = (), learned: Learned | None = None
) -> Course:
    listed = [listed_prompt(target, words.lang, learned) for target in words.targets]
    others = {
        word: listed_prompt(other, words.lang, learned) for word, other in partners(words).items()
    }
    return Course({prompt.text: prompt for prompt in (*listed, *sentences)}, others)
