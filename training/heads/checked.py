"""Fit the checker's confidence, on the windows that the CNN's confidence sends to it."""

from dataclasses import replace

from liveclf.acoustic.heads import Head
from liveclf.lexicon.wordlist import WordList
from liveclf.pipeline import Pipeline
from liveclf.spotting.checked import CheckedRater
from liveclf.spotting.schedule import WorthChecking
from liveclf.stretch import Steps
from training.heads.fitting import Sources
from training.heads.hits import Notes, fit_hits, labelled_hits
from training.heads.samples import CHECKER

_NEVER = 9  # as the probability that a word needs, so that not even a sure one is reported


def _noting(pipeline: Pipeline, notes: Notes) -> Steps:
    class Noter(CheckedRater):
        def _probability(self, candidate):
            return 1.0  # so that the decoder is asked about every candidate

        def _is_plain(self, likely):
            return False

        def rate(self, track, request):
            for candidate in self.candidates(track, request):
                notes.append((track, candidate.found, candidate.measures))
            return []

    checked = Noter(pipeline.model.checker, pipeline.steps.patterns)
    # As for a short list, so that the head also meets the faintest suspects.
    lowest = WorthChecking.of(WordList.of((), pipeline.words.lang))
    return replace(pipeline.steps, checked=checked, needed=_NEVER, worth_checking=lowest)


def collect(sources: Sources) -> list[dict]:
    return labelled_hits(sources, _noting, seed=0)


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    written = [row for row in rows if "text" in row["measures"]]
    return {
        CHECKER: {
            "confidence": fit_hits(written, hidden=8, weight=0.05),
            "confidence_by_sound": fit_hits(rows, hidden=6, weight=0.03, without=("text",)),
        }
    }
