"""The commands that find words in sound."""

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
    Quick,
    RecogniserFolder,
    Sensitivity,
    Speaker,
    Transcribe,
    Words,
)


def demo(json: Json = False) -> None:
    """Replay a bundled recording of synthetic speech."""
    from liveclf.cli.replay import run_demo

    run_demo(json)


def listen(
    words: Words = None,
    lang: Lang = None,
    device: Device = None,
    channel: Channel = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to save. [default: a new dated folder]")
    ] = None,
    speaker: Speaker = None,
    sensitivity: Sensitivity = None,
    quick: Quick = False,
    errors: Errors = None,
    model: ModelFile = None,
    check: Annotated[
        bool, Option("--check", help="Try the level and the words; save nothing.")
    ] = False,
    no_audio: Annotated[bool, Option("--no-audio", help="Save events, but no sound.")] = False,
    lsl: Annotated[
        bool, Option("--lsl", help="Publish events as LSL markers on the network.")
    ] = False,
    json: Json = False,
) -> None:
    """Listen to the microphone, and save the recording."""
    from liveclf.cli.listen import run_listen
    from liveclf.cli.words import load_setup
    from liveclf.pipeline import Pipeline

    listed, loaded = load_setup(words, lang, errors, model)
    pipeline = Pipeline(listed, sensitivity=sensitivity, quick=quick, model=loaded)
    run_listen(
        pipeline,
        device,
        channel or 1,
        out,
        speaker,
        check=check,
        audio=not no_audio,
        lsl=lsl,
        as_json=json,
    )


def replay(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Files, folders, a clips table, or - for raw 16-bit PCM."),
    ],
    words: Words = None,
    lang: Lang = None,
    one_word: Annotated[
        bool, Option("--one-word", help="Each file holds exactly one listed word.")
    ] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save results there; run again to resume.")
    ] = None,
    jobs: Annotated[int, Option(min=1, max=256, metavar="N", help="Files at a time.")] = 1,
    shard: Annotated[str, Option(metavar="K/N", help="Do only the Kth of N equal shares.")] = "1/1",
    channel: Channel = None,
    rate: Annotated[int, Option(metavar="HZ", help="The sample rate of -.")] = 16000,
    speaker: Speaker = None,
    sensitivity: Sensitivity = None,
    quick: Quick = False,
    transcribe: Transcribe = False,
    recogniser: RecogniserFolder = None,
    errors: Errors = None,
    model: ModelFile = None,
    json: Json = False,
) -> None:
    """Run recordings through the same pipeline."""
    from liveclf.batch.replayer import Options
    from liveclf.cli.replay import run_replay, with_recogniser
    from liveclf.cli.words import load_setup

    options = Options(
        *load_setup(words, lang, errors, model), one_word, sensitivity, channel, quick
    )
    if transcribe or recogniser:
        options = with_recogniser(options, paths, recogniser, jobs)
    raise typer.Exit(run_replay(paths, options, out, jobs, shard, rate, speaker, json))
