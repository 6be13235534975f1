"""Which of the models' phones count as a phone of each language, and how rare that makes each."""

import functools

import numpy as np

from liveclf.lexicon import phones
from liveclf.lexicon.language import language
from liveclf.units import Floats


@functools.cache
def likeness(tokens: tuple[str, ...], lang: str, *, lenient: bool) -> Floats:
    """A matrix, heard by expected, that turns a model's probabilities into the language's."""
    matrix = np.eye(len(tokens))
    rules = language(lang).correct.split()
    if lenient:
        rules += language(lang).same_word.split()
    for rule in rules:
        pair, _, weight = rule.partition(":")
        expected, heard = pair.split("=")
        matrix[tokens.index(heard), tokens.index(expected)] = float(weight or 1)
    return matrix


@functools.cache
def rarity(tokens: tuple[str, ...], lang: str) -> Floats:
    """For each phone, minus the log chance that some sound of the language passes for it."""
    per_mille = phones.table(language(lang).per_mille)
    shares = np.array([int(per_mille.get(token, 0)) + 2 for token in tokens]) / 1000
    return np.asarray(-np.log(shares @ likeness(tokens, lang, lenient=True)))
