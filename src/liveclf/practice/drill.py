"""The drill: hear an attempt, judge it against the prompt, remember it, and move on."""

import dataclasses
import io
import re
import threading
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import numpy as np
import soundfile

from liveclf.acoustic.model import Model
from liveclf.audio import devices
from liveclf.audio.source import Source
from liveclf.lexicon.wordlist import WordList
from liveclf.listeners.console import marked_phones
from liveclf.practice.course import Course, own_course
from liveclf.practice.feedback import Feedback, judge_attempt
from liveclf.practice.goal import NO_GOAL, Goal
from liveclf.practice.history import History
from liveclf.practice.listener import Listener, Take
from liveclf.practice.order import Order
from liveclf.practice.prompts import Prompt
from liveclf.practice.records import Record, now
from liveclf.practice.summary import summary
from liveclf.scorer import Scorer
from liveclf.storage.whole import create_file
from liveclf.units import RATE, Floats

# Seconds of silence that end a sentence. Learners often stop to read ahead.
_AFTER_LAST_WORD = 0.6
_IN_MID_SENTENCE = 2.5
_BETWEEN_SOUNDS = 0.4  # seconds, when several are played
_PLAYED_PEAK = 0.7


@dataclasses.dataclass(frozen=True)
class Tried:
    feedback: Feedback
    take: Take


class Drill:
    """Its session runs on one thread; the keys' methods may be called from another."""

    def __init__(
        self,
        source: Source,
        words: WordList,
        history: History,
        keep_audio: Path | None = None,
        model: Model | None = None,
        course: Course | None = None,
        goal: Goal = NO_GOAL,
    ) -> None:
        """`words` gives the language and its typical errors, and the course unless one is given."""
        self.words = words
        self.history = history
        self.goal = goal
        self._keep_audio = keep_audio
        self._scorer = Scorer(words, model)
        self.course = course or own_course(words, learned=self._scorer.model.own_words)
        self.order = Order(self.course, lambda: history.records(words.lang))
        self.session = Listener(source, words, self._scorer.model, self._patience, self._hear)
        self.session.on_audio.append(lambda _: self._end_if_due())
        self.last: Tried | None = None
        self.on_feedback: list[Callable[[Feedback], None]] = []
        self.on_end: list[Callable[[], None]] = []
        self._lock = threading.Lock()
        self._judged: Tried | None = None
        self._earlier: list[Record] = history.records(words.lang)
        self._records: list[Record] = []
        self._is_paused = False
        self._began = 0.0
        self._ended: float | None = None

    @property
    def seconds(self) -> float:
        """That this session has lasted."""
        return (self.session.seconds if self._ended is None else self._ended) - self._began

    @property
    def is_over(self) -> bool:
        return self._ended is not None

    def summary(self) -> list[str]:
        return summary(self._earlier, self._records, now().date())

    def go_on(self) -> None:
        """Begin another session with the same goal."""
        with self._lock:
            if self.is_over:
                self._earlier += self._records
                self._records = []
                self.order.done = 0
                self.session.start_afresh()
                self._began = self.session.seconds
                self._ended = None

    def _is_due_to_end(self) -> bool:
        return not self.is_over and self.goal.share(self.order.done, self.seconds) >= 1

    def _end(self) -> None:
        self._ended = self.session.seconds
        for listener in self.on_end:
            listener()

    def _end_if_due(self) -> None:
        """Time may run out between attempts, but never cuts one short."""
        if self._is_due_to_end() and not self.session.is_busy:
            self._end()

    def _judge(self, take: Take, prompt: Prompt) -> Feedback:
        known = self._judged
        if not (known and known.take is take and known.feedback.prompt is prompt):
            known = Tried(judge_attempt(self._scorer, take.audio, prompt, take.first_sample), take)
            self._judged = known
        return known.feedback

    def _patience(self, take: Take) -> float:
        prompt = self.order.prompt
        if self.is_over or not prompt.is_sentence:
            return 0
        reading = self._judge(take, prompt).reading
        return _AFTER_LAST_WORD if reading and reading.words[-1].result else _IN_MID_SENTENCE

    def _hear(self, take: Take) -> None:
        with self._lock:
            if self.is_over or self._is_paused or self.session.is_stale(take):
                return
            prompt = self.order.prompt
            if take.is_infant:  # no try of the learner's, so it does not use one up
                feedback = Feedback(prompt, "unheard", "That was not speech.")
            else:
                feedback = self._judge(take, prompt)
                records = list(self._records_of(feedback))
                self.history.add(records)  # first, since what comes next may depend on it
                self._records += records
                is_last = self.order.note(feedback.verdict) or self._is_due_to_end()
                feedback = dataclasses.replace(feedback, moves_on=is_last)
                self.last = Tried(feedback, take)
        if self._keep_audio and not take.is_infant:
            _save(self._keep_audio, prompt, take.audio)
        if self._is_due_to_end():
            self._end()
        for listener in self.on_feedback:
            listener(feedback)

    def _records_of(self, feedback: Feedback) -> Iterator[Record]:
        if not (reading := feedback.reading):
            return
        prompt = feedback.prompt
        time = now().isoformat("T", "seconds")
        whole = Record(time, self.history.learner, self.words.lang, prompt.text, feedback.verdict)
        if prompt.is_sentence:
            yield dataclasses.replace(whole, accuracy=reading.scored.accuracy)
        for word in reading.words:
            if result := word.result:
                yield dataclasses.replace(
                    whole,
                    word=word.target.word if prompt.is_sentence else prompt.text,
                    verdict=result.verdict,
                    error_p=result.error_p,
                    error=result.error,
                    phones=marked_phones(result),
                    sound=word.advice.sound if word.advice else None,
                    sentence=prompt.text if prompt.is_sentence else None,
                )

    def pause(self) -> None:
        self._is_paused = True

    def resume(self) -> None:
        self.session.start_afresh()
        self._is_paused = False

    def skip(self) -> None:
        with self._lock:
            self.order.advance()
            self.session.start_afresh()

    def retry(self) -> None:
        """Back to the prompt that was last tried."""
        with self._lock:
            if self.last:
                self.order.return_to(self.last.feedback.prompt, self.last.feedback.moves_on)
                self.session.start_afresh()

    def play(self, *sounds: Floats) -> None:
        """One after another, and equally loud. Nothing heard until it returns is judged."""
        gap = np.zeros(round(_BETWEEN_SOUNDS * RATE), np.float32)
        levelled = [s * np.float32(_PLAYED_PEAK / max(np.abs(s).max(), 0.01)) for s in sounds]
        parts = [part for sound in levelled for part in (gap, sound)]
        self.session.mute()
        try:
            devices.play(np.concatenate(parts[1:]), RATE)
        finally:
            self.session.unmute()


def _save(folder: Path, prompt: Prompt, audio: Floats) -> None:
    name = re.sub(r"\W+", "-", prompt.text)[:40].rstrip("-")
    wav = io.BytesIO()
    soundfile.write(wav, audio, RATE, "PCM_16", format="WAV")
    create_file(folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}-{name}.wav", wav.getvalue())
