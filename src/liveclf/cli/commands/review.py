"""The command that checks recordings in the browser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def review(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Made by listen or replay --out.")
    ],
    browser: Annotated[
        bool, Option(help="Open the page in the default browser, or only print its address.")
    ] = True,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="On this computer; 0 takes a free one.")
    ] = 0,
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where the recordings' own model lies now, if it has moved."),
    ] = None,
) -> None:
    """Check and correct finished recordings in the browser."""
    from liveclf.cli.review import run_review

    run_review(folders, port, browser, model)
