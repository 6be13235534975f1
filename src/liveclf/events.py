"""What liveclf reports. Times are seconds from the start of the audio; unmeasured is None."""

from dataclasses import dataclass, field
from typing import Literal

Register = Literal["infant", "adult", "unsure"]
Voice = Literal["adult", "child", "infant", "unsure"]
Unmeasured = Literal["no-vowel", "unvoiced", "too-short", "unclear-formants"]
Verdict = Literal["right", "wrong", "unsure"]
MarkerKind = Literal[
    "note", "block", "strike", "unstrike", "exclude", "include", "baseline", "baseline-end",
    "missed", "unmissed", "take-out", "take-out-end", "put-back",
]  # fmt: skip


@dataclass(frozen=True)
class Phone:
    phone: str
    """What the word should have here, in IPA."""
    start: float | None
    end: float | None
    error_p: float | None
    heard: str | None
    """The phone itself, the likeliest replacement when it is probably wrong, or "" if dropped."""


@dataclass(frozen=True)
class Added:
    """A sound that the speaker put in."""

    phone: str
    before: int
    """Index of the word's phone that follows it."""


@dataclass(frozen=True)
class Vowel:
    phone: str
    duration: float
    f1_hz: float | None
    f2_hz: float | None


@dataclass(frozen=True)
class Word:
    type: Literal["word"] = field(default="word", init=False)
    start: float
    end: float
    word: str
    """As the word list spells it."""
    confidence: float
    register_p: float | None
    """Probability of infant-directed speech, from the utterance so far."""
    register: Register
    error_p: float
    verdict: Verdict
    error: str | None
    """The error's name when the verdict is "wrong"."""
    phones: tuple[Phone, ...]
    added: tuple[Added, ...]
    f0_median_hz: float | None
    intensity_db: float
    vowel: Vowel | None
    """The stressed vowel, or the longest where the pronunciation marks no stress."""
    form: str = ""
    """The form that was said: the word itself, or for example its plural."""
    voice: Voice = "unsure"
    unmeasured: Unmeasured | None = None
    """Why the pitch or the formants are missing."""

    def __post_init__(self) -> None:
        if not self.form:  # a recording of format 1 has no forms
            object.__setattr__(self, "form", self.word)


@dataclass(frozen=True)
class NearMiss:
    """Speech that was almost taken for a listed word: where to look for one that was missed."""

    type: Literal["near_miss"] = field(default="near_miss", init=False)
    start: float
    end: float
    word: str
    confidence: float


@dataclass(frozen=True)
class _Stretch:
    type: Literal["utterance"] = field(default="utterance", init=False)
    start: float
    end: float
    register_p: float | None
    register: Register
    voice: Voice = "unsure"
    """An infant's crying, laughing or babbling has no words and no register."""


@dataclass(frozen=True, kw_only=True)
class Prosody:
    f0_median_hz: float | None = None
    f0_range_st: float | None = None
    """From the 10th to the 90th percentile, in semitones."""
    f0_movement_st_per_s: float | None = None
    intensity_db: float
    """Root mean square, relative to full scale."""
    phones_per_s: float
    spectral_change: float | None = None
    """Mean distance between MFCCs 1 to 12 that lie 30 ms apart."""
    spectral_tilt_db: float | None = None
    """In vowels, how far the strongest band under 0.6 kHz stands above that from 1.1 to 4.3 kHz."""


@dataclass(frozen=True, kw_only=True)
class Utterance(Prosody, _Stretch):
    """A stretch of speech, with or without a target."""

    text: str | None = None
    """What a recogniser wrote down. None if none was used, and empty if it heard no words."""
    text_times: tuple[float, ...] | None = None
    """Roughly when each word of `text` was said, so that an utterance can be divided."""


@dataclass(frozen=True)
class Gap:
    """Audio that was lost, and stands as silence so that later times stay true."""

    type: Literal["gap"] = field(default="gap", init=False)
    start: float
    end: float


@dataclass(frozen=True)
class Alert:
    type: Literal["warning"] = field(default="warning", init=False)
    start: float
    code: str
    message: str


@dataclass(frozen=True)
class Marker:
    """Something that the person running the session said about it."""

    type: Literal["marker"] = field(default="marker", init=False)
    start: float
    """When the key was pressed, or the time of the word, tick or utterance that it is about."""
    kind: MarkerKind
    text: str = ""
    register: Register | None = None
    """The register that a block declares."""


Speech = Word | Utterance | NearMiss | Alert
"""The events that the audio alone decides."""
Event = Speech | Gap | Marker
