"""Say what went wrong in a word, by its letters and by words that the learner knows."""

import functools
from dataclasses import dataclass

from liveclf.events import Added, Word
from liveclf.lexicon.phones import Pronunciation, plain
from liveclf.lexicon.spelling import normalise, pronounce
from liveclf.lexicon.wordlist import WordList
from liveclf.practice.course import paired_words
from liveclf.practice.guide import guide, read_data
from liveclf.practice.letters import Span, letters_of, silent_letter
from liveclf.practice.wording import outcome

_ADDED_TIP = "Go straight from sound to sound, and stop cleanly at the end."


@dataclass(frozen=True)
class Advice:
    word: str
    letters: tuple[Span, ...]
    """Those that went wrong or are in doubt."""
    sound: str | None
    """The phone that the message is about, or None if it is about a sound that was added."""
    message: str
    tip: str


@functools.cache
def articulation() -> dict[str, str]:
    return read_data("articulation")


@functools.cache
def _everyday_words(lang: str) -> dict[Pronunciation, str]:
    words = [*guide(lang).everyday_words.split(), *paired_words(lang)]
    known = pronounce(words, lang)
    return {plain(way): word for word in reversed(words) for way in known[word][:1]}


def _said(word: Word) -> Pronunciation:
    heard = [phone.heard for phone in word.phones]
    for added in reversed(word.added):
        heard.insert(added.before, added.phone)
    return plain(filter(None, heard))


def _sounded_like(word: Word, words: WordList) -> str | None:
    """The other word that was heard, if the learner is likely to know it."""
    said = _said(word)
    if said == plain(phone.phone for phone in word.phones):
        return None
    listed = (target.word for target in words.targets if said in map(plain, target.ways))
    other = next(listed, None) or _everyday_words(words.lang).get(said)
    return other if other and normalise(other) != normalise(word.word) else None


def _culprit(word: Word) -> int | Added:
    """The index of the phone that is most to blame, or the sound that was added."""
    by_doubt = sorted(range(len(word.phones)), key=lambda i: -(word.phones[i].error_p or 0))
    worst = by_doubt[0]
    changed = [i for i in by_doubt if word.phones[i].heard != word.phones[i].phone]
    if worst not in changed and word.added:
        return min(word.added, key=lambda added: abs(added.before - 0.5 - worst))
    return changed[0] if changed else worst


def _typical_tip(
    word: Word, words: WordList, change: tuple[str, Pronunciation] | None = None
) -> str | None:
    """That of the error that was named, or else of one that makes this change."""
    fitting = [error for error in words.errors if error.fits(word.word)]
    named = [error for error in fitting if error.name == word.error]
    alike = [error for error in fitting if change in error.changes]
    return next((error.tip for error in named + alike), None)


class _Wording:
    """The sentences about one word. An unsure verdict is never worded as a fact."""

    def __init__(self, word: Word, words: WordList) -> None:
        self._word = word
        self._words = words
        self._guide = guide(words.lang)
        self._is_sure = word.verdict == "wrong"
        sounded = "sounded" if self._is_sure else "may have sounded"
        self._was = "was" if self._is_sure else "may have been"
        self._spans = letters_of(word.word, tuple(p.phone for p in word.phones), words.lang)
        other = _sounded_like(word, words)
        self._likeness = other and f'Your "{word.word}" {sounded} like "{other}".'

    def _letters(self, span: Span) -> str:
        return self._word.word[slice(*span)].lower()

    def _marked(self, main: Span) -> tuple[Span, ...]:
        pairs = zip(self._word.phones, self._spans, strict=True)
        return tuple(sorted({main, *(span for phone, span in pairs if phone.heard != phone.phone)}))

    def of_phone(self, index: int) -> Advice:
        word = self._word
        expected = word.phones[index].phone
        heard = word.phones[index].heard or ""
        letters = self._letters(self._spans[index])
        manner = self._guide.manner(expected, letters, word.word)
        if self._likeness and heard != expected:
            message = f'{self._likeness} Say the "{letters}" {manner}.'
        else:
            what = outcome(expected, heard, self._guide, self._is_sure, word.word)
            message = f'The "{letters}" {what}. Say it {manner}.'
        tip = _typical_tip(word, self._words, (expected, (heard,) if heard else ()))
        marked = self._marked(self._spans[index])
        return Advice(word.word, marked, expected, message, tip or articulation()[expected])

    def of_added(self, added: Added) -> Advice:
        word = self._word
        span = silent_letter(word.word, self._spans, added.before, added.phone, self._words.lang)
        if span:
            message = f'The "{self._letters(span)}" {self._was} spoken, but it is silent here.'
        else:
            span = self._spans[max(0, added.before - 1)]
            place = f'{"after" if added.before else "before"} the "{self._letters(span)}"'
            sound = self._guide.phrase(added.phone, word.word)
            message = f"There {self._was} an extra sound {place}, like {sound}."
        if self._likeness:
            message = f"{self._likeness} {message}"
        tip = _typical_tip(word, self._words) or _ADDED_TIP
        return Advice(word.word, self._marked(span), None, message, tip)


def advise(word: Word, words: WordList) -> Advice | None:
    """None for a word that was right. `words` gives the language and its typical errors."""
    if word.verdict == "right":
        return None
    wording = _Wording(word, words)
    culprit = _culprit(word)
    return wording.of_added(culprit) if isinstance(culprit, Added) else wording.of_phone(culprit)
