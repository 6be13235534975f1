"""Name a clip that holds exactly one listed word."""

from dataclasses import replace

import numpy as np

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.tokens import IS_PHONE, numbers
from liveclf.search.align import align
from liveclf.search.found import Found, scores_between
from liveclf.search.patterns import Patterns

_STRAY_COST = 3.0  # nats, for a sound that is not part of the word
_FRAME_WEIGHT = 0.1  # frames overlap and repeat each other, so each counts for little
_SHORTLIST = 8  # patterns
_LEAST_PHONES = 0.5  # expected in a clip that holds speech
_NO_LISTED_WORD = -16.0  # the score, in nats, of a clip's holding some other word after all


def best_of_list(hearing: Hearing, patterns: Patterns, audio_frames: int) -> Found | None:
    """The likeliest listed word, unless the clip holds no speech."""
    steps = slice(0, hearing.tokens.end)
    if np.exp(hearing.tokens[steps][:, IS_PHONE]).sum() < _LEAST_PHONES:
        return None
    end = max(1, audio_frames - 2)
    is_cut_off = hearing.is_sounding(end - 1, end).any()
    cut_at = end // hearing.frames_per_step if is_cut_off else steps.stop
    hits = patterns.whole_clip(hearing.tokens[steps], _STRAY_COST, cut_at, _SHORTLIST)
    scores = scores_between(hearing, patterns.lang, 0, hearing.frames.end)
    best: dict[str, tuple[float, Found]] = {}
    for hit in hits:
        if len(phones := numbers(hit.pattern.said)) <= steps.stop:
            found = Found(hit, steps, 0, scores, align(scores, phones))
            score = hit.score + _FRAME_WEIGHT * found.alignment.score
            if found.word not in best or score > best[found.word][0]:
                best[found.word] = score, found
    if not best:
        return None
    top, found = max(best.values(), key=lambda pair: pair[0])
    total = np.logaddexp.reduce([score for score, _ in best.values()] + [_NO_LISTED_WORD])
    said_p = 1 - float(np.exp(_NO_LISTED_WORD - total))
    return replace(found, said_p=said_p, confidence=round(float(np.exp(top - total)), 3))
