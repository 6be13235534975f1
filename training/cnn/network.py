"""The streaming phone CNN. One `forward` serves training, whole clips and the streaming export."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from liveclf.acoustic.cnn import INPUTS
from liveclf.acoustic.mfcc import BANDS, Filters
from liveclf.acoustic.tokens import TOKENS
from liveclf.units import FRAMES_PER_STEP

WIDTH, BLOCKS, KERNEL = 224, 10, 5
LOOK_AHEAD = 3
"""Steps of 30 ms. Each of the first blocks looks one step ahead."""
INNER = (3, 6, 9)
"""Blocks whose output is exported, for heads fitted on a lab's own clips."""
STEM_FRAMES = 5
TOLERANCE = 0.02
"""On any probability, between torch and an export before it is rounded to 8 bits."""
STARTING_WEIGHTS = "cnn-start.pt"
"""In the work folder of a run that went on from an export."""


class Block(nn.Module):
    def __init__(self, looks_ahead: bool) -> None:
        super().__init__()
        self.centre = KERNEL - 1 - looks_ahead
        self.along_time = nn.Conv2d(WIDTH, WIDTH, (1, KERNEL), groups=WIDTH, bias=False)
        self.norm = nn.BatchNorm1d(WIDTH)
        self.widen = nn.Linear(WIDTH, 2 * WIDTH)
        self.narrow = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        """Steps by channels, with KERNEL - 1 steps of history in front."""
        steps = len(x) - KERNEL + 1
        if self.training:  # the same convolution; compiled, its gradient is several times quicker
            taps = self.along_time.weight.view(WIDTH, KERNEL).T.contiguous().to(x.dtype)
            mixed = sum(x[k : k + steps] * taps[k] for k in range(KERNEL))
        else:
            mixed = self.along_time(x[None, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[0, 0]
        return x[self.centre : self.centre + steps] + self.narrow(
            self.widen(self.norm(mixed)).relu()
        )


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("to_spectrum", torch.from_numpy(Filters.from_librosa().dct.T.copy()))
        self.stem = nn.Sequential(
            nn.Conv2d(2, 40, (STEM_FRAMES, 5), (FRAMES_PER_STEP, 2), (0, 2), bias=False),
            nn.BatchNorm2d(40),
            nn.ReLU(),
            nn.Conv2d(40, 48, (1, 5), (1, 2), (0, 2)),
            nn.ReLU(),
        )
        self.project = nn.Linear(48 * BANDS // 4, WIDTH)
        self.blocks = nn.ModuleList(Block(i < LOOK_AHEAD) for i in range(BLOCKS))
        # Told nothing, the network guesses the language by the voice; it knows two Dutch ones.
        self.not_english = nn.Parameter(torch.zeros(BLOCKS, WIDTH))
        self.dutch = nn.Parameter(torch.zeros(BLOCKS, WIDTH))
        self.norm = nn.BatchNorm1d(WIDTH)
        self.tokens = nn.Linear(WIDTH, len(TOKENS))
        self.frames = nn.Linear(WIDTH, FRAMES_PER_STEP * (len(TOKENS) - 1))

    @staticmethod
    def fresh_state() -> tuple[Tensor, Tensor]:
        return torch.zeros(STEM_FRAMES - FRAMES_PER_STEP, INPUTS), torch.zeros(
            BLOCKS, KERNEL - 1, WIDTH
        )

    def forward(
        self,
        features: Tensor,
        past_features: Tensor,
        past_blocks: Tensor,
        live: Tensor | None = None,
    ) -> dict[str, Tensor]:
        """Outputs lag the input by LOOK_AHEAD steps.

        Training packs many examples end to end; `live` is 0 in the gaps, which resets the state.
        """
        features = torch.cat([past_features, features])
        with torch.autocast(features.device.type, enabled=False):
            spectrum = (features[:, :BANDS] @ self.to_spectrum).clamp(min=-75) / 20 + 1.5
        rise = (features[:, BANDS : BANDS + 1].clamp(max=30) / 10).expand_as(spectrum)
        image = torch.stack([spectrum, rise], -1)[None].permute(0, 3, 1, 2)
        x = self.project(self.stem(image).permute(0, 2, 3, 1)[0].flatten(1))
        histories, inner = [], []
        language = features[STEM_FRAMES - 1 :: FRAMES_PER_STEP, -1:]
        for i, block in enumerate(self.blocks):
            if self.training:
                bias = language.abs() * self.not_english[i] + language.relu() * self.dutch[i]
            else:  # the same for English and Dutch, in fewer operations
                bias = language * (self.not_english[i] + self.dutch[i])
            x = x + bias.to(x.dtype)
            x = torch.cat([past_blocks[i].to(x.dtype), x if live is None else x * live.to(x.dtype)])
            histories.append(x[1 - KERNEL :])
            x = block(x)
            if i in INNER:
                inner.append(x)
        x = self.norm(x)
        return {
            "tokens": functional.log_softmax(self.tokens(x).float(), -1),
            "frames": self.frames(x).reshape(-1, len(TOKENS) - 1),
            "inner": torch.stack(inner, 1),
            "past_features": features[FRAMES_PER_STEP - STEM_FRAMES :],
            "past_blocks": torch.stack(histories),
        }
