"""The order in which a session takes a course's prompts, given the learner's history."""

import itertools
from collections.abc import Sequence
from datetime import date

from liveclf.practice.course import Course, Lesson
from liveclf.practice.progress import UNTRIED_WEAKNESS, by_sound, by_word
from liveclf.practice.prompts import Prompt
from liveclf.practice.records import Record
from liveclf.practice.spacing import due_days

_FROM_ONE_LESSON = 5  # new prompts in a row: two pairs and a sentence
_DUE_IN_A_ROW = 10  # half of a usual session, so that a backlog never keeps out what is new


def opening(course: Course, records: Sequence[Record]) -> list[Prompt]:
    """The first words that are still to be said, unless most of them were."""
    tried = {record.word for record in records if not record.sentence}
    left = [course.prompts[text] for text in course.first_words if text not in tried]
    return left if 2 * len(left) > len(course.first_words) else []


def _by_need(lessons: Sequence[Lesson], records: Sequence[Record]) -> list[Lesson]:
    weakness = {sound.phone: sound.weakness for sound in by_sound(records)}

    def need(lesson: Lesson) -> float:
        return max(weakness.get(sound, UNTRIED_WEAKNESS) for sound in lesson.sounds)

    return sorted(lessons, key=need, reverse=True)


def _in_turns(groups: Sequence[tuple[list[str], int]]) -> list[str]:
    """So many from each group, round and round."""
    rounds = [[texts[i : i + size] for i in range(0, len(texts), size)] for texts, size in groups]
    turns = itertools.chain(*itertools.zip_longest(*rounds, fillvalue=list[str]()))
    return [text for turn in turns for text in turn]


def plan(course: Course, records: Sequence[Record], today: date) -> list[Prompt]:
    """What is due, weakest first; what is new, from the lessons most needed; then the rest."""
    due = due_days(records)
    known = [word.word for word in by_word(records) if word.word in course.prompts]
    new = [text for text in course.prompts if text not in due]
    if course.lessons:
        lessons = _by_need(course.lessons, records)
        unseen = [[text for text in lesson.texts if text not in due] for lesson in lessons]
        new = _in_turns([(texts, _FROM_ONE_LESSON) for texts in unseen])
    reviews = [text for text in known if due[text] <= today]
    later = sorted((text for text in known if due[text] > today), key=due.__getitem__)
    texts = _in_turns([(reviews, _DUE_IN_A_ROW), (new, _FROM_ONE_LESSON)]) + later
    return [course.prompts[text] for text in texts]
