"""Find the audio and video files in a folder, and say what else was passed over."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from liveclf.storage.text import tell

SUFFIXES = frozenset(
    ".wav .wave .bwf .w64 .rf64 .flac .aif .aiff .aifc .au .snd .caf .sph .wv .ape .ogg .oga .opus "
    ".spx .mp2 .mp3 .m4a .m4b .aac .ac3 .eac3 .amr .wma .mka .weba .mp4 .m4v .mov .qt .3gp .3g2 "
    ".3ga .mkv .webm .avi .mpg .mpeg .vob .mts .m2ts .m2t .ts .wmv .asf .flv .ogv .mxf .dv".split()
)
_NEVER_SOUND = frozenset(
    ".txt .csv .tsv .json .jsonl .xml .yaml .yml .toml .ini .log .md .html .pdf .doc .docx .xls "
    ".xlsx .ods .textgrid .eaf .pfsx .cha .its .lab .rttm .srt .vtt .jpg .jpeg .png .svg .db "
    ".py .r .sh .praat .model".split()
)
_SYSTEM_FOLDERS = frozenset(
    "$recycle.bin recycler recycled __macosx lost+found @eadir @recycle #recycle #snapshot "
    "~snapshot".split()
) | {"system volume information", "network trash folder"}
"""Deleted files, old copies and thumbnails, as Windows, macOS and file servers keep them."""
_NAMED_KINDS = 8


def audio_files(folder: Path, out: Path | None = None) -> Iterator[Path]:
    """Every one under the folder, except under `out`."""

    def refuse(error: OSError) -> None:
        raise error

    skipped = out.resolve() if out else None
    unknown = Counter[str]()
    for parent, folders, files in os.walk(folder, onerror=refuse):
        # Hidden files include the ._ copies that macOS leaves on other disks.
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "."
            and name.lower() not in _SYSTEM_FOLDERS
            and Path(parent, name).resolve() != skipped
        )
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            tell(f"warning: {link} is a link to a folder, and is not followed. Name it to read it.")
        for path in (Path(parent, name) for name in sorted(files) if name[0] != "."):
            suffix = path.suffix.lower()
            if suffix in SUFFIXES:
                yield path
            elif suffix not in _NEVER_SOUND:
                unknown[suffix or "with no suffix"] += 1
    if unknown:
        kinds = ", ".join(f"{count} {kind}" for kind, count in unknown.most_common(_NAMED_KINDS))
        tell(
            f"warning: Passed over {unknown.total()} file(s) in {folder} that are not named as "
            f"audio or video: {kinds}. To read one all the same, name it or list it in a table."
        )
