"""Convert Whisper and the phone head to TFLite, with 8-bit weights and for any window's length."""

import json
import re
import tempfile
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_quantizer import quantizer
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.torch import save
from torch import Tensor, nn
from transformers.convert_slow_tokenizer import bytes_to_unicode

from liveclf.acoustic import checker
from liveclf.acoustic.card import sha256
from liveclf.acoustic.decoder import MAX_TOKENS, Decoder, Encoded, Transcript
from liveclf.acoustic.litert import load_runners
from liveclf.acoustic.mfcc import power_spectra
from liveclf.acoustic.whisper_input import (
    FRAMES_PER_POSITION,
    MEL_BANDS,
    position_codes,
    whisper_input,
)
from liveclf.lexicon.language import LANGUAGES
from liveclf.units import HOP, RATE, WINDOW
from training import card as cards
from training.agreement import demo_audio, within
from training.checker.head import HEAD_WEIGHTS, INPUTS, Head
from training.checker.whisper import (
    HEAD_WIDTH,
    HEADS,
    LAYERS,
    TAIL,
    WIDTH,
    Whisper,
    download,
    mel_filters,
)
from training.loop import trained_weights

LOWER_LAYERS = 3
TOLERANCE = 0.15
"""On probabilities, and on the encoder's error relative to the spread of its output."""
_POSITIONS = 111
"""The length that is converted. No other dimension equals it or one that follows from it."""
_LENGTHS = (_POSITIONS, _POSITIONS + TAIL, _POSITIONS * 2, _POSITIONS // 3, _POSITIONS // 3 * 2)
# Words in the Latin alphabet, and punctuation. Without digits, Whisper spells numbers out.
_WANTED_TOKEN = re.compile(rb" ?(?:[A-Za-z']|\xc3[\x80-\xbf])+| |[.,?!-]|\.\.\.| ?\xc3|[\x80-\xbf]")
_SPECIAL = ("endoftext", "startoftranscript", "transcribe", "notimestamps")


def vocabulary(languages: tuple[str, ...]) -> dict[str, int]:
    """The tokens that are kept, in Whisper's order. Each byte is written as a Latin-1 letter."""
    byte_of = {letter: byte for byte, letter in bytes_to_unicode().items()}
    published = json.loads((download() / "tokenizer.json").read_text(encoding="utf-8"))
    kept = {}
    for token, number in sorted(published["model"]["vocab"].items(), key=lambda item: item[1]):
        if _WANTED_TOKEN.fullmatch(text := bytes(byte_of[letter] for letter in token)):
            kept[text.decode("latin-1")] = number
    special = {token["content"]: token["id"] for token in published["added_tokens"]}
    return kept | {f"<|{name}|>": special[f"<|{name}|>"] for name in (*_SPECIAL, *languages)}


class Lower(nn.Module):
    """The first half of the encoder, which is enough to tell a voice and its register."""

    def __init__(self, whisper: Whisper) -> None:
        super().__init__()
        self.encoder = whisper.encoder

    def forward(self, mel: Tensor, positions: Tensor) -> dict[str, Tensor]:
        x = self.encoder.stem(mel) + positions
        return {"lower": self.encoder.run(x, slice(LOWER_LAYERS))[-1]}


class Upper(Lower):
    def forward(self, lower: Tensor) -> dict[str, Tensor]:
        outputs = self.encoder.run(lower, slice(LOWER_LAYERS, None))
        return {
            "layers": torch.cat([lower, *outputs], 1),
            "encoded": self.encoder.layer_norm(outputs[-1]),
        }


class Listening(nn.Module):
    """A decoder layer's attention to the audio, for one token.

    The key and value projections are applied to that token and not to every position of the
    audio, which gives the same result for far less work.
    """

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.attention = attention = layer.encoder_attn
        by_head = (HEADS, HEAD_WIDTH, WIDTH)
        self.to_keys = attention.k_proj.weight.view(by_head) * HEAD_WIDTH**-0.5
        self.to_values = attention.v_proj.weight.view(by_head).transpose(1, 2).contiguous()
        self.tail_keys = layer.tail.keys.transpose(1, 2) * HEAD_WIDTH**-0.5
        self.tail_values = layer.tail.values - attention.v_proj.bias.view(HEADS, 1, HEAD_WIDTH)
        self.tail_bias = layer.tail.bias

    def forward(self, x: Tensor, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """The result, and the weights on the window as heads by positions."""
        queries = self.attention.q_proj(x).view(HEADS, 1, HEAD_WIDTH)
        window = (queries @ self.to_keys).view(HEADS, WIDTH) @ encoded.T
        tail = (queries @ self.tail_keys + self.tail_bias).view(HEADS, TAIL)
        # One softmax over both, without a slice whose size depends on the window.
        top = torch.maximum(window.amax(1, keepdim=True), tail.amax(1, keepdim=True))
        window, tail = (window - top).exp(), (tail - top).exp()
        total = window.sum(1, keepdim=True) + tail.sum(1, keepdim=True)
        window, tail = window / total, tail / total
        values = (window @ encoded)[:, None] @ self.to_values + tail[:, None] @ self.tail_values
        return self.attention.out_proj(values.view(1, WIDTH) + self.attention.v_proj.bias), window


class Step(nn.Module):
    """The decoder, for one token."""

    def __init__(self, whisper: Whisper, embeddings: nn.Parameter) -> None:
        super().__init__()
        self.decoder = whisper.decoder
        self.embeddings = embeddings
        self.positions = whisper.decoder.embed_positions.weight[:MAX_TOKENS].clone()
        self.listening = nn.ModuleList(map(Listening, whisper.decoder.layers))
        config = json.loads((download() / "generation_config.json").read_text())
        self.follows_time = torch.zeros(LAYERS, 1, HEADS)
        for layer, head in config["alignment_heads"]:
            self.follows_time[layer, 0, head] = 1 / len(config["alignment_heads"])

    def forward(
        self, token: Tensor, place: Tensor, mask: Tensor, encoded: Tensor, **past: Tensor
    ) -> dict[str, Tensor]:
        """`place` is one-hot over MAX_TOKENS, and `mask` shuts out the places after it."""
        x = nn.functional.embedding(token, self.embeddings) + place @ self.positions
        outputs = {}
        focus = []
        for i, (layer, listening) in enumerate(
            zip(self.decoder.layers, self.listening, strict=True)
        ):
            normed = layer.self_attn_layer_norm(x)
            keys, values = layer.self_attn.memory(normed)
            outputs |= {f"keys_{i}": keys, f"values_{i}": values}
            here = place.view(1, MAX_TOKENS, 1)
            keys = past[f"keys_{i}"] * (1 - here) + keys * here
            values = past[f"values_{i}"] * (1 - here) + values * here
            x = x + layer.self_attn(normed, keys, values, None, mask)[0]
            heard, weights = listening(layer.encoder_attn_layer_norm(x), encoded)
            x = layer.feed_forward(x + heard)
            focus.append(weights * self.follows_time[i].T)
        return outputs | {"state": self.decoder.layer_norm(x), "focus": sum(focus).sum(0)}


class Logits(nn.Module):
    def __init__(self, embeddings: nn.Parameter) -> None:
        super().__init__()
        self.embeddings = embeddings

    def forward(self, state: Tensor) -> dict[str, Tensor]:
        return {"logits": nn.functional.linear(state, self.embeddings)}


class Phones(nn.Module):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head

    def forward(self, layers: Tensor, language: Tensor) -> dict[str, Tensor]:
        # Training stored the standard scores in 8 bits, which bounds them.
        scores = ((layers - self.head.mean) / self.head.spread).clamp(-5.3, 5.3)
        out = self.head(scores, language)
        return out | {"tokens": out["tokens"].log_softmax(-1)}


def _resizable(tflite: bytes) -> bytes:
    """The converter fixes every shape. Only its reshapes depend on the length, so free those."""
    data = bytearray(tflite)
    model = schema.Model.GetRootAs(data)
    for graph in map(model.Subgraphs, range(model.SubgraphsLength())):
        for op in map(graph.Operators, range(graph.OperatorsLength())):
            if (
                model.OperatorCodes(op.OpcodeIndex()).BuiltinCode()
                == schema.BuiltinOperator.RESHAPE
            ):
                buffer = model.Buffers(graph.Tensors(op.Inputs(1)).Buffer())
                if buffer.DataLength():
                    shape = buffer.DataAsNumpy().view(np.int32)
                else:
                    shape = np.frombuffer(data, np.int32, buffer.Size() // 4, buffer.Offset())
                shape[np.isin(shape, _LENGTHS)] = -1
    return bytes(data)


@torch.no_grad()
def _convert(signatures: dict[str, tuple[nn.Module, dict[str, Tensor]]], *eight_bit: str) -> bytes:
    converter = litert_torch
    for name, (module, inputs) in signatures.items():
        converter = converter.signature(name, module.eval(), sample_kwargs=inputs)
    with tempfile.TemporaryDirectory() as folder:
        converter.convert().export(path := f"{folder}/full.tflite")
        shrinker = quantizer.Quantizer(path)
        for operation in eight_bit:
            shrinker.add_dynamic_config(".*", operation, 8)
        return _resizable(bytes(shrinker.quantize().quantized_model))


def encoder(whisper: Whisper) -> bytes:
    mel = torch.zeros(_POSITIONS * FRAMES_PER_POSITION, MEL_BANDS)
    x = torch.zeros(_POSITIONS, WIDTH)
    signatures = {
        "lower": (Lower(whisper), {"mel": mel, "positions": x}),
        "upper": (Upper(whisper), {"lower": x}),
    }
    return _convert(signatures, "FULLY_CONNECTED")


def decoder(whisper: Whisper, tokens: list[int]) -> bytes:
    embeddings = nn.Parameter(whisper.decoder.embed_tokens.weight[tokens], requires_grad=False)
    inputs = {
        "token": torch.zeros(1, dtype=torch.int32),
        "place": torch.zeros(1, MAX_TOKENS),
        "mask": torch.zeros(1, 1, MAX_TOKENS),
        "encoded": torch.zeros(_POSITIONS, WIDTH),
    }
    for name in (f"{kind}_{i}" for i in range(LAYERS) for kind in ("keys", "values")):
        inputs[name] = torch.zeros(HEADS, MAX_TOKENS, HEAD_WIDTH)
    signatures = {
        "step": (Step(whisper, embeddings), inputs),
        "logits": (Logits(embeddings), {"state": torch.zeros(1, WIDTH)}),
    }
    return _convert(signatures, "FULLY_CONNECTED", "EMBEDDING_LOOKUP", "BATCH_MATMUL")


def phones(head: Head) -> bytes:
    inputs = {"layers": torch.zeros(_POSITIONS, INPUTS), "language": torch.zeros(1, 1)}
    return _convert({"phones": (Phones(head), inputs)}, "FULLY_CONNECTED")


def _demo_input() -> np.ndarray:
    """The demo's first sentence. Its length is not the one that was converted."""
    frames = sliding_window_view(demo_audio()[: int(3.5 * RATE)], WINDOW)[::HOP]
    return whisper_input(power_spectra(frames) @ mel_filters())


def _encoded(tflite: bytes, mel: np.ndarray) -> dict[str, np.ndarray]:
    runners = load_runners(tflite)
    positions = position_codes(len(mel) // FRAMES_PER_POSITION)
    return runners["upper"](**runners["lower"](mel=mel, positions=positions))


def _write(out: Path, files: dict[str, bytes], **notes: object) -> None:
    card = cards.read(out, checker.CARD) | notes | {"format": checker.FORMAT}
    for name, content in files.items():
        (out / name).write_bytes(content)
        card["sha256"][name] = sha256(content)
    cards.write(out, card, checker.CARD)


def export_whisper(work: Path, out: Path) -> float:
    whisper = Whisper(work)
    tokens = vocabulary(LANGUAGES)
    files = {
        checker.ENCODER: encoder(whisper),
        checker.DECODER: decoder(whisper, list(tokens.values())),
        checker.VOCABULARY: json.dumps(list(tokens), separators=(",", ":")).encode(),
    }
    mel = _demo_input()
    ours = _encoded(files[checker.ENCODER], mel)["encoded"]
    exact = whisper.encoder.layer_norm(whisper.encoder(torch.from_numpy(mel))[-1])
    exported = Decoder(load_runners(files[checker.DECODER]), list(tokens))
    frames = np.arange(0, len(mel), FRAMES_PER_POSITION)
    written = Transcript(exported, Encoded(ours, frames), "en", len(mel))
    opening = [
        tokens[f"<|{name}|>"] for name in ("startoftranscript", "en", "transcribe", "notimestamps")
    ]
    kept = torch.tensor(list(tokens.values()))
    text = [*opening, *(int(kept[choice.token]) for choice in written.choices[:-1])]
    logits = whisper.decoder(torch.tensor(text), exact)[len(opening) - 1 :, kept]
    chosen = np.exp([choice.log_probs for choice in written.choices])
    encoder_error = float(((exact - torch.from_numpy(ours)) / exact.std(0)).std())
    decoder_error = abs(logits.softmax(1).numpy() - chosen).max(axis=1).mean()
    worst = within(max(encoder_error, decoder_error), TOLERANCE)
    _write(out, files, mel=cards.mel_bands(mel_filters()))
    return worst


def export_checker(work: Path, out: Path) -> float:
    weights, updates = trained_weights(work / "head.pt")
    head = Head().eval()
    head.load_state_dict(weights)
    tflite = phones(head)
    inputs = {
        "layers": _encoded((out / checker.ENCODER).read_bytes(), _demo_input())["layers"],
        "language": np.zeros((1, 1), np.float32),
    }
    ours = load_runners(tflite)["phones"](**inputs)["tokens"]
    with torch.no_grad():
        exact = Phones(head)(*map(torch.from_numpy, inputs.values()))["tokens"].numpy()
    worst = within(abs(np.exp(ours) - np.exp(exact)).max(), TOLERANCE)
    # The export has only 8 bits, so training goes on from this copy.
    halved = save({name: value.half() for name, value in weights.items()})
    parameters = sum(p.numel() for p in head.parameters())
    _write(
        out, {checker.PHONES: tflite, HEAD_WEIGHTS: halved}, parameters=parameters, updates=updates
    )
    return worst
