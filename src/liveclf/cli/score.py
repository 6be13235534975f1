"""`liveclf score`."""

import dataclasses
import functools
import json
from pathlib import Path

from liveclf.audio.files import AudioFile
from liveclf.errors import UsageError, explain
from liveclf.events import Phone
from liveclf.lexicon.phones import sounds
from liveclf.lexicon.wordlist import Target, load_text
from liveclf.listeners.console import marked_phones, tell_alert
from liveclf.pronunciation.sentence import Scored, ScoredWord
from liveclf.scorer import MAX_SECONDS, Scorer
from liveclf.storage import tables
from liveclf.storage.jsonl import as_dict
from liveclf.storage.text import padded, printable, tell

_ROW = "  {:<16} {:<10} {:>7}  {:<18} {}"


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


def _entry(target: Target, word: ScoredWord | None) -> dict[str, object]:
    if word:
        return as_dict(word) | {"spoken": True}
    phones = [Phone(phone, None, None, None, None) for phone in sounds(target.ways[0])]
    unmeasured = dict.fromkeys(field.name for field in dataclasses.fields(ScoredWord))
    return unmeasured | {
        "type": "word",
        "word": target.word,
        "phones": phones,
        "added": [],
        "spoken": False,
    }


def _as_json(scored: Scored) -> dict[str, object]:
    whole = ("verdict", "accuracy", "completeness", "syllables_per_s", "pauses", "extra")
    words = list(map(_entry, scored.text, scored.words))
    return {"words": words} | {name: getattr(scored, name) for name in whole}


def _print_table(prompt: Prompt, scored: Scored) -> None:
    print(printable(f"{prompt.path}: {prompt.text}"))
    print(_ROW.format("word", "verdict", "error p", "error", "phones"))
    for target, word in zip(scored.text, scored.words, strict=True):
        cells = (
            (word.verdict, f"{word.error_p:.2f}", word.error or "", marked_phones(word))
            if word
            else ("not heard", "", "", "")
        )
        print(printable(_ROW.format(padded(target.word, 16), *cells)).rstrip())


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
            result |= _as_json(scored)
            if not as_json:
                _print_table(prompt, scored)
        if as_json:
            print(json.dumps(result, ensure_ascii=False, default=as_dict), flush=True)
    return int(failed)
