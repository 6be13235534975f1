"""How soon `liveclf review` opens a four-hour recording, and how soon the next word plays.

    python benchmarks/review.py SPEECH

Ten minutes of mothers' talk are replayed, and their audio and events are then repeated. The times
are taken in Chromium, up to the moment at which it is handed the sound.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil
from common import LISTS, LIVECLF, Inputs
from playwright.sync_api import Browser, Page, sync_playwright

from liveclf.events import NearMiss, Word
from liveclf.recording.manifest import Manifest
from liveclf.recording.writer import EVENTS, Recording
from liveclf.storage.jsonl import read_events

PART_SECONDS = 600
KEYS = 40
PACE_SECONDS = 0.7  # between verdicts: a word's length, and a quick reaction
_WATCH = """
window.delays = [];
let pressedAt;
addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...when) {
  delays.push(performance.now() - pressedAt);
  return start.apply(this, when);
};
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...how) {
  window.drawnAt ??= Date.now();
  return draw.apply(this, how);
};
"""


def shifted(event, by: float):
    moved = {
        name: round(getattr(event, name) + by, 3)
        for name in ("start", "end")
        if getattr(event, name, None) is not None
    }
    if isinstance(event, Word):
        moved["phones"] = tuple(shifted(phone, by) for phone in event.phones)
    return replace(event, **moved)


def repeated(inputs: Inputs, part: Path, seconds: int) -> Path:
    """A session's folder that holds `part` over and over."""
    folder = inputs.work / f"session-{seconds}"
    folder.mkdir()
    recording = Recording(folder, replace(Manifest.read(part), replayed=None, audio="sound.wav"))
    events = list(read_events(part / EVENTS))
    for at in range(0, seconds, PART_SECONDS):
        for event in events:
            recording.add_event(shifted(event, at))
    recording.close(seconds)
    inputs.recording(seconds).rename(folder / "sound.wav")
    os.sync()  # or the first step that is saved would wait for all this audio
    return folder


def press(page: Page, key: str) -> float:
    """Milliseconds until everything is saved."""
    began = time.perf_counter()
    page.keyboard.press(key)
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_function("() => saved.textContent === 'all saved'")
    taken = time.perf_counter() - began
    time.sleep(max(0, PACE_SECONDS - taken))
    return 1000 * taken


def spread(values: list[float]) -> dict[str, int]:
    return {"median": round(statistics.median(values)), "longest": round(max(values))}


def measure(browser: Browser, folder: Path) -> dict[str, object]:
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.add_init_script(_WATCH)
    began = time.time()
    command = [*LIVECLF, "review", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            page.goto(server.stdout.readline().decode())
            opened = page.wait_for_function("() => window.drawnAt").json_value() / 1000 - began
            computed = sum(psutil.Process(server.pid).cpu_times()[:2])
            press(page, "Space")
            page.evaluate("delays.length = 0")
            saves = [press(page, "Enter" if n % 4 else "Backspace") for n in range(KEYS)]
            delays = page.evaluate("delays")
            nudges = [press(page, "f") for _ in range(KEYS // 4)]
        finally:
            page.close()
            server.terminate()
    assert len(delays) == KEYS
    items = [event for event in read_events(folder / EVENTS) if isinstance(event, Word | NearMiss)]
    return {
        "words and near misses": len(items),
        "their sound, s": round(sum(item.end - item.start for item in items)),
        "command to first spectrogram, s": round(opened, 2),
        "liveclf's CPU time until then, s": round(computed, 2),
        "verdict to next word's sound, ms": spread(delays),
        "verdict to saved, ms": spread(saves),
        "nudge to new measures, ms": spread(nudges),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="the folder of the development sets")
    speech = parser.parse_args().speech
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        inputs = Inputs(speech, Path(work))
        part = inputs.work / "part"
        replay = ["replay", inputs.recording(PART_SECONDS), "--words", LISTS[12], "--out", part]
        subprocess.run([*LIVECLF, *replay], check=True, capture_output=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, seconds in (("10 min", PART_SECONDS), ("4 h", 4 * 3600)):
            folder = repeated(inputs, part, seconds)
            print(name, json.dumps(measure(browser, folder)))
        # With the corrections that were just made, and the TextGrid rewritten.
        print("4 h, resumed", json.dumps(measure(browser, folder)))


if __name__ == "__main__":
    main()
