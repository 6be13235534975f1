"""Which of the CNN's phones count as a phone of each language.

The CNN keeps apart sounds that a language does not. `ʌ=ə` reads: where a word has ʌ, hearing ə is
as good. A weight after a colon makes it that much less likely.
"""

import functools

import numpy as np

from liveclf.lexicon import phones
from liveclf.units import Floats

# Not an error: allophones, regional accents, and the other language's name for the same sound.
_CORRECT = {
    "en": "p=pʰ t=tʰ k=kʰ eɪ=e oʊ=o ɑ=a ə=ʌ ʌ=ə:.5 ə=ɪ:.5 ɪ=ə:.2 ɔ=ɑ:.6 ɑ=ɔ:.2 "
    "ɔ=o ɝ=ə:.1 ʌ=a:.3 u=y ʊ=ʏ",
    "nl": "r=ɹ ʋ=w ʋ=v:.3 w=ʋ w=u:.3 v=f z=s:.5 e=eɪ o=oʊ ɛi=eɪ:.5 ɛi=aɪ:.5 "
    "ʏ=ə ə=ʏ ə=ɪ:.3 ə=ʌ:.5 ɑ=ʌ u=ʊ ɔ=o:.3 ɛ=æ "
    "ʏ=ʊ:.3 ʏ=ɝ:.3 ø=ɝ:.3 a=æ:.3 ɪ=e:.2 e=ɪ:.2",
}
# Also the same word, though perhaps not well said.
_SAME_WORD = {
    "en": "pʰ=p tʰ=t kʰ=k ɹ=r w=ʋ:.5 æ=a:.5 eɪ=ɛi aʊ=œy:.5",
    "nl": "p=pʰ t=tʰ k=kʰ a=ɑ:.3 ɑ=a:.3 y=u:.2 œy=aʊ:.3 x=h:.2 o=ɔ:.2 ɔ=ɑ:.1",
}
# How often each phone occurs, counted in the training corpora.
_PER_MILLE = {
    "en": "p=8 pʰ=10 b=18 t=53 tʰ=16 d=49 k=15 kʰ=12 ɡ=9 tʃ=6 dʒ=5 f=19 v=20 θ=6 ð=32 s=47 z=28 "
    "ʃ=8 h=22 m=30 n=72 ŋ=10 l=40 ɹ=42 j=7 w=23 i=37 ɪ=65 eɪ=16 ɛ=30 æ=29 ɑ=14 ɔ=14 oʊ=13 ʊ=5 "
    "u=13 ʌ=28 ə=74 ɝ=27 aɪ=18 aʊ=6 ɔɪ=1",
    "nl": "p=16 b=15 t=85 d=45 k=37 f=11 v=23 s=39 z=21 ʃ=1 ʒ=1 x=36 h=21 m=29 n=92 ŋ=6 l=40 r=57 "
    "j=14 w=2 ʋ=18 i=23 ɪ=38 e=28 ɛ=30 a=33 ɑ=38 ɔ=26 o=20 u=12 ə=97 y=9 ʏ=6 ø=3 aʊ=5 ɛi=18 œy=5",
}


@functools.cache
def likeness(tokens: tuple[str, ...], lang: str, *, lenient: bool) -> Floats:
    """A matrix, heard by expected, that turns the CNN's probabilities into the language's."""
    matrix = np.eye(len(tokens))
    for rule in f"{_CORRECT[lang]} {_SAME_WORD[lang] if lenient else ''}".split():
        pair, _, weight = rule.partition(":")
        expected, heard = pair.split("=")
        matrix[tokens.index(heard), tokens.index(expected)] = float(weight or 1)
    return matrix


@functools.cache
def rarity(tokens: tuple[str, ...], lang: str) -> Floats:
    """For each phone, minus the log chance that some sound of the language passes for it."""
    per_mille = phones.table(_PER_MILLE[lang])
    shares = np.array([int(per_mille.get(token, 0)) + 2 for token in tokens]) / 1000
    return np.asarray(-np.log(shares @ likeness(tokens, lang, lenient=True)))
