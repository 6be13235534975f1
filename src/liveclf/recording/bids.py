"""A BIDS events table and its sidecar."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping

from liveclf.events import Utterance
from liveclf.recording.annotation import Annotation, Said, Status, span_at
from liveclf.storage.jsonl import as_dict
from liveclf.storage.text import table_text

Row = dict[str, object]
Columns = dict[str, tuple[str, str | None]]
"""Each name's description and unit."""

COLUMNS: Columns = {
    "onset": ("Start, from the beginning of the audio.", "s"),
    "duration": ("Length.", "s"),
    "trial_type": ("What the row describes.", None),
    "word": ("The target word, as the word list spells it.", None),
    "status": ("For a word: predicted, struck, excluded, corrected or checked.", None),
    "block": ("The block in which the row starts.", None),
    "block_register": ("The register that was declared for that block.", None),
    "confidence": ("Probability that this word was said.", None),
    "register": (
        "Infant, adult or unsure: predicted, or corrected where there is no register_p.",
        None,
    ),
    "register_p": ("Predicted probability of infant-directed speech.", None),
    "error_p": ("Predicted probability of a mispronunciation.", None),
    "error": ("The error's name, when the word was judged wrong.", None),
    "f0_median_hz": ("Median pitch.", "Hz"),
    "f0_range_st": ("Pitch range from the 10th to the 90th percentile.", "semitones"),
    "intensity_db": ("Root mean square level, relative to full scale.", "dB"),
    "phones_per_s": ("Phones per second of speech, pauses left out.", "1/s"),
    "vowel": ("The word's stressed vowel, in IPA.", None),
    "vowel_duration": ("That vowel's length.", "s"),
    "f1_hz": ("Its first formant, over its middle third.", "Hz"),
    "f2_hz": ("Its second formant, over its middle third.", "Hz"),
    "text": ("A note's or a warning's text.", None),
    "form": ("The form of the word that was said, such as its plural.", None),
    "voice": ("Who is heard: adult, child, infant or unsure.", None),
    "unmeasured": ("Why a word's pitch or formants are missing.", None),
}
_SINCE_FORMAT_2 = ("form", "voice", "unmeasured")
TRANSCRIBED: Columns = {"text": ("A note's or a warning's text, or an utterance's words.", None)}
CORPUS_COLUMNS = (
    COLUMNS
    | TRANSCRIBED
    | {
        "file": ("The file that was replayed, from the corpus's folder.", None),
        "speaker": ("Who speaks in that file, where that was given.", None),
    }
)
_TRIAL_TYPES = {
    "word": "A target word.",
    "struck_word": "A detection that was struck out during the session.",
    "excluded_word": "A detection in an excluded stretch.",
    "utterance": "A stretch of speech, with or without a target.",
    "excluded_utterance": "An utterance in an excluded stretch.",
    "block": "A condition, or the speaker's baseline.",
    "excluded": "A stretch that was excluded during the session.",
    "note": "A marker or note.",
    "gap": "Audio that was lost, and stands as silence.",
    "warning": "A fault in the input or the disk.",
}


def columns_of(version: int) -> Columns:
    """Those of a recording's folder in that format."""
    return {
        name: its for name, its in COLUMNS.items() if version > 1 or name not in _SINCE_FORMAT_2
    }


def word_row(said: Said) -> Row:
    row: Row = as_dict(said.measured) if said.measured else {}
    if said.measured and (vowel := said.measured.vowel):
        row |= {
            "vowel": vowel.phone,
            "vowel_duration": vowel.duration,
            "f1_hz": vowel.f1_hz,
            "f2_hz": vowel.f2_hz,
        }
    if said.status == "corrected":
        row["confidence"] = None
    if not said.is_judged:
        row |= dict.fromkeys(("register", "error_p", "verdict"))
    return row | {"word": said.word, "status": said.status}


def utterance_row(utterance: Utterance, status: Status | None) -> Row:
    """One that a person placed has no level or rate if the audio is gone."""
    fields = (as_dict(utterance) | {"status": status}).items()
    return {name: x for name, x in fields if not (isinstance(x, float) and math.isnan(x))}


def rows(annotation: Annotation) -> Iterator[Row]:
    items: list[tuple[float, float, str, Row]] = [
        *(
            (w.start, w.end, "word" if w.counts else f"{w.status}_word", word_row(w))
            for w in annotation.words
        ),
        *(
            (
                u.start,
                u.end,
                "excluded_utterance" if annotation.is_excluded(u) else "utterance",
                utterance_row(u, annotation.utterance_status.get(u.start)),
            )
            for u in annotation.utterances
        ),
        *((block.start, block.end, "block", {}) for block in annotation.blocks),
        *((span.start, span.end, "excluded", {}) for span in annotation.excluded),
        *((m.start, m.start, "note", Row(text=m.text)) for m in annotation.notes),
        *((gap.start, gap.end, "gap", {}) for gap in annotation.gaps),
        *(
            (alert.start, alert.start, "warning", Row(text=alert.message))
            for alert in annotation.alerts
        ),
    ]
    for start, end, kind, row in sorted(items, key=lambda item: (item[0], -item[1])):
        if block := span_at(annotation.blocks, start):
            row |= {"block": block.name, "block_register": block.register}
        yield row | {
            "onset": round(start, 3),
            "duration": round(end - start, 3),
            "trial_type": kind,
        }


def table(rows: Iterable[Mapping[str, object]], columns: Columns = COLUMNS) -> str:
    return table_text(list(columns), rows, "\t", "n/a")


def sidecar(columns: Columns = COLUMNS) -> str:
    entries: dict[str, Row] = {}
    for name, (description, unit) in columns.items():
        entries[name] = {"Description": description} | ({"Units": unit} if unit else {})
    entries["trial_type"]["Levels"] = _TRIAL_TYPES
    return json.dumps(entries, indent=2) + "\n"
