"""Cut the words into clips, with a table in which only a person's word is a label."""

from pathlib import Path

import soundfile

from liveclf.audio.cut import cut
from liveclf.errors import LiveclfError
from liveclf.recording.annotation import span_at
from liveclf.recording.folder import Folder
from liveclf.storage.tables import CLIPS
from liveclf.storage.text import table_text, write_whole

_MARGIN = 0.03  # seconds
_COLUMNS = (
    "file text speaker register block predicted_text predicted_register confidence "
    "recording onset duration form"
).split()


def write_clips(folders: list[Folder], out: Path) -> tuple[int, int]:
    """Returns how many clips there are, and how many of them have a label."""
    if out.exists() and any(out.iterdir()):
        raise LiveclfError(
            f"{out} is not empty, and clips are never overwritten. Give a new folder."
        )
    for folder in folders:
        if not folder.audio:
            raise LiveclfError(
                f"{folder.path} has no audio to cut. Leave it out, or put its audio back."
            )
    out.mkdir(parents=True, exist_ok=True)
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
            with (out / name).open("xb") as file:  # soundfile takes only paths that are UTF-8
                soundfile.write(file, samples, folder.audio.rate, "PCM_16", format="WAV")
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
    return len(rows), sum(row["text"] is not None for row in rows)
