"""Where the words and phones of a clip's text lie. liveclf stands in for the papers' aligners."""

from collections.abc import Iterator, Sequence

from liveclf.acoustic.model import Model
from liveclf.events import Phone, Word
from liveclf.learn.clips import LabelledClip
from liveclf.learn.predict import prompt_of
from liveclf.lexicon.wordlist import WordList
from liveclf.scorer import Scorer


def align(
    model: Model, words: WordList, clips: Sequence[LabelledClip]
) -> Iterator[list[Word | None]]:
    """Each clip's words. None is a word that was not found."""
    scorer = Scorer(words, model)
    for clip in clips:
        yield scorer.score(clip.audio(), prompt_of(clip, words, model)).words if clip.text else []


def timed_phones(words: Sequence[Word | None]) -> list[tuple[str, float, float]]:
    phones: list[Phone] = [phone for word in words if word for phone in word.phones]
    return [(p.phone, p.start, p.end) for p in phones if p.start is not None and p.end is not None]
