"""Write down a clip's words and their times with wav2vec2-base, for the studies' stand-ins."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import torch
from transformers import AutoTokenizer, Wav2Vec2ForCTC

from liveclf.units import Floats

MODEL = "facebook/wav2vec2-base-960h"
_FRAME_SECONDS = 0.02
_BOUNDARY = "|"


class Heard(NamedTuple):
    """A word or a letter. A word lasts from its first letter's first frame to its last one's."""

    text: str
    start: float
    end: float
    certainty: float


def greedy_words(logits: torch.Tensor, tokens: list[str]) -> Iterator[Heard]:
    """`logits` is frame by token. A word is as certain as its least certain letter."""
    certainty, best = logits.float().softmax(-1).max(-1)
    letters = []
    frame = 0
    for token, run in itertools.groupby(best.tolist()):
        length = len(list(run))
        if len(tokens[token]) == 1:  # the blank and the other special tokens have longer names
            start = frame * _FRAME_SECONDS
            surest = float(certainty[frame : frame + length].max())
            letters.append(Heard(tokens[token], start, start + _FRAME_SECONDS, surest))
        frame += length
    for is_boundary, group in itertools.groupby(letters, lambda letter: letter.text == _BOUNDARY):
        if not is_boundary:
            word = list(group)
            text = "".join(letter.text for letter in word).lower()
            yield Heard(text, word[0].start, word[-1].end, min(each.certainty for each in word))


class Recogniser:
    def __init__(self) -> None:
        self._network = Wav2Vec2ForCTC.from_pretrained(MODEL).eval().bfloat16()
        numbers = range(self._network.config.vocab_size)
        self._tokens = AutoTokenizer.from_pretrained(MODEL).convert_ids_to_tokens(numbers)

    @torch.inference_mode()
    def words(self, audio: Floats) -> list[Heard]:
        audio = audio / (audio.std() + 1e-7)
        logits = self._network(torch.from_numpy(audio)[None].bfloat16()).logits[0]
        return list(greedy_words(logits, self._tokens))
