"""`liveclf report`."""

import json
from pathlib import Path

from liveclf.errors import LiveclfError, explain
from liveclf.recording.corrections import apply_corrections, write_corrected
from liveclf.recording.folder import find_folders, open_folder
from liveclf.report.clips import write_clips
from liveclf.report.html import page_path
from liveclf.report.page import write_page
from liveclf.storage.text import printable, tell


def run_report(
    paths: list[Path],
    page: str | None,
    clips: Path | None,
    checked: bool | None,
    model: Path | None,
    as_json: bool,
) -> int:
    """Returns the exit status. A recording that cannot be read does not stop the others.

    `checked` is None to go by what each recording remembers.
    """
    found = find_folders(paths)
    folders = []
    out = page_path(page or (paths[0] if len(paths) == 1 else Path()), "report.html")
    for path in found:
        try:
            folder = open_folder(path)
            if checked is not None:
                folder.manifest.checked = checked
            apply_corrections(folder, model=model)
            folders.append(folder)
        except (LiveclfError, OSError) as error:
            tell(f"error: {explain(error)}")
    if not folders:
        return 1
    if checked and len(folders) < len(found):
        raise LiveclfError("Nothing was marked as checked. Repair those, or leave them out.")
    write_page(folders, out)
    if clips:  # after the page, since clips would stand in the way of a second try
        count, labelled = write_clips(folders, clips)
        tell(f"Wrote {count} clips to {clips}; {labelled} have a label from a person.")
    for folder in folders:
        write_corrected(folder)
        for notice in folder.notices:
            tell(f"warning: {folder.path}: {notice}")
    if checked is not None:  # last, so that a run that fails leaves no mark
        for folder in folders:
            folder.manifest.write(folder.path)
    if count := sum(folder.manifest.checked for folder in folders):
        tell(f"{count} recording(s) are marked as checked; --unchecked takes that back.")
    words = sum(said.counts for folder in folders for said in folder.annotation.words)
    corrected = sum(folder.corrected for folder in folders)
    if as_json:
        print(
            json.dumps(
                {
                    "report": str(out),
                    "recordings": len(folders),
                    "corrected": corrected,
                    "words": words,
                }
            )
        )
    else:
        print(
            printable(
                f"Wrote {out}: {words} words in {len(folders)} recording(s), {corrected} corrected."
            )
        )
    return int(len(folders) < len(found))
