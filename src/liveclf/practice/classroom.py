"""A class, gathered from its learners' exports."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from liveclf.errors import UsageError
from liveclf.practice import DEFAULT_LEARNER, progress
from liveclf.practice.course import Lesson, lesson_for
from liveclf.practice.guide import guide
from liveclf.practice.progress import SoundProgress, Tally, Trend
from liveclf.practice.records import COLUMNS, Record, attempts
from liveclf.practice.summary import weak_sounds
from liveclf.practice.wording import outcome
from liveclf.storage import tables

MAX_FILES = 500
_NEEDED = ("time", "learner", "lang", "word", "verdict")
_AGAIN = "Export it again with `liveclf practice --export`, and give it unchanged."
_SOUNDS_SHOWN = 10
_WORDS_SHOWN = 10


@dataclass(frozen=True)
class Learner:
    name: str
    records: list[Record]

    @property
    def days(self) -> list[date]:
        return sorted({record.day for record in self.records})

    @property
    def tally(self) -> Tally:
        return Tally.of(record.verdict for record in attempts(self.records))

    @property
    def trend(self) -> Trend | None:
        """Counted by words, so that a day with more sentences does not look worse."""
        return progress.trend_by_day([(r.day, r.verdict) for r in self.records if r.phones])

    @property
    def sounds(self) -> dict[str, SoundProgress]:
        return {sound.phone: sound for sound in progress.by_sound(self.records)}

    @property
    def weakest(self) -> list[str]:
        names = guide(self.records[0].lang)
        return [names.label(sound.phone) for sound in weak_sounds(self.records)]


@dataclass(frozen=True)
class HardSound:
    phone: str
    label: str
    share: float
    """The mean of the learners' shares of right tries, so that a keen one counts no more."""
    learners: int
    """Who tried it."""
    slip: str
    """What most often became of it."""
    lesson: Lesson | None


@dataclass(frozen=True)
class Group:
    """The learners of one language."""

    lang: str
    learners: list[Learner]

    @property
    def language(self) -> str:
        return guide(self.lang).name

    @property
    def hard_sounds(self) -> list[HardSound]:
        """Those that cost the class most come first."""
        shares: dict[str, list[float]] = {}
        for learner in self.learners:
            for phone, sound in learner.sounds.items():
                shares.setdefault(phone, []).append(sound.total.share)
        slips = progress.by_slip(r for learner in self.learners for r in learner.records)
        names = guide(self.lang)
        sounds = [
            HardSound(
                phone,
                names.label(phone),
                sum(its) / len(its),
                len(its),
                next((outcome(*slip, names) for slip in slips if slip[0] == phone), ""),
                lesson_for(phone, self.lang),
            )
            for phone, its in shares.items()
            if min(its) < 1
        ]
        sounds.sort(key=lambda sound: (sound.share - 1) * sound.learners)
        return sounds[:_SOUNDS_SHOWN]

    @property
    def hard_words(self) -> list[tuple[str, list[str]]]:
        """Words, with the learners whose latest try at each was wrong."""
        stuck: dict[str, list[str]] = {}
        for learner in self.learners:
            latest = {r.word.lower(): r.verdict for r in learner.records if r.phones}
            for word, verdict in latest.items():
                if verdict == "wrong":
                    stuck.setdefault(word, []).append(learner.name)
        return sorted(stuck.items(), key=lambda item: -len(item[1]))[:_WORDS_SHOWN]


def _record(row: tables.Row, path: Path) -> Record:
    """Its numbers are not needed, so it does not matter how a spreadsheet wrote them."""
    # An export puts an apostrophe before whatever a spreadsheet would take for a formula.
    cells = {
        name: cell.removeprefix("'") if cell[1:2] in "=+-@" else cell
        for name, cell in row.cells.items()
    }
    try:
        if missing := [name for name in _NEEDED if name not in cells]:
            raise ValueError(f"its {missing[0]} is missing")
        return Record(
            cells["time"],
            cells["learner"].casefold(),
            cells["lang"].lower(),
            cells["word"],
            cells["verdict"].lower(),
            phones=cells.get("phones"),
            sound=cells.get("sound"),
            sentence=cells.get("sentence"),
        )
    except ValueError as error:
        raise UsageError(f"{path}, line {row.line}: {error}. {_AGAIN}") from None


def read_export(path: Path) -> list[Record]:
    rows = tables.parse_table(tables.read_table(path, "verdict"), "verdict", path, COLUMNS)
    if rows is None or (rows and not any("phones" in row.cells for row in rows)):
        raise UsageError(f"{path} is not a learner's export, or lacks some columns. {_AGAIN}")
    return sorted((_record(row, path) for row in rows), key=lambda record: record.moment)


def export_files(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the tables in it."""
    files = []
    for path in paths:
        found = [path]
        if path.is_dir():
            inside = (file for file in path.iterdir() if not file.name.startswith((".", "~$")))
            found = sorted(file for file in inside if file.suffix.lower() in tables.SUFFIXES)
        if not found:
            raise UsageError(f"{path} has no CSV files. Put the learners' exports in it.")
        files += found
    if len(files) > MAX_FILES:
        raise UsageError(
            f"There are {len(files)} files; the limit is {MAX_FILES}. Split the class."
        )
    return files


def _learners(exports: Iterable[tuple[Path, list[Record]]]) -> list[Learner]:
    """An export that lies wholly within another is an earlier copy. A name alone proves nothing,
    since everyone who gave none is called "me"."""
    kept: list[tuple[Path, list[Record], set[Record]]] = []
    for path, records in sorted(exports, key=lambda export: -len(export[1])):
        rows = set(records)
        if not any(rows <= others for _, _, others in kept):
            kept.append((path, records, rows))
    names = Counter(records[0].learner for _, records, _ in kept)
    stems = Counter(path.stem for path, _, _ in kept)
    learners = []
    for path, records, _ in kept:
        name = records[0].learner
        if names[name] > 1 or name == DEFAULT_LEARNER:
            name = f"{name} ({path.stem if stems[path.stem] == 1 else path})"
        learners.append(Learner(name, records))
    return sorted(learners, key=lambda learner: learner.name)


def gather(exports: Iterable[tuple[Path, list[Record]]]) -> list[Group]:
    by_lang: dict[str, list[tuple[Path, list[Record]]]] = {}
    for path, records in exports:
        parts: dict[tuple[str, str], list[Record]] = {}
        for record in records:
            parts.setdefault((record.lang, record.learner), []).append(record)
        for (lang, _), its in parts.items():
            by_lang.setdefault(lang, []).append((path, its))
    return [Group(lang, _learners(its)) for lang, its in sorted(by_lang.items())]
