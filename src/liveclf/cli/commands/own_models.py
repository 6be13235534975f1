"""The commands that fit and measure a lab's own model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from liveclf.cli.commands.options import (
    Json,
    Lang,
    ModelFile,
    Words,
)


def train(
    clips: Annotated[
        Path, Argument(metavar="CLIPS", help="A clips table, or folders named after words.")
    ],
    task: Annotated[str, Option(metavar="words|register|errors", help="What to fit.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new model.")],
    words: Words = None,
    lang: Lang = None,
    model: ModelFile = None,
    json: Json = False,
) -> None:
    """Fit a model to a lab's own clips."""
    from liveclf.cli.learn import run_train

    run_train(clips, task.lower(), words, lang, model, out, json)


def evaluate(
    clips: Annotated[
        list[Path],
        Argument(
            metavar="CLIPS...",
            help="A clips table, folders named after words, or any number of corrected recordings.",
        ),
    ],
    words: Words = None,
    lang: Lang = None,
    model: ModelFile = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare the groups in this column.")
    ] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Also write an HTML page.")] = None,
    json: Json = False,
) -> None:
    """Measure against labels."""
    from liveclf.cli.learn import run_evaluate

    run_evaluate(clips, words, lang, model, by, out, json)
