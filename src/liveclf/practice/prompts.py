"""What the learner is asked to say: a word, or a sentence that is judged word by word."""

from dataclasses import dataclass, replace
from pathlib import Path

from liveclf.errors import UsageError
from liveclf.lexicon import phones
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.typical_errors import slips
from liveclf.lexicon.wordlist import Learned, Target, WordList, load_text, spell

MAX_LETTERS = 140
"""In a sentence: what two rows of the screen hold."""


@dataclass(frozen=True)
class Prompt:
    text: str
    words: tuple[Target, ...]
    recording: Path | None = None
    """A model to imitate."""

    @property
    def is_sentence(self) -> bool:
        return len(self.words) > 1


def text_prompt(text: str, lang: str, learned: Learned | None = None) -> Prompt:
    """Its words are those that `score` would judge."""
    text = " ".join(text.split())
    if len(text) > MAX_LETTERS:
        raise UsageError(f"{text[:40]!r}… is over {MAX_LETTERS} characters. Split it.")
    return Prompt(text, tuple(load_text(text, None, lang, learned)))


def listed_prompt(target: Target, lang: str, learned: Learned | None = None) -> Prompt:
    """A phrase stays whole if a lab's model learnt it so, or its pronunciation has no | in it."""
    whole = Prompt(target.word, (target,), target.recording)
    count = len(target.word.split())
    if count == 1 or normalise(target.word) in (learned or {}):
        return whole
    if not target.pronunciation:
        words = load_text(target.word, None, lang, learned)
    else:
        ways = [phones.words_of(way) for way in target.ways]
        if any(len(way) != count for way in ways):
            return whole
        by_word = zip(target.word.split(), zip(*ways, strict=True), strict=True)
        words = [Target(word, tuple(dict.fromkeys(its))) for word, its in by_word]
    return replace(whole, words=tuple(replace(word, error=target.error) for word in words))


def partners(words: WordList) -> dict[str, Target]:
    """Each word's minimal pair: the one its row names, or a listed word one typical error away."""
    listed = {target.word: target for target in words.targets}
    named = [target.pair for target in words.targets if target.pair and target.pair not in listed]
    known = listed | {target.word: target for target in spell(list(map(Target, named)), words.lang)}
    by_sound = {phones.plain(way): target for target in words.targets for way in target.ways}
    pairs = {target.word: known[target.pair] for target in words.targets if target.pair}
    for target in words.targets:
        for _, said in slips(target.word, target.ways[0], words.errors):
            if (other := by_sound.get(phones.plain(said), target)) is not target:
                pairs.setdefault(target.word, other)
                pairs.setdefault(other.word, target)
    return pairs
