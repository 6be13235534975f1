"""Cut the words into clips, with a table in which only a person's word is a label."""

import contextlib
import io
import shutil
from collections.abc import Iterator
from pathlib import Path

import soundfile

from liveclf.audio.cut import cut
from liveclf.errors import LiveclfError
from liveclf.recording.annotation import span_at
from liveclf.recording.folder import Folder
from liveclf.storage.claim import Claim
from liveclf.storage.tables import CLIPS
from liveclf.storage.text import table_text, write_whole

_MARGIN = 0.03  # seconds
_STAGE = ".clips"
_CLAIM = ".clips-in-use"
_COLUMNS = (
    "file text speaker register block predicted_text predicted_register confidence "
    "recording onset duration form"
).split()


@contextlib.contextmanager
def new_clips(folders: list[Folder], out: Path) -> Iterator[tuple[int, int]]:
    """Gives how many clips there are, and how many of them have a label.

    They appear in `out` only if the body of the `with` succeeds, so that a retry finds it empty.
    """
    for folder in folders:
        if not folder.audio:
            raise LiveclfError(
                f"{folder.path} has no audio to cut. Leave it out, or put its audio back."
            )
    with contextlib.ExitStack() as at_end:
        if not out.exists():
            out.mkdir(parents=True)
            at_end.callback(_remove_if_empty, out)
        at_end.enter_context(Claim(out / _CLAIM))
        if any(path.name not in (_STAGE, _CLAIM) for path in out.iterdir()):
            raise LiveclfError(
                f"{out} is not empty, and clips are never overwritten. Give a new folder."
            )
        stage = out / _STAGE
        shutil.rmtree(stage, ignore_errors=True)  # what a run that was killed left behind
        stage.mkdir()
        at_end.callback(shutil.rmtree, stage, ignore_errors=True)
        try:
            rows = _cut_clips(folders, stage)
        except OSError as error:  # under the name that the user knows
            raise OSError(error.errno, error.strerror, str(out)) from None
        yield len(rows), sum(row["text"] is not None for row in rows)
        for name in (*(str(row["file"]) for row in rows), CLIPS):
            (stage / name).rename(out / name)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _cut_clips(folders: list[Folder], out: Path) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for folder in folders:
        assert folder.audio
        words = [said for said in folder.annotation.words if said.counts]
        for i, samples in cut(
            folder.audio, [(said.start - _MARGIN, said.end + _MARGIN) for said in words]
        ):
            said = words[i]
            name = f"{len(rows) + 1:05}.wav"
            block = span_at(folder.annotation.blocks, said.start)
            predicted = said.measured if said.status != "corrected" else None
            wav = io.BytesIO()  # soundfile would swallow a disk's error
            soundfile.write(wav, samples, folder.audio.rate, "PCM_16", format="WAV")
            (out / name).write_bytes(wav.getvalue())
            rows.append(
                {
                    "file": name,
                    "text": None if said.status == "predicted" else said.word,
                    "speaker": folder.manifest.speaker,
                    "register": block and block.register,
                    "block": block and block.name,
                    "predicted_text": predicted and predicted.word,
                    "predicted_register": predicted and predicted.register,
                    "confidence": predicted and predicted.confidence,
                    "recording": str(folder.path),
                    "onset": said.start,
                    "duration": round(said.end - said.start, 3),
                    "form": said.measured and said.measured.form,
                }
            )
    # Excel takes a CSV for UTF-8 only if it starts with this mark.
    write_whole(out / CLIPS, "\ufeff" + table_text(_COLUMNS, rows, ",", ""))
    return rows
