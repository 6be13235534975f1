"""Apply people's edits to a recording's predictions."""

import contextlib
import functools
from collections.abc import Iterable
from dataclasses import replace

from liveclf.acoustic.model import Model, read_ways
from liveclf.audio.cut import cut
from liveclf.errors import LiveclfError
from liveclf.events import Utterance, Word
from liveclf.lexicon.forms import Form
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
from liveclf.recording.edits import (
    EDITS,
    AddBlock,
    AddExclusion,
    AddWord,
    Corrections,
    Edit,
    MoveWord,
    RelabelWord,
    RemoveBlock,
    RemoveExclusion,
    RemoveWord,
    SetRegister,
    WordEdit,
    WordId,
)
from liveclf.recording.folder import Folder
from liveclf.recording.from_praat import Draft, with_changes, word_id
from liveclf.recording.textgrid import GAP, Interval
from liveclf.storage.text import write_whole

CORRECTED = "corrected_events.tsv"


def apply_corrections(folder: Folder, new: Iterable[Edit] = ()) -> None:
    """The stored edits, then the TextGrid's latest changes, then `new` ones.

    This works in memory, once for each `open_folder`; `write_corrected` stores the result. In a
    checked recording, the words that were left alone are labels too.
    """
    annotation = folder.annotation
    draft = Draft(annotation)
    stored = Corrections.read(folder.path) or Corrections(edits=[], textgrid=draft.seen())
    corrections = with_changes(stored, draft, folder.path / TEXTGRID)
    corrections.edits.extend(new)
    edits = corrections.edits

    stretches_changed = _correct_stretches(annotation, edits, draft)
    utterances = _utterances(annotation, edits)
    places = _edited_words(annotation, edits)
    is_edited = (
        stretches_changed
        or utterances != annotation.utterances
        or bool(places)
        or corrections.textgrid.tiers != draft.tiers
    )
    folder.corrections = corrections if is_edited else None
    folder.corrected = is_edited or folder.manifest.checked
    if folder.corrected:
        annotation.utterances = utterances
        annotation.words = _words(folder, places, draft)


def write_corrected(folder: Folder) -> None:
    """Store what `apply_corrections` found. Edits that cancel out leave no file."""
    if not folder.corrections:
        (folder.path / EDITS).unlink(missing_ok=True)
    elif folder.corrections != Corrections.read(folder.path):
        folder.corrections.write(folder.path)
    if folder.corrected:
        write_whole(folder.path / CORRECTED, bids.table(bids.rows(folder.annotation)))
    else:
        (folder.path / CORRECTED).unlink(missing_ok=True)


def _correct_stretches(annotation: Annotation, edits: list[Edit], draft: Draft) -> bool:
    """Blocks and exclusions. Returns whether any changed."""
    drafted_blocks = draft.tiers["blocks"]
    drafted_exclusions = [entry for entry in draft.tiers["excluded"] if entry.label != GAP]
    blocks = _stretches(drafted_blocks, edits, AddBlock, RemoveBlock)
    exclusions = _stretches(drafted_exclusions, edits, AddExclusion, RemoveExclusion)
    if blocks != drafted_blocks:
        annotation.blocks = list(map(_block, blocks))
    if exclusions != drafted_exclusions:
        annotation.excluded = [Span(*entry) for entry in exclusions]
    return blocks != drafted_blocks or exclusions != drafted_exclusions


def _block(entry: Interval) -> Span:
    register = "adult" if entry.label == BASELINE_BLOCK else declared_register(entry.label)
    return Span(*entry, register)


def _stretches(
    stretches: list[Interval],
    edits: list[Edit],
    add: type[AddBlock | AddExclusion],
    remove: type[RemoveBlock | RemoveExclusion],
) -> list[Interval]:
    """Where two overlap, the shorter interrupts the longer, so that neither is lost."""
    for edit in edits:
        if isinstance(edit, (add, remove)):
            namesakes = [entry for entry in stretches if entry.label == edit.stretch.label]
            others = [entry for entry in stretches if entry.label != edit.stretch.label]
            stretches = others + _without(namesakes, edit.stretch)
            if isinstance(edit, add):
                stretches.append(edit.stretch)
    disjoint: list[Interval] = []
    for entry in sorted(stretches, key=lambda entry: entry.end - entry.start, reverse=True):
        disjoint = [*_without(disjoint, entry), entry]
    return sorted(disjoint)


def _without(stretches: list[Interval], hole: Interval) -> list[Interval]:
    pieces = []
    for start, end, label in stretches:
        pieces.append(Interval(start, min(end, hole.start), label))
        pieces.append(Interval(max(start, hole.end), end, label))
    return [piece for piece in pieces if piece.start < piece.end]


def _utterances(annotation: Annotation, edits: list[Edit]) -> list[Utterance]:
    latest_first = [edit for edit in reversed(edits) if isinstance(edit, SetRegister)]
    utterances = []
    for utterance in annotation.utterances:
        middle = (utterance.start + utterance.end) / 2
        edit = next((edit for edit in latest_first if edit.start <= middle <= edit.end), None)
        if edit and edit.register != utterance.register:
            utterance = replace(utterance, register=edit.register, register_p=None)
        utterances.append(utterance)
    return utterances


def _edited_words(annotation: Annotation, edits: list[Edit]) -> dict[WordId, Interval | None]:
    """Where each word stands that is no longer as predicted; None if it was removed."""
    places: dict[WordId, Interval] = {}  # the most recently edited comes last
    removed = set()
    for edit in edits:
        if not isinstance(edit, WordEdit):
            continue
        place = places.pop(edit.word, edit.word)
        removed.discard(edit.word)  # whoever moves or relabels a word has heard it
        match edit:
            case AddWord():
                place = edit.word
            case RemoveWord():
                removed.add(edit.word)
            case MoveWord():
                place = place._replace(start=edit.start, end=edit.end)
            case RelabelWord():
                place = place._replace(label=edit.label)
        places[edit.word] = place

    predicted = {word_id(said) for said in annotation.words if said.counts}
    edited: dict[WordId, Interval | None] = {}
    later: dict[str, list[Interval]] = {}
    for word, place in reversed(places.items()):
        # A word that was added both in Praat and elsewhere was still said only once.
        namesakes = later.setdefault(normalise(place.label), [])
        is_twin = any(other.start < place.end and place.start < other.end for other in namesakes)
        if word in predicted and word not in removed and place == word:
            continue
        if word not in removed and not is_twin:
            edited[word] = place
            namesakes.append(place)
        elif word in predicted:
            edited[word] = None
    return edited


def _words(folder: Folder, edited: dict[WordId, Interval | None], draft: Draft) -> list[Said]:
    annotation = folder.annotation
    has_interval = {word: entry for entry, word in draft.word_ids.items()}
    shown = sorted(entry for entry in (has_interval | edited).values() if entry)
    spans = [Span(*entry) for entry in shown]
    words = []
    for said in annotation.words:
        if not said.counts:
            words.append(said)
        elif word_id(said) in edited:
            continue
        elif word_id(said) in has_interval:
            words.append(replace(said, status="checked") if folder.manifest.checked else said)
        else:  # it lies inside a listed phrase, and goes with that
            over = span_at(spans, (said.start + said.end) / 2)
            if over and normalise(over.name) != normalise(said.word):
                words.append(said)
    words += _measured(folder, sorted(place for place in edited.values() if place))
    words = [
        replace(said, status="excluded") if said.counts and annotation.is_excluded(said) else said
        for said in words
    ]
    return sorted(words, key=lambda said: said.start)


def _measured(folder: Folder, places: list[Interval]) -> list[Said]:
    """Measure each new or moved word between the boundaries that the person gave it."""
    lang = folder.manifest.settings["lang"]
    listed = folder.manifest.settings["words"]
    forms = folder.manifest.forms()
    spelt = {normalise(form): word for word, its in forms.items() for form in its}
    spelt |= {normalise(word): word for word in listed}
    words = [
        Said(start, end, spelt.get(normalise(label), label), "corrected", None)
        for start, end, label in places
    ]
    if not (folder.audio and words):
        return words
    model = Model.load()

    @functools.cache
    def pipeline_for(word: str, form: str | None) -> Pipeline:
        if form:
            targets = WordList.of([Target(form, read_ways(forms[word][form]))], lang)
        elif word in listed:
            others = tuple(
                Form(text, read_ways(ways)) for text, ways in forms.get(word, {}).items()
            )
            targets = WordList.of([Target(word, read_ways(listed[word]), forms=others)], lang)
        else:
            targets = load_words([word], lang)
        quick = not folder.manifest.settings.get("checker")
        return Pipeline(targets, one_word=True, quick=quick, model=model)

    for i, samples in cut(folder.audio, [(said.start, said.end) for said in words]):
        with contextlib.suppress(LiveclfError):  # a label that is no word keeps only its times
            word = words[i].word
            # A label that is a form settles it. The plain word leaves the form open.
            label = normalise(places[i].label)
            form = next((text for text in forms.get(word, ()) if normalise(text) == label), None)
            pipeline = pipeline_for(word, form)
            pipeline.reset(folder.audio.rate)
            events = pipeline.feed(samples) + pipeline.finish()
            found = next((event for event in events if isinstance(event, Word)), None)
            words[i] = replace(words[i], measured=found and replace(found, word=word))
    return words
