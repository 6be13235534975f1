"""PocketSphinx doing the nearest job: spotting words, separated by commas, in 16 kHz files."""

import json
import sys
import tempfile
from pathlib import Path

import soundfile
from pocketsphinx import Decoder

path, words = Path(sys.argv[1]), sys.argv[2]
threshold = sys.argv[3] if len(sys.argv) > 3 else "1e-5"
with tempfile.TemporaryDirectory() as folder:
    keywords = Path(folder, "keywords")
    keywords.write_text("".join(f"{word} /{threshold}/\n" for word in words.split(",")))
    decoder = Decoder(lm=None, kws=str(keywords), loglevel="FATAL")
for file in sorted(path.iterdir()) if path.is_dir() else [path]:
    decoder.start_utt()
    decoder.process_raw(soundfile.read(file, dtype="int16")[0].tobytes(), full_utt=True)
    decoder.end_utt()
    text = " ".join(segment.word for segment in decoder.seg() or ())
    print(json.dumps({"file": str(file), "text": text}))
