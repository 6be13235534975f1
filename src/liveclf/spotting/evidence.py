"""What the sounds alone say about a hit."""

import numpy as np

from liveclf.acoustic.heads import softmax
from liveclf.acoustic.tokens import BLANK, IS_PHONE, TOKENS, numbers
from liveclf.acoustic.track import Track
from liveclf.lexicon.language import language
from liveclf.lexicon.likeness import rarity
from liveclf.lexicon.phones import words_of
from liveclf.search.found import Found

_LONG_FRAMES = 60  # beyond this, a word's length says no more
_PAUSE_FRAMES = 15
_FADING_FRAMES = 2  # after a word's end, its sound may still be dying away
_MOST_FALL_DB = 30.0
_MOST_STRAY_PHONES = 4
_CONTEXT_STEPS = 50
_UNHEARD = -7.0  # a log probability; a lower one says no more
_ALONE_PAUSE, _ALONE_FALL_DB = 0.8, 10


def fit_measures(found: Found) -> dict[str, float]:
    """How well the word fits what one model heard."""
    fit = found.alignment.fit
    hit = found.hit
    frames = softmax(found.hearing.frames[found.start : found.end])
    near = found.hearing.tokens[max(found.hearing.first, hit.first - 1) : hit.last + 1]
    faintest = near[:, numbers(hit.pattern.said)].max(axis=0).min()
    return {
        "score": hit.score,
        # In mumbled speech anything nearly matches.
        "clarity": float(found.hearing.tokens[hit.first : hit.last + 1].max(axis=1).sum()),
        "frame_clarity": float(np.log(frames.max(axis=1)).mean()),
        # A sound that shows nowhere in the word counts for more than one that is out of place.
        "faintest": float(np.logaddexp(faintest, _UNHEARD)),
        "fit": float(fit.mean()),
        "worst_fit": float(fit.min()),
        "first_fit": float(fit[0]),
        "last_fit": float(fit[-1]),
    }


def word_measures(track: Track, lang: str, found: Found, heard_until: int) -> dict[str, float]:
    """What kind of word it is, and how it stands in the speech around it."""
    # A phrase gets no more leeway than its longest word, or "red doll" would be "red ball".
    longest = numbers(max(words_of(found.hit.pattern.said), key=len))
    before = found.hearing.is_sounding(found.start - _PAUSE_FRAMES, found.start)
    known_until = min(found.end + _PAUSE_FRAMES, track.frames_known_at(heard_until))
    loudness = track.loudness(found.start, known_until)
    length = found.end - found.start
    after = loudness[length + _FADING_FRAMES :]
    fall = loudness[:length].max() - after.max() if len(after) else _MOST_FALL_DB
    return {
        # Rare sounds seldom match by chance.
        "rarity": float(rarity(TOKENS, lang)[longest].sum()),
        "phones": len(longest),
        "log_phones": float(np.log(len(longest))),
        "log_frames": float(np.log(min(length, _LONG_FRAMES))),
        "dutch": float(language(lang).model_input),
        "pause_before": 1 - np.count_nonzero(before) / _PAUSE_FRAMES,
        "fall_db": float(np.clip(fall, 0, _MOST_FALL_DB)),
    }


def chance_measures(track: Track, found: Found) -> dict[str, float]:
    """What makes a match by accident likelier: being one of a word's many forms, or dense talk."""
    hit = found.hit
    lately = track.hearing.tokens[max(0, hit.first - _CONTEXT_STEPS) : hit.last + 1]
    return {
        "is_form": float(hit.pattern.is_form),
        "log_sounds_lately": float(np.log1p(np.count_nonzero(lately.argmax(axis=1) != BLANK))),
    }


def sound_measures(track: Track, lang: str, found: Found, heard_until: int) -> dict[str, float]:
    """Stored models name these, so none may go."""
    measures = fit_measures(found) | word_measures(track, lang, found, heard_until)
    return measures | chance_measures(track, found)


def attempt_measures(track: Track, lang: str, found: Found) -> dict[str, float]:
    """For a clip that should hold this word and nothing else."""
    tokens = found.hearing.tokens
    phones = np.exp(tokens[0 : tokens.end][:, IS_PHONE]).sum(axis=1)
    outside = phones.sum() - phones[found.hit.first : found.hit.last + 1].sum()
    measures = fit_measures(found) | word_measures(track, lang, found, tokens.end)
    return measures | {
        "stray_phones": float(min(outside, _MOST_STRAY_PHONES)),
        "score_per_phone": measures["score"] / measures["phones"],
    }


def stands_alone(measures: dict[str, float]) -> bool:
    """Whether there is a pause before the word, and the sound falls away after it."""
    return measures["pause_before"] >= _ALONE_PAUSE and measures["fall_db"] >= _ALONE_FALL_DB
