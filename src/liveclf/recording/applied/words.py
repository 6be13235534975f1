"""Apply edits to words."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from liveclf.events import Utterance
from liveclf.lexicon.spelling import normalise
from liveclf.recording.annotation import Annotation, Said, Span, span_at
from liveclf.recording.draft import Draft, word_id
from liveclf.recording.edits import (
    AddWord,
    ConfirmWord,
    Edit,
    MoveWord,
    RelabelWord,
    RemoveWord,
    WordEdit,
    WordId,
)
from liveclf.recording.textgrid import Interval


@dataclass
class WordChanges:
    placed: dict[WordId, Interval] = field(default_factory=dict)
    """Where each word stands that was added, moved or relabelled."""
    removed: set[WordId] = field(default_factory=set)
    """Predicted words and near misses that were turned down."""
    confirmed: set[WordId] = field(default_factory=set)
    """Predicted words that were accepted as they are."""

    def __bool__(self) -> bool:
        return bool(self.placed or self.removed or self.confirmed)


def word_changes(edits: list[Edit], draft: Draft) -> WordChanges:
    places: dict[WordId, Interval] = {}  # the most recently edited comes last
    removed = set()
    confirmed = set()
    for edit in edits:
        if not isinstance(edit, WordEdit):
            continue
        place = places.pop(edit.word, edit.word)
        removed.discard(edit.word)  # whoever moves or relabels a word has heard it
        match edit:
            case AddWord():
                place = edit.word
            case ConfirmWord():
                confirmed.add(edit.word)
            case RemoveWord():
                removed.add(edit.word)
            case MoveWord():
                place = place._replace(start=edit.start, end=edit.end)
            case RelabelWord():
                place = place._replace(label=edit.label)
        places[edit.word] = place

    changes = WordChanges()
    later: dict[str, list[Interval]] = {}
    for word, place in reversed(places.items()):
        # A word that was added both in Praat and elsewhere was still said only once.
        namesakes = later.setdefault(normalise(place.label), [])
        if word in draft.predicted and word not in removed and place == word:
            if word in confirmed:
                changes.confirmed.add(word)
        elif word not in removed and not any(_overlap(other, place) for other in namesakes):
            changes.placed[word] = place
            namesakes.append(place)
        elif word in draft.predicted or word in draft.near_misses:
            changes.removed.add(word)
    return changes


def _overlap(one: Interval, other: Interval) -> bool:
    return one.start < other.end and other.start < one.end


def correct_words(
    annotation: Annotation,
    changes: WordChanges,
    draft: Draft,
    is_checked: bool,
    measure: Callable[[dict[WordId, Interval]], list[Said]],
) -> None:
    """The exclusions must have been corrected first."""
    placed = measure(changes.placed)
    has_interval = {word: entry for entry, word in draft.word_ids.items()}
    shown = {word: entry for word, entry in has_interval.items() if word not in changes.removed}
    spans = [Span(*entry) for entry in sorted((shown | changes.placed).values())]
    words = list(placed)
    removed = []
    for word, said in zip(draft.ids, annotation.words, strict=True):
        if word in changes.placed:
            continue
        if word in changes.removed:
            removed.append(replace(said, status="struck"))
        elif word in changes.confirmed or (is_checked and word in has_interval):
            words.append(replace(said, status="checked"))
        elif word in has_interval or said.status == "struck":
            words.append(said)
        elif said.status == "excluded":  # it comes back with its stretch, unless it was drawn anew
            if not any(map(said.is_same, placed)):
                words.append(replace(said, status="predicted"))
        else:  # it lies inside a listed phrase, and goes with that
            over = span_at(spans, (said.start + said.end) / 2)
            if over and normalise(over.name) != normalise(said.word):
                words.append(said)
    words = [
        replace(said, status="excluded") if said.counts and annotation.is_excluded(said) else said
        for said in words
    ]
    annotation.words = sorted(words, key=lambda said: said.start)

    misses = annotation.near_misses
    turned_down = [miss for miss in misses if word_id(miss) in changes.removed]
    removed += [Said(miss.start, miss.end, miss.word, "struck", None) for miss in turned_down]
    annotation.removed = sorted(removed, key=lambda said: said.start)
    annotation.near_misses = [miss for miss in misses if miss not in turned_down]


def share_labels(annotation: Annotation, changed: dict[Utterance, dict[str, object]]) -> None:
    """A voice or register that a person gave an utterance holds for the words in it."""
    fields = {Span(u.start, u.end, ""): its for u, its in changed.items()}
    spans = list(fields)
    for i, said in enumerate(annotation.words):
        if said.measured and (span := span_at(spans, (said.start + said.end) / 2)):
            measured = replace(said.measured, **fields[span])  # type: ignore[arg-type]
            annotation.words[i] = replace(said, measured=measured)
