"""Whisper's encoder and decoder with their published weights, shaped for short windows.

Whisper always hears 30 s, most of it padding, and it relies on attending to that padding. Here a
small fixed `Tail` of keys and values stands in for it, so a window costs only its own length.
"""

from pathlib import Path

import librosa
import numpy as np
import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from liveclf.acoustic.whisper_input import MEL_BANDS
from liveclf.units import RATE, WINDOW

REPOSITORY = "openai/whisper-base"
WIDTH, HEADS, LAYERS = 512, 8, 6
HEAD_WIDTH = WIDTH // HEADS
POSITIONS, TEXT_POSITIONS, VOCABULARY = 1500, 448, 51865
TAILS_FILE = "tails.safetensors"
TAIL = 32
"""How many keys and values stand in for the padding."""


def download() -> Path:
    return Path(snapshot_download(REPOSITORY, allow_patterns=["*.json", "*.safetensors"]))


def mel_filters() -> np.ndarray:
    """FFT bins by bands."""
    return librosa.filters.mel(sr=RATE, n_fft=WINDOW, n_mels=MEL_BANDS).T


def by_head(x: Tensor) -> Tensor:
    """From positions by channels to heads by positions by channels."""
    return x.view(-1, HEADS, HEAD_WIDTH).transpose(0, 1)


class Tail(nn.Module):
    """For one layer: groups of padding positions, each with the log of its size as a bias."""

    def __init__(self) -> None:
        super().__init__()
        self.keys = nn.Parameter(torch.zeros(HEADS, TAIL, HEAD_WIDTH))
        self.values = nn.Parameter(torch.zeros(HEADS, TAIL, HEAD_WIDTH))
        self.bias = nn.Parameter(torch.full((HEADS, 1, TAIL), -1e4))


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj = nn.Linear(WIDTH, WIDTH)
        self.k_proj = nn.Linear(WIDTH, WIDTH, bias=False)
        self.v_proj = nn.Linear(WIDTH, WIDTH)
        self.out_proj = nn.Linear(WIDTH, WIDTH)

    def memory(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return by_head(self.k_proj(x)), by_head(self.v_proj(x))

    def forward(
        self, x: Tensor, keys: Tensor, values: Tensor, tail: Tail | None, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The result, and the weights as heads by queries by keys."""
        queries = by_head(self.q_proj(x) * HEAD_WIDTH**-0.5)
        scores = queries @ keys.transpose(1, 2)
        if mask is not None:
            scores = scores + mask
        if tail is not None:
            scores = torch.cat([scores, queries @ tail.keys.transpose(1, 2) + tail.bias], 2)
            values = torch.cat([values, tail.values], 1)
        weights = scores.softmax(-1)
        return self.out_proj((weights @ values).transpose(0, 1).flatten(1)), weights


class Layer(nn.Module):
    """The attributes have the names of the published weights."""

    def __init__(self, is_decoder: bool) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(WIDTH)
        self.self_attn = Attention()
        if is_decoder:
            self.encoder_attn_layer_norm = nn.LayerNorm(WIDTH)
            self.encoder_attn = Attention()
        self.final_layer_norm = nn.LayerNorm(WIDTH)
        self.fc1 = nn.Linear(WIDTH, 4 * WIDTH)
        self.fc2 = nn.Linear(4 * WIDTH, WIDTH)
        self.tail = Tail()

    def feed_forward(self, x: Tensor) -> Tensor:
        return x + self.fc2(functional.gelu(self.fc1(self.final_layer_norm(x))))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv1d(MEL_BANDS, WIDTH, 3, padding=1)
        self.conv2 = nn.Conv1d(WIDTH, WIDTH, 3, stride=2, padding=1)
        self.embed_positions = nn.Embedding(POSITIONS, WIDTH)
        self.layers = nn.ModuleList(Layer(is_decoder=False) for _ in range(LAYERS))
        self.layer_norm = nn.LayerNorm(WIDTH)

    def stem(self, mel: Tensor, is_live: Tensor | None = None) -> Tensor:
        """From 10 ms frames by bands to 20 ms positions by channels.

        Training packs many examples end to end; `is_live` is false in the gaps between them.
        """
        x = functional.gelu(self.conv1(mel.T[None]))
        return functional.gelu(self.conv2(x if is_live is None else x * is_live))[0].T

    def run(self, x: Tensor, layers: slice, mask: Tensor | None = None) -> list[Tensor]:
        """The output of each of those layers."""
        outputs = []
        for layer in self.layers[layers]:
            normed = layer.self_attn_layer_norm(x)
            heard, _ = layer.self_attn(normed, *layer.self_attn.memory(normed), layer.tail, mask)
            x = layer.feed_forward(x + heard)
            outputs.append(x)
        return outputs

    def forward(self, mel: Tensor) -> list[Tensor]:
        """The first layer's input, then each layer's output."""
        x = self.stem(mel)
        x = x + self.embed_positions.weight[: len(x)]
        return [x, *self.run(x, slice(None))]


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(VOCABULARY, WIDTH)
        self.embed_positions = nn.Embedding(TEXT_POSITIONS, WIDTH)
        self.layers = nn.ModuleList(Layer(is_decoder=True) for _ in range(LAYERS))
        self.layer_norm = nn.LayerNorm(WIDTH)

    def forward(self, tokens: Tensor, encoded: Tensor) -> Tensor:
        """The logits after each token of a whole text. The export is held against this."""
        x = self.embed_tokens(tokens) + self.embed_positions.weight[: len(tokens)]
        mask = torch.full((len(tokens), len(tokens)), -1e4).triu(1)
        for layer in self.layers:
            normed = layer.self_attn_layer_norm(x)
            x = x + layer.self_attn(normed, *layer.self_attn.memory(normed), None, mask)[0]
            memory = layer.encoder_attn.memory(encoded)
            x = x + layer.encoder_attn(layer.encoder_attn_layer_norm(x), *memory, layer.tail)[0]
            x = layer.feed_forward(x)
        return self.layer_norm(x) @ self.embed_tokens.weight.T


class Whisper(nn.Module):
    def __init__(self, work: Path | None = None) -> None:
        """With the tails that `tails.py` wrote to `work`. Without them, it needs all 30 s."""
        super().__init__()
        self.encoder = Encoder()
        self.decoder = Decoder()
        weights = load_file(download() / "model.safetensors")
        weights = {name.removeprefix("model."): value for name, value in weights.items()}
        if work:
            weights |= load_file(work / TAILS_FILE)
        missing = self.load_state_dict(weights, strict=False).missing_keys
        assert all(".tail." in name for name in missing), missing
        self.requires_grad_(False)
