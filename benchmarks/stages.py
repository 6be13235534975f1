"""Where the time goes, by sampling the stack, beside the CNN's arithmetic as the limit."""

import signal
import time
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
from common import LISTS, Inputs

from liveclf import Pipeline
from liveclf.units import RATE

CNN_FLOP_PER_SECOND = 0.16e9
# By the innermost of these files or folders on the stack.
STAGES = {
    "vad": "VAD",
    "cnn": "CNN",
    "track": "MFCC",
    "checker": "the checker's encoder and phone head",
    "decoder": "the checker's decoder",
    "search": "search and alignment",
    "spotting": "confidence",
    "pronunciation": "pronunciation",
    "prosody": "pitch, formants, voice and register",
}


def _peak_flops() -> float:
    """Of a large 32-bit matrix product, by numpy's BLAS."""
    matrix, times = np.ones((1024, 1024), np.float32), []
    for _ in range(20):
        began = time.process_time()
        matrix @ matrix
        times.append(time.process_time() - began)
    return 2 * 1024**3 / min(times)


def _stage(frame) -> str:
    for caller, _ in traceback.walk_stack(frame):
        path = Path(caller.f_code.co_filename)
        if "liveclf" in path.parts and (
            name := STAGES.get(path.stem, STAGES.get(path.parent.name))
        ):
            return name
    return "other"


def _sampled(pipeline: Pipeline, audio: np.ndarray) -> Counter:
    spent, last = Counter(), time.process_time()

    def sample(_, frame) -> None:
        nonlocal last
        spent[_stage(frame)] += time.process_time() - last
        last = time.process_time()

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    pipeline.feed(audio)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return spent


def stages(inputs: Inputs) -> None:
    seconds, peak = len(inputs.speech) / RATE, _peak_flops()
    print(f"limit: {1000 * CNN_FLOP_PER_SECOND / peak:.2f} ms a second, at {peak / 1e9:.0f} GFLOPS")
    for size, quick in ((12, False), (500, False), (12, True)):
        spent = _sampled(Pipeline(LISTS[size], quick=quick), inputs.speech)
        parts = (f"{name} {1000 * taken / seconds:.2f}" for name, taken in spent.most_common())
        print(f"{size} words{', --quick' * quick}, ms a second: {'; '.join(parts)}")
