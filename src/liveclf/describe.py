"""Turn words and utterances into events, with their voice, register, pronunciation and measures."""

from dataclasses import dataclass, replace

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.model import Model
from liveclf.acoustic.probe import embedding
from liveclf.acoustic.summary import Voter, summary
from liveclf.acoustic.tokens import numbers
from liveclf.acoustic.track import Track
from liveclf.events import Phone, Register, Utterance, Word
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import WordList
from liveclf.pronunciation.assess import Assessment, Assessor
from liveclf.pronunciation.attempt import Attempt, attempt_at
from liveclf.prosody.baselines import Baselines
from liveclf.prosody.cries import cry_in
from liveclf.prosody.meter import Measured, ProsodyMeter
from liveclf.prosody.register import is_register_in_doubt, judge_register
from liveclf.prosody.voice import Source, judge_source
from liveclf.prosody.word_measures import measure_word
from liveclf.search.align import align
from liveclf.search.found import Found
from liveclf.units import Floats

HARDLY_SPEECH = 0.02
"""Below this probability of speech, even a clip that should hold a word holds none."""


@dataclass(frozen=True)
class Manner:
    """How an utterance sounds, up to some frame."""

    measured: Measured
    source: Source
    register_p: float | None
    register: Register


def _infant_utterance(track: Track, first: int, end: int, measured: Measured) -> Utterance:
    times = track.seconds(first), track.seconds(end)
    return Utterance(*times, None, "unsure", "infant", **vars(measured.prosody))


def error_embedding(track: Track, found: Found) -> Floats:
    """How the word sounded to the CNN, for a lab's own detector of errors."""
    by_cnn = found.as_cnn_placed
    return embedding(track.inner(by_cnn.start, by_cnn.end))


def _edges(found: Found, attempt: Attempt, judged: Assessment) -> list[int]:
    """The phones' frames. A replaced phone lies where its replacement was heard."""
    pairs = zip(judged.heard, attempt.phones, strict=True)
    said = tuple(heard or phone for heard, phone in pairs)
    alignment = attempt.alignment if said == attempt.phones else align(found.scores, numbers(said))
    return list((found.origin + alignment.edges).tolist())


class Describer:
    def __init__(self, model: Model, checker: Checker | None, words: WordList) -> None:
        self._model = model
        self._checker = checker
        self._lang = words.lang
        self.assessor = Assessor(model, words)
        self.baselines = Baselines()

    def manner(self, track: Track, meter: ProsodyMeter, end: int, since: int = 0) -> Manner:
        """The utterance's prosody up to frame `end`, and its sound from frame `since` on."""
        measured = meter.measure(end)
        first = min(max(meter.first, since), end - 1)
        baseline = self.baselines.at(track.seconds(meter.first))
        cnn = Voter(self._model.heads, summary(track, None, first, end))
        voters = [cnn]
        source = judge_source(voters, measured.prosody)
        if self._checker and (
            not source.is_surely_adult or is_register_in_doubt(cnn, measured, baseline)
        ):
            voters.append(Voter(self._checker.heads, summary(track, self._checker, first, end)))
            source = judge_source(voters, measured.prosody)
        margin = self._model.thresholds["register_margin"]
        register = judge_register(voters, margin, measured, baseline)
        return Manner(measured, source, *register)

    def utterance(
        self, track: Track, first: int, end: int, manner: Manner, is_speech: bool
    ) -> Utterance:
        """One that is not speech is an infant's."""
        if not is_speech:
            return _infant_utterance(track, first, end, manner.measured)
        times = track.seconds(first), track.seconds(end)
        prosody = vars(manner.measured.prosody)
        voice = manner.source.speaker
        utterance = Utterance(*times, manner.register_p, manner.register, voice, **prosody)
        self.baselines.note(utterance)
        return utterance

    def wordless_cry(self, track: Track, first: int, end: int) -> Utterance | None:
        """In frames that hold no phone. A lab's model with an older CNN has no head for it."""
        head = self._model.heads.get("cry")
        if not (head and (cry := cry_in(head, track, first, end))):
            return None
        first, end = cry
        return _infant_utterance(track, first, end, ProsodyMeter(track, first).measure(end))

    def attempt(self, track: Track, found: Found) -> Attempt:
        attempt = attempt_at(self._lang, found)
        if normalise(found.word) in self._model.error_probes and not found.hit.pattern.is_form:
            return replace(attempt, embedding=error_embedding(track, found))
        return attempt

    def words(self, track: Track, words: list[Found], manner: Manner) -> list[Word]:
        """Words judged together are each other's context: they show how well this speaker does."""
        attempts = [self.attempt(track, found) for found in words]
        judged = self.assessor.assess(attempts)
        rows = zip(words, attempts, judged, strict=True)
        return [self._word(track, manner, *row) for row in rows]

    @staticmethod
    def _word(
        track: Track, manner: Manner, found: Found, attempt: Attempt, judged: Assessment
    ) -> Word:
        edges = _edges(found, attempt, judged)
        times = [track.seconds(edge) for edge in edges]
        columns = (attempt.phones, times[:-1], times[1:], judged.phone_error_p, judged.heard)
        measures = measure_word(track, attempt.phones, edges, found.hit.pattern.stressed)
        return Word(
            start=times[0],
            end=times[-1],
            word=found.word,
            form=found.hit.pattern.form,
            confidence=found.confidence,
            voice=manner.source.speaker,
            register_p=manner.register_p,
            register=manner.register,
            error_p=judged.error_p,
            verdict=judged.verdict,
            error=judged.error,
            phones=tuple(Phone(*row) for row in zip(*columns, strict=True)),
            added=judged.added,
            **vars(measures),
        )
