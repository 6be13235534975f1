"""The commands for finished recordings."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from liveclf.cli.commands.options import (
    Json,
    RecogniserFolder,
    Transcribe,
)


def report(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Made by listen or replay --out.")
    ],
    out: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Or a folder for it. [default: report.html, in DIR if there is one]",
        ),
    ] = None,
    clips: Annotated[
        Path | None, Option(metavar="DIR", help="Also cut the words into clips there.")
    ] = None,
    tables: Annotated[
        Path | None,
        Option(metavar="OUT", help="Also write the study's words, utterances and summary there."),
    ] = None,
    voices: Annotated[
        str, Option(metavar="LIST", help="Whose speech is measured: any of adult,child,unsure.")
    ] = "adult",
    checked: Annotated[
        bool | None,
        Option(
            "--checked/--unchecked",
            help="A person has checked every word in the TextGrids. Remembered until --unchecked.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where the recordings' own model lies now, if it has moved."),
    ] = None,
    transcribe: Transcribe = False,
    recogniser: RecogniserFolder = None,
    json: Json = False,
) -> None:
    """Make a page of pictures and tables for finished recordings."""
    from liveclf.cli.report import Outputs, Transcribing, run_report

    outputs = Outputs(out, clips, tables, json)
    transcribing = Transcribing(recogniser) if transcribe or recogniser else None
    raise typer.Exit(run_report(folders, outputs, checked, voices, model, transcribing))
