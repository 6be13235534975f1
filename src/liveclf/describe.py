"""Turn words that were found into events, with their pronunciation, register and measures."""

from dataclasses import replace

from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import numbers
from liveclf.acoustic.track import Track
from liveclf.events import Phone, Word
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import WordList
from liveclf.pronunciation.assess import Assessment, Assessor
from liveclf.pronunciation.attempt import Attempt, attempt_at
from liveclf.prosody.meter import ProsodyMeter
from liveclf.prosody.register import Baseline, judge_register
from liveclf.prosody.word_measures import measure_word
from liveclf.search.align import align
from liveclf.search.found import Found


def _edges(found: Found, attempt: Attempt, judged: Assessment) -> list[int]:
    """The phones' frames. A replaced phone lies where its replacement was heard."""
    pairs = zip(judged.heard, attempt.phones, strict=True)
    said = tuple(heard or phone for heard, phone in pairs)
    alignment = attempt.alignment if said == attempt.phones else align(found.scores, numbers(said))
    return list((found.origin + alignment.edges).tolist())


class Describer:
    def __init__(self, model: Model, words: WordList) -> None:
        self._model = model
        self._lang = words.lang
        self.assessor = Assessor(model, words)

    def attempt(self, track: Track, found: Found) -> Attempt:
        attempt = attempt_at(track.hearing, self._lang, found)
        if normalise(found.word) in self._model.error_probes:
            return replace(attempt, embedding=track.embedding(found.start, found.end))
        return attempt

    def words(
        self, track: Track, words: list[Found], meter: ProsodyMeter, baseline: Baseline | None
    ) -> list[Word]:
        """Words judged together are each other's context: they show how well this speaker does."""
        attempts = [self.attempt(track, found) for found in words]
        events = []
        for found, attempt, judged in zip(
            words, attempts, self.assessor.assess(attempts), strict=True
        ):
            edges = _edges(found, attempt, judged)
            times = [track.seconds(edge) for edge in edges]
            columns = (attempt.phones, times[:-1], times[1:], judged.phone_error_p, judged.heard)
            register_p, register = judge_register(self._model, meter.measure(found.end), baseline)
            events.append(
                Word(
                    times[0],
                    times[-1],
                    found.word,
                    found.confidence,
                    register_p,
                    register,
                    judged.error_p,
                    judged.verdict,
                    judged.error,
                    tuple(Phone(*row) for row in zip(*columns, strict=True)),
                    judged.added,
                    *measure_word(track, attempt.phones, edges, found.hit.pattern.stressed),
                )
            )
        return events
