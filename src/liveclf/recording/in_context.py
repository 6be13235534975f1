"""Measure a word or an utterance between a person's boundaries, as the pipeline would hear it."""

from dataclasses import replace

import numpy as np

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.summary import SUMMARY_FRAMES
from liveclf.acoustic.tokens import numbers
from liveclf.acoustic.track import Track
from liveclf.describe import Describer
from liveclf.events import Utterance, Word
from liveclf.lexicon.phones import sounds
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.word_measures import measure_word
from liveclf.search.align import FRAME_WEIGHT, align
from liveclf.search.found import Found, locate, scores_between
from liveclf.search.patterns import Patterns

_SLACK_STEPS = 5  # by which a word's tokens may lie outside its sound
_LATE_STEPS = 1  # by which the last phone's token may follow the word's end
_STRAY_COST = 3.0  # nats, for a sound between the boundaries that a form does not have
_STEPS_BEFORE, _STEPS_AFTER = 38, 18  # the checker's context, as in the pipeline


def judged_word(
    track: Track,
    describer: Describer,
    checker: Checker | None,
    patterns: Patterns,
    times: tuple[float, float],
    spoken_from: float,
) -> Word | None:
    """The likeliest of the patterns, in an utterance that began at `spoken_from`.

    None if the word has no room there. Its times are the model's, until `fitted` moves them.
    """
    first, end = _frames(track, *times)
    size = track.hearing.frames_per_step
    heard_until = min(track.hearing.tokens.end, end // size + _STEPS_AFTER)
    hearings = [track.hearing]
    if checker:
        window = range(max(0, first // size - _STEPS_BEFORE), heard_until)
        hearings.append(checker.hear(track, patterns.lang, window).hearing)
    patterns = _likeliest_form(hearings, patterns, first, end)
    from_step = max(0, first // size - _SLACK_STEPS)
    until_step = min(heard_until, end // size + 1 + _SLACK_STEPS)
    options: list[Found] = []
    for hearing in hearings:
        if hit := patterns.best_in(hearing.tokens[from_step:until_step], from_step):
            options.append(locate(hearing, patterns.lang, hit, heard_until))
    if not options:
        return None
    found = max(options, key=lambda option: option.hit.score)
    meter = ProsodyMeter(track, min(first, track.frame_at(spoken_from)))
    manner = describer.manner(track, meter, end, end - SUMMARY_FRAMES)
    return describer.words(track, [found], manner)[0]


def _likeliest_form(hearings: list[Hearing], patterns: Patterns, first: int, end: int) -> Patterns:
    """Whatever sounds between a person's boundaries belongs to the word, an ending too."""
    if len({pattern.form for pattern in patterns.items}) == 1:
        return patterns
    totals = np.zeros(len(patterns.items))
    for hearing in hearings:
        from_step = first // hearing.frames_per_step
        until_step = end // hearing.frames_per_step + 1 + _LATE_STEPS
        tokens = hearing.tokens[from_step:until_step]
        scores = scores_between(hearing, patterns.lang, first, end)
        for i, hit in enumerate(patterns.whole_clip(tokens, from_step, _STRAY_COST, until_step)):
            phones = numbers(hit.pattern.said)
            fit = align(scores, phones).score if len(phones) <= len(scores) else -np.inf
            totals[i] += hit.score + FRAME_WEIGHT * fit
    form = patterns.items[totals.argmax()].form
    return Patterns([p for p in patterns.items if p.form == form], patterns.lang)


def fitted(track: Track, word: Word, patterns: Patterns, times: tuple[float, float]) -> Word | None:
    """That word with its phones between those times, and measured there."""
    first, end = _frames(track, *times)
    phones = tuple(phone.phone for phone in word.phones)
    ways = [p for p in patterns.items if p.form == word.form and sounds(p.way) == phones]
    if not ways or end - first < len(phones):
        return None
    inner = [track.frame_at(phone.start or 0) for phone in word.phones[1:]]
    if np.diff([first, *inner, end]).min() < 1:
        scores = scores_between(track.hearing, patterns.lang, first, end)
        inner = (first + align(scores, numbers(phones)).edges[1:-1]).tolist()
    measures = measure_word(track, phones, [first, *inner, end], ways[0].stressed)
    edges = [times[0], *map(track.seconds, inner), times[1]]
    placed = tuple(
        replace(phone, start=edges[i], end=edges[i + 1]) for i, phone in enumerate(word.phones)
    )
    return replace(word, start=times[0], end=times[1], phones=placed, **vars(measures))


def judged_utterance(track: Track, describer: Describer, times: tuple[float, float]) -> Utterance:
    first, end = _frames(track, *times)
    manner = describer.manner(track, ProsodyMeter(track, first), end)
    prosody = vars(manner.measured.prosody)
    return Utterance(*times, manner.register_p, manner.register, manner.source.speaker, **prosody)


def _frames(track: Track, start: float, end: float) -> tuple[int, int]:
    """At least one, within the track's audio."""
    last = max(1, track.audio_frames)
    first = min(max(0, track.frame_at(start)), last - 1)
    return first, min(max(first + 1, track.frame_at(end)), last)
