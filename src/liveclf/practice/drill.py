"""The drill: hear an attempt, judge it against the prompt, remember it, and move on."""

import dataclasses
import math
import re
import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import numpy as np
import soundfile

from liveclf.acoustic.hearing import Tape
from liveclf.acoustic.model import Model
from liveclf.audio import devices
from liveclf.audio.resample import Resampler
from liveclf.audio.source import Source
from liveclf.events import Event, Utterance
from liveclf.lexicon.wordlist import Target, WordList
from liveclf.pipeline import Pipeline
from liveclf.practice.feedback import Feedback, judge_attempt
from liveclf.practice.history import History
from liveclf.practice.order import Order
from liveclf.scorer import Scorer
from liveclf.session import Session
from liveclf.units import RATE, Floats

_PAUSE = 0.27  # seconds of silence that end an attempt
_BEFORE, _AFTER = 0.25, 0.2  # seconds judged around it
_ECHO = 0.4  # seconds for which the room and the speakers may still sound
_KEPT_SECONDS = 40


class Drill:
    """Its session runs on one thread; the keys' methods may be called from another."""

    def __init__(
        self,
        source: Source,
        words: WordList,
        history: History,
        keep_audio: Path | None = None,
        model: Model | None = None,
    ) -> None:
        self.words, self.history, self._keep_audio = words, history, keep_audio
        self.order = Order(
            words, {w.word: w.strength for w in history.by_word() if w.lang == words.lang}
        )
        self._scorer = Scorer(words, model)
        listener = Pipeline(
            dataclasses.replace(words, targets=()), pause=_PAUSE, model=self._scorer.model
        )
        self.session = Session(source, listener, None)
        self._resampler, self._audio = Resampler(source.rate), Tape(_KEPT_SECONDS * RATE)
        self._lock = threading.Lock()
        self._deaf = (0.0, 0.0)  # from and until, in seconds of audio
        self._prompt_since = 0.0
        self.last: tuple[Target, Floats] | None = None
        self.on_feedback: list[Callable[[Feedback], None]] = []
        self.session.on_audio.append(
            lambda samples: self._audio.append(self._resampler.feed(samples))
        )
        self.session.on_event.append(self._hear)

    def _hear(self, event: Event) -> None:
        if not isinstance(event, Utterance):
            return
        with self._lock:
            if (
                event.start < self._deaf[1] and event.end > self._deaf[0]
            ) or event.start < self._prompt_since:
                return  # the drill's own playback, or an attempt at a word that was skipped
            first, end = (
                max(0, round((event.start - _BEFORE) * RATE)),
                round((event.end + _AFTER) * RATE),
            )
            target = self.order.prompt
            audio = self._audio[first:end].copy()
            if event.voice == "infant":  # no try of the learner's, so it does not use one up
                feedback = Feedback(target.word, "unheard", "That was not speech.")
            else:
                self.last = target, audio
                feedback = judge_attempt(self._scorer, audio, target, first)
                self.order.note(feedback.verdict)
        self.history.add(self.words.lang, feedback)
        if self._keep_audio and event.voice != "infant":
            self._save(self._keep_audio, target, audio)
        for listener in self.on_feedback:
            listener(feedback)

    @staticmethod
    def _save(folder: Path, target: Target, audio: Floats) -> None:
        name = re.sub(r"\W+", "-", target.word)[:40]
        with (folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}-{name}.wav").open("xb") as file:
            soundfile.write(file, audio, RATE, "PCM_16", format="WAV")

    def skip(self) -> None:
        with self._lock:
            self.order.advance()
            self._prompt_since = self.session.now()

    def retry(self) -> None:
        """Back to the word that was last tried."""
        with self._lock:
            if self.last:
                self.order.return_to(self.last[0])
                self._prompt_since = self.session.now()

    def play(self, audio: Floats) -> None:
        """Returns when it has sounded. Nothing heard meanwhile is judged."""
        with self._lock:
            if self._deaf[1] == math.inf:
                return
            now = self.session.now()
            # The end of the playback before may not have been heard out yet.
            self._deaf = (self._deaf[0] if now < self._deaf[1] + 1 else now, math.inf)
        try:
            devices.play(audio * np.float32(0.7 / max(np.abs(audio).max(), 0.01)), RATE)
        finally:
            self._deaf = (self._deaf[0], self.session.now() + _ECHO)
