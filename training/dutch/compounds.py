"""Write the Dutch compounds that liveclf ships: `python -m training.dutch.compounds CORPORA FILE`.

Each line holds the two parts of one word of the Instituut voor de Nederlandse Taal's lexicon.
"""

import gzip
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from training.dutch.lexicon import spelt_words

_SHORTEST_PART = 3  # letters
# These stand beside any word: "voor school" is said far more often than "voorschool".
_LOOSE = set(
    """aan achter alle als ander beneden bij binnen boven buiten daar dan dat deze die dit door
    drie een eens end ende eren geen hem hen het hier hoe ing langs maar mede mee men met mij mijn
    naar neer niet nog onder ons ook over rond samen ten ter tegen terug toe tot tussen twee uit
    van veel ver vier voor waar was wat weer weg wel zelf zijn zonder""".split()
)


def compounds(words: Collection[str]) -> Iterator[str]:
    """The first part may end in a linking s, as in "dorps straat"."""

    def is_part(text: str) -> bool:
        return len(text) >= _SHORTEST_PART and text in words and text not in _LOOSE

    for word in sorted(words):
        for at in range(len(word)):
            first, second = word[:at], word[at:]
            if is_part(second) and (is_part(first) or is_part(first.removesuffix("s"))):
                yield f"{first} {second}"


def main(corpora: Path, out: Path) -> None:
    lines = "".join(f"{line}\n" for line in compounds(spelt_words(corpora)))
    out.write_bytes(gzip.compress(lines.encode(), mtime=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
