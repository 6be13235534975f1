"""The rows of a study's tables: one for each word, each utterance, and each speaker and block."""

from collections import Counter
from dataclasses import dataclass, field

from liveclf.events import Utterance, Voice
from liveclf.recording import bids
from liveclf.recording.annotation import BASELINE_BLOCK, Annotation, Said, Span, Status, span_at
from liveclf.recording.folder import Folder

NO_BLOCK = "(no block)"
"""A name and not a missing value, since R leaves out the rows of a group that is missing."""
_NAMED_BLOCKS = 8


@dataclass
class Cell:
    """What one speaker said in the blocks of one name."""

    speaker: str
    block: str
    recordings: dict[str, None] = field(default_factory=dict)
    register: str | None = None
    seconds: float = 0.0
    """Without excluded stretches and lost audio."""
    words: list[Said] = field(default_factory=list)
    utterances: list[Utterance] = field(default_factory=list)
    left_out_words: Counter[Voice] = field(default_factory=Counter)
    left_out_seconds: dict[Voice, float] = field(default_factory=dict)
    is_checked: bool = True
    """Whether a person has vouched that no word is missing, in every one of its recordings."""


class _Spellings:
    """Names are typed anew in each session, so M07 is m07, and "Play  IDS" is "play IDS"."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def first(self, name: str) -> str:
        return self._first.setdefault(" ".join(name.casefold().split()), name.strip())


class Study:
    """Only the speech of those `voices` counts in the cells; the rows have every voice."""

    def __init__(self, folders: list[Folder], voices: tuple[Voice, ...]) -> None:
        self.voices = voices
        self.word_rows: list[bids.Row] = []
        self.utterance_rows: list[bids.Row] = []
        self.unnamed = sum(not folder.manifest.speaker for folder in folders)
        """How many recordings name no speaker. Each stands for a speaker of its own."""
        self.without_voices = sum(folder.manifest.format == 1 for folder in folders)
        """How many recordings were made before voices were told apart."""
        self._ticks = sum(len(f.annotation.ticks) for f in folders if not f.manifest.checked)
        self._cells: dict[tuple[str, str], Cell] = {}
        self._block_names = _Spellings()
        speaker_names = _Spellings()
        for folder in folders:
            named = folder.manifest.speaker
            self._add(folder, speaker_names.first(named) if named else _name(folder))

    @property
    def cells(self) -> list[Cell]:
        """Time outside any block is worth a row only if something was said in it."""
        have_blocks = {speaker for speaker, block in self._cells if block != NO_BLOCK}
        return [
            cell
            for cell in self._cells.values()
            if cell.block != NO_BLOCK
            or cell.words
            or cell.utterances
            or cell.left_out_words
            or cell.left_out_seconds
            or cell.speaker not in have_blocks
        ]

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(speaker for speaker, _ in self._cells))

    def _add(self, folder: Folder, speaker: str) -> None:
        annotation = folder.annotation
        recording = _name(folder)
        for block, seconds in _block_seconds(annotation):
            name = self._block_names.first(block.name)
            cell = self._cells.setdefault((speaker, name), Cell(speaker, name))
            cell.recordings[recording] = None
            cell.register = cell.register or block.register
            cell.seconds += seconds
            cell.is_checked &= folder.manifest.checked

        def place(start: float, end: float, status: Status) -> tuple[Cell, bids.Row]:
            name = self._block_names.first(annotation.block_name(start) or NO_BLOCK)
            cell = self._cells[speaker, name]
            return cell, {
                "recording": recording,
                "speaker": speaker,
                "block": cell.block,
                "block_register": cell.register,
                "onset": round(start, 3),
                "duration": round(end - start, 3),
                "status": "predicted" if status == "predicted" else "checked",
                "corrected": "yes" if status == "corrected" else "no",
            }

        def counts(voice: Voice) -> bool:
            return voice in self.voices or (voice == "unsure" and folder.manifest.format == 1)

        utterances = [u for u in annotation.utterances if not annotation.is_excluded(u)]
        numbers = {Span(u.start, u.end, ""): number for number, u in enumerate(utterances, 1)}
        spans = list(numbers)
        for number, utterance in enumerate(utterances, 1):
            cell, row = place(utterance.start, utterance.end, annotation.status_of(utterance))
            row |= {"utterance": number, "spoken_words": spoken_words(utterance)}
            self.utterance_rows.append(bids.utterance_row(utterance, None) | row)
            if counts(utterance.voice):
                cell.utterances.append(utterance)
            else:
                before = cell.left_out_seconds.get(utterance.voice, 0.0)
                cell.left_out_seconds[utterance.voice] = before + utterance.end - utterance.start
        for said in (said for said in annotation.words if said.counts):
            cell, row = place(said.start, said.end, said.status)
            span = span_at(spans, (said.start + said.end) / 2)
            voice = utterances[numbers[span] - 1].voice if span else "unsure"
            if said.measured:
                voice = said.measured.voice
            row |= {"utterance": span and numbers[span], "voice": voice}
            self.word_rows.append(bids.word_row(said) | row)
            if counts(voice):
                cell.words.append(said)
            else:
                cell.left_out_words[voice] += 1

    def left_out(self) -> str | None:
        """A sentence on the speech that does not count, if there is any."""
        words = sum((cell.left_out_words for cell in self._cells.values()), Counter[Voice]())
        seconds: dict[Voice, float] = dict.fromkeys(words, 0.0)
        for cell in self._cells.values():
            for voice, its in cell.left_out_seconds.items():
                seconds[voice] = seconds.get(voice, 0.0) + its
        parts = [
            f"{voice}, {seconds[voice]:.1f} s and {words[voice]} word(s)"
            for voice in sorted(seconds)
        ]
        if not parts:
            return None
        return (
            f"The measures count only the voice {' and '.join(self.voices)}. "
            f"Left out: {'; '.join(parts)}."
        )

    def _lone_blocks(self) -> str | None:
        """A slip in a block's name would take its speaker out of the comparison unnoticed."""
        have = Counter(block for _, block in self._cells)
        shared = {block for block, count in have.items() if count > 1 and block != NO_BLOCK}
        lone = [
            f"{block!r} ({speaker})"
            for speaker, block in self._cells
            if have[block] == 1
            and block not in (NO_BLOCK, BASELINE_BLOCK)
            and any((speaker, other) not in self._cells for other in shared - {BASELINE_BLOCK})
        ]
        if not lone:
            return None
        return (
            f"{len(lone)} block(s) have a name that no other speaker's has: "
            f"{', '.join(lone[:_NAMED_BLOCKS])}. If that is a slip, rename the block."
        )

    def caveats(self) -> list[str]:
        caveats = [self.left_out(), self._lone_blocks()]
        if self.unnamed and len(self.speakers) > 1:
            caveats.append(
                f"{self.unnamed} recording(s) name no speaker, so each stands for a speaker of "
                "its own. Name speakers with --speaker, or in a clips table."
            )
        if self._ticks:
            caveats.append(
                f"{self._ticks} word(s) were ticked as missed, in recordings that are not marked "
                "as checked. A tick counts only once its word is added, with `review` or in Praat."
            )
        if self.without_voices:
            caveats.append(
                f"{self.without_voices} recording(s) are from before liveclf told voices apart, "
                "so every voice in them counts."
            )
        return [caveat for caveat in caveats if caveat]


def spoken_words(utterance: Utterance) -> int | None:
    """All the words of its transcript, listed or not."""
    return None if utterance.text is None else len(utterance.text.split())


def _name(folder: Folder) -> str:
    return folder.path.as_posix() if folder.path.name else folder.path.resolve().name


def _block_seconds(annotation: Annotation) -> list[tuple[Span, float]]:
    """Each block and the time outside all of them, with how much of it was listened to."""
    holes = [(span.start, span.end) for span in annotation.excluded]
    holes = sorted([*holes, *((gap.start, gap.end) for gap in annotation.gaps)])

    def heard(span: Span) -> float:
        seconds = span.end - span.start
        covered_until = span.start
        for start, end in holes:
            seconds -= max(0.0, min(end, span.end) - max(start, covered_until))
            covered_until = max(covered_until, min(end, span.end))
        return seconds

    in_blocks = [(block, heard(block)) for block in annotation.blocks]
    whole = Span(0.0, annotation.seconds, NO_BLOCK)
    return [*in_blocks, (whole, max(0.0, heard(whole) - sum(its for _, its in in_blocks)))]
