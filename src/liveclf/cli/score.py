"""`liveclf score`."""

import dataclasses
import functools
import json
from pathlib import Path

from liveclf.audio.files import AudioFile
from liveclf.cli.readings import advice_lines, reading_json, table_lines
from liveclf.errors import UsageError, explain
from liveclf.lexicon.wordlist import load_text
from liveclf.listeners.console import tell_alert
from liveclf.practice.sentences import Reading, read_out
from liveclf.scorer import MAX_SECONDS, Scorer
from liveclf.storage import tables
from liveclf.storage.jsonl import as_dict
from liveclf.storage.text import printable, tell


@dataclasses.dataclass(frozen=True)
class Prompt:
    path: Path
    text: str
    pronunciation: str | None
    where: str
    """For messages."""


def _prompts(path: Path, text: str | None, pronunciation: str | None) -> list[Prompt]:
    if path.suffix.lower() not in tables.SUFFIXES:
        if text is None:
            raise UsageError("Give what the recording should say with --text, or give a table.")
        return [Prompt(path, text, pronunciation, str(path))]
    rows = tables.read_clips(path, "text", "pronunciation")
    if text is None and not any("text" in row.cells for _, row in rows):
        raise UsageError(f"{path} has no texts. Add a column named 'text'.")
    return [
        Prompt(
            file,
            row.cells.get("text", text or ""),
            row.cells.get("pronunciation", pronunciation),
            f"{path}, line {row.line}: {file}",
        )
        for file, row in rows
    ]


def _print_reading(prompt: Prompt, reading: Reading) -> None:
    print(printable(f"{prompt.path}: {prompt.text}"))
    for line in (*table_lines(reading), *advice_lines(reading)):
        print(printable(f"  {line}"))


def run_score(
    scorer: Scorer,
    path: Path,
    text: str | None,
    pronunciation: str | None,
    channel: int | None,
    as_json: bool,
) -> int:
    """Returns the exit status. A row that fails keeps its line, so that lines match rows."""
    read = functools.cache(
        functools.partial(load_text, lang=scorer.words.lang, learned=scorer.model.own_words)
    )
    prompts, failed = _prompts(path, text, pronunciation), False
    if path.suffix.lower() not in tables.SUFFIXES:
        read(prompts[0].text, pronunciation)  # a --text that cannot be used is wrong usage
    for prompt in prompts:
        result: dict[str, object] = {"file": str(prompt.path), "text": prompt.text}
        try:
            targets = read(prompt.text, prompt.pronunciation)
            warn = functools.partial(tell_alert, prompt.where)
            scored = scorer.score(AudioFile(prompt.path, channel).whole(MAX_SECONDS, warn), targets)
        except Exception as error:  # whatever one row brings about, the others go on
            failed = True
            tell(f"error: {explain(error, prompt.where)}")
            result |= {"words": None, "failed": explain(error)}
        else:
            reading = read_out(scored, scorer.words)
            result |= reading_json(reading)
            if not as_json:
                _print_reading(prompt, reading)
        if as_json:
            print(json.dumps(result, ensure_ascii=False, default=as_dict), flush=True)
    return int(failed)
