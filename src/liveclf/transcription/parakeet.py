"""Find or download NVIDIA's Parakeet, and load it when it is first needed."""

import functools
import hashlib
import importlib.util
import os
from pathlib import Path
from typing import TYPE_CHECKING

from liveclf.errors import LiveclfError, UsageError
from liveclf.storage.text import tell
from liveclf.transcription.recogniser import Reading
from liveclf.transcription.transducer import TransducerReading
from liveclf.units import Floats

if TYPE_CHECKING:
    from liveclf.transcription.parakeet_network import ParakeetNetwork

NAME = "nvidia/parakeet-tdt-0.6b-v3"
REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
_GIGABYTES = 2.5  # of that revision's files
_WEIGHTS = "model.safetensors"
FILES = (
    _WEIGHTS,
    "config.json",
    "processor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
)
_LIBRARIES = ("huggingface_hub", "torch", "transformers")
_HASHED_BYTES = 1 << 20  # at each end of the weights


def _missing(folder: Path) -> list[str]:
    return [name for name in FILES if not (folder / name).is_file()]


def _from_hub() -> Path:
    """Once the files are in the hub's cache, the network is left alone."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(NAME, _WEIGHTS, revision=REVISION)
    if isinstance(cached, str) and not _missing(Path(cached).parent):
        return Path(cached).parent
    tell(
        f"Downloading {NAME} from Hugging Face, once: {_GIGABYTES} GB into "
        f"{hub.constants.HF_HUB_CACHE}. No audio is sent."
    )
    try:
        for name in FILES:
            path = hub.hf_hub_download(NAME, name, revision=REVISION)
    except Exception as error:  # the hub's client and its transports share no base class
        raise LiveclfError(
            f"{NAME} could not be downloaded ({error}). Check the network and the free space, "
            "or copy it from another computer and name its folder with --recogniser."
        ) from None
    return Path(path).parent


class Parakeet:
    """`folder` holds a copy of the model; without one, it comes from Hugging Face.

    `processes` is how many share this computer's cores.
    """

    def __init__(self, folder: Path | str | None = None, processes: int = 1) -> None:
        if not all(map(importlib.util.find_spec, _LIBRARIES)):
            raise UsageError(
                "--transcribe needs an extra. Install it with: pip install 'liveclf[transcribe]'"
            )
        self._folder = _from_hub() if folder is None else Path(folder)
        if missing := _missing(self._folder):
            raise UsageError(
                f"{self._folder} lacks {', '.join(missing)}. Give --recogniser a folder with a "
                f"copy of {NAME}."
            )
        self._threads = max(1, (os.process_cpu_count() or 1) // processes)
        with (self._folder / _WEIGHTS).open("rb") as weights:
            head = weights.read(_HASHED_BYTES)
            weights.seek(-len(head), os.SEEK_END)
            self.fingerprint = hashlib.sha256(head + weights.read()).hexdigest()[:16]

    @functools.cached_property
    def _network(self) -> ParakeetNetwork:
        """Each worker loads its own, since a GPU cannot be used across a fork."""
        from liveclf.transcription.parakeet_network import ParakeetNetwork

        try:
            return ParakeetNetwork(self._folder, self._threads)
        except Exception as error:  # each damaged file raises its own kind
            raise LiveclfError(
                f"The recogniser in {self._folder} cannot be loaded ({error}). If memory ran "
                "out, use fewer --jobs; otherwise download or copy it again."
            ) from None

    def encode(self, samples: Floats) -> Floats:
        return self._network.encode(samples)

    def read(self, encoded: Floats) -> Reading:
        return TransducerReading(self._network, encoded)
