"""Draw the manual's screenshots from the real screens, fed with synthetic speech."""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str((ROOT := Path(__file__).parents[1]) / "tests"))

from helpers import RATE, Fed, drive, see, speech

from liveclf import Pipeline
from liveclf.audio.files import AudioFile
from liveclf.audio.paced import Paced
from liveclf.cli.replay import DEMO
from liveclf.lexicon.wordlist import load_words
from liveclf.practice.drill import Drill
from liveclf.practice.history import History
from liveclf.session import Session
from liveclf.ui.dashboard import Dashboard
from liveclf.ui.practice import Practice


def save(app, name: str) -> None:
    """Without the web font that the export would fetch."""
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(title="liveclf"), flags=re.DOTALL)
    (ROOT / f"docs/{name}.svg").write_text(svg, encoding="utf-8")


def dashboard() -> None:
    session = Session(
        Paced(AudioFile(DEMO / "synthetic-speech.flac")), Pipeline(DEMO / "words.txt"), None
    )

    async def script(app, pilot) -> None:
        while session.seconds < 13.9:
            await pilot.pause(0.05)
        await see(pilot, "w-as-v")  # the verdict, which follows the guess
        save(app, "dashboard")

    drive(lambda stop, ended: Dashboard(session, stop, ended), session, script)


def practice() -> None:
    drill = Drill(source := Fed(), load_words("wet,thin"), History("me"))

    async def script(app, pilot) -> None:
        await asyncio.to_thread(source.give, speech("vet")[: int(1.8 * RATE)])
        await see(pilot, "Tip:")
        save(app, "practice")

    drive(lambda stop, ended: Practice(drill, stop, ended), drill.session, script)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["LIVECLF_DATA"]:
        dashboard()
        practice()
