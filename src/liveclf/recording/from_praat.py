"""Turn what a person changed in the TextGrid into edits."""

import bisect
import contextlib
import secrets
import zlib
from collections.abc import Iterator
from pathlib import Path

from liveclf.errors import LiveclfError
from liveclf.events import Register, Voice
from liveclf.recording.annotation import declared_register
from liveclf.recording.draft import Draft
from liveclf.recording.edits import (
    EDITABLE_TIERS,
    AddBlock,
    AddExclusion,
    AddUtterance,
    AddWord,
    Corrections,
    Edit,
    MoveWord,
    RelabelWord,
    RemoveBlock,
    RemoveExclusion,
    RemoveUtterance,
    RemoveWord,
    Seen,
    SetRegister,
    SetVoice,
    WordId,
)
from liveclf.recording.praat_file import Tier, as_shown, read_grid
from liveclf.recording.textgrid import (
    CHILD,
    GAP,
    NOT_SPEECH,
    STAMP,
    TRANSCRIPT,
    Interval,
    Tiers,
    is_stamp,
    labelled,
    stamped_text,
    tier_named,
)
from liveclf.storage.text import write_whole

_VOICE_LABELS: dict[str, Voice] = {NOT_SPEECH: "infant", CHILD: "child"}
_STAMP_BYTES = 3


def new_stamp(following: Tiers) -> str:
    """It ends in checksums, which later tell whether a person has changed those tiers."""
    return secrets.token_hex(_STAMP_BYTES) + "".join(map(_checksum, following.values()))


def _checksum(entries: list[Interval]) -> str:
    text = "".join(f"{start:.3f} {end:.3f} {label}\n" for start, end, label in entries)
    return f"{zlib.crc32(text.encode()):08x}"


class PraatReader:
    """Follows one TextGrid file."""

    def __init__(self, path: Path, draft: Draft) -> None:
        self._path = path
        self._draft = draft
        self._content: bytes | None = None
        self._grid: list[Tier] = []
        self._tiers: Tiers = {}
        self._stamp = ""
        self.untouched: Tiers = {}
        """The file's phones and its transcript, unless a person has changed them."""
        self.notices: list[str] = []
        """What was changed in the file, but has no effect."""

    def read(self) -> None:
        content = self._path.read_bytes()
        if content == self._content:
            return
        draft = self._draft
        # Writing out the draft takes a while, and a file with a stamp cannot equal it.
        is_draft = f'"{STAMP}'.encode() not in content and content == draft.content
        grid = draft.grid if is_draft else read_grid(content, self._path)
        editable = {name: tier_named(grid, name, self._path) for name in EDITABLE_TIERS}
        self._tiers = {name: labelled(tier) for name, tier in editable.items()}
        self._grid = grid
        self._content = content
        self._stamp = next((t.name.removeprefix(STAMP) for t in grid if is_stamp(t)), "")
        self.untouched = self._untouched()
        others = [tier for tier in grid if not any(tier is its for its in editable.values())]
        drafted = {tier.name: labelled(tier) for tier in draft.grid if tier.name not in editable}
        drafted |= self.untouched
        self.notices = [
            f"What was entered in the tier {tier.name!r} is kept, but not used. "
            f"Corrections go in the tiers {', '.join(EDITABLE_TIERS)}."
            for tier in others
            if labelled(tier) != drafted.get(tier.name, [])
        ]
        if _gaps(self._tiers) != _gaps(draft.tiers):
            self.notices.append(
                f"The label {GAP!r} marks lost audio, and changing it has no effect. "
                "Give an excluded stretch another label."
            )

    def _untouched(self) -> Tiers:
        untouched: Tiers = {}
        for name, drafted in self._draft.following.items():
            with contextlib.suppress(LiveclfError):
                entries = labelled(tier_named(self._grid, name, self._path))
                if entries == drafted or _checksum(entries) in self._stamp:
                    untouched[name] = entries
        if TRANSCRIPT in self._draft.following and not self._has_transcript():
            untouched[TRANSCRIPT] = []  # the file is older than the transcript
        return untouched

    def _has_transcript(self) -> bool:
        return any(tier.name.strip().lower() == TRANSCRIPT for tier in self._grid)

    def with_changes(self, corrections: Corrections) -> Corrections:
        """Adds to those corrections what has changed in the file.

        Praat may have opened the file before it was last rewritten. The stamp then says which
        state the person started from, so that their saving takes nothing back.
        """
        self.read()
        draft = self._draft
        stamp = self._stamp
        seen = corrections.last_seen(stamp) or draft.seen(stamp)
        before = seen.tiers
        now = {name: _as_shown(tier, before[name]) for name, tier in self._tiers.items()}
        if now == before:
            corrections.note(seen)
            return corrections
        words_before = dict(zip(seen.word_ids, before["words"], strict=True))
        word_ids = _identify(now["words"], words_before, draft)
        words_now = dict(zip(word_ids, now["words"], strict=True))
        corrections.edits = [
            *corrections.edits,
            *_word_edits(words_before, words_now, draft),
            *_utterance_edits(before["utterances"], now["utterances"], draft, self._path),
            *_stretch_edits(before, now),
        ]
        corrections.note(Seen(now, word_ids, stamp))
        return corrections

    def rewrite(self, seen: Seen, following: Tiers) -> None:
        """Put those tiers in the file, and keep its others. A file just saved is left alone."""
        tiers = seen.tiers | following
        old = list(self._grid)
        if TRANSCRIPT in tiers and not self._has_transcript():
            old.append(Tier(TRANSCRIPT, []))
        new = {id(tier_named(old, name, self._path)): name for name in tiers}
        grid = [
            Tier(tier.name, list(tiers[new[id(tier)]])) if id(tier) in new else tier for tier in old
        ]
        text = stamped_text(grid, self._draft.annotation, seen.stamp)
        if self._path.read_bytes() == self._content:
            write_whole(self._path, text, sync=True)


def _gaps(tiers: Tiers) -> list[Interval]:
    return [entry for entry in tiers["excluded"] if entry.label == GAP]


def _as_shown(now: list[Interval], before: list[Interval]) -> list[Interval]:
    """A backslash in a label that liveclf wrote is a backslash, and not one of Praat's codes."""
    ours = {entry.label for entry in before}
    return [
        entry if entry.label in ours else entry._replace(label=as_shown(entry.label))
        for entry in now
    ]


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


def _utterance_edits(
    before: list[Interval], now: list[Interval], draft: Draft, path: Path
) -> Iterator[Edit]:
    """A moved utterance is one that was removed, and another that was added."""
    labels_before = {(start, end): label for start, end, label in before}
    places_now = {(start, end) for start, end, _ in now}
    yield from (RemoveUtterance(*place) for place in labels_before if place not in places_now)
    for entry in now:
        start, end, label = entry
        old = labels_before.get((start, end))
        if old == label:
            continue
        if old is None:
            yield AddUtterance(start, end)
        if voice := _VOICE_LABELS.get(label.lower()):
            yield SetVoice(start, end, voice)
            continue
        yield SetRegister(start, end, _register(entry, path))
        if any(other.label.lower() in _VOICE_LABELS for other in _overlapping(before, entry)):
            yield SetVoice(start, end, _speaker(entry, draft))


def _overlapping(entries: list[Interval], entry: Interval) -> Iterator[Interval]:
    middle = (entry.start + entry.end) / 2
    return (other for other in entries if other.start <= middle <= other.end)


def _speaker(entry: Interval, draft: Draft) -> Voice:
    """Of what a person has called speech: the predicted voice, unless that was an infant's."""
    middle = (entry.start + entry.end) / 2
    voices = (u.voice for u in draft.annotation.utterances if u.start <= middle <= u.end)
    return next((voice for voice in voices if voice != "infant"), "adult")


def _register(entry: Interval, path: Path) -> Register:
    register = "unsure" if entry.label.lower() == "unsure" else declared_register(entry.label)
    if not register:
        raise LiveclfError(
            f"{path}: the utterance at {entry.start} s is labelled {entry.label!r}. "
            f"Use infant, adult, unsure, child or {NOT_SPEECH}."
        )
    return register


def _stretch_edits(before: Tiers, now: Tiers) -> Iterator[Edit]:
    def only_in(one: Tiers, other: Tiers, name: str) -> list[Interval]:
        return sorted(set(one[name]) - set(other[name]))

    yield from map(RemoveBlock, only_in(before, now, "blocks"))
    yield from map(AddBlock, only_in(now, before, "blocks"))
    yield from (RemoveExclusion(e) for e in only_in(before, now, "excluded") if e.label != GAP)
    yield from (AddExclusion(e) for e in only_in(now, before, "excluded") if e.label != GAP)
