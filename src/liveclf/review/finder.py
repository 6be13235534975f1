"""Propose the boundaries of a word that a person has heard somewhere in a stretch."""

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.track import Track
from liveclf.errors import LiveclfError
from liveclf.recording.folder import Folder
from liveclf.recording.own_model import installed_model, list_for
from liveclf.review.sound import stretch_of
from liveclf.search.found import Found, locate
from liveclf.search.patterns import Patterns
from liveclf.units import RATE

LONGEST_SECONDS = 12
_AROUND_SECONDS = 0.3

Times = tuple[float, float]


def find_word(folder: Folder, label: str, start: float, end: float) -> Times:
    """The likeliest place that no word has taken. It is a guess, for the person to listen to."""
    if not folder.audio:
        raise LiveclfError("There is no audio to search. Select the word's stretch, and add it.")
    if end - start > LONGEST_SECONDS:
        raise LiveclfError(f"A word is looked for in at most {LONGEST_SECONDS} s. Select less.")
    if not 0 <= start < min(end, folder.annotation.seconds):
        raise LiveclfError(f"{start} to {end} s is no stretch of this recording.")
    model = installed_model()
    try:
        patterns = Patterns.of(list_for(folder.manifest, model, label))
    except LiveclfError:
        raise LiveclfError(
            f"{label!r} cannot be pronounced, so it cannot be looked for. "
            "Respell it, or select its stretch and add it."
        ) from None
    first = max(0, start - _AROUND_SECONDS)
    samples = stretch_of(folder.audio, first, end + _AROUND_SECONDS, RATE)
    track = model.track_of(samples, patterns.lang, round(first * RATE))
    hearing = track.hearing
    if folder.manifest.settings.get("checker"):
        steps = range(track.hearing.tokens.end)
        hearing = model.checker.hear(track, patterns.lang, steps).hearing
    options = [
        found
        for free in _free_stretches(folder, start, end)
        if (found := _best_in(track, hearing, patterns, free))
    ]
    if not options:
        raise LiveclfError(f"There is no room for {label!r} there. Select its stretch yourself.")
    best = max(options, key=lambda found: found.hit.score)
    return track.seconds(best.start), min(track.seconds(best.end), folder.annotation.seconds)


def _free_stretches(folder: Folder, start: float, end: float) -> list[Times]:
    stretches = []
    for said in folder.annotation.words:
        if said.counts and start < said.end and said.start < end:
            stretches.append((start, said.start))
            start = said.end
    return [(first, last) for first, last in (*stretches, (start, end)) if first < last]


def _best_in(track: Track, hearing: Hearing, patterns: Patterns, times: Times) -> Found | None:
    first, last = (max(0, track.frame_at(at)) // hearing.frames_per_step for at in times)
    until = min(last + 2, hearing.tokens.end)  # the closing boundary follows the word's end
    hit = patterns.best_in(hearing.tokens[first:until], first) if first + 1 < until else None
    return locate(hearing, patterns.lang, hit, hearing.tokens.end) if hit else None
