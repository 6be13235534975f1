"""A model: the CNN's `.tflite` and the JSON card that says how to use it."""

import functools
import hashlib
import io
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from liveclf.acoustic.cnn import Cnn, CnnStream
from liveclf.acoustic.heads import Head, matrix
from liveclf.acoustic.mfcc import BANDS, Filters
from liveclf.acoustic.probe import PARTS, Probe
from liveclf.acoustic.tokens import TOKENS
from liveclf.acoustic.track import Track
from liveclf.errors import LiveclfError, UsageError
from liveclf.lexicon.language import DEFAULT_LANGUAGE, check_language, language
from liveclf.lexicon.phones import PHONES, Pronunciation, sounds
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import Target, WordList, load_words
from liveclf.storage.checked import restore
from liveclf.units import FRAMES_PER_STEP, HOP, RATE, WINDOW

FORMAT = 1
MAX_BYTES = 200_000_000
_HEADS = {"confidence", "phone_error", "word_error", "register"}
_THRESHOLDS = {"right", "wrong_alone", "wrong_in_text", "register_margin"}
_MAX_LOOK_AHEAD = 30  # steps
_FILES = ("phones.tflite", "phones.json")
FEATURES = {
    "rate": RATE,
    "hop": HOP,
    "window": WINDOW,
    "bands": BANDS,
    "frames_per_step": FRAMES_PER_STEP,
}


@functools.cache
def _shipped() -> Path:
    """In a wheel the folder is inside the package; in a checkout it is at the top."""
    package = Path(__file__).parents[1]
    return package / "models" if (package / "models").is_dir() else package.parents[1] / "models"


class Model:
    """Loads once and serves many pipelines, on one thread at a time."""

    def __init__(self, tflite: bytes, card: dict[str, Any], path: Path | None = None) -> None:
        self.tflite, self.card, self.path = tflite, card, path
        if (
            card["format"] != FORMAT
            or card["features"] != FEATURES
            or tuple(card["tokens"]) != TOKENS
        ):
            raise LiveclfError(
                "The model was made for another version of liveclf. Upgrade liveclf."
            )
        if hashlib.sha256(tflite).hexdigest() != card["sha256"]:
            raise LiveclfError("The model's CNN does not match its card. Copy or install it again.")
        self.fingerprint = hashlib.sha256(json.dumps(card).encode()).hexdigest()
        self.cnn, self.look_ahead = Cnn(tflite), int(card["look_ahead_steps"])
        mel = np.zeros((WINDOW // 2 + 1, BANDS))
        for band, (first, weights) in enumerate(card["mel"]):
            mel[first : first + len(weights), band] = weights
        self.filters = Filters(matrix(mel), matrix(card["dct"]).reshape(BANDS, BANDS))
        self.heads = {name: Head.from_card(head) for name, head in card["heads"].items()}
        self.thresholds: dict[str, float] = restore(dict[str, float], card["thresholds"])
        if missing := _THRESHOLDS - self.thresholds.keys():
            raise ValueError(f"the threshold {min(missing)!r} is missing")
        if not 0 <= self.look_ahead <= _MAX_LOOK_AHEAD or mel.min() < 0:
            raise ValueError("its front end is out of range")

        # What `liveclf train` added.
        size = PARTS * self.cnn.inner_size
        self.own_lang = check_language(card.get("own_lang"))
        self.own_words = {
            normalise(word): Target(word, read_ways(entry["ways"]), heard=read_ways(entry["heard"]))
            for word, entry in card.get("own_words", {}).items()
        }
        self.word_probe = Probe.from_card(card["own_word_probe"], size) if self.own_words else None
        self.error_probes = {
            word: Probe.from_card(entry, size + 1)
            for word, entry in card.get("own_errors", {}).items()
        }
        self.has_probes = bool(self.word_probe or self.error_probes)

    def __reduce__(self) -> tuple[object, tuple[Path | None]]:
        """A worker process loads it again by its path."""
        return Model.load, (self.path,)

    @classmethod
    def load(cls, path: Path | str | None = None) -> "Model":
        """The shipped model, a file from `liveclf train`, or a folder like `models/`."""
        path = Path(path) if path else _shipped()
        try:
            if path.is_dir():
                tflite, card = ((path / name).read_bytes() for name in _FILES)
            else:
                with zipfile.ZipFile(path) as archive:
                    if any(archive.getinfo(name).file_size > MAX_BYTES for name in _FILES):
                        raise ValueError("it is too large")
                    tflite, card = map(archive.read, _FILES)
            model = cls(tflite, json.loads(card), path)
            # A new CNN's folder is loaded in order to fit its heads.
            if not path.is_dir() and (missing := _HEADS - model.heads.keys()):
                raise ValueError(f"the head {min(missing)!r} is missing")
            return model
        except OSError as error:
            raise LiveclfError(
                f"Cannot read {error.filename or path}: {error.strerror or error}. Check the path."
            ) from None
        except LiveclfError as error:
            raise LiveclfError(f"{path}: {error}") from None
        except Exception as error:  # zip, JSON, numpy and LiteRT each fail in their own ways
            raise LiveclfError(
                f"{path} is damaged or not a liveclf model ({error}). Train it again."
            ) from None

    def track(self, lang: str, start: int, keep_steps: int, keep_inner: bool = False) -> Track:
        """A new stretch of audio for the CNN to hear, from sample `start` of the stream."""
        told = language(lang).model_input
        stream = CnnStream(
            self.cnn, self.filters, told, self.look_ahead, keep_inner or self.has_probes
        )
        return Track(self.filters, stream, start, keep_steps)

    def word_list(
        self, words: str | Path | Sequence[str] | None, lang: str | None, errors: Path | None = None
    ) -> WordList:
        """As `load_words`, with this model's own words and language. None gives an empty list."""
        lang = check_language(lang) or self.own_lang
        if words is None:
            listed = WordList.of((), lang or DEFAULT_LANGUAGE, errors)
        else:
            listed = load_words(words, lang, errors, self.own_words)
        if self.own_lang not in (None, listed.lang):
            raise UsageError(
                f"This model was trained with --lang {self.own_lang}. Leave out --lang."
            )
        return listed

    def save(self, path: Path) -> None:
        """The same two files as in `models/`, zipped into a new file."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in zip(
                _FILES, (self.tflite, json.dumps(self.card).encode()), strict=True
            ):
                archive.writestr(name, data)
        with path.open("xb") as file:
            file.write(content.getvalue())


def read_ways(written: list[str]) -> tuple[Pronunciation, ...]:
    ways = tuple(tuple(way.split()) for way in written)
    if not ways or not all(sounds(way) and set(sounds(way)) <= set(PHONES) for way in ways):
        raise ValueError("a word has unknown phones")
    return ways
