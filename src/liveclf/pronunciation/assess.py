"""How likely a word and each phone were mispronounced, and what was said instead."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import TOKENS
from liveclf.events import Added, Verdict
from liveclf.lexicon.phones import VOWELS, sounds
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.typical_errors import slips
from liveclf.lexicon.wordlist import WordList
from liveclf.pronunciation.attempt import Attempt
from liveclf.pronunciation.measures import PhoneMeasures, is_checked, phone_measures, word_measures
from liveclf.units import Floats

OWN_WRONG, _OWN_RIGHT = 0.6, 0.4  # for a lab's own detector, which has seen this very error
_FAULTY_TEXT = -2.2  # the other phones' mean log odds of a change; few natives are above it
_HEARD_ODDS = 3.0  # odds from which a change is reported as heard
_TYPICAL_PRIOR, _EXPECTED_PRIOR = 4, 12  # times as likely as any other change


@dataclass(frozen=True)
class Assessment:
    error_p: float
    verdict: Verdict
    error: str | None
    phone_error_p: list[float]
    heard: list[str]
    added: tuple[Added, ...]


def with_error_odds(embedding: Floats, attempt: Attempt) -> Floats:
    """The inputs of a lab's own detector."""
    odds = attempt.by_cnn.odds.changed.sum() + attempt.by_cnn.odds.added.sum()
    return np.append(embedding, np.log(odds + 1e-3).clip(max=10))


def _setting(measures: PhoneMeasures) -> str:
    """The name of the threshold from which a word is wrong.

    Among a learner's faults, a doubtful word is seldom flawless. From a fluent speaker, it is.
    """
    if measures["alone"][0]:
        return "wrong_alone"
    has_faults = is_checked(measures) and measures["checker_text_log_odds"][0] > _FAULTY_TEXT
    return "wrong_among_faults" if has_faults else "wrong_in_text"


class Assessor:
    def __init__(self, model: Model, words: WordList) -> None:
        self._model = model
        self._words = words

    def assess(self, attempts: Sequence[Attempt]) -> list[Assessment]:
        return list(map(self._assess, attempts, phone_measures(attempts, self._words), strict=True))

    def _assess(self, attempt: Attempt, measures: PhoneMeasures) -> Assessment:
        judge: Model | Checker = self._model.checker if is_checked(measures) else self._model
        heads, thresholds = judge.heads, judge.thresholds
        phones, odds = attempt.phones, attempt.odds
        phone_p = heads["phone_error"](measures)
        error_p = float(heads["word_error"](word_measures(measures, phone_p)))
        verdict: Verdict = "unsure"
        if error_p >= thresholds[_setting(measures)]:
            # The models learned American vowels, and cannot be sure that a British one is wrong.
            is_british = phones == sounds(attempt.target.british or ())
            verdict = "unsure" if is_british and phones[phone_p.argmax()] in VOWELS else "wrong"
        elif error_p < thresholds["right"]:
            verdict = "right"
        own_name = None
        if attempt.embedding is not None:
            probe = self._model.error_probes[normalise(attempt.target.word)]
            error_p = float(probe(with_error_odds(attempt.embedding, attempt))[1])
            verdict = (
                "wrong" if error_p >= OWN_WRONG else "right" if error_p < _OWN_RIGHT else "unsure"
            )
            own_name = None if probe.classes[1] == "wrong" else probe.classes[1]
        heard = list(phones)
        added = {}
        error = None
        is_added = False
        if verdict != "right":
            for i in np.flatnonzero(
                (odds.changed.sum(axis=1) > _HEARD_ODDS) & (phone_p > thresholds["right"])
            ).tolist():
                heard[i] = TOKENS[odds.changed[i].argmax()]
            for i in np.flatnonzero(odds.added.sum(axis=1) > _HEARD_ODDS).tolist():
                added[i] = TOKENS[odds.added[i].argmax()]
        if verdict == "wrong":
            error, at, token, is_added = self._likeliest_change(attempt, int(phone_p.argmax()))
            error = own_name or error
            if is_added:
                added[at] = token
            else:
                heard[at] = token
        # One sound is not both in a phone's place and next to it. The named error decides which.
        for i, phone in enumerate(phones):
            for at in (i, i + 1):
                if heard[i] != phone and added.get(at) == heard[i]:
                    if is_added:
                        heard[i] = phone
                    else:
                        del added[at]
        extras = tuple(Added(token, at) for at, token in sorted(added.items()))
        return Assessment(
            round(error_p, 3), verdict, error, phone_p.round(3).tolist(), heard, extras
        )

    def _likeliest_change(self, attempt: Attempt, worst: int) -> tuple[str, int, str, bool]:
        """At the worst phone: its name, place and sound, and whether that sound was added."""
        target, phones, odds = attempt.target, attempt.phones, attempt.odds
        typical = {
            said: error.name
            for error, said in reversed(list(slips(target.word, phones, self._words.errors)))
        }
        # An error of two changes, such as z said as ts, shows itself by the sound that it adds.
        for said, name in list(typical.items()):
            if len(said) == len(phones) + 1 and said[:worst] == phones[:worst]:
                typical.setdefault((*said[: worst + 1], *phones[worst:]), name)
        changes = []
        for q, token in enumerate(TOKENS[:-1]):
            said = (*phones[:worst], *([token] if token else []), *phones[worst + 1 :])
            name = typical.get(said, "replaced" if token else "dropped")
            changes.append((odds.changed[worst, q], name, worst, token, False))
            for at in (worst, worst + 1):
                name = typical.get((*phones[:at], token, *phones[at:]), "added")
                changes.append((odds.added[at, q], name, at, token, True))
        # Of changes that fit about as well, a typical one is likelier, above all the one expected.
        prior = dict.fromkeys(typical.values(), _TYPICAL_PRIOR) | {target.error: _EXPECTED_PRIOR}
        return max(changes, key=lambda change: change[0] * prior.get(change[1], 1))[1:]
