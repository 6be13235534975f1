"""Draw training examples from aligned clips: sentences, shuffled words, single words and noise."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import ArrayLike

from liveclf.acoustic.mfcc import power_spectra
from liveclf.acoustic.tokens import IS_VOWEL, NUMBER, TOKENS, WORD_END
from liveclf.lexicon import language as languages
from liveclf.units import HOP, RATE, WINDOW
from training import augment, held_out
from training.augment import log_uniform
from training.prepare import samples

# How often each corpus gives running speech, and a single word.
SHARES = {
    "librispeech": (30, 22),
    "common_voice": (20, 17),
    "model_labelled": (15, 6),
    "other_languages": (15, 10),
    "german": (2, 1.5),
    "dutch": (14, 9),
    "arctic": (2, 3),
    "an4": (1.5, 3),
    "learners": (6, 5),
    "synthetic": (6, 20),
    "single_words": (0, 6),
    "acted": (3, 1),
    "stories": (4, 3),
    "story_words": (0, 16),
}
ENGLISH, DUTCH = (languages.language(lang).model_input for lang in ("en", "nl"))
OTHER_LANGUAGE = -1
_BLENDED_SHARE = 0.2
_FADE = np.linspace(0, 1, 80, dtype=np.float32)


@dataclass
class AlignedWord:
    phones: list[int]
    edges: np.ndarray
    """Frames; one more than there are phones."""
    trusted: bool
    before: int
    after: int
    """Frames of silence on each side."""


@dataclass
class AlignedClip:
    audio: np.ndarray
    words: list[AlignedWord]
    child: bool
    language: int
    studio: bool
    """From a corpus of one or two careful readers, who need more disguise."""


@dataclass
class Example:
    power: np.ndarray
    """Frames by FFT bins."""
    labels: np.ndarray
    """The phone of each frame."""
    tokens: np.ndarray
    """Rows of token, first frame, last frame."""
    language: int
    """As the model is told it."""


def _clip(entry: dict, pcm: np.ndarray, corpus: str) -> AlignedClip:
    ends = [0] + [w["edges"][-1] for w in entry["words"]]
    starts = [w["edges"][0] for w in entry["words"]] + [(entry["length"] - WINDOW) // HOP + 1]
    words = [
        AlignedWord(
            [NUMBER[p] for p in w["phones"]],
            np.array(w["edges"]),
            w["trusted"],
            starts[i] - ends[i],
            starts[i + 1] - ends[i + 1],
        )
        for i, w in enumerate(entry["words"])
    ]
    language = OTHER_LANGUAGE if corpus in ("other_languages", "german") else ENGLISH
    if corpus == "dutch" or entry["speaker"] == "synthetic-nl":
        language = DUTCH
    # Sliced so that frame i is samples i * HOP onward.
    return AlignedClip(
        pcm[entry["at"] :][: entry["length"]][(WINDOW - HOP) // 2 :],
        words,
        corpus == "learners",
        language,
        corpus in ("dutch", "german", "stories", "story_words"),
    )


def _usual_frames(aligned: Path) -> list[float]:
    """Each token's mean length in read English."""
    lengths = defaultdict(list)
    for word in (word for clip in json.loads(aligned.read_text())[::10] for word in clip["words"]):
        for phone, frames in zip(word["phones"], np.diff(word["edges"]), strict=True):
            lengths[phone].append(frames)
    return [float(np.mean(lengths[token] or [8])) for token in TOKENS]


def _may_stand_alone(word: AlignedWord) -> bool:
    return word.trusted and not held_out.is_held_out(tuple(TOKENS[p] for p in word.phones))


def _evened_by_vowel(words: list[AlignedWord], weights: np.ndarray) -> np.ndarray:
    """In a user's list one vowel is as likely as another, however rare it is in books."""
    longest = [
        word.phones[np.argmax(np.diff(word.edges) * IS_VOWEL[word.phones])] for word in words
    ]
    shares = np.bincount(longest, weights) / weights.sum()
    return weights / (shares[longest] + 0.02)


def blended(rng: Generator, clip: AlignedClip, i: int) -> AlignedClip:
    """The clip with a made-up word in place of word i, or unchanged if none can be made.

    The word starts as itself and ends as another that shares a phone with it: "cat" and "had" give
    "cad". A model that only hears real words learns to hear what should have been said.
    """
    first = clip.words[i]
    joints = [
        (p, j, q)
        for j, second in enumerate(clip.words)
        for p, phone in enumerate(first.phones)
        for q, other in enumerate(second.phones)
        if phone == other and j != i and second.trusted
    ]
    for joint in rng.permutation(len(joints)):
        p, j, q = joints[joint]
        second = clip.words[j]
        phones = first.phones[:p] + second.phones[q:]
        if len(phones) < 3 or phones in (first.phones, second.phones):
            continue
        leave, enter = int(first.edges[p : p + 2].mean()), int(second.edges[q : q + 2].mean())
        edges = np.r_[first.edges[: p + 1], second.edges[q + 1 :] + leave - enter]
        word = AlignedWord(phones, edges, True, first.before, second.after)
        if not IS_VOWEL[phones].any() or not _may_stand_alone(word):
            continue
        audio = np.concatenate([clip.audio[: leave * HOP], clip.audio[enter * HOP :]])
        joined = audio[leave * HOP :][: len(_FADE)]
        joined[:] = joined * _FADE + clip.audio[leave * HOP :][: len(_FADE)] * _FADE[::-1]
        later = [replace(w, edges=w.edges + leave - enter) for w in clip.words[j + 1 :]]
        return replace(clip, audio=audio, words=[*clip.words[:i], word, *later])
    return clip


def _told(rng: Generator, language: int) -> int:
    """The network is sometimes misled, so that it still hears a learner's foreign sounds.

    Seldom towards Dutch, or it would learn that a new voice is never really Dutch.
    """
    if language != ENGLISH and rng.random() < 0.12:
        return ENGLISH if rng.random() < 0.7 else OTHER_LANGUAGE
    return DUTCH if rng.random() < 0.006 else language


class _Urn:
    def __init__(self, items: list, weights: ArrayLike) -> None:
        self._items, self._totals = items, np.cumsum(weights)

    def draw(self, rng: Generator):
        return self._items[np.searchsorted(self._totals, rng.random() * self._totals[-1])]


class Examples:
    def __init__(self, corpora: Path, work: Path) -> None:
        self._surroundings = augment.Surroundings(corpora, samples(work, "librispeech"))
        names = [name for name in SHARES if (work / f"{name}.aligned.json").exists()]
        anywhere, alone = [], []
        self._usual = _usual_frames(work / "librispeech.aligned.json")
        for name in names:
            pcm, entries = (
                samples(work, name),
                json.loads((work / f"{name}.aligned.json").read_text()),
            )
            clips = [
                _clip(e, pcm, name) for e in entries if not held_out.calibrates(name, e["speaker"])
            ]
            places = [
                (clip, i) for clip in clips for i, word in enumerate(clip.words) if word.trusted
            ]
            anywhere.append(_Urn(places, [1] * len(places)))
            places = [(clip, i) for clip, i in places if _may_stand_alone(clip.words[i])]
            words = [clip.words[i] for clip, i in places]
            counts = Counter(tuple(word.phones) for word in words)
            weights = [self._like_a_lone_word(w) / counts[tuple(w.phones)] ** 0.4 for w in words]
            alone.append(_Urn(places, _evened_by_vowel(words, np.array(weights))))
        self._anywhere = _Urn(anywhere, [SHARES[name][0] for name in names])
        self._alone = _Urn(alone, [SHARES[name][1] for name in names])

    def _drawl(self, word: AlignedWord) -> float:
        """How much longer the word is than its phones usually are."""
        return (word.edges[-1] - word.edges[0]) / sum(self._usual[phone] for phone in word.phones)

    def _like_a_lone_word(self, word: AlignedWord) -> float:
        """Short words, said slowly, next to a pause."""
        slow = min(self._drawl(word) / 1.5, 1.1) ** 4 * (word.edges[-1] - word.edges[0] >= 18)
        return (
            slow
            * (1 + 2 * (word.after > 8))
            * (1 + (word.before > 8))
            / max(1, len(word.phones) / 5)
        )

    @staticmethod
    def _place(rng: Generator, corpora: _Urn) -> tuple[AlignedClip, int]:
        """A clip, and the number of a word in it."""
        clip, i = corpora.draw(rng).draw(rng)
        return blended(rng, clip, i) if rng.random() < _BLENDED_SHARE else clip, i

    def _not_speech(self, rng: Generator) -> Example:
        length = int(rng.uniform(0.5, 3) * RATE)
        if rng.random() < 0.25:
            audio = self._surroundings.noise(rng, length)
        else:
            audio, _ = self._surroundings.sounds.draw(rng, length)
            audio = self._surroundings.around(rng, audio, talkers=False)
        power = power_spectra(sliding_window_view(audio, WINDOW)[::HOP])
        language = DUTCH if rng.random() < 0.3 else ENGLISH
        return Example(power, np.zeros(len(power), int), np.empty((0, 3), int), language)

    def draw(self, rng: Generator, cut_share: float = 0.0) -> Example:
        """`cut_share` of the running speech starts or stops in the middle of a word."""
        kind = rng.random()
        if kind < 0.05:
            return self._not_speech(rng)
        if kind < 0.5:
            clip, i = self._place(rng, self._alone)
            word = clip.words[i]
            # Not to one length for all: that would erase the difference of short and long vowels.
            drawl = 1 + rng.uniform(0.3, 1.2) * min(1, 4 / len(word.phones))
            return self._render(rng, clip, [[word]], np.clip(drawl / self._drawl(word), 0.92, 1.6))
        while True:
            clip, i = self._place(rng, self._anywhere)
            if kind < 0.6:
                usable = [word for word in clip.words if _may_stand_alone(word)]
                runs = [[usable[j]] for j in rng.permutation(len(usable))[: rng.integers(3, 8)]]
            else:
                runs = [self._run_around(clip.words, i, rng.integers(100, 400))]
            if sum(map(len, runs)) > 1:
                # The corpora are read aloud. Talk is quicker, and talk to a baby slower.
                slower = log_uniform(rng, 0.7, 1.1 if rng.random() < 0.7 else 1.6)
                example = self._render(rng, clip, runs, slower * (0.87 if clip.studio else 1))
                return self._cut(rng, example) if rng.random() < cut_share else example

    @staticmethod
    def _run_around(words: list[AlignedWord], i: int, frames: int) -> list[AlignedWord]:
        first = last = i
        while (
            first
            and words[first - 1].trusted
            and words[i].edges[0] - words[first].edges[0] < frames / 2
        ):
            first -= 1
        while (
            last + 1 < len(words)
            and words[last + 1].trusted
            and words[last].edges[-1] - words[first].edges[0] < frames
        ):
            last += 1
        return words[first : last + 1]

    def _splice(
        self, rng: Generator, clip: AlignedClip, runs: list[list[AlignedWord]]
    ) -> tuple[np.ndarray, list]:
        """The runs end to end with quiet around them, and each word's phones and new edges."""
        lead, tail = min(50, int(rng.exponential(13))), 14 + min(30, int(rng.exponential(6)))
        pieces, placed, at = [], [], 0
        for n, run in enumerate(runs):
            before, after = (lead if n == 0 else 3), (tail if n == len(runs) - 1 else 6)
            # Stop short of the neighbouring word, whose first sound may lie in the aligned pause.
            own_before = min(before, max(run[0].before - 2, 0))
            own_after = min(after, max(run[-1].after - 2, 0))
            start, end = run[0].edges[0] - own_before, run[-1].edges[-1] + own_after
            piece = clip.audio[start * HOP : end * HOP].astype(np.float32) / 32768
            piece[: len(_FADE)] *= _FADE
            piece[-len(_FADE) :] *= _FADE[::-1]
            front = before - own_before if n == 0 else 0
            back = after - own_after if n == len(runs) - 1 else 0
            pieces += [self._quiet(clip, front), piece, self._quiet(clip, back)]
            placed += [(word.phones, word.edges - start + at + front) for word in run]
            at += front + end - start + back
        return np.concatenate(pieces), placed

    @staticmethod
    def _quiet(clip: AlignedClip, frames: int) -> np.ndarray:
        """The clip's own room tone, so that a cut is not given away by digital silence."""
        opening = clip.words[0].before
        if opening < 14:
            return np.zeros(frames * HOP, np.float32)
        tone = (
            clip.audio[opening // 4 * HOP : (opening - 5) * HOP][: 40 * HOP].astype(np.float32)
            / 32768
        )
        return np.resize(np.concatenate([tone, tone[::-1]]), frames * HOP)

    def _render(
        self, rng: Generator, clip: AlignedClip, runs: list[list[AlignedWord]], slower: float
    ) -> Example:
        audio, placed = self._splice(rng, clip, runs)
        if rng.random() < 0.4:  # a voice trails off before a pause, more than within a sentence
            start, end = placed[-1][1][[0, -1]] * HOP
            fade = np.interp(
                np.arange(len(audio)), [(2 * start + end) / 3, end], [0, rng.uniform(-20, 0)]
            )
            audio *= 10 ** (fade.astype(np.float32) / 20)
        if rng.random() < 0.18:
            audio = augment.repitch(rng, audio, log_uniform(rng, 190, 440))
        elif clip.studio and rng.random() < 0.4:
            audio = augment.repitch(rng, audio, log_uniform(rng, 90, 240))
        # Playing faster raises pitch and formants together, as a shorter vocal tract does.
        smaller = (
            rng.uniform(1.1, 1.32)
            if rng.random() < 0.25 and not clip.child
            else log_uniform(rng, 0.88, 1.12)
        )
        labels = np.zeros(len(audio) // HOP, int)
        for phones, edges in placed:
            labels[edges[0] : edges[-1]] = np.repeat(phones, np.diff(edges))
        audio = soxr.resample(audio, 100, round(100 / smaller), "LQ")
        audio = self._surroundings.around(rng, audio)

        # Tempo changes by moving the frames.
        new_edges = np.concatenate([[0], augment.frame_lengths(rng, labels, slower).cumsum()])
        source = np.interp(
            np.arange(int(new_edges[-1])) + 0.5, new_edges, np.arange(len(new_edges))
        )
        centres = (source * len(audio) / len(labels)).astype(int)
        frames = sliding_window_view(np.pad(audio, WINDOW // 2, "reflect"), WINDOW)[centres]
        tokens = []
        for phones, edges in placed:
            edges = new_edges[edges].round().astype(int)
            tokens += [
                *zip(phones, edges[:-1], edges[1:] - 1, strict=True),
                (WORD_END, edges[-1] - 3, edges[-1] - 3),
            ]
        language = _told(rng, clip.language)
        return Example(
            power_spectra(frames), labels[source.astype(int)], np.array(tokens), language
        )

    @staticmethod
    def _cut(rng: Generator, example: Example) -> Example:
        """Start or stop inside the speech, as a window on longer talk does."""
        speech = np.flatnonzero(example.labels)
        reach = min(25, len(speech) // 4) + 1
        first = speech[0] + rng.integers(reach) if rng.random() < 0.7 else 0
        end = speech[-1] - rng.integers(reach) if rng.random() < 0.7 else len(example.labels)
        middles = example.tokens[:, 1:].mean(axis=1)
        tokens = example.tokens[(middles >= first) & (middles < end)]
        tokens[:, 1:] = (tokens[:, 1:] - first).clip(0, end - first - 1)
        return Example(
            example.power[first:end], example.labels[first:end], tokens, example.language
        )
