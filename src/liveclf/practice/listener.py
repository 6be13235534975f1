"""A session that cuts the learner's attempts out of what it hears."""

import dataclasses
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass

from liveclf.acoustic.hearing import Tape
from liveclf.acoustic.model import Model
from liveclf.audio.resample import Resampler
from liveclf.audio.source import Source
from liveclf.events import Event, Utterance
from liveclf.lexicon.wordlist import WordList
from liveclf.pipeline import Pipeline
from liveclf.session import Session
from liveclf.units import RATE, Floats

# All in seconds.
_PAUSE = 0.27  # of silence, which ends an utterance
_BEFORE = 0.25  # judged before an attempt
_AFTER = 0.2  # and after it
_ECHO = 0.4  # for which the room and the speakers may still sound
_LONGEST = 30  # after which an attempt is not waited on
_KEPT = 60


@dataclass(frozen=True)
class Take:
    """One or more utterances, with a little silence around them."""

    audio: Floats
    first_sample: int
    began: float
    """When its speech did, in seconds."""
    is_infant: bool


class Listener(Session):
    def __init__(
        self,
        source: Source,
        words: WordList,
        model: Model,
        patience: Callable[[Take], float],
        on_take: Callable[[Take], None],
    ) -> None:
        """`patience` gives the seconds of silence after which a take so far counts as whole."""
        no_words = dataclasses.replace(words, targets=())
        super().__init__(source, Pipeline(no_words, pause=_PAUSE, model=model), None)
        self._patience = patience
        self._on_take = on_take
        self._resampler = Resampler(source.rate)
        self._tape = Tape(_KEPT * RATE)
        self._deaf_from = self._deaf_until = self._since = 0.0
        self._open: Take | None = None
        self._open_until = 0.0
        self.on_audio.append(self._keep)
        self.on_event.append(self._hear)

    @property
    def is_busy(self) -> bool:
        """Whether the learner may be in the middle of an attempt."""
        return self.pipeline.in_speech or self._open is not None

    def run(self, stop: threading.Event) -> None:
        super().run(stop)
        if not stop.is_set():  # half a sentence, cut off by quitting, is no attempt
            self._close()

    def start_afresh(self) -> None:
        """Speech that began before now was meant for another prompt."""
        self._since = self.now()

    def is_stale(self, take: Take) -> bool:
        return take.began < self._since

    def mute(self) -> None:
        now = self.now()
        # The end of the playback before may not have been heard out yet.
        if now >= self._deaf_until + 1:
            self._deaf_from = now
        self._deaf_until = math.inf

    def unmute(self) -> None:
        self._deaf_until = self.now() + _ECHO

    def _keep(self, samples: Floats) -> None:
        # The pipeline has not had these samples yet, and needs a moment to notice speech.
        heard_until = self._tape.end / RATE - _PAUSE
        if heard_until > self._open_until and not self.pipeline.in_speech:
            self._close()
        self._tape.append(self._resampler.feed(samples))

    def _hear(self, event: Event) -> None:
        if not isinstance(event, Utterance):
            return
        is_playback = event.start < self._deaf_until and event.end > self._deaf_from
        is_infant = event.voice == "infant"
        if self._open and (is_playback or event.start > self._open_until):
            self._close()
        if self._open and self.is_stale(self._open):
            self._open = None
        if is_playback or event.start < self._since or (is_infant and self._open):
            return
        began = self._open.began if self._open else event.start
        first = max(0, round((began - _BEFORE) * RATE))
        audio = self._tape[first : round((event.end + _AFTER) * RATE)].copy()
        self._open = Take(audio, first, began, is_infant)
        wait = 0 if is_infant or event.end - began > _LONGEST else self._patience(self._open)
        self._open_until = event.end + wait
        if not wait:
            self._close()

    def _close(self) -> None:
        if self._open:
            self._on_take(self._open)
        self._open = None
