"""`liveclf report`."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from liveclf.acoustic.model import Model
from liveclf.batch.summary import corpus_of, refresh_summary
from liveclf.errors import LiveclfError, UsageError, explain
from liveclf.events import Voice
from liveclf.recording.corrections import CORRECTED, apply_corrections, write_corrected
from liveclf.recording.folder import Folder, find_folders, open_folder
from liveclf.report.clips import new_clips
from liveclf.report.html import page_path
from liveclf.report.page import write_page
from liveclf.report.study import Study
from liveclf.report.tables import check_free, write_tables
from liveclf.storage.text import printable, tell

_SPEAKING_VOICES = ("adult", "child", "unsure")


@dataclass(frozen=True)
class Outputs:
    page: str | None
    clips: Path | None
    tables: Path | None
    as_json: bool


@dataclass(frozen=True)
class Transcribing:
    recogniser: Path | None


def run_report(
    paths: list[Path],
    outputs: Outputs,
    checked: bool | None,
    voices: str,
    model: Path | None,
    transcribing: Transcribing | None = None,
) -> int:
    """Returns the exit status. A recording that cannot be read does not stop the others.

    `checked` is None to go by what each recording remembers.
    """
    counted = _voices(voices)
    if model:
        Model.load(model)  # names a file that is no model
    found = find_folders(paths)
    page = page_path(outputs.page or (paths[0] if len(paths) == 1 else Path()), "report.html")
    if outputs.tables:
        check_free(outputs.tables)
    untranscribed = _transcribe_all(found, transcribing, checked, model) if transcribing else 0
    folders = _open_all(found, checked, model)
    if not folders:
        return 1
    if len(folders) < len(found) and (checked or outputs.tables):
        undone = "Nothing was marked as checked" if checked else "No tables were written"
        raise LiveclfError(f"{undone}. Repair those, or leave them out.")
    study = Study(folders, counted)
    write_page(folders, study, page)
    cutting = new_clips(folders, outputs.clips) if outputs.clips else contextlib.nullcontext()
    with cutting as clips:
        if outputs.tables:
            write_tables(study, outputs.tables)
        _store(folders, stores_checked=checked is not None)
    if clips:
        tell(f"Wrote {clips[0]} clips to {outputs.clips}; {clips[1]} have a label from a person.")
    if outputs.tables:
        tell(f"Wrote words.tsv, utterances.tsv and summary.tsv to {outputs.tables}.")
        for caveat in study.caveats():
            tell(caveat)
    _sum_up(folders, page, outputs.as_json)
    return int(len(folders) < len(found) or untranscribed > 0)


def _transcribe_all(
    paths: list[Path], transcribing: Transcribing, checked: bool | None, model: Path | None
) -> int:
    """Returns how many could not be transcribed."""
    from liveclf.batch.add_transcript import add_transcript
    from liveclf.transcription.parakeet import Parakeet

    recogniser = Parakeet(transcribing.recogniser)
    failed = 0
    for number, path in enumerate(paths, 1):
        try:
            if outcome := add_transcript(path, recogniser, model, checked):
                tell(f"{number}/{len(paths)} {path}: {outcome}")
        except (LiveclfError, OSError) as error:
            tell(f"error: {path} was not transcribed: {explain(error)}")
            failed += 1
    for corpus in sorted(set(filter(None, map(corpus_of, paths)))):
        refresh_summary(corpus)
    return failed


def _voices(given: str) -> tuple[Voice, ...]:
    voices = tuple(dict.fromkeys(voice.strip().lower() for voice in given.split(",")))
    if not set(voices) <= set(_SPEAKING_VOICES):
        raise UsageError(f"--voices {given} is not known. Give any of adult,child,unsure.")
    return cast(tuple[Voice, ...], voices)


def _open_all(paths: list[Path], checked: bool | None, model: Path | None) -> list[Folder]:
    folders = []
    for path in paths:
        try:
            folder = open_folder(path)
            if checked is not None:
                folder.manifest.checked = checked
            apply_corrections(folder, model=model)
            folders.append(folder)
        except (LiveclfError, OSError) as error:
            tell(f"error: {explain(error)}")
    return folders


def _store(folders: list[Folder], stores_checked: bool) -> None:
    """The corrections, in each folder and in the table of any corpus that it belongs to."""
    changed = [f for f in folders if f.corrected or (f.path / CORRECTED).exists()]
    corpora = {corpus for folder in changed if (corpus := corpus_of(folder.path))}
    for folder in folders:
        write_corrected(folder)
    if stores_checked:  # late, so that a run that fails leaves no mark
        for folder in folders:
            folder.manifest.write(folder.path)
    for corpus in sorted(corpora):
        refresh_summary(corpus)


def _sum_up(folders: list[Folder], page: Path, as_json: bool) -> None:
    for folder in folders:
        for notice in folder.notices:
            tell(f"warning: {folder.path}: {notice}")
    if count := sum(folder.manifest.checked for folder in folders):
        tell(f"{count} recording(s) are marked as checked; --unchecked takes that back.")
    words = sum(said.counts for folder in folders for said in folder.annotation.words)
    corrected = sum(folder.corrected for folder in folders)
    changed = sum(folder.changed_words for folder in folders)
    if as_json:
        counts = {"recordings": len(folders), "corrected": corrected, "words": words}
        print(json.dumps({"report": str(page), **counts, "corrected_words": changed}))
        return
    line = f"Wrote {page}: {words} words in {len(folders)} recording(s)."
    if corrected:
        line += (
            f" {corrected} recording(s) are corrected or checked, with {changed} word(s) added, "
            "removed, moved or relabelled."
        )
    print(printable(line))
