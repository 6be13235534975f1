"""The program: its commands, and how it starts and fails."""

import gc
import os
import sys
from typing import Annotated

import typer
from typer import Option

from liveclf import __version__
from liveclf.cli import windows
from liveclf.cli.commands import learners, own_models, results, review, setup, spotting
from liveclf.cli.streams import set_encodings
from liveclf.errors import LiveclfError, UsageError, explain

_OBJECTS_PER_COLLECTION = 100_000  # more than the imports make, which leave little garbage

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"liveclf {__version__}")
        raise typer.Exit


@app.callback()
def liveclf(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Which target word was said, to an infant or an adult, and how likely it was mispronounced."""


app.command()(spotting.demo)
app.command()(spotting.listen)
app.command()(spotting.replay)
app.command()(review.review)
app.command()(results.report)
app.command()(learners.practice)
app.command()(learners.score)
app.command("class")(learners.class_page)
app.command()(own_models.train)
app.command()(own_models.evaluate)
app.command("words")(setup.show_words)
app.command()(setup.devices)


def _keep_only_command(named: list[str]) -> None:
    """Typer builds the options of every command that it has, whichever one is run."""
    for command in app.registered_commands:
        if command.callback and [command.name or command.callback.__name__] == named:
            app.registered_commands = [command]


def main() -> None:
    # The matrices are small: more threads only cost time, and fight with --jobs.
    for library in ("OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    arguments = sys.argv[1:]
    set_encodings(as_json="--json" in arguments)
    _keep_only_command(arguments[:1])
    if sys.platform == "win32":
        arguments = [windows.with_home(argument) for argument in arguments]
        for command in app.registered_commands:
            command.callback = command.callback and windows.with_wildcards(command.callback)
    try:
        app(arguments, prog_name="liveclf")  # arguments that are passed, Typer leaves as they are
    except (LiveclfError, OSError, ImportError) as error:
        from liveclf.storage.text import tell

        tell(f"error: {explain(error)}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
