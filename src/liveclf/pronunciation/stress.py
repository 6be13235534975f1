"""Which syllable of a word was stressed."""

from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.heads import Head, softmax
from liveclf.acoustic.tokens import IS_VOWEL, numbers
from liveclf.acoustic.track import Track
from liveclf.search.found import Found
from liveclf.units import Floats

# A weak syllable shows in its vowel's colour as much as in its length.
_VOWEL_KINDS = {
    "schwa": ("ə",),
    "lax_front": ("ɪ",),
    "close": ("i", "u", "oʊ"),
    "rhotic": ("ɝ",),
}
_SURE_OF_ANOTHER = 0.65  # the probability from which a speaker is told of a wrong stress
_PAUSE_FRAMES = 15


@dataclass(frozen=True)
class Stress:
    """Syllables, counted from 0."""

    expected: int
    heard: int | None
    """None when it cannot be told."""


def expected_stress(found: Found) -> int | None:
    """None for a word of one syllable, or one whose pronunciation marks no stress."""
    pattern = found.hit.pattern
    is_vowel = IS_VOWEL[numbers(pattern.way)]
    if pattern.stressed is None or is_vowel.sum() < 2:
        return None
    return int(is_vowel[: pattern.stressed].sum())


def syllable_measures(track: Track, found: Found) -> dict[str, Floats]:
    """One value for each vowel. None depends on where the prompt puts the stress."""
    edges = found.origin + found.alignment.edges
    vowels = np.flatnonzero(IS_VOWEL[numbers(found.hit.pattern.said)])
    spans = [slice(edges[i], edges[i + 1]) for i in vowels]
    measures = {}
    for model, hearing in (("checker", found.hearing), ("cnn", track.hearing)):
        probs = np.array([softmax(hearing.frames[span]).mean(axis=0) for span in spans])
        in_vowels = probs[:, IS_VOWEL[: probs.shape[1]]].sum(axis=1)
        measures[f"{model}_vowel"] = in_vowels
        for kind, phones in _VOWEL_KINDS.items():
            measures[f"{model}_{kind}"] = probs[:, numbers(phones)].sum(axis=1) / (in_vowels + 1e-3)
    log_frames = np.log(np.diff(edges))
    loudness = np.array([track.loudness(span.start, span.stop).max() for span in spans])
    after = found.hearing.is_sounding(found.end, found.end + _PAUSE_FRAMES)
    is_last = (vowels == vowels[-1]).astype(float)
    return measures | {
        "log_frames": log_frames[vowels],
        "length_share": log_frames[vowels] - log_frames[vowels].mean(),
        "onset_length": np.where(vowels > 0, log_frames[vowels - 1] - log_frames.mean(), 0),
        "loudness": loudness - loudness.mean(),
        "last": is_last,
        "last_before_pause": is_last * (1 - np.count_nonzero(after) / _PAUSE_FRAMES),
    }


def judge_stress(head: Head, track: Track, found: Found) -> Stress | None:
    if (expected := expected_stress(found)) is None:
        return None
    pattern = found.hit.pattern
    if IS_VOWEL[numbers(pattern.said)].sum() != IS_VOWEL[numbers(pattern.way)].sum():
        return Stress(expected, None)
    chances = softmax(head.logits(syllable_measures(track, found))[:, 0])
    heard = int(chances.argmax())
    is_clear = heard == expected or chances[heard] >= _SURE_OF_ANOTHER
    return Stress(expected, heard if is_clear else None)
