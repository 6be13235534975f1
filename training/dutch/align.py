"""Share a word's phones out among its letters."""

from liveclf.lexicon.letter_model import without_accents
from liveclf.lexicon.phones import STRESS, VOWELS
from training.dutch.lexicon import Entry

# What each letter may say, with + between two phones. Any letter may also be silent.
_SAYS = {
    "a": "a+j a ɑ+j ɑ aʊ ə ɛi ɛ e ɔ o",
    "b": "b p",
    "c": "k+s k s x t+ʃ ʃ ʒ z",
    "d": "d t",
    "e": "e+j e ɛi ɛ ə ø i ɪ ɑ œy ʏ u j",
    "f": "f v",
    "g": "x ŋ k ʒ ʃ d+ʒ t+ʃ j f",
    "h": "h",
    "i": "i+j i ɪ ɛi ə ɑ+j j ɛ ʏ ɑ a",
    "j": "j ʒ ʃ d+ʒ",
    "k": "k",
    "l": "l j ə+l",
    "m": "m",
    "n": "n+j n ŋ m",
    "o": "o+ʋ u+ʋ o ɔ u aʊ ə ʏ ø ɑ ʋ œy",
    "p": "p b f",
    "q": "k",
    "r": "r",
    "s": "s z ʃ ʒ",
    "t": "t+s t+ʃ t d s ʃ",
    "u": "y+ʋ u+ʋ j+u+ʋ y ʏ œy u ə ʋ w j+u ø ɑ ɔ ɪ",
    "v": "v f",
    "w": "ʋ w",
    "x": "k+s k+z k+ʃ s z",
    "y": "i+j i ɪ j ɑ+j ɛi ə",
    "z": "z s t+s d+z ʒ ʃ",
}
_CHOICES = {
    letter: [*(tuple(says.split("+")) for says in text.split()), ()]
    for letter, text in _SAYS.items()
}
# A glide that is not written, as in duwen or koeien, falls to the vowel letter that follows it.
for _letter in "aeiou":
    _CHOICES[_letter] += [("j", "ə"), ("ʋ", "ə"), ("j", "ɪ"), ("j", "ɛ")]


def _share(letters: str, sounds: tuple[str, ...]) -> list[tuple[str, ...]] | None:
    """A letter with its own sound, as the j of tj, is not left silent."""
    if not letters:
        return None if sounds else []
    for says in _CHOICES.get(letters[0], [()]):
        steals = len(says) == 2 and says[1] == {"w": "ʋ"}.get(letters[1:2], letters[1:2])
        if sounds[: len(says)] == says and not steals:
            rest = _share(letters[1:], sounds[len(says) :])
            if rest is not None:
                return [says, *rest]
    return None


def align(entry: Entry) -> tuple[list[str], int] | None:
    """Each letter's phones, and the letter with the stress. None for a slip or an abbreviation."""
    spelt, said = entry
    marked = said.split()
    sounds = tuple(phone for phone in marked if phone != STRESS)
    shares = _share(without_accents(spelt), sounds)
    if not shares:
        return None
    letter_of = [i for i, says in enumerate(shares) for _ in says]
    vowels = [i for i in range(marked.index(STRESS), len(sounds)) if sounds[i] in VOWELS]
    return ([" ".join(says) for says in shares], letter_of[vowels[0]]) if vowels else None
