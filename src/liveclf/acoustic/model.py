"""A model: the CNN's `.tflite`, the JSON card that says how to use it, and the checker."""

import functools
import io
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from liveclf.acoustic import card as cards
from liveclf.acoustic.card import Card
from liveclf.acoustic.checker import CARD, Checker
from liveclf.acoustic.cnn import Cnn, CnnStream
from liveclf.acoustic.heads import matrix, read_heads
from liveclf.acoustic.mfcc import BANDS, Filters
from liveclf.acoustic.probe import PARTS, Probe
from liveclf.acoustic.tokens import TOKENS
from liveclf.acoustic.track import Track
from liveclf.acoustic.whisper_input import CHANNELS
from liveclf.errors import LiveclfError, UsageError
from liveclf.lexicon.language import DEFAULT_LANGUAGE, check_language, language
from liveclf.lexicon.phones import PHONES, Pronunciation, sounds
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import Target, WordList, load_words
from liveclf.storage.checked import restore
from liveclf.storage.whole import create_file
from liveclf.units import FRAMES_PER_STEP, HOP, RATE, STEP, WINDOW, Floats

FORMAT = 2
MAX_BYTES = 200_000_000
_HEADS = {"confidence", "phone_error", "word_error", "register"}
_THRESHOLDS = {"right", "wrong_alone", "wrong_in_text", "register_margin"}
_MAX_LOOK_AHEAD = 30  # steps
_EVEN_ODDS = 0.5
_FILES = ("phones.tflite", "phones.json")
FEATURES = {
    "rate": RATE,
    "hop": HOP,
    "window": WINDOW,
    "bands": BANDS,
    "frames_per_step": FRAMES_PER_STEP,
}


def _upgraded(card: Card) -> Card:
    """In format 1, a lab's own register took the place of the shipped one."""
    if card["format"] != 1:
        return card
    heads = dict(card["heads"])
    if "register_with_baseline" not in heads:  # `train` took it away with the shipped register
        heads["own_register"] = heads["register"]
    return card | {"format": FORMAT, "heads": heads}


class Model:
    """Loads once and serves many pipelines, on one thread at a time."""

    def __init__(self, tflite: bytes, card: Card, path: Path | None = None) -> None:
        self.tflite = tflite
        self.stored_card = card
        """As in its file, by which recordings of format 1 know it."""
        self.card = card = _upgraded(card)
        self.path = path
        if (
            card["format"] != FORMAT
            or card["features"] != FEATURES
            or tuple(card["tokens"]) != TOKENS
        ):
            raise LiveclfError(
                "The model was made for another version of liveclf. Upgrade liveclf."
            )
        if cards.sha256(tflite) != card["sha256"]:
            raise LiveclfError("The model's CNN does not match its card. Copy or install it again.")
        self.fingerprint = cards.fingerprint(card)
        self.cnn = Cnn(tflite)
        self.look_ahead = int(card["look_ahead_steps"])
        dct = matrix(card["dct"]).reshape(BANDS, BANDS)
        self.filters = Filters(cards.mel_filters(card["mel"]).reshape(-1, BANDS), dct)
        self.heads = read_heads(card["heads"])
        self.thresholds: dict[str, float] = restore(dict[str, float], card["thresholds"])
        if missing := _THRESHOLDS - self.thresholds.keys():
            raise ValueError(f"the threshold {min(missing)!r} is missing")
        if not 0 <= self.look_ahead <= _MAX_LOOK_AHEAD or len(self.filters.mel) != WINDOW // 2 + 1:
            raise ValueError("its front end is out of range")

        # What `liveclf train` added.
        size = PARTS * self.cnn.inner_size
        self.own_lang = check_language(card.get("own_lang"))
        self.own_words = {
            normalise(word): Target(word, read_ways(entry["ways"]), heard=read_ways(entry["heard"]))
            for word, entry in card.get("own_words", {}).items()
        }
        self.word_probes = [Probe.from_card(card["own_word_probe"], size)] if self.own_words else []
        """For the CNN and, in a model of format 2, for the checker."""
        if self.own_words and (entry := card.get("own_word_checker_probe")):
            self.word_probes.append(Probe.from_card(entry, PARTS * CHANNELS))
            if self.word_probes[0].classes != self.word_probes[1].classes:
                raise ValueError("its heads name different words")
        self.error_probes = {
            word: Probe.from_card(entry, size + 1)
            for word, entry in card.get("own_errors", {}).items()
        }

    @functools.cached_property
    def checker(self) -> Checker:
        """Loaded when it is first needed. A lab's model uses the shipped one."""
        has_its_own = self.path and (self.path / CARD).is_file()
        return Checker(self.path if self.path and has_its_own else cards.shipped())

    def usual_sensitivity(self, quick: bool) -> float:
        """Alone, the CNN is seldom sure of a word in talk, so a card may ask less of it."""
        return self.thresholds.get("quick_sensitivity", _EVEN_ODDS) if quick else _EVEN_ODDS

    def __reduce__(self) -> tuple[object, tuple[Path | None]]:
        """A worker process loads it again by its path."""
        return Model.load, (self.path,)

    @classmethod
    def load(cls, path: Path | str | None = None) -> Model:
        """The shipped model, a file from `liveclf train`, or a folder like `models/`."""
        path = Path(path) if path else cards.shipped()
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

    def track(self, lang: str, start: int, keep_steps: int) -> Track:
        """A new stretch of audio for the CNN to hear, from sample `start` of the stream."""
        told = language(lang).model_input
        stream = CnnStream(self.cnn, self.filters, told, self.look_ahead)
        return Track(self.filters, stream, start, keep_steps)

    def track_of(self, audio: Floats, lang: str, start: int = 0) -> Track:
        """A whole clip, heard to its end and kept."""
        track = self.track(lang, start, len(audio) // STEP + 1)
        track.feed(audio, last=True)
        return track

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
        create_file(path, content.getvalue())


def read_ways(written: list[str]) -> tuple[Pronunciation, ...]:
    ways = tuple(tuple(way.split()) for way in written)
    if not ways or not all(sounds(way) and set(sounds(way)) <= set(PHONES) for way in ways):
        raise ValueError("a word has unknown phones")
    return ways
