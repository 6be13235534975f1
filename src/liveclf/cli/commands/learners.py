"""The commands that judge a learner."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from liveclf.cli.commands.options import (
    Channel,
    Device,
    Errors,
    Json,
    Lang,
    ModelFile,
    Words,
)
from liveclf.lexicon.language import DEFAULT_LANGUAGE, check_language
from liveclf.practice import DEFAULT_LEARNER


def practice(
    words: Words = None,
    lang: Lang = None,
    learner: Annotated[
        str, Option(metavar="NAME", help="Whose history to keep.")
    ] = DEFAULT_LEARNER,
    lesson: Annotated[
        str | None, Option(metavar="NAME", help="Only this lesson of the course.")
    ] = None,
    text: Annotated[
        list[str] | None, Option(metavar="SENTENCE", help="A sentence to drill. May be repeated.")
    ] = None,
    sentences: Annotated[
        Path | None, Option(metavar="FILE", help="Sentences to drill, one a line.")
    ] = None,
    goal: Annotated[
        int | None,
        Option(
            min=0, metavar="N", help="End after N words or sentences; 0 is never. [default: 20]"
        ),
    ] = None,
    minutes: Annotated[
        float | None, Option(min=0, metavar="M", help="End after M minutes. [default: 10]")
    ] = None,
    input: Annotated[
        Path | None, Option(metavar="FILE", help="Take the attempts from a recording.")
    ] = None,
    device: Device = None,
    channel: Channel = None,
    errors: Errors = None,
    model: ModelFile = None,
    keep_audio: Annotated[
        Path | None, Option(metavar="DIR", help="Save each attempt there.")
    ] = None,
    lessons: Annotated[
        bool, Option("--lessons", help="List the course's lessons instead.")
    ] = False,
    progress: Annotated[
        bool, Option("--progress", help="Print the learner's progress instead.")
    ] = False,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write the learner's attempts as CSV instead.")
    ] = None,
    json: Json = False,
) -> None:
    """Practise pronunciation: a course in English or Dutch, or your own words and sentences."""
    from liveclf.practice.history import History

    if progress or export:
        from liveclf.cli.progress import export_history, show_progress

        if export:
            return export_history(History(learner), check_language(lang), export)
        return show_progress(History(learner), check_language(lang), json)

    from liveclf.cli.practice import choose_course, choose_goal, run_practice, show_lessons
    from liveclf.cli.words import load_setup

    if lessons:
        return show_lessons(check_language(lang) or DEFAULT_LANGUAGE, json)
    listed, loaded = load_setup(words, lang, errors, model, needs_words=False)
    own = [target.word for target in loaded.own_words.values()]
    if own and not (listed.targets or lesson or text or sentences):
        listed = loaded.word_list(own, lang, errors)
    course = choose_course(listed, loaded, lesson, text or (), sentences)
    until = choose_goal(goal, minutes, from_file=input is not None)
    history = History(learner)
    run_practice(listed, loaded, course, until, history, input, device, channel, keep_audio, json)


def class_page(
    exports: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Files from `practice --export`, or a folder of them."),
    ],
    out: Annotated[str, Option(metavar="FILE", help="The page to write.")] = "class.html",
) -> None:
    """Make a teacher's page for a class, from its learners' exports."""
    from liveclf.cli.progress import run_class

    run_class(exports, out)


def score(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A recording, or a table with file and text.")
    ],
    text: Annotated[str | None, Option(help="What the recording should say.")] = None,
    pronunciation: Annotated[
        str | None, Option(help="IPA or ARPAbet, with | between words.")
    ] = None,
    lang: Lang = None,
    channel: Channel = None,
    errors: Errors = None,
    model: ModelFile = None,
    json: Json = False,
) -> None:
    """Judge recordings against what they should say."""
    from liveclf.cli.score import run_score
    from liveclf.cli.words import load_setup
    from liveclf.scorer import Scorer

    scorer = Scorer(*load_setup(None, lang, errors, model, needs_words=False))
    raise typer.Exit(run_score(scorer, file, text, pronunciation, channel, json))
