"""Read a token-and-duration transducer's best text, and ask it how likely another word is.

At each frame the network gives a token or a blank, and how many frames to move on
(arXiv 2304.06795).
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import log_softmax, logsumexp

from liveclf.transcription.recogniser import WrittenWord
from liveclf.units import Floats

WORD_START = "▁"
_MOST_TOKENS_IN_A_FRAME = 10
_SLACK_FRAMES = 3  # by which a word's tokens may lie outside its sound
_PUNCTUATION = '.,?!:;…"'


class Network[State](Protocol):
    pieces: Sequence[str]
    """Each token's text. The blank follows the last of them."""
    durations: Sequence[int]
    frame_seconds: float

    def spell(self, text: str) -> list[int]:
        """Empty if the text has a letter that the network lacks."""
        ...

    def after(self, state: State | None, token: int) -> State: ...

    def logits(self, frames: Floats, states: Sequence[State]) -> Floats:
        """Frames by states by outputs: the pieces, the blank, then the durations."""
        ...


@dataclass(frozen=True)
class _Emitted:
    token: int
    frame: int
    next_frame: int
    log_p: float
    """Among the pieces: a blank only puts a token off."""


class TransducerReading[State]:
    def __init__(self, network: Network[State], encoded: Floats) -> None:
        self._network = network
        self._encoded = encoded
        self._blank = len(network.pieces)
        self._emitted: list[_Emitted] = []
        self._states = [network.after(None, self._blank)]
        """Before each emitted token, and after the last."""
        self._decode()
        self._first_tokens: list[int] = []
        self.words: list[WrittenWord] = []
        self._split()

    def _decode(self) -> None:
        network = self._network
        frame = in_frame = 0
        while frame < len(self._encoded):
            logits = network.logits(self._encoded[frame : frame + 1], self._states[-1:])[0, 0]
            token = int(logits[: self._blank + 1].argmax())
            moves = network.durations[int(logits[self._blank + 1 :].argmax())]
            in_frame += 1
            if moves or token == self._blank or in_frame >= _MOST_TOKENS_IN_A_FRAME:
                moves = max(1, moves)
                in_frame = 0
            if token != self._blank:
                log_p = float(logits[token] - logsumexp(logits[: self._blank]))
                self._emitted.append(_Emitted(token, frame, frame + moves, log_p))
                self._states.append(network.after(self._states[-1], token))
            frame += moves

    def _split(self) -> None:
        pieces = [self._network.pieces[emitted.token] for emitted in self._emitted]
        starts = [i for i, piece in enumerate(pieces) if not i or piece.startswith(WORD_START)]
        seconds = self._network.frame_seconds
        for first, end in itertools.pairwise([*starts, len(pieces)]):
            text = "".join(pieces[first:end]).removeprefix(WORD_START)
            if not any(map(str.isalnum, text)):
                continue
            letters = [self._emitted[i] for i in range(first, end) if pieces[i].strip(_PUNCTUATION)]
            until = max(letters[-1].next_frame, letters[-1].frame + 1)
            log_p = sum(emitted.log_p for emitted in letters)
            self.words.append(WrittenWord(text, letters[0].frame * seconds, until * seconds, log_p))
            self._first_tokens.append(first)

    def log_p(self, text: str, at: int, start: float, end: float) -> float:
        network = self._network
        before = self._first_tokens[at] if at < len(self.words) else len(self._emitted)
        arrived = self._emitted[before - 1].next_frame if before else 0
        first = max(arrived, int(start / network.frame_seconds) - _SLACK_FRAMES)
        frames = self._encoded[first : round(end / network.frame_seconds) + _SLACK_FRAMES]
        if not ((tokens := network.spell(text)) and len(frames)):
            return -np.inf
        states = list(itertools.accumulate(tokens, network.after, initial=self._states[before]))
        logits = network.logits(frames, states)
        token_log_p = log_softmax(logits[..., : self._blank + 1], axis=-1)
        move_log_p = log_softmax(logits[..., self._blank + 1 :], axis=-1)
        return self._sum_of_paths(tokens, token_log_p, move_log_p)

    def _sum_of_paths(self, tokens: list[int], token_log_p: Floats, move_log_p: Floats) -> float:
        """Over every timing of those tokens after which the word does not go on.

        Both arrays are frames by tokens written so far by choices.
        """
        count = len(token_log_p)
        moves = np.array(self._network.durations)
        reached = np.full((count + moves.max() + 1, len(tokens) + 1), -np.inf)
        reached[0, 0] = 0
        for frame, written in itertools.product(range(count), range(len(tokens) + 1)):
            moving = reached[frame, written] + move_log_p[frame, written]
            choices = token_log_p[frame, written]
            waiting = moving + choices[self._blank]
            np.logaddexp.at(reached[:, written], frame + np.maximum(moves, 1), waiting)
            if written < len(tokens):
                writing = moving + choices[tokens[written]]
                np.logaddexp.at(reached[:, written + 1], frame + moves, writing)
        pieces = self._network.pieces
        ends_word = [i for i, piece in enumerate(pieces) if piece[0] in WORD_START + _PUNCTUATION]
        closed = reached[:count, -1] + logsumexp(token_log_p[:, -1, ends_word], axis=1)
        return float(logsumexp([*closed, *reached[count:, -1]]))
