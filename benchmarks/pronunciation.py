"""Figures for the verdicts of `score` and `practice`, with intervals over speakers."""

import argparse
import functools
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from listener import arguments, scorer_without

from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.learn.metrics import auc, resampled, share
from liveclf.lexicon.phones import sounds, stressed_vowel
from liveclf.lexicon.wordlist import Target, load_text
from liveclf.pronunciation.sentence import Scored, ScoredWord

sys.path.insert(0, str(Path(__file__).parents[1]))

from training.corpora import tokens
from training.heads.constructed import PLURAL, other_ending

_LONG_WORD = 5  # letters


class Figures:
    """Each figure's cases, with their speakers."""

    def __init__(self) -> None:
        self._cases = defaultdict(list)

    def add(self, name: str, measure: Callable, clip: LabelledClip, *values) -> None:
        self._cases[name, measure].append((*values, clip.speaker))

    def print(self) -> None:
        for (name, measure), cases in self._cases.items():
            print(f"| {name} | {len(cases)} | {measure(*zip(*cases, strict=True))} |", flush=True)


def correlation(ours, theirs, speakers):
    def weighted(weights: np.ndarray) -> float:
        covariance = np.cov(ours, theirs, aweights=weights)
        return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])

    return resampled(weighted, speakers)


def judge_of(args: argparse.Namespace, clip: LabelledClip, lang: str) -> Callable[..., Scored]:
    """The clip is heard once, and then judged against any text."""
    scorer = scorer_without(args.folds, clip.speaker, lang)
    heard = scorer.hear(clip.audio())
    return lambda text: scorer.judge(heard.track, text, scorer.place(heard, text))


def is_wrong(word: ScoredWord | None) -> bool:
    return word is not None and word.verdict == "wrong"


def _own_prompt(args: argparse.Namespace, clip: LabelledClip, lang: str) -> Scored:
    return judge_of(args, clip, lang)(load_text(clip.text, clip.cells.get("pronunciation"), lang))


def learners(args: argparse.Namespace, add: Callable) -> None:
    """Experts scored each phone from 0 to 2. A word is wrong if a phone scores under 1."""
    for clip in load_clips(args.speech / "learners/clips.csv"):
        scored = _own_prompt(args, clip, "en")
        marks = np.array(clip.cells["phone_scores"].split(), float)
        ends = np.cumsum([len(sounds(target.ways[0])) for target in scored.text])
        for word, its in zip(scored.words, np.split(marks, ends[:-1]), strict=True):
            errors = [phone.error_p for phone in word.phones] if word else [1] * len(its)
            for error_p, mark in zip(errors, its, strict=True):
                add("Learners' phones: correlation", correlation, clip, -error_p, mark)
            add("… words: AUC", auc, clip, its.min() < 1, word.error_p if word else 1)
            if its.min() < 1:
                add("… wrong words called wrong", share, clip, is_wrong(word))
            if its.min() == 2:
                add("… right words called wrong", share, clip, is_wrong(word))
        add("… sentences' accuracy: correlation", correlation, clip, scored.accuracy, marks.mean())


def swaps(args: argparse.Namespace, add: Callable) -> None:
    for clip in load_clips(args.speech / "swaps/clips.csv"):
        (word,) = _own_prompt(args, clip, "en").words
        kind = "with one phone changed" if clip.cells.get("wrong_phone") else "said rightly"
        add(f"Lone English words {kind}: called wrong", share, clip, is_wrong(word))


def dutch(args: argparse.Namespace, add: Callable) -> None:
    for clip in load_clips(args.speech / "dutch-words/clips.csv"):
        (word,) = _own_prompt(args, clip, "nl").words
        add("Lone native Dutch words: called right", share, clip, word and word.verdict == "right")
        add("… called wrong", share, clip, is_wrong(word))


def _changed_prompts(judge: Callable, text: list[Target], add: Callable) -> None:
    """The first long word inside the text gets another ending, and is then left out."""
    inner = (i for i in range(1, len(text) - 1) if len(text[i].word) >= _LONG_WORD)
    if (i := next(inner, None)) is None:
        return
    add("… a word that the text lacks: reported", judge([*text[:i], *text[i + 1 :]]).extra != [])
    if sounds(text[i + 1].ways[0])[0] not in ("s", "z", "ʃ"):  # these would hide the ending
        other = Target(text[i].word, (other_ending(sounds(text[i].ways[0]), PLURAL)[0],))
        scored = judge([*text[:i], other, *text[i + 1 :]])
        add("… an s added or dropped at a word's end: called wrong", is_wrong(scored.words[i]))


def sentences(args: argparse.Namespace, add: Callable) -> None:
    def add_share(clip: LabelledClip, name: str, value: bool) -> None:
        add(name, share, clip, value)

    for name, folder, lang in (("English", "background", "en"), ("Dutch", "dutch", "nl")):
        for clip in load_clips(args.speech / folder / "clips.csv"):
            note = functools.partial(add_share, clip)
            judge = judge_of(args, clip, lang)
            text = load_text(" ".join(tokens(clip.cells["sentence"])), None, lang)
            scored = judge(text)
            for target, word in zip(text, scored.words, strict=True):
                note(f"Read {name}: words called wrong or unspoken", not word or is_wrong(word))
                if word and word.stress and len(set(map(stressed_vowel, target.ways))) == 1:
                    is_right = word.stress.heard == word.stress.expected
                    note(f"… {name} stress heard rightly", is_right)
            note(f"… {name} sentences with an imagined extra word", scored.extra != [])
            if lang == "en":
                _changed_prompts(judge, text, note)


PARTS = {part.__name__: part for part in (learners, swaps, dutch, sentences)}


def main() -> None:
    args = arguments(__doc__, PARTS).parse_args()
    print("| Figure | Cases | Value (95% interval) |\n|---|---|---|")
    for part in args.only:
        figures = Figures()
        PARTS[part](args, figures.add)
        figures.print()


if __name__ == "__main__":
    main()
