"""Read back what a person changed in the TextGrid."""

import contextlib
import functools
from dataclasses import replace
from pathlib import Path

from liveclf.acoustic.model import Model
from liveclf.audio.cut import cut
from liveclf.errors import LiveclfError
from liveclf.events import Word
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import Target, WordList, load_words
from liveclf.pipeline import Pipeline
from liveclf.recording import bids
from liveclf.recording.annotation import (
    BASELINE_BLOCK,
    Annotation,
    Said,
    Span,
    declared_register,
    span_at,
)
from liveclf.recording.derived import TEXTGRID
from liveclf.recording.folder import Folder
from liveclf.recording.textgrid import Interval, interval, interval_tiers, read_tiers, textgrid
from liveclf.storage.text import write_whole

CORRECTED = "corrected_events.tsv"
_READ_BACK = ("words", "utterances", "blocks", "excluded")


def apply_corrections(folder: Folder) -> None:
    """In memory only. In a checked recording, the words that were left alone are labels too."""
    annotation, path = folder.annotation, folder.path / TEXTGRID
    content, drafted = path.read_bytes(), interval_tiers(annotation)
    present = (
        drafted
        if content == textgrid(annotation, drafted).encode()
        else drafted | read_tiers(path, _READ_BACK)
    )
    if present == drafted and not folder.manifest.checked:
        return
    if present["blocks"] != drafted["blocks"]:
        annotation.blocks = [
            Span(
                *entry, declared_register(entry.label) if entry.label != BASELINE_BLOCK else "adult"
            )
            for entry in present["blocks"]
        ]
    if present["excluded"] != drafted["excluded"]:
        annotation.excluded = [
            Span(*entry) for entry in present["excluded"] if entry.label != "gap"
        ]
    _correct_registers(annotation, set(present["utterances"]) - set(drafted["utterances"]), path)
    _correct_words(folder, drafted["words"], present["words"])
    folder.corrected = True


def write_corrected(folder: Folder) -> None:
    if folder.corrected:
        write_whole(folder.path / CORRECTED, bids.table(bids.rows(folder.annotation)))
    else:
        (folder.path / CORRECTED).unlink(missing_ok=True)


def _correct_registers(annotation: Annotation, changed: set[Interval], path: Path) -> None:
    spans = []
    for entry in sorted(changed):
        register = "unsure" if entry.label.lower() == "unsure" else declared_register(entry.label)
        if not register:
            raise LiveclfError(
                f"{path}: the utterance at {entry.start} s is labelled {entry.label!r}. "
                "Use infant, adult or unsure."
            )
        spans.append(Span(*entry, register))
    for i, utterance in enumerate(annotation.utterances):
        span = span_at(spans, (utterance.start + utterance.end) / 2)
        if span and span.register and span.register != utterance.register:
            annotation.utterances[i] = replace(utterance, register=span.register, register_p=None)


def _correct_words(folder: Folder, drafted: list[Interval], present: list[Interval]) -> None:
    annotation, checked = folder.annotation, folder.manifest.checked
    # A word that overlapped the one before it starts later in the TextGrid; its end is its own.
    drafts = {(entry.end, entry.label): entry for entry in drafted}
    kept, shown, words = set(present), [Span(*entry) for entry in present], []
    for said in annotation.words:
        draft = drafts.get(interval(said.start, min(said.end, annotation.seconds), said.word)[1:])
        if not said.counts:
            words.append(said)
        elif draft is None:  # it lies inside a listed phrase, which alone has an interval
            over = span_at(shown, (said.start + said.end) / 2)
            if over and normalise(over.name) != normalise(said.word):
                words.append(said)
        elif draft in kept:
            words.append(replace(said, status="checked") if checked else said)
    known = set(drafted)
    words += _measured(folder, [entry for entry in present if entry not in known])
    words = [
        replace(said, status="excluded") if said.counts and annotation.is_excluded(said) else said
        for said in words
    ]
    annotation.words = sorted(words, key=lambda said: said.start)


def _measured(folder: Folder, entries: list[Interval]) -> list[Said]:
    """Measure each new or moved word between the boundaries that the person gave it."""
    lang, listed = folder.manifest.settings["lang"], folder.manifest.settings["words"]
    spelt = {normalise(word): word for word in listed}
    words = [
        Said(*entry[:2], spelt.get(normalise(entry.label), entry.label), "corrected", None)
        for entry in entries
    ]
    if not (folder.audio and words):
        return words
    model = Model.load()

    @functools.cache
    def pipeline_for(word: str) -> Pipeline:
        ways = tuple(tuple(way.split()) for way in listed.get(word, ()))
        targets = WordList.of([Target(word, ways)], lang) if ways else load_words([word], lang)
        return Pipeline(targets, one_word=True, model=model)

    for i, samples in cut(folder.audio, [(said.start, said.end) for said in words]):
        with contextlib.suppress(
            LiveclfError, StopIteration
        ):  # a label that is no word keeps only its times
            pipeline = pipeline_for(words[i].word)
            pipeline.reset(folder.audio.rate)
            found = next(
                e for e in pipeline.feed(samples) + pipeline.finish() if isinstance(e, Word)
            )
            words[i] = replace(words[i], measured=found)
    return words
