"""What the Dutch letter model learns from: python -m training.dutch.examples CORPORA WORK"""

import json
import sys
from bisect import bisect
from collections.abc import Iterator
from pathlib import Path

from liveclf.lexicon.letter_model import ALPHABET
from training.dutch import inflect, lexicon
from training.dutch.align import align

_FORM_SHARE = 0.35  # of its word's weight, since a word's forms mostly repeat it
_SMALL_WORD = 8  # letters; the word list has the diminutives of few words


def weighted(corpora: Path) -> Iterator[tuple[lexicon.Entry, float]]:
    """Nothing comes from a word that is left out, and no form is spelt like one."""
    known, real = lexicon.pronunciations(corpora), lexicon.spellings(corpora)
    starts, ends = sorted(real), sorted(word[::-1] for word in real)

    def family(word: str, among: list[str]) -> int:
        return bisect(among, word + "~") - bisect(among, word)

    for spelt, ways in known.items():
        if lexicon.is_left_out(spelt):
            continue
        # A word that begins or ends many others is a common one.
        relatives = family(spelt, starts) + family(spelt[::-1], ends)
        weight = min(1 + relatives, 100) ** 0.35 / len(ways)
        for entry in ((spelt, said) for said in ways):
            yield from ((word, weight) for word in lexicon.as_spelt(entry, real))
            forms = inflect.real_forms(entry, real)
            if len(spelt) <= _SMALL_WORD and (f"{spelt}s" in real or f"{spelt}'s" in real):
                forms.append(inflect.diminutive(entry))
            for form in dict.fromkeys(forms):
                if form[0] not in known and not lexicon.is_left_out(form[0]):
                    for word in lexicon.as_spelt(form, real):
                        yield word, weight * _FORM_SHARE


def main(corpora: Path, work: Path) -> None:
    examples, unaligned = [], []
    for entry, weight in weighted(corpora):
        if {*entry[0]} <= {*ALPHABET} and (aligned := align(entry)):
            examples.append((entry[0], *aligned, weight))
        else:
            unaligned.append(entry)
    work.mkdir(parents=True, exist_ok=True)
    (work / "examples.json").write_text(json.dumps(examples), encoding="utf-8")
    (work / "unaligned.txt").write_text("\n".join(map("\t".join, unaligned)), encoding="utf-8")
    print(f"{len(examples)} examples; {len(unaligned)} more do not fit their spelling")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
