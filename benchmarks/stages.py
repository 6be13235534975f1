"""Where the time goes, by sampling the stack, beside the limit that arithmetic sets."""

import signal
import time
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
from common import LISTS, Inputs, markdown
from limits import CNN_PER_SECOND, Peaks, counted_work

from liveclf import Pipeline
from liveclf.units import RATE

ENCODER = "The checker's encoder and phone head"
DECODER = "The checker's decoder"
# By the innermost of these files or folders on the stack.
STAGES = {
    "decoder": DECODER,
    "checker": ENCODER,
    "cnn": "CNN",
    "search": "Search and alignment",
    "prosody": "Pitch, formants, voice and register",
    "spotting": "Confidence and pronunciation",
    "pronunciation": "Confidence and pronunciation",
    "track": "MFCC and VAD",
    "vad": "MFCC and VAD",
}
OTHER = "Everything else"
WARMING_SECONDS = 10
COLUMNS = {"1 word": (1, False), "12 words": (12, False), "500 words": (500, False)}
COLUMNS["12 words, `--quick`"] = (12, True)


def _stage(frame) -> str:
    for caller, _ in traceback.walk_stack(frame):
        path = Path(caller.f_code.co_filename)
        if "liveclf" in path.parts and (
            name := STAGES.get(path.stem, STAGES.get(path.parent.name))
        ):
            return name
    return OTHER


def _sampled(pipeline: Pipeline, audio: np.ndarray) -> Counter:
    spent, last = Counter(), time.process_time()

    def sample(_, frame) -> None:
        nonlocal last
        before, last = last, time.process_time()
        taken = last - before  # at once, since the next alarm may interrupt this function
        spent[_stage(frame)] += taken

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    pipeline.feed(audio)
    pipeline.finish()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return spent


def _column(talk: np.ndarray, size: int, quick: bool, peaks: Peaks) -> dict[str, str]:
    seconds = len(talk) / RATE
    with counted_work() as work:
        pipeline = Pipeline(LISTS[size], quick=quick)
        pipeline.feed(talk[: WARMING_SECONDS * RATE])  # what loads at first use is start-up
        pipeline.finish()
        work.clear()
        spent = _sampled(pipeline, talk)
    limits = {
        "CNN": seconds * CNN_PER_SECOND / peaks.many_rows,
        ENCODER: work["encoder"] / peaks.many_rows,
        DECODER: work["decoder"] / peaks.one_row,
    }
    spent["In all"] = spent.total()
    limits["In all"] = sum(limits.values())
    cells = {name: f"{1000 * taken / seconds:.1f}" for name, taken in spent.items()}
    for name in cells.keys() & limits.keys():
        cells[name] += f" ({1000 * limits[name] / seconds:.1f})"
    return cells


def stages(inputs: Inputs) -> str:
    talk = inputs.talk[: inputs.size.talk_seconds * RATE // 2]
    peaks = Peaks.measure()
    columns = [_column(talk, size, quick, peaks) for size, quick in COLUMNS.values()]
    names = [*dict.fromkeys(STAGES.values()), OTHER, "In all"]
    rows = [[name, *(column.get(name, "") for column in columns)] for name in names]
    return (
        f"{markdown(['Stage', *COLUMNS], rows)}\n\nIn a plain matrix product, this core does "
        f"{peaks.many_rows / 1e9:.0f} billion multiplications a second, or "
        f"{peaks.one_row / 1e9:.0f} billion when it has to read each weight for a single one."
    )
