"""Whisper in its fastest form: CTranslate2 with 8-bit arithmetic, greedy, and without times."""

import json
import sys
from pathlib import Path

import soundfile
from faster_whisper import WhisperModel

model = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=1)
path = Path(sys.argv[2])
for file in sorted(path.iterdir()) if path.is_dir() else [path]:
    segments, _ = model.transcribe(
        soundfile.read(file, dtype="float32")[0],
        language="en",
        beam_size=1,
        temperature=0,
        without_timestamps=True,
    )
    print(json.dumps({"file": str(file), "text": " ".join(part.text for part in segments)}))
