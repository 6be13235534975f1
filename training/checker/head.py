"""The checker's phone head: from Whisper's encoder to the same outputs as the CNN's."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from liveclf.acoustic.tokens import TOKENS
from liveclf.units import FRAMES_PER_STEP

HEAD_WEIGHTS = "checker.safetensors"
INPUTS = 4 * 512
WIDTH, BLOCKS, KERNEL = 256, 5, 5
_DROPOUT = 0.15


def _neighbours(x: Tensor, taps: Tensor) -> Tensor:
    """A convolution along time, for each channel by itself. `taps` is offsets by channels."""
    reach = len(taps) // 2
    image = x[None, None].permute(0, 3, 1, 2)
    kernel = taps.T[:, None, None]
    if torch.is_grad_enabled():  # the same; compiled, its gradient is several times quicker
        padded = functional.pad(x, (0, 0, reach, reach))
        return sum(padded[k : k + len(x)] * tap for k, tap in enumerate(taps))
    mixed = functional.conv2d(image, kernel, padding=(0, reach), groups=x.shape[1])
    return mixed.permute(0, 2, 3, 1).reshape(-1, x.shape[1])


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.taps = nn.Parameter(torch.randn(KERNEL, WIDTH) * 0.3)
        self.norm = nn.LayerNorm(WIDTH)
        self.widen = nn.Linear(WIDTH, 2 * WIDTH)
        self.narrow = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        change = self.narrow(self.widen(self.norm(_neighbours(x, self.taps))).relu())
        return x + functional.dropout(change, _DROPOUT, self.training)


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(INPUTS))
        self.register_buffer("spread", torch.ones(INPUTS))
        self.project = nn.Linear(INPUTS, WIDTH)
        self.project_to_steps = nn.Linear(3 * WIDTH, 2 * WIDTH)
        self.not_english = nn.Parameter(torch.zeros(WIDTH))
        self.dutch = nn.Parameter(torch.zeros(WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.tokens = nn.Linear(WIDTH, len(TOKENS))
        self.frames = nn.Linear(WIDTH, FRAMES_PER_STEP * (len(TOKENS) - 1))

    def forward(
        self, scores: Tensor, language: Tensor, live: Tensor | None = None
    ) -> dict[str, Tensor]:
        """`scores` are standard scores, as 20 ms positions by INPUTS. Three make two steps.

        Training packs many examples end to end; `live` is 0 in the gaps between them.
        """
        x = functional.dropout(functional.gelu(self.project(scores)), _DROPOUT, self.training)
        x = self.project_to_steps(x.reshape(-1, 3 * WIDTH)).reshape(-1, WIDTH)
        x = x + language.abs() * self.not_english + language.relu() * self.dutch
        for block in self.blocks:
            x = block(x if live is None else x * live)
        x = self.norm(x)
        return {
            "tokens": self.tokens(x),
            "frames": self.frames(x).reshape(-1, len(TOKENS) - 1),
        }
