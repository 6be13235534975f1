"""Fit the CNN's confidence, which `--quick` reports and which picks what the checker hears."""

from dataclasses import replace

from liveclf.acoustic.heads import Head
from liveclf.pipeline import Pipeline
from liveclf.spotting.evidence import sound_measures
from liveclf.spotting.quick import QuickRater
from liveclf.stretch import Steps
from training.heads.fitting import Sources
from training.heads.hits import Notes, fit_hits, labelled_hits
from training.heads.samples import CNN


def _noting(pipeline: Pipeline, notes: Notes) -> Steps:
    class Noter(QuickRater):
        def _rated(self, track, hit, heard_until):
            found = super()._rated(track, hit, heard_until)
            notes.append((track, found, sound_measures(track, self._lang, found, heard_until)))
            return found

    return replace(pipeline.steps, quick=Noter(lambda _: 0.0, pipeline.words, 1.0), checked=None)


def collect(sources: Sources) -> list[dict]:
    return labelled_hits(sources, _noting, seed=1)


def fit(rows: list[dict]) -> dict[str, dict[str, Head]]:
    return {CNN: {"confidence": fit_hits(rows, hidden=6, weight=0.05)}}
