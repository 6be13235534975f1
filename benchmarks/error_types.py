"""Recall and false alarms for each typical error.

The errors are constructed: native speakers' words are judged against the prompt for which they
would be that error, as "vet" is for "wet". False alarms are counted on rightly said words that have
the sound in question.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

from listener import scorer_without

from liveclf.learn.clips import load_clips
from liveclf.lexicon.phones import sounds
from liveclf.lexicon.wordlist import Target, load_text
from liveclf.units import RATE

sys.path.insert(0, str(Path(__file__).parents[1]))

from training.heads.constructed import prompts_for

_PER_TYPE = 150
_SPELT_TO_FIT = "be-z-mb knot psi walk hour"  # so that errors tied to a spelling apply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang")
    parser.add_argument("folds", type=Path, help="the folder from training.heads.fit --folds")
    parser.add_argument("tables", type=Path, nargs="+", help="with file, and text or sentence")
    args = parser.parse_args()
    words = []
    for clip in (clip for table in args.tables for clip in load_clips(table)):
        scorer = scorer_without(args.folds, clip.speaker, args.lang)
        audio = clip.audio()
        text = load_text(clip.text or clip.cells["sentence"], None, args.lang)
        for target, word in zip(text, scorer.score(audio, text).words, strict=True):
            if word and len(text) == 1:
                words.append((scorer, audio, target))
            elif word and word.end - word.start > 0.35:  # slow enough to stand alone
                words.append((scorer, audio[int(word.start * RATE) : int(word.end * RATE)], target))
    caught, named, alarms = defaultdict(list), defaultdict(list), defaultdict(list)
    for scorer, audio, target in words:
        said, (own,) = sounds(target.ways[0]), scorer.score(audio, [target]).words
        for error in scorer.words.errors:
            if (
                own
                and error.fits(target.word)
                and any(expected in said for expected, _ in error.changes)
            ):
                alarms[error.name].append(own.error == error.name)
            for prompt, _ in prompts_for(error, said):
                if len(caught[error.name]) < _PER_TYPE:
                    (word,) = scorer.score(audio, [Target(_SPELT_TO_FIT, (prompt,))]).words
                    caught[error.name].append(bool(word and word.error))
                    named[error.name].append(bool(word and word.error == error.name))

    def share(values: list[bool]) -> str:
        return f"{sum(values) / len(values):.2f} ({len(values)})" if values else "no cases"

    print(
        "| Error | Called wrong (cases) | Also named rightly | False alarms (cases) "
        "|\n|---|---|---|---|"
    )
    for name in dict.fromkeys(error.name for error in scorer.words.errors):
        print(
            f"| `{name}` | {share(caught[name])} | {share(named[name]).partition(' (')[0]} | "
            f"{share(alarms[name])} |"
        )


if __name__ == "__main__":
    main()
