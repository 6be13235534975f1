"""The checker: Whisper's encoder with a phone head, and its decoder, on a short window."""

import contextlib
import functools
import hashlib
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from liveclf.acoustic import card as cards
from liveclf.acoustic.decoder import Decoder, Encoded
from liveclf.acoustic.heads import read_heads
from liveclf.acoustic.hearing import Heard, Hearing
from liveclf.acoustic.litert import load_runners
from liveclf.acoustic.mfcc import power_spectra
from liveclf.acoustic.shortening import kept_steps, restored
from liveclf.acoustic.track import Track
from liveclf.acoustic.whisper_input import FRAMES_PER_POSITION, position_codes, whisper_input
from liveclf.errors import LiveclfError
from liveclf.lexicon.language import language
from liveclf.units import FRAMES_PER_STEP, HOP, WINDOW, Floats, Ints

FORMAT = 1
CARD = "checker.json"
ENCODER, DECODER, PHONES = "whisper-encoder.tflite", "whisper-decoder.tflite", "checker.tflite"
VOCABULARY = "whisper-tokens.json"
# The phone head has learnt from windows of a few seconds, so a longer clip is heard in parts.
_PART_STEPS, _CONTEXT_STEPS = 160, 25


@dataclass(frozen=True)
class Window:
    """What the checker made of some steps of a track."""

    hearing: Hearing
    encoded: Encoded


def _audio_frames(track: Track, first: int, end: int) -> Floats:
    """Frames by samples."""
    return sliding_window_view(track.audio[first * HOP : (end - 1) * HOP + WINDOW], WINDOW)[::HOP]


def _frames_of(steps: Ints) -> Ints:
    return (steps[:, None] * FRAMES_PER_STEP + np.arange(FRAMES_PER_STEP)).ravel()


@contextlib.contextmanager
def _installed(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise LiveclfError(
            f"{path} is damaged or missing ({cause}). Install liveclf again."
        ) from None


class Checker:
    """It holds no stream's state, but must stay on one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with _installed(folder / CARD):
            self.card = json.loads((folder / CARD).read_bytes())
            if self.card["format"] != FORMAT:
                raise ValueError("it is for another version")
            self.fingerprint = cards.fingerprint(self.card)
            self.heads = read_heads(self.card["heads"])
            self.thresholds = {name: float(p) for name, p in self.card["thresholds"].items()}
            self._mel = cards.mel_filters(self.card["mel"]).astype(np.float32)
        self._runners = load_runners(self._intact(ENCODER))
        self._runners |= load_runners(self._intact(PHONES).read_bytes())  # an export rewrites it

    def _intact(self, name: str) -> Path:
        path = self._folder / name
        with _installed(path), path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.card["sha256"][name]:
                raise ValueError("it does not match its card")
        return path

    @functools.cached_property
    def decoder(self) -> Decoder:
        """Loaded when it is first asked for, since telling a voice or a register needs none."""
        tokens = json.loads(self._intact(VOCABULARY).read_bytes())
        return Decoder(load_runners(self._intact(DECODER)), tokens)

    def lower(self, track: Track, first: int, end: int) -> Floats:
        """Half of the encoder's work on those frames, as 20 ms positions by channels."""
        lower = self._lower(_audio_frames(track, first, end))
        return lower[: -(-(end - first) // FRAMES_PER_POSITION)]

    def _lower(self, frames: Floats) -> Floats:
        """With the positions of the silence that closes the window."""
        mel = whisper_input(power_spectra(frames) @ self._mel)
        positions = position_codes(len(mel) // FRAMES_PER_POSITION)
        return self._runners["lower"](mel=mel, positions=positions)["lower"]

    def hear(self, track: Track, lang: str, steps: range, shortened: bool = False) -> Window:
        """With `shortened`, it hears only a part of each pause and of each held sound."""
        audio = _audio_frames(track, steps.start * FRAMES_PER_STEP, steps.stop * FRAMES_PER_STEP)
        kept = kept_steps(track.hearing, steps) if shortened else np.arange(len(steps))
        upper = self._runners["upper"](lower=self._lower(audio[_frames_of(kept)]))
        told = np.full((1, 1), language(lang).model_input, np.float32)
        outputs = self._runners["phones"](layers=upper["layers"], language=told)
        closing = len(steps) + np.arange(len(outputs["tokens"]) - len(kept))
        kept = np.concatenate([kept, closing])
        heard = restored(Heard(outputs["tokens"], outputs["frames"]), kept)
        hearing = Hearing(FRAMES_PER_STEP, len(heard.tokens), steps.start)
        hearing.append(heard)
        return Window(hearing, Encoded(upper["encoded"], _frames_of(kept)[::FRAMES_PER_POSITION]))

    def hear_whole(self, track: Track, lang: str) -> Hearing:
        """Every step of a clip that the track has kept."""
        steps = track.hearing.tokens.end
        whole = Hearing(FRAMES_PER_STEP, steps)
        edges = np.linspace(0, steps, math.ceil(steps / _PART_STEPS) + 1).astype(int).tolist()
        for first, end in itertools.pairwise(edges):
            window = range(max(0, first - _CONTEXT_STEPS), min(steps, end + _CONTEXT_STEPS))
            part = self.hear(track, lang, window).hearing
            frames = part.frames[first * FRAMES_PER_STEP : end * FRAMES_PER_STEP]
            whole.append(Heard(part.tokens[first:end], frames))
        return whole
