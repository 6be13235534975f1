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
from liveclf.lexicon.language import language


def practice(
    words: Words = None,
    lang: Lang = None,
    learner: Annotated[str, Option(metavar="NAME", help="Whose history to keep.")] = "me",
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
    progress: Annotated[
        bool, Option("--progress", help="Print the learner's progress instead.")
    ] = False,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write the learner's attempts as CSV instead.")
    ] = None,
    json: Json = False,
) -> None:
    """Drill pronunciation, by default of english-49 or dutch-12."""
    from liveclf.cli.practice import run_practice, show_history
    from liveclf.cli.words import load_setup
    from liveclf.practice.history import History

    if progress or export:
        return show_history(History(learner), export, json)
    listed, loaded = load_setup(words, lang, errors, model, needs_words=False)
    if not listed.targets:
        own = [target.word for target in loaded.own_words.values()]
        listed = loaded.word_list(own or language(listed.lang).drill, lang, errors)
    run_practice(listed, loaded, History(learner), input, device, channel, keep_audio, json)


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
