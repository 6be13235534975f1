"""Run the streaming phone CNN with LiteRT."""

import numpy as np

from liveclf.acoustic.hearing import Heard
from liveclf.acoustic.litert import load_runners
from liveclf.acoustic.mfcc import BANDS, Filters, RelativeLevel
from liveclf.units import FRAMES_PER_STEP, Floats

INPUTS = BANDS + 2
"""For each frame: the MFCCs, the level's rise, and the language."""
_STATE = ("past_features", "past_blocks")


def with_language(features: Floats, language: int) -> Floats:
    return np.column_stack([features, np.full(len(features), language, np.float32)])


class Cnn:
    """The export has one signature per block size: small for low delay, large for throughput.

    It holds no stream's state, but must stay on one thread at a time.
    """

    def __init__(self, tflite: bytes) -> None:
        runners = list(load_runners(tflite).values())
        details = [runner.get_input_details() for runner in runners]
        sizes = [int(d["features"]["shape"][0]) for d in details]
        self._runners = dict(sorted(zip(sizes, runners, strict=True), key=lambda pair: -pair[0]))
        self._fresh = {name: np.zeros(details[0][name]["shape"], np.float32) for name in _STATE}
        self.inner_size = int(np.prod(runners[0].get_output_details()["inner"]["shape"][1:]))

    def fresh_state(self) -> dict[str, Floats]:
        return dict(self._fresh)

    def run(self, features: Floats, state: dict[str, Floats]) -> Heard:
        """Takes at least one step of features, in whole steps, and updates `state`."""
        outputs = []
        for size, runner in self._runners.items():
            while len(features) >= size:
                outputs.append(runner(features=features[:size], **state))
                state.update({name: outputs[-1][name] for name in _STATE})
                features = features[size:]

        def joined(name: str) -> Floats:
            return np.concatenate([output[name] for output in outputs])

        return Heard(joined("tokens"), joined("frames"), joined("inner"))


class CnnStream:
    """MFCCs in; out come the steps they describe, with the CNN's look-ahead taken off."""

    frames_per_step = FRAMES_PER_STEP

    def __init__(self, cnn: Cnn, filters: Filters, language: int, look_ahead: int) -> None:
        self.look_ahead = self._to_skip = look_ahead
        self._cnn = cnn
        self._state = cnn.fresh_state()
        self._level = RelativeLevel(filters)
        self._language = language
        self._rest: Floats | None = None

    def feed(self, mfccs: Floats) -> Heard | None:
        features = with_language(self._level.feed(mfccs), self._language)
        if self._rest is not None:
            features = np.concatenate([self._rest, features])
        steps = len(features) // FRAMES_PER_STEP
        self._rest = features[steps * FRAMES_PER_STEP :]
        if not steps:
            return None
        heard = self._cnn.run(features[: steps * FRAMES_PER_STEP], self._state)
        skip = min(self._to_skip, steps)
        self._to_skip -= skip
        if skip == steps:
            return None
        return Heard(
            heard.tokens[skip:],
            heard.frames[skip * FRAMES_PER_STEP :],
            None if heard.inner is None else heard.inner[skip:],
        )
