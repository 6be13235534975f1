"""`liveclf practice`."""

import json
import math
import threading
from collections.abc import Sequence
from pathlib import Path

from liveclf.acoustic.model import Model
from liveclf.audio.files import AudioFile
from liveclf.audio.microphone import Microphone
from liveclf.audio.paced import Paced
from liveclf.audio.source import Source
from liveclf.cli.readings import advice_lines, reading_json
from liveclf.cli.running import run_screen, stop_on_signals, wants_dashboard
from liveclf.errors import UsageError, about
from liveclf.events import Alert
from liveclf.lexicon.wordlist import MAX_WORDS, WordList
from liveclf.listeners.console import Console
from liveclf.practice.course import Course, lessons, own_course, shipped_course
from liveclf.practice.drill import Drill
from liveclf.practice.feedback import Feedback
from liveclf.practice.goal import NO_GOAL, USUAL_GOAL, Goal
from liveclf.practice.history import History
from liveclf.practice.prompts import Prompt, text_prompt
from liveclf.storage import tables
from liveclf.storage.jsonl import as_dict
from liveclf.storage.text import printable, tell


def show_lessons(lang: str, as_json: bool) -> None:
    for lesson in lessons(lang):
        if as_json:
            print(json.dumps(as_dict(lesson), ensure_ascii=False))
        else:
            print(f"{lesson.name:<9}{lesson.title:<48}{', '.join(map('/'.join, lesson.pairs[:1]))}")


def _sentences_in(path: Path, lang: str, model: Model) -> list[Prompt]:
    lines = enumerate(tables.read_text(path).splitlines(), 1)
    texts = [(number, line) for number, line in lines if line.strip()]
    if not 0 < len(texts) <= MAX_WORDS:
        raise UsageError(f"{path} has {len(texts)} sentences. Give 1 to {MAX_WORDS}, one a line.")
    prompts = []
    for number, text in texts:
        with about(f"{path}, line {number}"):
            prompts.append(text_prompt(text, lang, model.own_words))
    return prompts


def choose_course(
    words: WordList, model: Model, lesson: str | None, texts: Sequence[str], file: Path | None
) -> Course:
    """The user's own words and sentences if there are any, and otherwise the shipped lessons."""
    sentences = [text_prompt(text, words.lang, model.own_words) for text in texts]
    if file:
        sentences += _sentences_in(file, words.lang, model)
    if not (words.targets or sentences):
        return shipped_course(words.lang, lesson)
    if lesson is not None:
        raise UsageError("Give --lesson or your own words and sentences, not both.")
    recordings = [target.recording for target in words.targets if target.recording]
    if missing := [str(recording) for recording in recordings if not recording.is_file()]:
        raise UsageError(
            f"The list names recordings that do not exist: {', '.join(missing)}. "
            "Correct or remove them."
        )
    return own_course(words, sentences, model.own_words)


def choose_goal(words: int | None, minutes: float | None, from_file: bool) -> Goal:
    """A limit that is given stands alone, and a recording is heard to its end."""
    if words is None and minutes is None:
        return NO_GOAL if from_file else USUAL_GOAL
    if not math.isfinite(minutes or 0):
        raise UsageError(f"--minutes {minutes} is no length of time. Give 0 for no limit.")
    return Goal(words or 0, minutes or 0)


def _marked(feedback: Feedback) -> str:
    if not feedback.reading:
        return feedback.prompt.text
    return " ".join(word.marked for word in feedback.reading.words)


def _as_json(feedback: Feedback) -> str:
    fields = {
        "type": "attempt",
        "word": feedback.prompt.text,
        "marked": _marked(feedback),
        "result": feedback.word.result if feedback.word else None,
    }
    names = ("verdict", "message", "tip", "vowel", "vowel_heard_at", "moves_on")
    told = {name: getattr(feedback, name) for name in names}
    is_read = feedback.prompt.is_sentence
    whole = reading_json(feedback.reading) if feedback.reading and is_read else {}
    return json.dumps(fields | told | whole, ensure_ascii=False, default=as_dict)


def _as_text(feedback: Feedback) -> str:
    """On one line."""
    parts = [f"{_marked(feedback)}:", feedback.message]
    if feedback.reading and feedback.prompt.is_sentence:
        parts += map(str.strip, advice_lines(feedback.reading))
    elif feedback.tip:
        parts.append(f"Tip: {feedback.tip}")
        if feedback.verdict == "unsure":
            parts.insert(1, "Unsure.")
    return printable(" ".join(parts))


def _run_printing(drill: Drill, as_json: bool, stop: threading.Event) -> None:
    console = Console(as_json, stop)

    def show(feedback: Feedback) -> None:
        console.print(_as_json(feedback) if as_json else _as_text(feedback))
        if not drill.is_over:
            tell(f"Say{'' if feedback.moves_on else ' again'}: {drill.order.prompt.text}")

    drill.on_feedback.append(show)
    drill.on_end.append(stop.set)
    drill.session.on_event.append(
        lambda event: console.show(event) if isinstance(event, Alert) else None
    )
    tell(f"Say: {drill.order.prompt.text}")
    drill.session.run(stop)


def run_practice(
    words: WordList,
    model: Model,
    course: Course,
    goal: Goal,
    history: History,
    file: Path | None,
    device: str | None,
    channel: int | None,
    keep_audio: Path | None,
    as_json: bool,
) -> None:
    if keep_audio:
        keep_audio.mkdir(parents=True, exist_ok=True)
    stop = stop_on_signals()
    on_screen = wants_dashboard(as_json)
    source: Source
    if file:
        with about(file):
            source = Paced(AudioFile(file, channel)) if on_screen else AudioFile(file, channel)
    else:
        source = Microphone(device, channel or 1)
    drill = Drill(source, words, history, keep_audio, model, course, goal)
    drill.session.give_up = stop  # nobody waits for advice after leaving
    if on_screen:
        from liveclf.ui.practice import Practice

        run_screen(lambda ended: Practice(drill, stop, ended), drill.session, stop)
    else:
        _run_printing(drill, as_json, stop)
    for line in drill.summary():
        tell(line)
