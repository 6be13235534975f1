"""How often Dutch words that the letter model never saw are said right, beside espeak-ng.

python -m benchmarks.dutch CORPORA [--errors]

CORPORA holds ipa-dict/data/nl.txt and opentaal/dutch (see docs/word-lists.md). A word is right if
its vowels, and which of them has the stress, are as in one of the lexicon's entries for it.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from wordfreq import top_n_list

from liveclf.lexicon import spelling
from liveclf.lexicon.language import language
from liveclf.lexicon.letter_model import letter_model
from liveclf.lexicon.phones import VOWELS, sounds, stressed_vowel
from training.dutch import inflect, lexicon
from training.dutch.examples import weighted

EVERYDAY = 10_000  # the most frequent word forms
Ways = dict[str, list[str]]


def vowels_and_stress(way: Sequence[str]) -> tuple:
    said = sounds(way)
    vowels = [i for i, phone in enumerate(said) if phone in VOWELS]
    stressed = stressed_vowel(tuple(way))
    return [said[i] for i in vowels], len(vowels) == 1 or [i == stressed for i in vowels]


def split(corpora: Path) -> tuple[Ways, Ways, Ways]:
    """The words that the model learnt from, the tenth that it did not, and that tenth's forms.

    The lexicon has few inflected forms, so theirs are its entries with the endings put on by rule.
    """
    known, real = lexicon.pronunciations(corpora), lexicon.spellings(corpora)
    seen = {entry[0] for entry, _ in weighted(corpora)}
    learnt, unseen, forms = {}, {}, {}
    for entry in ((spelt, said) for spelt, ways in known.items() for said in ways):
        is_left_out = lexicon.is_left_out(entry[0])
        for word, said in lexicon.as_spelt(entry, real):
            (unseen if is_left_out else learnt).setdefault(word, []).append(said)
        for form in inflect.real_forms(entry, real) if is_left_out else ():
            for word, said in lexicon.as_spelt(form, real):
                if form[0] not in known and word not in seen:
                    forms.setdefault(word, []).append(said)
    return learnt, unseen, forms


def by_espeak(word: str) -> list[list[str]]:
    try:
        return [spelling.by_rule(word, language("nl").voice)]
    except ValueError:
        return [[]]


def report(name: str, truth: Ways, show_errors: bool = False) -> None:
    """The words that nl.toml spells out get no help from it here."""
    read = letter_model(language("nl").letter_model).read(truth)
    first = either = espeak = every_phone = seconds = 0
    for word, ways in truth.items():
        right = [vowels_and_stress(way.split()) for way in ways]
        ours = read.get(word) or by_espeak(word)
        hits = [vowels_and_stress(way) in right for way in ours]
        first += hits[0]
        either += any(hits)
        seconds += len(ours) > 1
        every_phone += hits[0] and sounds(ours[0]) in [sounds(way.split()) for way in ways]
        espeak += vowels_and_stress(by_espeak(word)[0]) in right
        if show_errors and not hits[0]:
            print(" ", word, *("".join(way) for way in ours), "for", ways[0].replace(" ", ""))
    shares = (f"{n / len(truth):.1%}" for n in (first, either, seconds, every_phone, espeak))
    print(f"| {name} | {len(truth)} | {' | '.join(shares)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the wrong everyday words")
    options = parser.parse_args()
    learnt, unseen, forms = split(options.corpora)
    common = set(top_n_list("nl", EVERYDAY))

    def everyday(words: Ways) -> Ways:
        return {word: ways for word, ways in words.items() if word in common}

    print("| Words | Count | First way | Either way | Given two | Every phone | espeak-ng |")
    print("|---|---|---|---|---|---|---|")
    report("Unseen everyday words and forms", everyday(unseen | forms), options.errors)
    report("Of those, the lexicon's own entries", everyday(unseen))
    report("Of those, inflected forms", everyday(forms))
    report("Unseen diminutives", {w: forms[w] for w in forms if w.endswith(("je", "jes"))})
    report("All unseen entries", unseen)
    report("Everyday entries that it learnt from", everyday(learnt), options.errors)


if __name__ == "__main__":
    main()
