"""Draw the manual's screenshots from the real screens and pages, with synthetic input."""

import argparse
import asyncio
import contextlib
import itertools
import os
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str((ROOT := Path(__file__).resolve().parents[1]) / "tests"))

import numpy as np
import soundfile
import soxr
from helpers import RATE, Fed, clip, drive, run, see, speech
from playwright.sync_api import sync_playwright

from liveclf import Pipeline
from liveclf.audio.files import AudioFile
from liveclf.audio.paced import Paced
from liveclf.cli.replay import DEMO
from liveclf.lexicon.wordlist import load_words
from liveclf.practice.drill import Drill
from liveclf.practice.history import History
from liveclf.practice.records import Record
from liveclf.session import Session
from liveclf.ui.dashboard import Dashboard
from liveclf.ui.practice import Practice

# For the teacher's page: a word, its phones, its hard sound and what a learner says for that.
SLIPS = (
    ("thin", "θ ɪ n", "θ", "s"),
    ("wet", "w ɛ t", "w", "v"),
    ("ship", "ʃ ɪ p", "ɪ", "i"),
    ("zoo", "z u", "z", "s"),
)
LEARNERS = ("aino", "bo", "cas", "dara")
DAYS, TRIES_A_DAY = 6, 2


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


def photograph(page: str, name: str, height: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1100, "height": height})
        tab.goto(Path(page).resolve().as_uri())
        tab.screenshot(path=ROOT / f"docs/{name}.png")


def made_up_week(learner: str) -> Iterator[Record]:
    """Each learner starts at a level of their own for each sound, and slowly improves."""
    rng = random.Random(learner)
    skill = {slip: rng.random() for slip in SLIPS}
    for day, slip in itertools.product(range(1, DAYS + 1), SLIPS * TRIES_A_DAY):
        word, phones, hard, said = slip
        attempt = (f"2027-01-{day:02}T16:00:00", learner, "en", word)
        if rng.random() < skill[slip] + 0.05 * day:
            yield Record(*attempt, "right", phones=phones)
        else:
            marked = phones.replace(hard, f"{hard}→{said}")
            yield Record(*attempt, "wrong", phones=marked, sound=hard)


def teacher() -> None:
    Path("exports").mkdir()
    for learner in LEARNERS:
        History(learner).add(made_up_week(learner))
        run("practice", "--learner", learner, "--export", f"exports/{learner}.csv")
    run("class", "exports")
    photograph("class.html", "class", 858)


def evaluation() -> None:
    """Words that sound alike, in ever more noise, so that some are confused."""
    rng = np.random.default_rng(0)
    for word in ("ball", "doll", "tall", "wet", "vet"):
        Path("clips", word).mkdir(parents=True)
        for number, noise in enumerate(np.geomspace(0.03, 0.25, 8)):
            voice = soxr.resample(clip(word), rng.uniform(0.9, 1.1), 1)
            noisy = voice + rng.normal(0, noise, len(voice))
            soundfile.write(f"clips/{word}/{number}.wav", noisy / 4, RATE)
    run("evaluate", "clips", "--out", "evaluation.html")
    photograph("evaluation.html", "evaluation", 900)


def main() -> None:
    pictures = {draw.__name__: draw for draw in (dashboard, practice, teacher, evaluation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=pictures, default=list(pictures))
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        os.environ["LIVECLF_DATA"] = work
        for name in parser.parse_args().only:
            pictures[name]()


if __name__ == "__main__":
    main()
