"""Whisper's decoder: what it writes for a window, and how likely it finds another spelling."""

import functools
import itertools
import re
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.litert import Runner
from liveclf.units import Floats, Ints

MAX_TOKENS = 48
"""In one window, the four that open it included."""
HOPELESS = -14.0
"""The log probability below which a spelling is followed no further."""
_SPARE_TOKENS = 6  # left free, for trying another word at the end
_END = "<|endoftext|>"

Past = dict[str, Floats]
"""Each layer's keys and values, as heads by MAX_TOKENS by channels."""


@dataclass(frozen=True)
class Encoded:
    """The encoder's output for a window."""

    rows: Floats
    """Positions of 20 ms by channels."""
    frames: Ints
    """The window's frame at each position."""


def _copied(past: Past) -> Past:
    return {name: rows.copy() for name, rows in past.items()}


class Decoder:
    def __init__(self, runners: dict[str, Runner], tokens: list[str]) -> None:
        """`tokens` are in Whisper's order, with each byte written as a Latin-1 letter."""
        self._step = runners["step"]
        self._logits = runners["logits"]
        self.tokens = tokens
        self.number = {token: i for i, token in enumerate(tokens)}
        self.is_prompt = np.array([token[0] == "<" and token != _END for token in tokens])
        self.ends_word = np.array([token[0] in " .,?!-<" for token in tokens])
        self.spell = functools.cache(self._spell)
        self._places = np.eye(MAX_TOKENS, dtype=np.float32)
        self._masks = np.triu(np.full((MAX_TOKENS, MAX_TOKENS), -1e4, np.float32), 1)

    def _spell(self, text: str) -> tuple[int, ...] | None:
        """The tokens of a word or phrase inside a sentence, or None if it has a foreign letter."""
        spelt: list[str] = []
        for word in re.findall(r"'s\b| ?[^\W\d_]+|\S", f" {text}"):
            parts = list(word.encode().decode("latin-1"))
            # Byte pair encoding: Whisper's order of tokens is the order in which pairs are joined.
            while joinable := [
                (self.number[a + b], i)
                for i, (a, b) in enumerate(itertools.pairwise(parts))
                if a + b in self.number
            ]:
                _, i = min(joinable)
                parts[i : i + 2] = [parts[i] + parts[i + 1]]
            spelt += parts
        is_known = all(part in self.number for part in spelt)
        return tuple(self.number[part] for part in spelt) if is_known else None

    def fresh_past(self) -> Past:
        inputs = self._step.get_input_details()
        names = [name for name in inputs if name.startswith(("keys", "values"))]
        return {name: np.zeros(inputs[name]["shape"], np.float32) for name in names}

    def take(self, token: int, place: int, encoded: Floats, past: Past) -> dict[str, Floats]:
        """Put a token at that place of the text. `past` gains it."""
        outputs = self._step(
            token=np.array([token], np.int32),
            place=self._places[place, None],
            mask=self._masks[place, None, None],
            encoded=encoded,
            **past,
        )
        for name, rows in past.items():
            rows[:, place] = outputs[name][:, 0]
        return outputs

    def next_log_probs(self, outputs: dict[str, Floats]) -> Floats:
        logits = np.where(self.is_prompt, -1e4, self._logits(state=outputs["state"])["logits"][0])
        logits -= logits.max()
        return np.asarray(logits - np.log(np.exp(logits).sum()))


@dataclass(frozen=True)
class Choice:
    """One token of a transcript."""

    token: int
    log_probs: Floats
    """Of every token, at this place."""
    frame: int
    """Where in the window the decoder was listening."""


class Transcript:
    """The likeliest token at each place, until a word starts after frame `until` of the window."""

    def __init__(
        self,
        decoder: Decoder,
        encoded: Encoded,
        lang: str,
        until: int,
        earlier: Transcript | None = None,
    ) -> None:
        """An `earlier` transcript of the same speech saves all but the last opening token."""
        self._decoder = decoder
        self._encoded = encoded.rows
        self._past: Past = _copied(earlier._past) if earlier else decoder.fresh_past()
        self._tried: dict[tuple[int, tuple[int, ...]], tuple[Floats, Past]] = {}
        opening = ("startoftranscript", lang, "transcribe", "notimestamps")
        self._opened = len(opening)
        for place in range(self._opened - 1 if earlier else 0, self._opened):
            token = decoder.number[f"<|{opening[place]}|>"]
            outputs = decoder.take(token, place, encoded.rows, self._past)
        self.choices: list[Choice] = []
        for place in range(self._opened, MAX_TOKENS - _SPARE_TOKENS):
            log_probs = decoder.next_log_probs(outputs)
            token = int(log_probs.argmax())
            frame = int(encoded.frames[outputs["focus"].argmax()])
            self.choices.append(Choice(token, log_probs, frame))
            is_past = frame > until and decoder.ends_word[token]
            if is_past or decoder.tokens[token] == _END:
                break
            outputs = decoder.take(token, place, encoded.rows, self._past)

    def words(self) -> dict[int, str]:
        """By the index of the choice that starts it. Punctuation and the end count as words."""
        ends_word = self._decoder.ends_word
        starts = [i for i, c in enumerate(self.choices) if not i or ends_word[c.token]]
        words = {}
        for first, end in itertools.pairwise([*starts, len(self.choices)]):
            text = "".join(self._decoder.tokens[c.token] for c in self.choices[first:end])
            words[first] = text.encode("latin-1").decode(errors="ignore").strip()
        return words

    def _after(self, at: int, tokens: tuple[int, ...]) -> tuple[Floats, Past]:
        """What follows if `tokens` stand in the place of the choices from `at` on."""
        written = self.choices[at : at + len(tokens) + 1]
        if len(written) > len(tokens) and tokens == tuple(c.token for c in written[:-1]):
            return written[-1].log_probs, self._past
        if (at, tokens) not in self._tried:
            past = _copied(self._after(at, tokens[:-1])[1])
            place = self._opened + at + len(tokens) - 1
            outputs = self._decoder.take(tokens[-1], place, self._encoded, past)
            self._tried[at, tokens] = self._decoder.next_log_probs(outputs), past
        return self._tried[at, tokens]

    def log_prob(self, at: int, tokens: tuple[int, ...]) -> float:
        """That those tokens, as whole words, stand where choice `at` does. At least HOPELESS."""
        total = 0.0
        for done, token in enumerate(tokens):
            total += float(self._after(at, tokens[:done])[0][token])
            if total < HOPELESS or self._opened + at + done >= MAX_TOKENS:
                return max(total, HOPELESS)
        following = self._after(at, tokens)[0][self._decoder.ends_word]
        return max(total + float(np.log(np.exp(following).sum() + 1e-9)), HOPELESS)
