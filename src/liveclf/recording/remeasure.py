"""Measure what a person placed, in its context and with the recording's own model and settings."""

import bisect
import functools
import math
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from liveclf.acoustic.checker import Checker
from liveclf.acoustic.model import Model
from liveclf.acoustic.track import Track
from liveclf.audio.cut import cut
from liveclf.audio.resample import Resampler, as_floats
from liveclf.describe import Describer
from liveclf.errors import LiveclfError
from liveclf.events import Utterance, Word
from liveclf.lexicon.spelling import normalise
from liveclf.lexicon.wordlist import WordList
from liveclf.recording.annotation import Said
from liveclf.recording.draft import word_id
from liveclf.recording.edits import Measured, WordId
from liveclf.recording.folder import Folder
from liveclf.recording.in_context import fitted, judged_utterance, judged_word
from liveclf.recording.own_model import find_model, installed_model, list_for
from liveclf.recording.textgrid import Interval
from liveclf.search.patterns import Pattern, Patterns
from liveclf.units import RATE, STEP

NUDGE_SECONDS = 0.05
"""A word whose boundaries moved no further than this is the same sound, and is not judged anew."""
PLAIN_MARK = "."
"""After a listed word in a label, it says that no ending followed."""
_LONGEST_SECONDS = 60
_BEFORE_SECONDS, _AFTER_SECONDS = 1.5, 0.7  # heard around an utterance's start and a word's end
_MODEL_IN_USE = threading.Lock()  # recordings share their models

Times = tuple[float, float]
Key = tuple[WordId | None, Interval]


def _still_holds(place: Interval, word: Word) -> bool:
    """Whether that place takes in the word's opening sounds and most of its last."""
    if len(word.phones) < 2:
        return False
    last_middle = ((word.phones[-1].start or word.end) + word.end) / 2
    return place.start < (word.phones[1].end or word.start) and place.end > last_middle


def _label_for(pattern: Pattern) -> str:
    """The label that asks for just this form."""
    return normalise(pattern.form) + ("" if pattern.is_form else PLAIN_MARK)


class Measurer:
    """Measures each place once. `folder` is fresh from `open_folder`."""

    def __init__(self, folder: Folder, model_file: Path | None) -> None:
        self._folder = folder
        self._model_file = model_file
        self._predicted = folder.annotation
        self._known: dict[Key, Measured] = {}
        self.used: list[Measured] = []
        """What was needed since `begin`, and is worth storing."""
        self._unmeasured: list[float] = []

    def begin(self, stored: list[Measured]) -> None:
        for measured in stored:
            if measured.is_judged or not self._own_model:
                self._known.setdefault((measured.id, measured.place), measured)
        self.used = []
        self._unmeasured = []

    @functools.cached_property
    def _own_model(self) -> Model | None:
        return find_model(self._folder.manifest, self._folder.path, self._model_file)

    @property
    def _model(self) -> Model:
        """Any model can place the phones that Praat then measures."""
        return self._own_model or installed_model()

    @property
    def _checker(self) -> Checker | None:
        was_used = self._folder.manifest.settings.get("checker")
        return self._own_model.checker if self._own_model and was_used else None

    def notices(self) -> Iterator[str]:
        if unjudged := sum(not measured.is_judged for measured in self.used):
            model = self._folder.manifest.model_file
            fix = (
                f"Put {model} back, or name it with --model."
                if model
                else "If it was your own, name it with --model; otherwise replay the audio."
            )
            yield (
                f"The model that made this recording is gone, so {unjudged} correction(s) have no "
                f"predicted register or error. {fix}"
            )
        if self._unmeasured:
            cause = "is too short or too long, or cannot be pronounced"
            yield (
                f"{len(self._unmeasured)} correction(s) keep only their times, the first at "
                f"{min(self._unmeasured)} s: "
                + (f"it {cause}." if self._folder.audio else "there is no audio to measure.")
            )

    def words(self, places: dict[WordId, Interval]) -> list[Said]:
        self._measure(list(places.items()))
        words = []
        for word, place in places.items():
            measured = self._use((word, place))
            said = Said(place.start, place.end, self.listed(place.label), "corrected", None, word)
            if measured:
                said = replace(said, measured=measured.word, is_judged=measured.is_judged)
            words.append(said)
        return words

    def utterances(self, places: list[Times]) -> list[Utterance]:
        keys: list[Key] = [(None, Interval(*times, "")) for times in places]
        self._measure(keys)
        utterances = []
        for key, times in zip(keys, places, strict=True):
            measured = self._use(key)
            blank = Utterance(*times, None, "unsure", intensity_db=math.nan, phones_per_s=math.nan)
            utterances.append((measured and measured.utterance) or self._as_before(blank))
        return utterances

    def _use(self, key: Key) -> Measured | None:
        measured = self._known.get(key)
        if measured and (measured.word or measured.utterance):
            self.used.append(measured)
            return measured
        self._unmeasured.append(key[1].start)
        return None

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        manifest = self._folder.manifest
        spelt = {normalise(form): word for word, its in manifest.forms().items() for form in its}
        for mark in (PLAIN_MARK, ""):
            spelt |= {normalise(word) + mark: word for word in manifest.settings["words"]}
        return spelt

    def listed(self, label: str) -> str:
        """The listed word that a label stands for, or else the label."""
        return self._spellings.get(normalise(label), label)

    def _measure(self, keys: list[Key]) -> None:
        audio = self._folder.audio
        new = [
            (word, place)
            for word, place in keys
            if (word, place) not in self._known and 0 < place.end - place.start <= _LONGEST_SECONDS
        ]
        if not (audio and new):
            return
        lang = self._folder.manifest.settings["lang"]
        # On the pipeline's own grid of steps, so that the model hears the same frames.
        firsts = [
            max(0, int((self._spoken_from(place) - _BEFORE_SECONDS) * RATE) // STEP * STEP)
            for _, place in new
        ]
        spans = [(firsts[i] / RATE, place.end + _AFTER_SECONDS) for i, (_, place) in enumerate(new)]
        with _MODEL_IN_USE:
            for i, samples in cut(audio, spans):
                word, place = new[i]
                measured = Measured(word, place, is_judged=self._own_model is not None)
                if firsts[i] / RATE + len(samples) / audio.rate > place.start + STEP / RATE:
                    heard = Resampler(audio.rate).feed(as_floats(samples), last=True)
                    track = self._model.track_of(heard, lang, firsts[i])
                    if word:
                        measured.word = self._word(track, word, place)
                    else:
                        measured.utterance = self._utterance(track, place)
                self._known[word, place] = measured

    def _utterance_at(self, place: Interval | Utterance | Word) -> Utterance | None:
        """The predicted one that holds the middle of that place."""
        middle = (place.start + place.end) / 2
        utterances = self._predicted.utterances
        i = bisect.bisect_right(utterances, middle, key=lambda utterance: utterance.start) - 1
        return utterances[i] if i >= 0 and middle <= utterances[i].end else None

    def _spoken_from(self, place: Interval) -> float:
        utterance = self._utterance_at(place)
        return min(place.start, utterance.start) if utterance else place.start

    def _describer(self, words: WordList, at: float) -> Describer:
        """With the baselines that the pipeline had by then."""
        describer = Describer(self._model, self._checker, words)
        for baseline, start in self._folder.manifest.timed_baselines():
            describer.baselines.give(baseline, start)
        describer.baselines.note(*(u for u in self._predicted.utterances if u.end <= at))
        return describer

    def _word(self, track: Track, word: WordId, place: Interval) -> Word | None:
        manifest = self._folder.manifest
        listed = self.listed(place.label)
        try:
            words = list_for(manifest, self._model, listed)
        except LiveclfError:
            return None
        patterns = Patterns.of(words)
        before = self._prediction(word, listed)
        # A label that is a form, or is marked as plain, settles it. The bare word leaves the form
        # open, unless the pipeline heard one that is still all there: it also had the written
        # words to go by.
        form = normalise(place.label)
        if form == normalise(listed) and before and _still_holds(place, before):
            form = normalise(before.form)
        if its := [p for p in patterns.items if _label_for(p) == form]:
            patterns = Patterns(its, words.lang)
        times = place.start, place.end
        moved = max(abs(place.start - word.start), abs(place.end - word.end))
        measured = before and moved <= NUDGE_SECONDS and fitted(track, before, patterns, times)
        if not measured:
            spoken_from = self._spoken_from(place)
            describer = self._describer(words, spoken_from)
            # A clip of one word is placed by the CNN alone.
            checker = None if manifest.settings.get("one_word") else self._checker
            judged = judged_word(track, describer, checker, patterns, times, spoken_from)
            measured = judged and fitted(track, judged, patterns, times)
        if not measured:
            return None
        measured = replace(measured, word=listed, confidence=1.0)
        return measured if self._own_model else self._unjudged(measured)

    def _prediction(self, word: WordId, listed: str) -> Word | None:
        """None for a word that a person added or relabelled."""
        if word.label != listed:
            return None
        near = (said for said in self._predicted.words if abs(said.start - word.start) < 1)
        return next((said.measured for said in near if word_id(said) == word), None)

    def _unjudged(self, word: Word) -> Word:
        """Another model's judgements would pass for those of the recording's own."""
        utterance = self._utterance_at(word)
        return replace(
            word,
            voice=utterance.voice if utterance and utterance.voice != "infant" else "unsure",
            register="unsure",
            register_p=None,
            verdict="unsure",
            error=None,
            added=(),
            phones=tuple(replace(phone, error_p=None, heard=None) for phone in word.phones),
        )

    def _utterance(self, track: Track, place: Interval) -> Utterance:
        words = WordList((), self._folder.manifest.settings["lang"], ())
        describer = self._describer(words, self._spoken_from(place))
        utterance = judged_utterance(track, describer, (place.start, place.end))
        if not self._own_model:
            utterance = replace(utterance, register="unsure", register_p=None, voice="unsure")
        return self._as_before(utterance)

    def _as_before(self, utterance: Utterance) -> Utterance:
        """Moving or splitting an utterance does not change who spoke, or to whom."""
        if not (old := self._utterance_at(utterance)):
            return utterance
        return replace(utterance, register=old.register, register_p=old.register_p, voice=old.voice)
