"""Meng, Peng and Zhang: what each technique does for children's speech, switched on in turn."""

import copy
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import TOKENS
from liveclf.errors import UsageError
from liveclf.learn.clips import LabelledClip, load_clips
from liveclf.learn.predict import prompt_of
from liveclf.lexicon.phones import PHONES, plain
from liveclf.lexicon.wordlist import WordList
from liveclf.units import RATE, Floats, Ints
from studies import command, meng_features, meng_model
from studies.alignment import align, timed_phones

# Word error of the nearest system in tables II to VII. All of them have CMVN.
PUBLISHED = {
    "Baseline": command.NONE,
    "+ feature normalisation (CMVN)": "0.317",
    "+ vocal-tract length (VTLN)": "0.275, after adaptation",
    "+ speaker adaptation (fMLLR)": "0.286, before VTLN",
    "+ convolution along frequency": "0.213",
    "+ sequence training (MMI)": "0.187, by sMBR",
}
_SCALES = (0.15, 0.22, 0.3, 0.45, 0.65, 1.0)
_LIVECLF_WARPS = (0.92, 1.08, 1.16)
Phones = list[int]


def numbered(phones: Iterable[str]) -> Phones:
    """From 1. Without stress marks ARPAbet cannot tell schwa from ʌ, so they count as one."""
    return [PHONES.index("ʌ" if phone == "ə" else phone) + 1 for phone in plain(phones)]


def prompted(model: Model, words: WordList, clip: LabelledClip) -> Phones:
    return numbered(phone for target in prompt_of(clip, words, model) for phone in target.ways[0])


def edits(said: Phones, heard: Phones) -> int:
    row = list(range(len(heard) + 1))
    for i, a in enumerate(said, 1):
        above, row = row, [i]
        for j, b in enumerate(heard):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def phone_error(said: Sequence[Phones], heard: Sequence[Phones]) -> float:
    return sum(map(edits, said, heard, strict=True)) / sum(map(len, said))


def step_labels(phones: list[tuple[str, float, float]], frames: Floats) -> Ints:
    times = np.arange(0, len(frames), meng_model.STRIDE) * meng_features.HOP / RATE
    labels = np.full(len(times), meng_model.SILENCE)
    for phone, start, end in phones:
        labels[(start <= times) & (times < end)] = numbered([phone])[0]
    return labels


def rebuilt(
    train: list[LabelledClip], timed: list[list], test: list[LabelledClip], epochs: int
) -> list[list[Phones]]:
    """What each system in PUBLISHED hears. One training speaker in ten tunes the decoder."""
    tuning = set(list(dict.fromkeys(clip.speaker for clip in train))[::10])
    tune = [i for i, clip in enumerate(train) if clip.speaker in tuning]
    fit = [i for i, clip in enumerate(train) if clip.speaker not in tuning]
    said = [numbered(phone for phone, _, _ in timed[i]) for i in tune]

    def trained(frames: list[Floats], convolve: bool) -> meng_model.Recogniser:
        labels = [step_labels(timed[i], frames[i]) for i in fit]
        system = meng_model.Recogniser([frames[i] for i in fit], labels, len(PHONES) + 1, convolve)
        system.train_frames(epochs)
        return system

    def hear(system: meng_model.Recogniser, frames: list[Floats]) -> list[Phones]:
        scale = min(
            _SCALES, key=lambda s: phone_error(said, [system.decode(frames[i], s) for i in tune])
        )
        return [system.decode(each, scale) for each in frames[len(train) :]]

    heard = []
    for frames in meng_features.stages(train + test, len(train)):
        heard.append(hear(trained(frames, convolve=False), frames))
    heard.append(hear(system := trained(frames, convolve=True), frames))
    system.train_sequences(max(1, epochs // 3))
    return [*heard, hear(system, frames)]


def _warped(model: Model, warp: float) -> Model:
    """The model, with each mel band moved up by that factor."""
    warped, bins = copy.copy(model), np.arange(len(model.filters.mel))
    bands = [np.interp(bins / warp, bins, band) for band in model.filters.mel.T]
    warped.filters = replace(model.filters, mel=np.transpose(bands))
    return warped


def _tokens(hearing: Hearing) -> Floats:
    return hearing.tokens[0 : hearing.tokens.end]


def _likeliest(tokens: Floats) -> Phones:
    return numbered(TOKENS[token] for token, _ in itertools.groupby(tokens.argmax(axis=1)) if token)


def liveclf_hears(model: Model, lang: str, clips: list[LabelledClip]) -> list[tuple[Phones, ...]]:
    """The likeliest tokens in one speaker's clips, with no word list or language model.

    They are the checker's, the CNN's, and the CNN's with the warp at which it is surest.
    """
    audio = [clip.audio() for clip in clips]
    tracks = [model.track_of(samples, lang) for samples in audio]
    by_checker = [_tokens(model.checker.hear_whole(track, lang)) for track in tracks]
    by_cnn = [_tokens(track.hearing) for track in tracks]
    by_warp = [
        [_tokens(warped.track_of(samples, lang).hearing) for samples in audio]
        for warped in (_warped(model, warp) for warp in _LIVECLF_WARPS)
    ]
    surest = max([by_cnn, *by_warp], key=lambda tokens: np.concatenate(tokens).max(axis=1).sum())
    return [tuple(map(_likeliest, clip)) for clip in zip(by_checker, by_cnn, surest, strict=True)]


def main() -> None:
    options = command.parser(__doc__)
    options.add_argument("train", type=Path, help="file, speaker and text")
    options.add_argument("tests", type=Path, nargs="+", help="other speakers, with age or group")
    options.add_argument("--epochs", type=command.count, default=6)
    args = options.parse_args()
    test, said, ours, groups = [], [], [], defaultdict(list)
    command.require(train := load_clips(args.train), "speaker", "text")
    tables = {table: load_clips(table) for table in args.tests}
    speakers = {clip.speaker for clip in train}
    for table, clips in tables.items():
        command.require(clips, "speaker", "text")
        if len(speakers) < 2 or speakers & {clip.speaker for clip in clips}:
            raise UsageError(f"Train on two speakers or more, none of whom is in {table}.")
    for table, clips in tables.items():
        model, words = command.setup(args, table)
        clips.sort(key=lambda clip: (not command.is_child(clip), clip.speaker))
        for clip in clips:
            age = "children" if command.is_child(clip) else "adults"
            groups[f"{command.name_of(table)} {age}"].append(len(test))
            test.append(clip)
            said.append(prompted(model, words, clip))
        for _, own in itertools.groupby(clips, lambda clip: clip.speaker):
            ours += liveclf_hears(model, words.lang, list(own))

    def alignments() -> list[list]:
        return list(map(timed_phones, align(*command.setup(args, args.train), train)))

    def errors(heard: list[Phones]) -> list[float]:
        return [phone_error([said[i] for i in g], [heard[i] for i in g]) for g in groups.values()]

    timed = command.cached(args.work, "meng-alignments", train, args.lang, alignments)
    systems = command.cached(
        args.work,
        "meng",
        train + test,
        [len(train), args.lang, args.epochs],
        lambda: rebuilt(train, timed, test, args.epochs),
    )
    theirs = list(map(errors, systems))
    shipped, quick, warped = map(errors, zip(*ours, strict=True))
    verdicts = list(map(command.verdict, np.min(theirs, axis=0), shipped, strict=True))
    rows = [[*step, *row] for step, row in zip(PUBLISHED.items(), theirs, strict=True)]
    rows += [["liveclf", "", *shipped], ["Half the errors", "", *verdicts]]
    rows += [["liveclf's CNN alone", "", *quick], ["… + VTLN, not shipped", "", *warped]]
    command.print_table(["Phone error", "Published word error, children", *groups], rows)
    command.print_goal(verdicts, f"{len(train)} training clips, {args.epochs} epochs, one seed.")


if __name__ == "__main__":
    command.run(main)
