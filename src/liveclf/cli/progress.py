"""What learners have done: `practice --progress`, `practice --export` and `liveclf class`."""

import json
from collections.abc import Sequence
from pathlib import Path

from liveclf.errors import LiveclfError, UsageError
from liveclf.practice import classroom, progress
from liveclf.practice.guide import guide
from liveclf.practice.history import History
from liveclf.practice.progress_text import progress_text
from liveclf.practice.records import COLUMNS, Record, attempts, now
from liveclf.practice.spacing import due_days
from liveclf.practice.wording import counted
from liveclf.report.html import page_path, write_html
from liveclf.storage.jsonl import as_dict
from liveclf.storage.text import printable, table_text, tell
from liveclf.storage.whole import create_file


def export_history(history: History, lang: str | None, path: Path) -> None:
    records = history.records(lang)
    text = table_text(COLUMNS, map(as_dict, records), ",", "")
    try:
        create_file(path, text.encode("utf-8-sig"))
    except FileExistsError:
        raise LiveclfError(f"{path} exists, and is never overwritten. Give a new name.") from None
    tell(f"Wrote {counted(len(attempts(records)), 'attempt')} by {history.learner} to {path}.")


def _as_json(records: Sequence[Record]) -> str:
    languages = progress.by_language(records)
    due = {lang: due_days(its) for lang, its in languages.items()}
    words = [
        as_dict(word) | {"due": str(due[word.lang][word.word])}
        for word in progress.by_word(records)
    ]
    sounds = [
        {
            "lang": lang,
            "phone": sound.phone,
            "name": guide(lang).label(sound.phone),
            "trend": sound.trend,
            "days": [{"day": str(day), **as_dict(tally)} for day, tally in sound.days.items()],
        }
        for lang, its in languages.items()
        for sound in progress.by_sound(its)
    ]
    everything = {"words": words, "errors": progress.by_error(records), "sounds": sounds}
    return json.dumps(everything, ensure_ascii=False, default=as_dict)


def show_progress(history: History, lang: str | None, as_json: bool) -> None:
    records = history.records(lang)
    if as_json:
        print(_as_json(records))
    elif lang and not records:
        print(printable(f"No attempts by {history.learner} in {guide(lang).name} yet."))
    else:
        print("\n".join(map(printable, progress_text(history.learner, records, now().date()))))


def run_class(paths: Sequence[Path], out: str) -> None:
    exports = [(file, classroom.read_export(file)) for file in classroom.export_files(paths)]
    if not (groups := classroom.gather(exports)):
        raise UsageError("The exports hold no attempts. Export with the --learner who practised.")
    page = page_path(out, "class.html")
    empty = [str(file) for file, records in exports if not records]
    write_html(page, "class.html", groups=groups, empty=empty, today=now().date())
    learners = {learner.name for group in groups for learner in group.learners}
    tell(f"Wrote {page}, for {counted(len(learners), 'learner')}.")
