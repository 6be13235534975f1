"""Parakeet's weights on PyTorch. No other module imports the extra's large libraries."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import transformers

from liveclf.transcription.transducer import WORD_START
from liveclf.units import RATE, Floats

_NEVER = -1e4  # a logit


class State(NamedTuple):
    output: torch.Tensor
    memory: tuple[torch.Tensor, torch.Tensor]


def _is_latin_text(piece: str) -> bool:
    """The model cannot be told the language, but it can be kept from Greek and Cyrillic."""
    letters = filter(str.isalpha, piece.removeprefix(WORD_START))
    is_tag = piece.startswith("<")
    return not is_tag and all(unicodedata.name(x, "").startswith("LATIN") for x in letters)


class ParakeetNetwork:
    def __init__(self, folder: Path, threads: int) -> None:
        torch.set_num_threads(threads)
        transformers.logging.disable_progress_bar()
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        processor = transformers.AutoProcessor.from_pretrained(folder, local_files_only=True)
        model = transformers.AutoModelForTDT.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, dtype=torch.float32
        )
        self._model = model.to(self._device).eval().requires_grad_(False)
        self._features = processor.feature_extractor
        self._tokenizer = processor.tokenizer
        config = model.config
        self.pieces: Sequence[str] = self._tokenizer.convert_ids_to_tokens(
            list(range(config.blank_token_id))
        )
        self.durations: Sequence[int] = config.durations
        hop = self._features.hop_length * config.encoder_config.subsampling_factor
        self.frame_seconds: float = hop / RATE
        self._barred = [i for i, piece in enumerate(self.pieces) if not _is_latin_text(piece)]

    def encode(self, samples: Floats) -> Floats:
        levelled = samples / max(np.abs(samples).max(), np.finfo(np.float32).tiny)
        inputs = self._features(levelled, sampling_rate=RATE, return_tensors="pt")
        encoded = self._model.get_audio_features(**inputs.to(self._device))
        frames = encoded.pooler_output[0, : int(encoded.attention_mask.sum())]
        return np.asarray(frames.cpu().numpy(), np.float16)

    def spell(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
        is_known = all(t < len(self.pieces) and _is_latin_text(self.pieces[t]) for t in tokens)
        return tokens if is_known else []

    def after(self, state: State | None, token: int) -> State:
        decoder = self._model.decoder
        embedded = decoder.embedding(torch.tensor([[token]], device=self._device))
        # oneDNN would rearrange the LSTM's weights for every token, which takes most of the time.
        with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
            output, memory = decoder.lstm(embedded, state and state.memory)
        return State(decoder.decoder_projector(output)[0, 0], memory)

    def logits(self, frames: Floats, states: Sequence[State]) -> Floats:
        heard = torch.tensor(frames, dtype=torch.float32, device=self._device)
        written = torch.stack([state.output for state in states])
        logits = np.asarray(self._model.joint(written[None], heard[:, None]).cpu().numpy())
        logits[..., self._barred] = _NEVER
        return logits
