"""How likely a word and each phone were mispronounced, and what was said instead."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import TOKENS
from liveclf.events import Added, Verdict
from liveclf.lexicon.language import language
from liveclf.lexicon.phones import VOWELS, sounds
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.typical_errors import slips
from liveclf.lexicon.wordlist import WordList
from liveclf.pronunciation.attempt import Attempt
from liveclf.units import Floats

OWN_WRONG, _OWN_RIGHT = 0.6, 0.4  # for a lab's own detector, which has seen this very error
_MARRED_ODDS = 10.0  # odds of a change from which a lone word is not right, whatever the head says
_HEARD_ODDS = 3.0  # odds from which a change is reported as heard
_TYPICAL_PRIOR, _EXPECTED_PRIOR = 4, 12  # times as likely as any other change
# With few other words to go by, a speaker is taken to be like most: as if these had been heard.
_USUAL_PHONES, _USUAL_LOG_ODDS, _USUAL_FIT = 4, -1.0, -0.7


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
    odds = attempt.odds.changed.sum() + attempt.odds.added.sum()
    return np.append(embedding, np.log(odds + 1e-3).clip(max=10))


class Assessor:
    def __init__(self, model: Model, words: WordList) -> None:
        self._model = model
        self._errors = words.errors
        self._lang = words.lang

    def measures(self, attempts: Sequence[Attempt]) -> list[dict[str, Floats]]:
        """What the head knows of each phone of each word."""
        all_odds = [np.log(a.odds.changed.sum(axis=1) + 1e-4).clip(max=10) for a in attempts]
        all_fits = [a.alignment.fit for a in attempts]
        count = sum(map(len, all_fits))
        odds_sum = sum(map(np.sum, all_odds))
        fit_sum = sum(map(np.sum, all_fits))
        measures = []
        for attempt, log_odds, fit in zip(attempts, all_odds, all_fits, strict=True):
            added = attempt.odds.added.sum(axis=1)
            size = len(fit)
            others = max(1, size - 1)
            elsewhere = count - size + _USUAL_PHONES
            of_word = {
                "text_log_odds": (odds_sum - log_odds.sum() + _USUAL_PHONES * _USUAL_LOG_ODDS)
                / elsewhere,
                "text_fit": (fit_sum - fit.sum() + _USUAL_PHONES * _USUAL_FIT) / elsewhere,
                "after_pause": attempt.after_pause,
                "dutch": language(self._lang).model_input,
                "log_word_frames": np.log(np.ptp(attempt.alignment.edges) / size),
                "alone": len(attempts) == 1,
            }
            of_phones = {
                "log_odds": log_odds,
                "added": np.log1p(added[:-1] + added[1:]).clip(max=10),
                "dropped": np.log1p(attempt.odds.changed[:, 0]).clip(max=10),
                "fit": fit,
                "lead": attempt.lead,
                "log_frames": np.log(np.diff(attempt.alignment.edges)),
                "vowel": np.array([phone in VOWELS for phone in attempt.phones], float),
                "first": (np.arange(size) == 0).astype(float),
                "last": (np.arange(size) == size - 1).astype(float),
                "word_log_odds": (log_odds.sum() - log_odds) / others if size > 1 else log_odds,
                "word_fit": (fit.sum() - fit) / others if size > 1 else fit,
            }
            measures.append(
                of_phones | {name: np.full(size, x, float) for name, x in of_word.items()}
            )
        return measures

    @staticmethod
    def word_measures(phones: dict[str, Floats], phone_error_p: Floats) -> dict[str, float]:
        logits = np.log(phone_error_p + 1e-4) - np.log(1 + 1e-4 - phone_error_p)
        return {
            "worst": logits.max(),
            "mean": logits.mean(),
            "log_phones": np.log(len(logits)),
            "added": phones["added"].max(),
            "least_lead": phones["lead"].min(),
            **{
                name: phones[name][0]
                for name in ("alone", "after_pause", "text_log_odds", "log_word_frames")
            },
        }

    def assess(self, attempts: Sequence[Attempt]) -> list[Assessment]:
        return list(map(self._assess, attempts, self.measures(attempts), strict=True))

    def _assess(self, attempt: Attempt, measures: dict[str, Floats]) -> Assessment:
        heads, thresholds = self._model.heads, self._model.thresholds
        phones, odds = attempt.phones, attempt.odds
        phone_p = heads["phone_error"](measures)
        error_p = float(heads["word_error"](self.word_measures(measures, phone_p)))
        is_marred = odds.changed.max() > _MARRED_ODDS or odds.added.max() > _HEARD_ODDS
        verdict: Verdict = "unsure"
        # In a learner's sentence, what is not wrong is mostly not flawless either; alone, it is.
        if error_p >= thresholds["wrong_alone" if measures["alone"][0] else "wrong_in_text"]:
            # The CNN learned American vowels, so it cannot be sure that a British one is wrong.
            is_british = phones == sounds(attempt.target.british or ())
            verdict = "unsure" if is_british and phones[phone_p.argmax()] in VOWELS else "wrong"
        elif error_p < thresholds["right"] and not (attempt.after_pause > 0.5 and is_marred):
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
            for error, said in reversed(list(slips(target.word, phones, self._errors)))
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
