"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from liveclf.lexicon.language import LANGUAGES

WORDS_HELP = "Words separated by commas, a file, or a preset: dutch-12, english-49, vowels-12."
ModelFile = Annotated[Path | None, Option(metavar="FILE", help="A model from `train`.")]
Words = Annotated[str | None, Option(metavar="W", help=WORDS_HELP)]
Lang = Annotated[
    str | None,
    Option(metavar="|".join(LANGUAGES), help="The words' language. [default: en, or the preset's]"),
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
Sensitivity = Annotated[
    float | None,
    Option(
        metavar="0..1",
        help="Higher finds more words, and more false ones. [default: 0.5, or 0.75 with --quick]",
    ),
]
Errors = Annotated[Path | None, Option(metavar="FILE", help="More typical errors, in TOML.")]
Device = Annotated[
    str | None, Option(metavar="D", help="Number or part of a name, from `devices`.")
]
Channel = Annotated[
    int | None,
    Option(min=1, metavar="N", help="[default: the first, or a file's much louder one]"),
]
Quick = Annotated[
    bool,
    Option("--quick", help="The CNN alone: several times as fast, but it misses more in talk."),
]
Transcribe = Annotated[
    bool,
    Option(
        "--transcribe",
        help="Also write down every utterance, and find more words by it. Downloads 2.5 GB once.",
    ),
]
RecogniserFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="Transcribe with this copy of the model; download nothing."),
]
Speaker = Annotated[str | None, Option(metavar="ID", help="Use and keep this speaker's baseline.")]
