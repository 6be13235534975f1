"""The commands that help to prepare a session."""

from typing import Annotated

from typer import Argument

from liveclf.cli.commands.options import WORDS_HELP, Errors, Json, Lang, ModelFile


def show_words(
    words: Annotated[str | None, Argument(metavar="W", help=WORDS_HELP)] = None,
    lang: Lang = None,
    errors: Errors = None,
    model: ModelFile = None,
    json: Json = False,
) -> None:
    """Show each word's phones, and pairs that are easy to confuse."""
    from liveclf.cli.words import run_words

    run_words(words, lang, errors, model, json)


def devices(json: Json = False) -> None:
    """List the inputs."""
    from liveclf.cli.devices import run_devices

    run_devices(json)
