"""Turn what a person changed in the TextGrid into edits."""

import bisect
from collections.abc import Iterator
from pathlib import Path

from liveclf.errors import LiveclfError
from liveclf.events import Register, Utterance
from liveclf.recording.annotation import Annotation, Said, Span, declared_register, span_at
from liveclf.recording.edits import (
    EDITABLE_TIERS,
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
    Seen,
    SetRegister,
    WordId,
)
from liveclf.recording.textgrid import (
    GAP,
    NOT_SPEECH,
    Interval,
    Tiers,
    interval,
    interval_tiers,
    read_tiers,
    textgrid,
)


def word_id(said: Said) -> WordId:
    return interval(said.start, said.end, said.word)


class Draft:
    """The TextGrid that liveclf draws from a recording's predictions."""

    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self._all_tiers = interval_tiers(annotation)
        self.tiers = {name: self._all_tiers[name] for name in EDITABLE_TIERS}
        # A word that overlaps the one before it starts later in the TextGrid; its end is its own.
        by_ending: dict[tuple[float, str], WordId] = {}
        for word in (word_id(said) for said in annotation.words if said.counts):
            end = min(word.end, round(annotation.seconds, 3))
            by_ending.setdefault((end, word.label), word)
        self.word_ids = {
            entry: by_ending.get((entry.end, entry.label), entry) for entry in self.tiers["words"]
        }
        """The word that each interval of the tier `words` stands for."""

    def seen(self) -> Seen:
        return Seen(self.tiers, list(self.word_ids.values()))

    def read(self, path: Path) -> Tiers:
        """The file's editable tiers. Praat is slow, so it reads only a file that was changed."""
        if path.read_bytes() == textgrid(self.annotation, self._all_tiers).encode():
            return self.tiers
        return read_tiers(path, EDITABLE_TIERS)


def with_changes(corrections: Corrections, draft: Draft, path: Path) -> Corrections:
    """Those corrections, followed by what has changed in the TextGrid at `path` since."""
    seen = corrections.textgrid
    before = seen.tiers
    now = draft.read(path)
    if now == before:
        return corrections
    words_before = dict(zip(seen.word_ids, before["words"], strict=True))
    word_ids = _identify(now["words"], words_before, draft)
    words_now = dict(zip(word_ids, now["words"], strict=True))
    utterances = draft.annotation.utterances
    edits = [
        *corrections.edits,
        *_word_edits(words_before, words_now, draft),
        *_register_edits(utterances, before["utterances"], now["utterances"], path),
        *_stretch_edits(before, now),
    ]
    return Corrections(edits=edits, textgrid=Seen(now, word_ids))


def _identify(now: list[Interval], before: dict[WordId, Interval], draft: Draft) -> list[WordId]:
    """The word that each interval stands for. One that follows from no other is a new word."""
    # An interval that is back where a word began is that word again.
    first_places = {word: word for word in before} | draft.word_ids
    ids = {entry: first_places[entry] for entry in now if entry in first_places}
    taken = set(ids.values())
    left = {entry: word for word, entry in before.items() if word not in taken}
    ids |= {entry: left.pop(entry) for entry in now if entry in left and entry not in ids}
    # Of the rest, those that overlap most are one word, moved or relabelled.
    new = sorted(entry for entry in now if entry not in ids)
    pairs = []
    for old in left:
        first = bisect.bisect_right(new, old.start, key=lambda entry: entry.end)
        last = bisect.bisect_left(new, old.end, key=lambda entry: entry.start)
        pairs += [(_likeness(old, entry), old, entry) for entry in new[first:last]]
    for _, old, entry in sorted(pairs, reverse=True):
        if old in left and entry not in ids:
            ids[entry] = left.pop(old)
    return [ids.get(entry, entry) for entry in now]


def _likeness(old: Interval, new: Interval) -> tuple[bool, float]:
    return old.label == new.label, min(old.end, new.end) - max(old.start, new.start)


def _word_edits(
    before: dict[WordId, Interval], now: dict[WordId, Interval], draft: Draft
) -> Iterator[Edit]:
    yield from (RemoveWord(word) for word in before if word not in now)
    for word, entry in now.items():
        if word not in before:
            yield AddWord(word)
            continue
        # An interval as it was drafted means the whole word, even if it had to be shortened.
        old = draft.word_ids.get(before[word], before[word])
        new = draft.word_ids.get(entry, entry)
        if (new.start, new.end) != (old.start, old.end):
            yield MoveWord(word, new.start, new.end)
        if new.label != old.label:
            yield RelabelWord(word, new.label)


def _register_edits(
    utterances: list[Utterance], before: list[Interval], now: list[Interval], path: Path
) -> Iterator[Edit]:
    """An utterance with no label has the register that was predicted."""
    spans_before = [Span(*entry, _register(entry, path)) for entry in before]
    spans_now = [Span(*entry, _register(entry, path)) for entry in now]

    def shown(utterance: Utterance, spans: list[Span]) -> Register:
        span = span_at(spans, (utterance.start + utterance.end) / 2)
        return span.register if span and span.register else utterance.register

    for utterance in utterances:
        register = shown(utterance, spans_now)
        if register != shown(utterance, spans_before):
            yield SetRegister(utterance.start, utterance.end, register)


def _register(entry: Interval, path: Path) -> Register:
    has_none = entry.label.lower() in ("unsure", NOT_SPEECH)
    register = "unsure" if has_none else declared_register(entry.label)
    if not register:
        raise LiveclfError(
            f"{path}: the utterance at {entry.start} s is labelled {entry.label!r}. "
            "Use infant, adult or unsure."
        )
    return register


def _stretch_edits(before: Tiers, now: Tiers) -> Iterator[Edit]:
    def only_in(one: Tiers, other: Tiers, name: str) -> list[Interval]:
        return sorted(set(one[name]) - set(other[name]))

    yield from map(RemoveBlock, only_in(before, now, "blocks"))
    yield from map(AddBlock, only_in(now, before, "blocks"))
    yield from (RemoveExclusion(e) for e in only_in(before, now, "excluded") if e.label != GAP)
    yield from (AddExclusion(e) for e in only_in(now, before, "excluded") if e.label != GAP)
