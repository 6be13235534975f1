"""What `train` can fit. Each task hears its clips once, then fits on any part of them."""

import itertools
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import soxr

from liveclf.acoustic.card import Card
from liveclf.acoustic.heads import Head
from liveclf.acoustic.model import Model
from liveclf.acoustic.probe import Probe, joint_chances, word_embeddings
from liveclf.acoustic.tokens import TOKENS
from liveclf.acoustic.track import Track
from liveclf.describe import error_embedding
from liveclf.errors import LiveclfError, UsageError
from liveclf.learn import predict
from liveclf.learn.clips import RIGHT, LabelledClip, labelled, refuse
from liveclf.learn.fitting import fit_probe
from liveclf.learn.predict import Prediction
from liveclf.learn.splits import folds
from liveclf.lexicon.phones import Pronunciation, sounds
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import MAX_PHONES, WordList
from liveclf.pronunciation.assess import OWN_WRONG, with_error_odds
from liveclf.prosody.baselines import style
from liveclf.prosody.register import OWN_REGISTER, own_inputs
from liveclf.scorer import Scorer
from liveclf.units import Floats, Ints

_VOICES = (1.0, 0.92, 1.09)  # speeds: each clip also stands for a larger and a smaller speaker
_AUGMENT_BELOW = 100  # clips a word
_HEARD_WAYS = 4


class Task(ABC):
    kind: str
    """Its name in `predict.POSITIVE`."""
    clips: list[LabelledClip]
    labels: list[str]
    before: list[Prediction] | None
    """By the model as it was; None if that could not name these words at all."""

    @abstractmethod
    def test(self, train: Ints, test: Ints) -> list[Prediction]:
        """Fit on some of the clips, and predict others."""

    @abstractmethod
    def fitted(self, card: Card) -> Card:
        """The card with this task fitted on every clip."""

    def cross_validate(self) -> list[Prediction]:
        splits = folds(self.labels, [clip.speaker for clip in self.clips])
        return [prediction for train, test in splits for prediction in self.test(train, test)]


class Words(Task):
    kind = "word"

    def __init__(
        self, model: Model, words: WordList, clips: list[LabelledClip], spelt: bool
    ) -> None:
        """Unless `spelt`, the list's pronunciations are a guess: the clips define the words."""
        self.clips = labelled(clips, lambda clip: clip.text, "text")
        self.labels = [clip.text or "" for clip in self.clips]
        self._listed = {normalise(target.word): target for target in words.targets}
        unlisted = [clip for clip in self.clips if normalise(clip.text or "") not in self._listed]
        if spelt:
            refuse(
                [
                    f"{c.where}: {c.text!r} is not in the word list. Add it, or correct it."
                    for c in unlisted
                ]
            )
        self._spelt, self._heard, counts = spelt, [], Counter(self.labels)
        self._inputs: list[list[Floats]] = []
        """For each clip and each model, voices by values."""
        for clip in self.clips:
            audio, voices = (
                clip.audio(),
                _VOICES[: None if counts[clip.text or ""] < _AUGMENT_BELOW else 1],
            )
            tracks = [
                model.track_of(audio if speed == 1 else soxr.resample(audio, speed, 1), words.lang)
                for speed in voices
            ]
            by_voice = [word_embeddings(t, model.checker, *t.speech_span()) for t in tracks]
            self._inputs.append(list(map(np.array, zip(*by_voice, strict=True))))
            self._heard.append(_phones_heard(tracks[0]))
        self.before = None if unlisted else predict.predict_words(model, words, self.clips)

    def _fit(self, train: Sequence[int] | Ints) -> list[Probe]:
        labels = [self.labels[i] for i in train for _ in self._inputs[i][0]]
        by_model = zip(*(self._inputs[i] for i in train), strict=True)
        return [fit_probe(np.concatenate(inputs), labels, 0.05) for inputs in by_model]

    def test(self, train: Ints, test: Ints) -> list[Prediction]:
        probes = self._fit(train)
        chances = [joint_chances(probes, [its[0] for its in self._inputs[i]]) for i in test]
        return [
            Prediction(
                self.clips[i],
                self.labels[i],
                probes[0].classes[p.argmax()] if self._heard[i] else predict.NOTHING,
                float(p.max()),
            )
            for i, p in zip(test, chances, strict=True)
        ]

    def fitted(self, card: Card) -> Card:
        words = {}
        for word in dict.fromkeys(self.labels):
            heard = _typical(
                [
                    way
                    for way, label in zip(self._heard, self.labels, strict=True)
                    if label == word and way
                ]
            )
            if not heard:
                raise LiveclfError(f"No speech is heard in the clips of {word!r}. Check them.")
            ways = self._listed[normalise(word)].ways if self._spelt else heard
            words[word] = {
                "ways": [" ".join(way) for way in ways],
                "heard": [" ".join(way) for way in heard],
            }
        on_cnn, on_checker = self._fit(range(len(self.clips)))
        return card | {
            "own_words": words,
            "own_word_probe": on_cnn.to_card(),
            "own_word_checker_probe": on_checker.to_card(),
        }


def _phones_heard(track: Track) -> Pronunciation:
    best = track.hearing.tokens[0 : track.hearing.tokens.end].argmax(axis=1)
    return sounds(token for token, _ in itertools.groupby(TOKENS[i] for i in best if i))[
        :MAX_PHONES
    ]


def _typical(ways: list[Pronunciation]) -> list[Pronunciation]:
    """The few that are most like the others. A rare one would only let other words in."""
    counts = Counter(ways).most_common(100)
    likeness = {
        way: sum(n * SequenceMatcher(None, way, other).ratio() for other, n in counts)
        for way, _ in counts
    }
    ranked = sorted(likeness, key=lambda way: -likeness[way])[:_HEARD_WAYS]
    return [way for way in ranked if likeness[way] > 0.85 * likeness[ranked[0]]]


class Register(Task):
    kind = "register"

    def __init__(self, model: Model, words: WordList, clips: list[LabelledClip]) -> None:
        self.clips = labelled(clips, lambda clip: clip.register, "register")
        self.labels = [clip.register or "" for clip in self.clips]
        heads = {name: head for name, head in model.card["heads"].items() if name != OWN_REGISTER}
        as_shipped = (
            Model(model.tflite, model.card | {"heads": heads})
            if OWN_REGISTER in model.heads
            else model
        )
        self._utterances = predict.hear_utterances(as_shipped, words.lang, self.clips)
        self._inputs = [
            [own_inputs(style(u) or {}, u.register_p or 0.0) for u in its]
            for its in self._utterances
        ]
        heard = self._utterances
        if as_shipped is not model:
            heard = predict.hear_utterances(model, words.lang, self.clips)
        self.before = list(map(predict.register_prediction, self.clips, heard, strict=True))

    def _fit(self, train: Sequence[int] | Ints) -> tuple[list[str], Probe]:
        rows, labels = (
            [row for i in train for row in self._inputs[i]],
            [self.labels[i] for i in train for _ in self._inputs[i]],
        )
        if len(set(labels)) < 2:
            raise LiveclfError(
                "Each register needs clips with enough speech, from two speakers or more. "
                "Add clips."
            )
        return list(rows[0]), fit_probe(np.array([list(row.values()) for row in rows]), labels, 0.3)

    def test(self, train: Ints, test: Ints) -> list[Prediction]:
        _, probe = self._fit(train)
        return [
            predict.register_prediction(
                self.clips[i],
                self._utterances[i],
                [probe(np.array(list(row.values())))[1] for row in self._inputs[i]],
            )
            for i in test
        ]

    def fitted(self, card: Card) -> Card:
        names, probe = self._fit(range(len(self.clips)))
        own = Head(names, [probe.weights[:, 1:]])
        return card | {"heads": card["heads"] | {OWN_REGISTER: own.to_card()}}


def _word_and_verdict(clip: LabelledClip) -> str:
    return f"{clip.text}, said {'right' if clip.error == RIGHT else 'wrong'}"


class Errors(Task):
    """A detector for each word."""

    kind = "error"

    def __init__(self, model: Model, words: WordList, clips: list[LabelledClip]) -> None:
        clips = [clip for clip in clips if clip.error]
        refuse(
            [f"{clip.where}: the text is missing. Add the word." for clip in clips if not clip.text]
        )
        self.clips = labelled(clips, _word_and_verdict, "error")
        self.labels = list(map(_word_and_verdict, self.clips))
        kinds = Counter(
            text for text, _ in {(clip.text, clip.error == RIGHT) for clip in self.clips}
        )
        if lacking := [repr(text) for text, count in kinds.items() if count < 2]:
            raise UsageError(
                "Each word needs right and wrong clips, "
                f"but {', '.join(lacking)} has one kind only."
            )
        prompts = [predict.prompt_of(clip, words, model) for clip in self.clips]
        refuse(
            [
                f"{c.where}: {c.text!r} is not one word. Cut out the word."
                for c, p in zip(self.clips, prompts, strict=True)
                if len(p) > 1
            ]
        )
        scorer = Scorer(words, model)
        self._inputs: dict[int, Floats] = {}  # for the clips in which the word was spoken
        for i, (clip, prompt) in enumerate(zip(self.clips, prompts, strict=True)):
            track, (found,) = scorer.find(clip.audio(), prompt)
            if found:
                attempt = scorer.describer.attempt(track, found)
                self._inputs[i] = with_error_odds(error_embedding(track, found), attempt)
        self.before = predict.predict_errors(model, words, self.clips)

    def _fit(self, word: str | None, train: Sequence[int] | Ints) -> Probe | None:
        rows = [i for i in train if self.clips[i].text == word and i in self._inputs]
        labels = [RIGHT if self.clips[i].error == RIGHT else "wrong" for i in rows]
        if len(set(labels)) < 2:
            return None
        inputs = np.array([self._inputs[i] for i in rows])
        # The CNN's own judgement is one input among thousands, but worth far more.
        return fit_probe(inputs, labels, 0.003, np.append(np.ones(inputs.shape[1] - 1), 15))

    def test(self, train: Ints, test: Ints) -> list[Prediction]:
        probes, predictions = (
            {word: self._fit(word, train) for word in {self.clips[i].text for i in test}},
            [],
        )
        for i in test:
            if (probe := probes[self.clips[i].text]) and i in self._inputs:
                p = float(probe(self._inputs[i])[1])
                predictions.append(predict.error_prediction(self.clips[i], p >= OWN_WRONG, p))
            elif self.before:
                predictions.append(self.before[i])
        return predictions

    def fitted(self, card: Card) -> Card:
        detectors = dict(card.get("own_errors", {}))
        for word in dict.fromkeys(clip.text or "" for clip in self.clips):
            if not (probe := self._fit(word, range(len(self.clips)))):
                raise LiveclfError(
                    f"{word!r} is not heard in its right or its wrong clips. Check them."
                )
            names = Counter(
                clip.error for clip in self.clips if clip.text == word and clip.error != RIGHT
            )
            detectors[normalise(word)] = Probe(
                (RIGHT, names.most_common(1)[0][0] or "wrong"), probe.weights
            ).to_card()
        return card | {"own_errors": detectors}
