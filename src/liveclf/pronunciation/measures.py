"""What the error heads know of each phone and each word. Stored models name these measures."""

import functools
from collections.abc import Sequence

import numpy as np

from liveclf.acoustic.tokens import BLANK, NUMBER, WORD_END, numbers
from liveclf.lexicon.language import language
from liveclf.lexicon.phones import VOWELS
from liveclf.lexicon.typical_errors import TypicalError
from liveclf.lexicon.wordlist import WordList
from liveclf.pronunciation.attempt import HISSES, Attempt, Evidence
from liveclf.pronunciation.goodness import Odds
from liveclf.units import Floats

PhoneMeasures = dict[str, Floats]
"""For one word. Each measure has a value for each phone."""

# With few other words to go by, a speaker is taken to be like most: as if these had been heard.
_USUAL_PHONES = 4
_USUAL = {"log_odds": -1.0, "fit": -0.7}
_MOST_LOG_ODDS = 10
_ENDINGS = ("s", "z", "t", "d")  # these carry a plural or a tense


def _capped(odds: Floats) -> Floats:
    return np.asarray(np.log1p(odds).clip(max=_MOST_LOG_ODDS))


def _of_odds(odds: Odds) -> PhoneMeasures:
    added = odds.added.sum(axis=1)
    return {
        "log_odds": np.log(odds.changed.sum(axis=1) + 1e-4).clip(max=_MOST_LOG_ODDS),
        "added": _capped(added[:-1] + added[1:]),
        "dropped": _capped(odds.changed[:, 0]),
    }


def _of_model(evidence: Evidence) -> PhoneMeasures:
    return _of_odds(evidence.odds) | {
        "fit": evidence.alignment.fit,
        "lead": evidence.lead,
        "log_frames": np.log(np.diff(evidence.alignment.edges)),
    }


def _in_context(words: list[PhoneMeasures]) -> list[PhoneMeasures]:
    """With how well the rest of each word, and the rest of the text, were said."""
    for name, usual in _USUAL.items():
        in_text = np.concatenate([word[name] for word in words] + [[usual] * _USUAL_PHONES])
        for word in words:
            own, size = word[name], len(word[name])
            word[f"word_{name}"] = (own.sum() - own) / (size - 1) if size > 1 else own
            word[f"text_{name}"] = np.full(
                size, (in_text.sum() - own.sum()) / (len(in_text) - size)
            )
    return words


@functools.cache
def _typical_changes(errors: tuple[TypicalError, ...]) -> Floats:
    """1 where learners say the column's phone, or nothing, for the row's."""
    table = np.zeros((WORD_END, WORD_END))
    for expected, said in (change for error in errors for change in error.changes):
        table[NUMBER[expected], numbers(said) or BLANK] = 1
    return table


def _of_both(attempt: Attempt, words: WordList) -> PhoneMeasures:
    odds = attempt.odds
    # An error that learners do not make is more often the models' own, above all in Dutch.
    is_typical = _typical_changes(words.errors)[numbers(attempt.phones)]
    unusual = _capped((odds.changed * (1 - is_typical)).sum(axis=1))
    joint = _of_odds(odds)
    around = np.pad(joint["log_odds"], 1, constant_values=_USUAL["log_odds"])
    is_last = np.arange(len(attempt.phones)) == len(attempt.phones) - 1
    return joint | {
        "typical": _capped((odds.changed * is_typical).sum(axis=1)),
        "unusual": unusual,
        "hiss_after": is_last * np.log1p(min(model.hiss_after for model in attempt.models)),
        "unusual_dutch": unusual * language(words.lang).model_input,
        "neighbours": np.maximum(around[:-2], around[2:]),
        "hiss_added": is_last * _capped(odds.added[-1:, numbers(HISSES)].sum(axis=1)),
        "hiss_dropped": is_last * (attempt.phones[-1] in HISSES) * joint["dropped"],
        "ending_added": is_last * _capped(odds.added[-1:, numbers(_ENDINGS)].sum(axis=1)),
    }


def _of_kind(attempt: Attempt, lang: str, is_alone: bool) -> PhoneMeasures:
    size = len(attempt.phones)
    of_word = {
        "after_pause": attempt.after_pause,
        "dutch": language(lang).model_input,
        "log_word_frames": np.log(np.ptp(attempt.by_cnn.alignment.edges) / size),
        "alone": is_alone,
    }
    return {
        "vowel": np.array([phone in VOWELS for phone in attempt.phones], float),
        "first": (np.arange(size) == 0).astype(float),
        "last": (np.arange(size) == size - 1).astype(float),
        **{name: np.full(size, value, float) for name, value in of_word.items()},
    }


def phone_measures(attempts: Sequence[Attempt], words: WordList) -> list[PhoneMeasures]:
    """Words judged together are each other's context: they show how well this speaker does."""
    measured = _in_context([_of_model(attempt.by_cnn) for attempt in attempts])
    for word, attempt in zip(measured, attempts, strict=True):
        word |= _of_kind(attempt, words.lang, is_alone=len(attempts) == 1)
    checked = [_of_model(attempt.by_checker) for attempt in attempts if attempt.by_checker]
    if len(checked) == len(attempts):
        for word, by_checker, attempt in zip(measured, _in_context(checked), attempts, strict=True):
            word |= {f"checker_{name}": values for name, values in by_checker.items()}
            word |= {f"joint_{name}": values for name, values in _of_both(attempt, words).items()}
    return measured


def is_checked(phones: PhoneMeasures) -> bool:
    return "joint_log_odds" in phones


def by_cnn_alone(phones: PhoneMeasures) -> PhoneMeasures:
    return {name: x for name, x in phones.items() if not name.startswith(("checker_", "joint_"))}


def word_measures(phones: PhoneMeasures, phone_error_p: Floats) -> dict[str, float]:
    logits = np.log(phone_error_p + 1e-4) - np.log(1 + 1e-4 - phone_error_p)
    of_word = ("alone", "after_pause", "text_log_odds", "log_word_frames")
    measures = {
        "worst": logits.max(),
        "mean": logits.mean(),
        "log_phones": np.log(len(logits)),
        "added": phones["added"].max(),
        "least_lead": phones["lead"].min(),
        **{name: phones[name][0] for name in of_word},
    }
    if is_checked(phones):
        hisses = ("joint_hiss_added", "joint_hiss_after", "joint_hiss_dropped")
        worst = ("joint_added", *hisses, "checker_text_log_odds")
        measures |= {name: phones[name].max() for name in worst}
    return measures
