"""Which prompt comes next within a session, and how many are done."""

from collections import Counter
from collections.abc import Callable, Sequence

from liveclf.practice import plan
from liveclf.practice.course import Course
from liveclf.practice.prompts import Prompt
from liveclf.practice.records import Record, now

_WORD_TRIES = 3
_SENTENCE_TRIES = 2
_COMES_BACK_AFTER = 3  # other prompts, for one that went wrong


class Order:
    def __init__(self, course: Course, history: Callable[[], Sequence[Record]]) -> None:
        """`history` is asked again after the first words, which decide what follows them."""
        self._course = course
        self._history = history
        self.opening = plan.opening(course, history())
        self._queue = list(self.opening) or self._plan()
        self._times_weak = Counter[str]()
        self.done = 0
        """Prompts that were seen through, rather than skipped."""
        self._start(self._queue[0])

    def _plan(self) -> list[Prompt]:
        planned = plan.plan(self._course, self._history(), now().date())
        return [prompt for prompt in planned if prompt not in self.opening]

    @property
    def allowed_tries(self) -> int:
        return _SENTENCE_TRIES if self.prompt.is_sentence else _WORD_TRIES

    @property
    def is_opening(self) -> bool:
        return self.prompt in self.opening

    def note(self, verdict: str) -> bool:
        """Whether the drill moves on. A first word is only to be heard, not yet to be got right."""
        self.tries += 1
        self._went_wrong |= verdict == "wrong"
        is_enough = verdict == "right" or (self.is_opening and verdict != "unheard")
        if not is_enough and self.tries < self.allowed_tries:
            return False
        self.done += not self._is_counted
        self.advance(weak=self._went_wrong or verdict != "right")
        return True

    def advance(self, weak: bool = False) -> None:
        text = self.prompt.text
        if text in self._course.prompts and not self.is_opening:
            # Later each time, or a few hard words would keep all the others out.
            wait = _COMES_BACK_AFTER * 2 ** self._times_weak[text]
            self._times_weak[text] += weak
            self._queue.insert(wait if weak else len(self._queue), self.prompt)
        self._queue = self._queue or self._plan()
        partner = None if self._is_partner else self._course.partners.get(text)
        self._start(partner or self._queue[0], is_partner=partner is not None)

    def return_to(self, prompt: Prompt, is_counted: bool) -> None:
        if prompt == self.prompt:
            self.tries = 0
            return
        if self.prompt.text in self._course.prompts:
            self._queue.insert(0, self.prompt)
        self._start(prompt, is_partner=True)  # its pair has had its turn, or is next anyway
        self._is_counted = is_counted

    def _start(self, prompt: Prompt, is_partner: bool = False) -> None:
        if prompt in self._queue:
            self._queue.remove(prompt)
        self.prompt = prompt
        self.tries = 0
        self._went_wrong = False
        self._is_partner = is_partner
        self._is_counted = False
