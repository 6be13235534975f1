"""Say a word from its spelling, with a small network that gives each letter its phones."""

import functools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from liveclf.lexicon import phones
from liveclf.storage.shipped import shipped
from liveclf.units import Floats

ALPHABET = " 'abcdefghijklmnopqrstuvwxyzçèéêëïöü"
"""The space stands for what lies outside the word."""
RUN_LENGTHS = (3, 4, 5, 6)
LAYERS = 2
_SECOND_CHOICE = np.log(0.2)  # another reading at least a fifth as likely is given too

Codes = NDArray[np.int64]


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _in_alphabet(word: str) -> str:
    """Other accents only add emphasis, as in vóór."""
    return "".join(c if c in ALPHABET else without_accents(c) for c in word)


def letter_codes(words: Sequence[str]) -> Codes:
    """Word by letter. The words are of one length."""
    return np.array([[ALPHABET.index(c) for c in word] for word in words], np.int64)


def run_codes(letters: Codes) -> Codes:
    """Word by letter by run length: a number for each run of letters around each letter."""
    reach = max(RUN_LENGTHS) // 2
    padded = np.pad(letters, ((0, 0), (reach, reach))) + 1
    runs = np.zeros((*letters.shape, len(RUN_LENGTHS)), np.int64)
    for kind, length in enumerate(RUN_LENGTHS):
        first = reach - (length - 1) // 2
        for at in range(first, first + length):
            runs[..., kind] *= len(ALPHABET) + 1
            runs[..., kind] += padded[:, at : at + letters.shape[1]]
    return runs


def run_rows(letters: Codes, known: Codes) -> Codes:
    """Each run's place among the sorted `known` ones. Any other gets place 0."""
    runs = run_codes(letters)
    places = np.searchsorted(known, runs) % len(known)
    return np.where(known[places] == runs, places, 0)


def _log_softmax(scores: Floats) -> Floats:
    scores = scores - scores.max(-1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(-1, keepdims=True)))


class LetterModel:
    def __init__(self, arrays: dict[str, NDArray[np.generic]]) -> None:
        """A matrix is stored in 8 bits, with a scale for each row."""
        self._tags = [str(tag).split() for tag in arrays["tags"]]
        self._vowels = np.array(
            [next((phone for phone in tag if phone in phones.VOWELS), "") for tag in self._tags]
        )
        self._known_runs = arrays["known_runs"].astype(np.int64)
        self._weights = {
            name: arrays[name].astype(np.float32)
            * arrays.get(f"{name}.scale", np.ones(1)).astype(np.float32)
            for name in arrays
            if name.startswith(("letters", "runs", "blocks", "out")) and "scale" not in name
        }

    def _lstm(self, inputs: Floats, name: str) -> Floats:
        """Letter by word by feature, in and out."""
        driven = inputs @ self._weights[f"blocks.weight_ih_{name}"].T
        driven += self._weights[f"blocks.bias_ih_{name}"] + self._weights[f"blocks.bias_hh_{name}"]
        recurrent = self._weights[f"blocks.weight_hh_{name}"].T
        hidden = cell = np.zeros((inputs.shape[1], len(recurrent)), np.float32)
        outputs = []
        for step in driven:
            gates = np.split(step + hidden @ recurrent, 4, -1)
            admit, keep, show = (0.5 + 0.5 * np.tanh(0.5 * gates[i]) for i in (0, 1, 3))
            cell = keep * cell + admit * np.tanh(gates[2])
            hidden = show * np.tanh(cell)
            outputs.append(hidden)
        return np.stack(outputs)

    def scores(self, words: Sequence[str]) -> Floats:
        """Word by letter by output: each tag without stress, each with it, and stress itself."""
        letters = letter_codes(words)
        runs = self._weights["runs.weight"][run_rows(letters, self._known_runs)].sum(-2)
        features = np.concatenate([self._weights["letters.weight"][letters], runs], -1)
        features = features.swapaxes(0, 1)
        for layer in range(LAYERS):
            forwards = self._lstm(features, f"l{layer}")
            backwards = self._lstm(features[::-1], f"l{layer}_reverse")[::-1]
            features = np.concatenate([forwards, backwards], -1)
        scores = features @ self._weights["out.weight"].T + self._weights["out.bias"]
        return np.asarray(scores.swapaxes(0, 1))

    def _marked(self, tags: Iterable[int], stressed: int) -> list[str]:
        """A schwa is never marked, even as the only vowel of de."""
        marked = []
        for letter, tag in enumerate(tags):
            for phone in self._tags[tag]:
                if letter == stressed and phone in phones.VOWELS and phone != "ə":
                    marked.append(phones.STRESS)
                marked.append(phone)
        return marked

    def _readings(self, scores: Floats) -> Iterator[list[str]]:
        """The best one, and a close second that differs in its stress or in one vowel."""
        weak, strong = map(_log_softmax, np.split(scores[:, :-1], 2, -1))  # letter by tag
        strong[:, self._vowels == ""] = -np.inf
        stress = scores[:, -1] + strong.max(-1) - weak.max(-1)
        best, second = np.argsort(-stress)[:2]

        def with_stress_on(letter: int) -> Floats:
            return np.where(np.arange(len(weak))[:, None] == letter, strong, weak)

        chances = with_stress_on(best)
        tags = chances.argmax(-1)
        yield self._marked(tags, best)
        chances -= chances.max(-1, keepdims=True)
        chances[self._vowels[tags][:, None] == self._vowels] = -np.inf
        chances[self._vowels[tags] == ""] = -np.inf  # the second o of scooter stays silent
        if stress[second] - stress[best] > max(chances.max(), _SECOND_CHOICE):
            yield self._marked(with_stress_on(second).argmax(-1), second)
        elif chances.max() > _SECOND_CHOICE:
            letter, tag = np.unravel_index(chances.argmax(), chances.shape)
            tags[letter] = tag
            yield self._marked(tags, best)

    def common_share(self, word: str) -> float:
        """How much of its spelling, in runs of four letters, is common in the language."""
        text = _in_alphabet(word)
        if not text or not {*text} <= {*ALPHABET}:
            return 0.0
        rows = run_rows(letter_codes([text]), self._known_runs)
        return float((rows[0, :, RUN_LENGTHS.index(4)] > 0).mean())

    def read(self, words: Iterable[str]) -> dict[str, list[list[str]]]:
        """Stress-marked phones. Left out are single letters, abbreviations and foreign letters."""
        spelt = {word: _in_alphabet(word) for word in words}
        readable = [
            word
            for word, text in spelt.items()
            if len(text) > 1
            and {*text} <= {*ALPHABET[1:]}
            and {*without_accents(text)} & {*"aeiouy"}
        ]
        readable.sort(key=lambda word: len(spelt[word]))
        found = {}
        for _, group in groupby(readable, lambda word: len(spelt[word])):
            batch = list(group)
            for word, scores in zip(batch, self.scores([spelt[w] for w in batch]), strict=True):
                found[word] = list(self._readings(scores))
        return found


@functools.cache
def letter_model(file: str) -> LetterModel:
    with np.load(shipped() / file) as arrays:
        return LetterModel(dict(arrays))
