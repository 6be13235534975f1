"""Name a clip that holds exactly one listed word."""

import math
from dataclasses import replace

import numpy as np

from liveclf.acoustic.checker import Checker, Window
from liveclf.acoustic.decoder import Transcript
from liveclf.acoustic.heads import Head
from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.model import Model
from liveclf.acoustic.tokens import IS_PHONE, numbers
from liveclf.acoustic.track import Track
from liveclf.search.align import align
from liveclf.search.found import Found, scores_between
from liveclf.search.patterns import Hit, Patterns
from liveclf.spotting.text_evidence import TextEvidence, is_real_word

_STRAY_COST = 3.0  # nats, for a sound that is not part of the word
_SHORTLIST = 8  # forms
_BEAM = 12.0  # nats; a form that sounds this much worse than the best is out of the running
_SPELLING_BEAM = 5.0  # nats; a form this far behind moves the confidence by under 0.01
_NO_TEXT = {"text": -7.0, "text_rarity": 10.0}  # those of a common word that is half likely
_LEAST_PHONES = 0.5  # expected in a clip that holds speech
_AROUND_FRAMES, _LONGEST_FRAMES = 100, 1200  # what the checker hears of a long clip
# For a lab's model of format 1, which has no fitted head. Frames overlap, so each counts for
# little. The last row puts a word's score at 0 where the clip as likely holds no listed word.
_UNFITTED = Head(["cnn_score", "cnn_frames"], [np.array([[1.0], [0.1], [16.0]])])

Option = tuple[Found, dict[str, float]]


class OneWord:
    def __init__(self, patterns: Patterns, model: Model, checker: Checker | None) -> None:
        self._patterns = patterns
        self._checker = checker
        self._heads = (checker or model).heads

    def name(self, track: Track) -> Found | None:
        """The likeliest listed word, unless the clip holds no speech."""
        options = self.options(track, _SPELLING_BEAM)
        if not options:
            return None
        head = self._heads.get("one_word", _UNFITTED)
        logits = np.array([head.logits(measures)[0] for _, measures in options])
        found, _ = options[logits.argmax()]
        total = np.logaddexp.reduce([*logits, 0])
        its_forms = [other.word == found.word for other, _ in options]
        confidence = float(np.exp(logits[its_forms] - total).sum())
        said_p = 1 - float(np.exp(-total))
        return replace(found, said_p=said_p, confidence=round(confidence, 3))

    def options(self, track: Track, spelling_beam: float = math.inf) -> list[Option]:
        """The few forms that fit best, with every model's evidence.

        A form whose first token leaves it `spelling_beam` nats behind is judged by that token.
        """
        steps = range(track.hearing.tokens.end)
        if np.exp(track.hearing.tokens[0 : steps.stop][:, IS_PHONE]).sum() < _LEAST_PHONES:
            return []
        hearings = {"cnn": track.hearing}
        window = None
        if self._checker:
            steps = self._around_speech(track)
            window = self._checker.hear(track, self._patterns.lang, steps)
            hearings["checker"] = window.hearing
        hits = {name: self._hits(track, hearing, steps) for name, hearing in hearings.items()}
        totals = np.mean([[hit.score for hit in its] for its in hits.values()], axis=0)
        shortlist: dict[str, int] = {}
        for i in np.argsort(-totals, kind="stable").tolist():
            pattern = self._patterns.items[i]
            if len(shortlist) == _SHORTLIST or totals[i] < totals.max() - _BEAM:
                break
            if len(numbers(pattern.said)) <= len(steps):
                shortlist.setdefault(pattern.form, i)
        options = self._aligned(hearings, hits, steps, list(shortlist.values()))
        if self._checker and window:
            self._add_text(options, self._checker, window, spelling_beam)
        return options

    @staticmethod
    def _around_speech(track: Track) -> range:
        first, end = track.speech_span()
        first = max(0, first - _AROUND_FRAMES)
        end = min(end + _AROUND_FRAMES, first + _LONGEST_FRAMES, track.hearing.frames.end)
        return range(first // track.hearing.frames_per_step, end // track.hearing.frames_per_step)

    def _hits(self, track: Track, hearing: Hearing, steps: range) -> list[Hit]:
        """One for each pattern. Where the clip is cut off, the word may go on unheard."""
        end = max(1, track.audio_frames - 2)
        is_cut_off = track.hearing.is_sounding(end - 1, end).any()
        cut_at = end // hearing.frames_per_step if is_cut_off else steps.stop
        log_probs = hearing.tokens[steps.start : steps.stop]
        return self._patterns.whole_clip(log_probs, steps.start, _STRAY_COST, cut_at)

    def _aligned(
        self,
        hearings: dict[str, Hearing],
        hits: dict[str, list[Hit]],
        steps: range,
        chosen: list[int],
    ) -> list[Option]:
        placed: dict[str, list[Found]] = {}
        for name, hearing in hearings.items():
            origin, end = (step * hearing.frames_per_step for step in (steps.start, steps.stop))
            scores = scores_between(hearing, self._patterns.lang, origin, end)
            span = slice(steps.start, steps.stop)
            placed[name] = [
                Found(hearing, hit, span, origin, scores, align(scores, numbers(hit.pattern.said)))
                for hit in (hits[name][i] for i in chosen)
            ]
        options = []
        for i, found in enumerate(placed["cnn"]):
            if "checker" in placed:
                found = replace(placed["checker"][i], by_cnn=found)
            measures = {f"{name}_score": its[i].hit.score for name, its in placed.items()}
            measures |= {f"{name}_frames": its[i].alignment.score for name, its in placed.items()}
            # A short word fits a poor clip more easily than a long one does.
            measures["log_phones"] = math.log(len(numbers(found.hit.pattern.said)))
            measures["cost"] = found.hit.pattern.cost
            options.append((found, measures))
        return options

    def _add_text(
        self, options: list[Option], checker: Checker, window: Window, beam: float
    ) -> None:
        """Whisper writes real words. If a made-up one is in the running, it has no vote."""
        lang = self._patterns.lang
        for _, measures in options:
            measures |= _NO_TEXT
        if not all(is_real_word(found.hit.pattern, lang) for found, _ in options):
            return
        transcript = Transcript(checker.decoder, window.encoded, lang, until=-1)
        text = TextEvidence(checker.decoder, transcript, lang)
        placed = []
        for found, measures in options:
            pattern = found.hit.pattern
            if word := text.place(pattern, None):
                measures["text"] = text.opening(pattern, word)
                measures["text_rarity"] = text.rarity(pattern)
                placed.append((pattern, word, measures))

        def logit(measures: dict[str, float]) -> float:
            return float(checker.heads["one_word"].logits(measures)[0])

        # The rest of a spelling can only make it less likely.
        best = -math.inf
        for pattern, word, measures in sorted(placed, key=lambda its: -logit(its[2])):
            if logit(measures) < best - beam:
                break
            measures["text"] = text.log_prob(pattern, word)
            best = max(best, logit(measures))
