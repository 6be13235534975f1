"""The commands and their options."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from liveclf import __version__
from liveclf.errors import LiveclfError, UsageError, explain
from liveclf.lexicon.language import LANGUAGES, language

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

_WORDS_HELP = "Words separated by commas, a file, or a preset: dutch-12, english-49, vowels-12."
ModelFile = Annotated[Path | None, Option(metavar="FILE", help="A model from `train`.")]
Words = Annotated[str | None, Option(metavar="W", help=_WORDS_HELP)]
Lang = Annotated[
    str | None,
    Option(metavar="|".join(LANGUAGES), help="The words' language. [default: en, or the preset's]"),
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
Sensitivity = Annotated[
    float, Option(metavar="0..1", help="Higher finds more words, and more false ones.")
]
Errors = Annotated[Path | None, Option(metavar="FILE", help="More typical errors, in TOML.")]
Device = Annotated[
    str | None, Option(metavar="D", help="Number or part of a name, from `devices`.")
]
Channel = Annotated[
    int | None,
    Option(min=1, metavar="N", help="[default: the first; in a file, or a much louder one]"),
]
Quick = Annotated[
    bool,
    Option("--quick", help="The CNN alone: several times as fast, but it misses more in talk."),
]
Speaker = Annotated[str | None, Option(metavar="ID", help="Use and keep this speaker's baseline.")]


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


@app.command()
def demo(json: Json = False) -> None:
    """Replay a bundled recording of synthetic speech."""
    from liveclf.cli.replay import run_demo

    run_demo(json)


@app.command()
def listen(
    words: Words = None,
    lang: Lang = None,
    device: Device = None,
    channel: Channel = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to save. [default: a new dated folder]")
    ] = None,
    speaker: Speaker = None,
    sensitivity: Sensitivity = 0.5,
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


@app.command()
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
    sensitivity: Sensitivity = 0.5,
    quick: Quick = False,
    errors: Errors = None,
    model: ModelFile = None,
    json: Json = False,
) -> None:
    """Run recordings through the same pipeline."""
    from liveclf.batch.replayer import Options
    from liveclf.cli.replay import run_replay
    from liveclf.cli.words import load_setup

    options = Options(
        *load_setup(words, lang, errors, model), one_word, sensitivity, channel, quick
    )
    raise typer.Exit(run_replay(paths, options, out, jobs, shard, rate, speaker, json))


@app.command()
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
    checked: Annotated[
        bool | None,
        Option(
            "--checked/--unchecked",
            help="A person has checked every word in the TextGrids. Remembered until --unchecked.",
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Make a page of pictures and tables for finished recordings."""
    from liveclf.cli.report import run_report

    raise typer.Exit(run_report(folders, out, clips, checked, json))


@app.command()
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


@app.command()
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


@app.command()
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


@app.command()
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


@app.command("words")
def show_words(
    words: Annotated[str, Argument(metavar="W", help=_WORDS_HELP)],
    lang: Lang = None,
    errors: Errors = None,
    model: ModelFile = None,
    json: Json = False,
) -> None:
    """Show each word's phones, and pairs that are easy to confuse."""
    from liveclf.cli.words import run_words

    run_words(words, lang, errors, model, json)


@app.command()
def devices(json: Json = False) -> None:
    """List the inputs."""
    from liveclf.cli.devices import run_devices

    run_devices(json)


def main() -> None:
    # The matrices are small: more threads only cost time, and fight with --jobs.
    for library in ("OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # IPA must survive a redirect on Windows
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="liveclf")
    except (LiveclfError, OSError) as error:
        from liveclf.storage.text import tell

        tell(f"error: {explain(error)}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
