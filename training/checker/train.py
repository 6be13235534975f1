"""Train the checker's phone head. Run it again to continue from `head.pt` in the work folder."""

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from liveclf.acoustic.card import shipped
from liveclf.acoustic.checker import CARD
from liveclf.acoustic.whisper_input import FRAMES_PER_POSITION, MEL_BANDS, whisper_input
from liveclf.units import FRAMES_PER_STEP
from training import augment, card, loop
from training.checker.frozen import frozen_encoder
from training.checker.head import HEAD_WEIGHTS, INPUTS, Head
from training.checker.whisper import Encoder, mel_filters
from training.ctc import Targets, timed_ctc
from training.examples import Examples

LAYERS = slice(3, None)
"""The outputs of the third to the sixth layer."""
ROW_STEPS = 384
"""Attention costs the square of its length, so the encoder takes a batch in rows."""
_GAP_STEPS = 2  # between examples: as far as one block reaches
_CHANNELS_DROPPED = 0.3  # in each example, so that the head leans on no few of them
_TOO_LONG_TRIES = 2  # before a row counts as full


class Batches(Dataset):
    """Examples packed end to end into rows. Batch n is the same in every run."""

    def __init__(self, examples: Examples, steps: int) -> None:
        self._examples = examples
        self._steps = steps // ROW_STEPS * ROW_STEPS
        self._filters = mel_filters()

    def __getitem__(self, n: int) -> dict[str, np.ndarray]:
        rng = np.random.default_rng([1, n])
        mel = np.zeros((self._steps * FRAMES_PER_STEP, MEL_BANDS), np.float32)
        owner, place = np.zeros((2, len(mel) // FRAMES_PER_POSITION), int)
        language, live = np.zeros((2, self._steps, 1), np.float32)
        targets = Targets(self._steps)
        filled = np.arange(0, self._steps, ROW_STEPS)
        limits = filled + ROW_STEPS - _GAP_STEPS
        count = misfits = 0
        while not count or misfits < _TOO_LONG_TRIES:
            example = self._examples.draw(rng, cut_share=0.5)
            window = whisper_input(example.power @ augment.mel_filters(rng, self._filters))
            steps = len(window) // FRAMES_PER_STEP
            if not len(with_room := np.flatnonzero(filled + steps <= limits)):
                misfits += 1
                continue
            at = filled[with_room[0]]
            filled[with_room[0]] += steps + _GAP_STEPS
            count += 1
            mel[at * FRAMES_PER_STEP :][: len(window)] = window
            places = np.arange(len(window) // FRAMES_PER_POSITION)
            positions = at * FRAMES_PER_STEP // FRAMES_PER_POSITION + places
            owner[positions] = count
            place[positions] = places
            language[at : at + steps] = example.language
            live[at : at + steps] = 1
            labels = np.pad(example.labels, (0, len(window) - len(example.labels)))
            targets.add(at, labels, example.tokens)
        packed = {"mel": mel, "owner": owner, "place": place, "language": language, "live": live}
        return packed | targets.arrays()


def encode(encoder: Encoder, batch: dict[str, Tensor]) -> Tensor:
    """Positions by INPUTS. Each example is heard as if it were alone."""

    def row(mel: Tensor, owner: Tensor, place: Tensor) -> Tensor:
        is_live = (owner > 0).repeat_interleave(FRAMES_PER_POSITION)
        x = encoder.stem(mel, is_live) + encoder.embed_positions(place)
        apart = -1e4 * (owner[:, None] != owner)
        return torch.cat([x, *encoder.run(x, slice(None), apart)][LAYERS], 1)

    rows = len(batch["live"]) // ROW_STEPS
    inputs = [batch[name].unflatten(0, (rows, -1)) for name in ("mel", "owner", "place")]
    with loop.half_precision():
        return torch.vmap(row)(*inputs).flatten(0, 1).float()


def main() -> None:
    args = loop.options(__doc__, updates=8000, batch_steps=6144, learning_rate=2.5e-3)
    torch.manual_seed(0)
    head = Head().to(loop.DEVICE)
    encoder = frozen_encoder(args.start or shipped(), args.work).to(loop.DEVICE)
    batches = Batches(Examples(args.corpora, args.work), args.batch_steps)
    run = loop.Run(head, args.work / "head.pt", args)
    if args.start and not run.done:
        head.load_state_dict(load_file(args.start / HEAD_WEIGHTS))
        run.earlier = card.read(args.start, CARD)["updates"]
    elif not run.done:
        first = {name: torch.tensor(x, device=loop.DEVICE) for name, x in batches[0].items()}
        head.spread[:], head.mean[:] = torch.std_mean(encode(encoder, first)[first["owner"] > 0], 0)
    compiled = loop.compiled(head)

    def losses_of(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        scores = (encode(encoder, batch) - head.mean) / head.spread
        kept = functional.dropout(
            scores.new_ones(len(batch["spans"]) + 1, INPUTS), _CHANNELS_DROPPED
        )
        with loop.half_precision():
            out = compiled(scores * kept[batch["owner"]], batch["language"], batch["live"])
        return {
            "ctc": timed_ctc(out["tokens"].float().log_softmax(-1), batch),
            "frames": 0.3 * functional.cross_entropy(out["frames"].float(), batch["labels"]),
        }

    run.train(batches, losses_of)


if __name__ == "__main__":
    main()
