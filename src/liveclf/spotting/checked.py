"""Search a window with the checker, and rate each word on the evidence of every model."""

from collections import defaultdict
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from rapidfuzz import fuzz, process

from liveclf.acoustic.checker import Checker, Window
from liveclf.acoustic.decoder import Transcript
from liveclf.acoustic.hearing import Hearing
from liveclf.acoustic.track import Track
from liveclf.lexicon.language import language
from liveclf.lexicon.phones import Pronunciation
from liveclf.search.found import Found, locate
from liveclf.search.longer_words import LongerWords
from liveclf.search.patterns import Hit, Pattern, Patterns
from liveclf.search.stream import Search
from liveclf.spotting.evidence import fit_measures, sound_measures, stands_alone
from liveclf.spotting.rivals import best_rivals
from liveclf.spotting.schedule import Request
from liveclf.spotting.text_evidence import TextEvidence, Written, is_real_word, spellings

_SLACK_STEPS = 5  # by which two models may place the same word apart
_LONG_WORD, _MISSPELT_PERCENT = 6, 70  # letters, and how alike two spellings are
_WORTH_A_LOOK_UP = 0.1  # the probability from which a hit is compared with longer words
_SURE_BY_SOUND, _WEAK_RIVAL = 0.9, 0.1  # probabilities
_WORTH_WRITING = 0.01
"""The probability by sound from which the decoder is run."""
_WORTH_SPELLING = 0.002
"""The same, from which it is asked about a word that it did not write."""
_WORTH_SPELLING_OUT = 0.02
"""The probability, given a word's first token, from which the decoder is run on the rest."""


@dataclass(frozen=True)
class Candidate:
    """One form of a word in one place, as the CNN and the checker each place it."""

    found: Found
    measures: dict[str, float]


class CheckedRater:
    def __init__(self, checker: Checker, patterns: Patterns, by_sound: bool = False) -> None:
        """With `by_sound`, the decoder is not asked."""
        self._checker = checker
        self._patterns = patterns
        self._lang = patterns.lang
        self._by_form: dict[str, list[Pattern]] = defaultdict(list)
        self._sounding: dict[Pronunciation, set[str]] = defaultdict(set)
        for pattern in patterns.items:
            self._by_form[pattern.form].append(pattern)
            self._sounding[pattern.way].add(pattern.target.word)
        self._by_spelling = {
            text: items[0]
            for items in self._by_form.values()
            for text in spellings(items[0], self._lang)
        }
        self._trees: dict[str, Patterns] = {}
        # In English, the decoder is the better judge of what is one word.
        self._longer = LongerWords(self._lang) if language(self._lang).compounds else None
        # Loaded now, so that the first word does not wait for it.
        self._decoder = checker.decoder if patterns.items and not by_sound else None
        self._last_written: WeakKeyDictionary[Track, Transcript] = WeakKeyDictionary()

    def rate(self, track: Track, request: Request) -> list[Found]:
        return [self._rated(candidate, request) for candidate in self.candidates(track, request)]

    def _rated(self, candidate: Candidate, request: Request) -> Found:
        found = candidate.found
        said_p = self._probability(candidate)
        if self._longer and said_p >= _WORTH_A_LOOK_UP:
            said_p *= self._longer.whole_word_p(found.hearing, found.hit, request.steps.stop)
        return found.rated(said_p)

    def _probability(self, candidate: Candidate) -> float:
        name = "confidence" if "text" in candidate.measures else "confidence_by_sound"
        return float(self._checker.heads[name](candidate.measures))

    def candidates(self, track: Track, request: Request) -> list[Candidate]:
        """What the phone head finds, what the CNN found, and what the decoder writes.

        A lone word that is plain from its sound does not wait for the decoder.
        """
        window = self._checker.hear(track, self._lang, request.steps, request.shortened)
        hearing = window.hearing
        search = Search(self._patterns, hearing.first)
        groups = search.feed(hearing.tokens[hearing.first : hearing.tokens.end]).values()
        hits = [hit for group in (*groups, search.finish()) for hit in best_rivals(group)]
        hits = list(filter(self._patterns.is_within_usual_leeway, hits))
        candidates: list[Candidate] = []
        for hit in (*hits, *(found.hit for found in request.suspects)):
            self._add(candidates, track, window, request, hit.pattern, hit.first, hit.last)
        by_sound = [self._probability(candidate) for candidate in candidates]
        likely = [c for c, p in zip(candidates, by_sound, strict=True) if p >= _WORTH_WRITING]
        if not (self._decoder and likely) or self._is_plain(likely):
            return candidates
        until = max(candidate.found.end for candidate in likely) - hearing.first_frame
        candidates = [c for c, p in zip(candidates, by_sound, strict=True) if p >= _WORTH_SPELLING]
        earlier = self._last_written.get(track)
        transcript = Transcript(self._decoder, window.encoded, self._lang, until, earlier)
        self._last_written[track] = transcript
        text = TextEvidence(self._decoder, transcript, self._lang)
        owners: dict[tuple[Written, str], Hit] = {}
        for word in text.written:
            if pattern := self._nearest_spelling(word.text):
                first, last = (
                    hearing.first + frame // hearing.frames_per_step
                    for frame in (word.first, word.end)
                )
                if best := self._best(hearing, request.steps, pattern.form, first, last):
                    owners[word, pattern.target.word] = best
                    self._add(candidates, track, window, request, pattern, best.first, best.last)
        with_text = (self._with_text(candidate, text, owners) for candidate in candidates)
        return list(filter(None, with_text))

    def _is_plain(self, likely: list[Candidate]) -> bool:
        """Whether these are one sure word that stands alone, and only weak rivals to it."""
        best, *others = sorted(likely, key=self._probability, reverse=True)
        return (
            stands_alone(best.measures)
            and self._probability(best) >= _SURE_BY_SOUND
            and all(other.found.hit.meets(best.found.hit) for other in others)
            and all(self._probability(other) < _WEAK_RIVAL for other in others)
        )

    def _nearest_spelling(self, text: str) -> Pattern | None:
        """Whisper may misspell a long word, above all in Dutch."""
        if text in self._by_spelling or len(text) < _LONG_WORD:
            return self._by_spelling.get(text)
        match = process.extractOne(
            text, self._by_spelling.keys(), scorer=fuzz.ratio, score_cutoff=_MISSPELT_PERCENT
        )
        return self._by_spelling[match[0]] if match else None

    @staticmethod
    def _is_known(candidates: list[Candidate], pattern: Pattern, step: int) -> bool:
        hits = (candidate.found.hit for candidate in candidates)
        return any(
            hit.pattern.form == pattern.form and hit.first - 1 <= step <= hit.last for hit in hits
        )

    def _best(self, hearing: Hearing, steps: range, form: str, first: int, last: int) -> Hit | None:
        """That form's best path near steps `first` to `last`, within the window's `steps`."""
        if form not in self._trees:
            self._trees[form] = Patterns(self._by_form[form], self._lang)
        first = max(steps.start, first - _SLACK_STEPS)
        end = min(steps.stop, last + 1 + _SLACK_STEPS)
        return self._trees[form].best_in(hearing.tokens[first:end], first) if end > first else None

    def _add(
        self,
        candidates: list[Candidate],
        track: Track,
        window: Window,
        request: Request,
        pattern: Pattern,
        first: int,
        last: int,
    ) -> None:
        if last + _SLACK_STEPS < request.new_from or self._is_known(
            candidates, pattern, (first + last) // 2
        ):
            return
        hit = self._best(window.hearing, request.steps, pattern.form, first, last)
        if not hit or self._is_known(candidates, pattern, (hit.first + hit.last) // 2):
            return
        if hit.first < request.trusted.start or hit.last > request.trusted.stop + _SLACK_STEPS // 2:
            return
        if not (
            cnn_hit := self._best(track.hearing, request.steps, pattern.form, hit.first, hit.last)
        ):
            return
        by_checker = locate(window.hearing, self._lang, hit, request.steps.stop)
        by_cnn = locate(track.hearing, self._lang, cnn_hit, request.steps.stop)
        measures = sound_measures(track, self._lang, by_checker, request.steps.stop)
        measures |= {f"cnn_{name}": value for name, value in fit_measures(by_cnn).items()}
        candidates.append(Candidate(replace(by_checker, by_cnn=by_cnn), measures))

    def _with_text(
        self, candidate: Candidate, text: TextEvidence, owners: dict[tuple[Written, str], Hit]
    ) -> Candidate | None:
        """None if it is hopeless, or only borrows the written word of a better hit beside it.

        Whisper writes real words, so it is not asked about a made-up one or a drill's error.
        Without a sentence, it could only pick the commoner spelling of two homophones.
        """
        found = candidate.found
        pattern = found.hit.pattern
        is_up_to_sound = pattern.said != pattern.way or len(self._sounding[pattern.way]) > 1
        if (is_up_to_sound and stands_alone(candidate.measures)) or not is_real_word(
            pattern, self._lang
        ):
            return candidate
        first = found.start - found.hearing.first_frame
        end = found.end - found.hearing.first_frame
        if not (word := text.place(pattern, (first + end) / 2)):
            return candidate
        owner = owners.get((word, found.word), found.hit)
        if owner.score > found.hit.score and not owner.meets(found.hit):
            return None
        measures = candidate.measures | text.measures(pattern, word, first, end)
        if self._probability(Candidate(found, measures)) < _WORTH_SPELLING_OUT:
            return None
        return Candidate(found, measures | {"text": text.log_prob(pattern, word)})
