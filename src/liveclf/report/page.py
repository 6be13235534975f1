"""One self-contained HTML page for any number of recordings."""

import base64
import io
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import soundfile
import soxr

from liveclf.audio.cut import cut
from liveclf.events import Vowel
from liveclf.recording.annotation import Said
from liveclf.recording.folder import Folder
from liveclf.report import charts
from liveclf.report.comparison import compare
from liveclf.report.html import write_html
from liveclf.report.measures import summary_rows
from liveclf.report.study import Study
from liveclf.units import RATE

MAX_TIMELINES = 20
MAX_DETECTIONS = 3000
MAX_NEAR_MISSES = 300
MAX_SUMMARY_ROWS = 200
_CONTEXT = 0.2  # seconds played on each side of a word


@dataclass
class Block:
    counts: Counter[str] = field(default_factory=Counter)
    forms: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How many of a word's counts were of another form, by word and form."""
    speech: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Seconds, by predicted register."""
    durations: list[float] = field(default_factory=list)
    pitches: list[float] = field(default_factory=list)
    vowels: list[Vowel] = field(default_factory=list)


@dataclass
class Playable:
    folder: Folder
    said: Said
    confidence: float
    sound: str | None = None


def _blocks(study: Study) -> dict[str, Block]:
    """Blocks of the same name are pooled, so their measures are shown only for a single speaker."""
    blocks: defaultdict[str, Block] = defaultdict(Block)
    for cell in study.cells:
        block = blocks[cell.block]
        for utterance in cell.utterances:
            block.speech[utterance.register] += utterance.end - utterance.start
        for said in cell.words:
            block.counts[said.word] += 1
            if said.measured and said.measured.form != said.word:
                block.forms[said.word, said.measured.form] += 1
            block.durations.append(1000 * (said.end - said.start))
            if said.measured and said.measured.f0_median_hz:
                block.pitches.append(said.measured.f0_median_hz)
            if said.measured and (vowel := said.measured.vowel) and vowel.f1_hz and vowel.f2_hz:
                block.vowels.append(vowel)
    return dict(blocks)


def _token_charts(blocks: dict[str, Block]) -> dict[str, str]:
    """Every word of one speaker."""
    pictures = {}
    if any(block.durations for block in blocks.values()):
        pitches = {name: block.pitches for name, block in blocks.items()}
        durations = {name: block.durations for name, block in blocks.items()}
        pictures["pitch_chart"] = charts.by_block(pitches, "Word pitch (Hz)")
        pictures["duration_chart"] = charts.by_block(durations, "Word duration (ms)")
    if vowels := {name: block.vowels for name, block in blocks.items() if block.vowels}:
        pictures["vowel_chart"] = charts.vowel_chart(vowels)
    return pictures


def _detections(folder: Folder) -> list[Playable]:
    words = [said for said in folder.annotation.words if said.counts]
    return [
        Playable(folder, s, s.measured.confidence if s.measured and s.status == "predicted" else 1)
        for s in words
    ]


def _near_misses(folder: Folder) -> list[Playable]:
    return [
        Playable(folder, Said(miss.start, miss.end, miss.word, "predicted", None), miss.confidence)
        for miss in folder.annotation.uncovered_near_misses()
    ]


def _add_sound(items: list[Playable]) -> None:
    by_folder: defaultdict[Path, list[Playable]] = defaultdict(list)
    for item in items:
        by_folder[item.folder.path].append(item)
    for its_items in by_folder.values():
        if audio := its_items[0].folder.audio:
            for i, samples in cut(
                audio,
                [(item.said.start - _CONTEXT, item.said.end + _CONTEXT) for item in its_items],
            ):
                if len(samples):
                    flac = io.BytesIO()
                    soundfile.write(
                        flac, soxr.resample(samples, audio.rate, RATE), RATE, format="FLAC"
                    )
                    its_items[i].sound = base64.b64encode(flac.getvalue()).decode()


def write_page(folders: list[Folder], study: Study, out: Path) -> None:
    blocks = _blocks(study)
    summary = summary_rows(study.cells)
    comparisons = compare(summary)
    is_one_speaker = len(study.speakers) == 1
    detections = sorted(
        (d for folder in folders for d in _detections(folder)), key=lambda d: d.confidence
    )
    near_misses = sorted(
        (m for folder in folders for m in _near_misses(folder)), key=lambda m: -m.confidence
    )
    _add_sound(detections[:MAX_DETECTIONS] + near_misses[:MAX_NEAR_MISSES])
    listed = [word for folder in folders for word in folder.manifest.settings["words"]]
    said = Counter(str(row["word"]) for row in study.word_rows)
    write_html(
        out,
        "page.html",
        folders=folders,
        timelines=[charts.timeline(folder.annotation) for folder in folders[:MAX_TIMELINES]],
        blocks=blocks,
        forms=sum((block.forms for block in blocks.values()), Counter[tuple[str, str]]()),
        words=dict.fromkeys([*listed, *said]),
        other_voices=said - sum((block.counts for block in blocks.values()), Counter[str]()),
        caveats=study.caveats(),
        speakers=len(study.speakers),
        summary=summary[:MAX_SUMMARY_ROWS],
        summary_count=len(summary),
        comparisons=comparisons,
        speaker_charts=[charts.by_speaker(c) for c in comparisons if not is_one_speaker],
        **(_token_charts(blocks) if is_one_speaker else {}),
        detections=detections[:MAX_DETECTIONS],
        detection_count=len(detections),
        near_misses=near_misses[:MAX_NEAR_MISSES],
        near_miss_count=len(near_misses),
    )
