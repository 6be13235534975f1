"""Hits, true and false, for the heads that say how likely a hit is the word that was said.

The pipeline itself listens to each set, with lists drawn from what the set says. Every hit counts
once, true or false, so a head's output is the share of such hits that are true.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from liveclf.acoustic.heads import Head
from liveclf.acoustic.track import Track
from liveclf.lexicon.phones import plain
from liveclf.lexicon.spelling import pronounce
from liveclf.lexicon.wordlist import WordList, load_text, load_words
from liveclf.pipeline import Pipeline
from liveclf.scorer import Scorer
from liveclf.search.found import Found
from liveclf.spotting.text_evidence import spellings
from liveclf.stretch import Steps
from training.corpora import tokens
from training.heads.fitting import Sources, clips, fit_head, table


@dataclass(frozen=True)
class Set:
    name: str
    lang: str
    column: str
    """That of the text."""
    every: int
    clean_passes: int
    rough_passes: int
    """In other rooms and noise. Each pass has a new list."""


SETS = (
    Set("mothers", "en", "said", 1, 2, 3),
    Set("dutch", "nl", "sentence", 1, 2, 3),
    Set("background", "en", "sentence", 3, 1, 0),
    Set("learners", "en", "text", 6, 1, 0),
    Set("commands", "en", "text", 1, 1, 1),
)
LISTED, DECOYS, PARTS = 70, 30, 12
"""Words in a list: those that the set says, those that it may not, and parts of its long words."""
_SHORTEST_PART = 3  # letters
_FUNCTION_WORD_SHARE = 0.004  # of a language's read text; nobody lists "the"
_SLACK_SECONDS = 0.1


Notes = list[tuple[Track, Found, dict[str, float]]]
Noting = Callable[[Pipeline, Notes], Steps]
"""Gives a pipeline steps that note each hit with its measures, and report no word."""


def _spoken(scorer: Scorer, audio: np.ndarray, text: list[str]) -> list[tuple[str, float, float]]:
    """Each word and its seconds. One that cannot be placed lies between its neighbours."""
    track, found = scorer.find(audio, load_text(" ".join(text), None, scorer.words.lang))
    spans = []
    for i, (word, placed) in enumerate(zip(text, found, strict=True)):
        first = placed.start if placed else max((f.end for f in found[:i] if f), default=0)
        end = (
            placed.end
            if placed
            else min((f.start for f in found[i:] if f), default=track.audio_frames)
        )
        spans.append(
            (word, track.seconds(first) - _SLACK_SECONDS, track.seconds(end) + _SLACK_SECONDS)
        )
    return spans


def _is_true(track: Track, found: Found, spoken: list, sounds: dict, lang: str) -> bool | None:
    """None for a homophone, which a user may well count either way."""
    pattern = found.hit.pattern
    middle = track.seconds((found.start + found.end) // 2)
    there = [word for word, start, end in spoken if start <= middle <= end]
    if set(there) & set(spellings(pattern, lang)):
        return True
    return None if any(plain(pattern.way) in sounds[word] for word in there) else False


def _content_words(sources: Sources, source: Set) -> Counter:
    def counted(name: str, column: str) -> Counter:
        return Counter(word for row in table(sources.speech / name) for word in tokens(row[column]))

    read = counted("dutch" if source.lang == "nl" else "background", "sentence")
    common = max(4, _FUNCTION_WORD_SHARE * read.total())
    counts = counted(source.name, source.column)
    if source.name == "commands":
        return counts
    return Counter(
        {w: n for w, n in counts.items() if read[w] < common and len(w) > 2 and w.isalpha()}
    )


def _training_words(sources: Sources, lang: str) -> Counter:
    index = sources.work / ("dutch.json" if lang == "nl" else "librispeech.json")
    return Counter(w["text"] for clip in json.loads(index.read_text()) for w in clip["words"])


def _as_listed(counts: Counter, read: Counter, lang: str) -> Counter:
    """A user lists "ball" where "balls" is said. Otherwise a form would hardly ever be true."""

    def is_form_of(stem: str, word: str) -> bool:
        if len(stem) < _SHORTEST_PART or not (stem in read or stem in counts):
            return False
        return any(form.text == word for form in load_words([stem], lang).targets[0].forms)

    listed: Counter = Counter()
    for word, count in counts.items():
        stems = (word[:end] for end in range(len(word) - 1, 0, -1))
        listed[next((stem for stem in stems if is_form_of(stem, word)), word)] += count
    return listed


def _parts(read: Counter, said: set[str]) -> Counter:
    """Words of the training text that start or end a longer word, as "flag" does "flagpole"."""
    common = _FUNCTION_WORD_SHARE * read.total()
    cuts = ((word, at) for word in sorted(said) for at in range(_SHORTEST_PART, len(word) - 2))
    parts = (part for word, at in cuts for part in (word[:at], word[at:]))
    return Counter(part for part in parts if part.isalpha() and 1 < read[part] < common)


def _drawn(counts: Counter, size: int, rng: Generator) -> list[str]:
    """A user lists words that are likely to be said."""
    if not counts:
        return []
    chances = np.array(list(counts.values())) / counts.total()
    return rng.choice(list(counts), min(size, len(counts)), replace=False, p=chances).tolist()


def _rows_of(
    sources: Sources, source: Set, noting: Noting, surroundings, rng: Generator
) -> Iterator[dict]:
    scorer = Scorer(WordList.of((), source.lang), sources.model)
    labelled = [
        (audio, row["speaker"], _spoken(scorer, audio, tokens(row[source.column])))
        for audio, row in clips(sources.speech / source.name, source.every)
        if tokens(row[source.column])
    ]
    said = {word for *_, spoken in labelled for word, *_ in spoken}
    sounds = {word: set(map(plain, ways)) for word, ways in pronounce(said, source.lang).items()}
    preset = load_words("english-49" if source.lang == "en" else "dutch-12")
    decoys = Counter(target.word.lower() for target in preset.targets)
    read = _training_words(sources, source.lang)
    parts = _parts(read, said)
    content = _as_listed(_content_words(sources, source), read, source.lang)
    for is_rough in [False] * source.clean_passes + [True] * source.rough_passes:
        words = _drawn(content, LISTED, rng) + _drawn(decoys, DECOYS, rng)
        listed = load_words(words + _drawn(parts, PARTS, rng), source.lang)
        pipeline = Pipeline(listed, model=sources.model)
        notes: Notes = []
        pipeline.steps = noting(pipeline, notes)
        for audio, speaker, spoken in labelled:
            notes.clear()
            pipeline.feed(surroundings.around(rng, audio, roughness=2) if is_rough else audio)
            pipeline.finish()
            for track, found, measures in notes:
                if (is_true := _is_true(track, found, spoken, sounds, source.lang)) is not None:
                    about = {"set": source.name, "speaker": speaker, "is_rough": is_rough}
                    yield about | {"is_true": is_true, "measures": measures}
        print(f"heard {source.name}", flush=True)


def labelled_hits(sources: Sources, noting: Noting, seed: int) -> list[dict]:
    """The seed picks the lists and the rooms."""
    rng = np.random.default_rng(seed)
    surroundings = sources.surroundings()
    return [row for source in SETS for row in _rows_of(sources, source, noting, surroundings, rng)]


def fit_hits(rows: list[dict], hidden: int, weight: float, without: tuple[str, ...] = ()) -> Head:
    """A row's `weight` is small, since each clip is heard several times.

    Measures whose names start with one of `without` are left out.
    """
    inputs = [
        {name: x for name, x in row["measures"].items() if not name.startswith(without)}
        for row in rows
    ]
    targets = np.array([row["is_true"] for row in rows], int)
    return fit_head(inputs, targets, np.full(len(rows), weight), hidden)
