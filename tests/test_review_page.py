"""The page of `liveclf review`, as an assistant uses it in Chromium. The audio is synthetic."""

import contextlib
import os
import shutil
import threading
from pathlib import Path

import parselmouth
import pytest
from helpers import wait_until
from parselmouth.praat import call
from playwright.sync_api import expect, sync_playwright
from reviewed import TICK, missed_times, record, saved, saved_words

from liveclf.events import Marker
from liveclf.recording.manifest import Manifest
from liveclf.recording.textgrid import read_tiers
from liveclf.review.server import Server
from liveclf.review.study import Study

REC = Path("study/first")
GRID = REC / "audio.TextGrid"
_WATCH_SOUND = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...when) {
  const isSilent = this.buffer.getChannelData(0).every((sample) => sample === 0);
  played.push(isSilent ? 0 : this.buffer.duration);
  return start.apply(this, when);
};
"""
_SETTLED = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the page's tests need chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Assistant:
    def __init__(self, page, stop_server):
        self.page = page
        self.stop_server = stop_server

    def sees(self, **texts):
        """By the elements' ids."""
        for name, text in texts.items():
            expect(self.page.locator(f"#{name}")).to_contain_text(text)

    def presses(self, *keys):
        """Waits after each until its step is saved."""
        for key in keys:
            self.page.keyboard.press(key)
            self.page.evaluate(_SETTLED)
            expect(self.page.locator("#saved")).not_to_have_text("saving…")

    def answers(self, key, text):
        self.presses(key)
        expect(self.page.locator("#answer")).to_be_focused()
        self.page.keyboard.insert_text(text)
        self.presses("Enter")

    def hears(self, *keys):
        """The length of the sound that these keys bring. Silence has none."""
        self.page.evaluate("played.length = 0")
        self.presses(*keys)
        return self.page.wait_for_function("() => played.length && played").json_value()[-1]


@pytest.fixture
def review(browser):
    """Opens those folders. The test fails if the page throws, or asks any other address."""
    with contextlib.ExitStack() as cleanup:
        faults = []

        def open_page(*folders, size=(1280, 720)):
            serving = cleanup.enter_context(contextlib.ExitStack())
            study = serving.enter_context(contextlib.closing(Study(list(folders))))
            server = serving.enter_context(contextlib.closing(Server(study)))
            stop = threading.Event()
            threading.Thread(target=study.export_until, args=[stop]).start()
            serving.callback(stop.set)
            page = browser.new_page(viewport={"width": size[0], "height": size[1]})
            cleanup.callback(page.close)
            page.add_init_script(_WATCH_SOUND)
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("request", lambda r: r.url.startswith(server.url) or faults.append(r.url))
            page.goto(server.url)
            page.wait_for_function("() => left.textContent || error.textContent")
            return Assistant(page, serving.close)

        yield open_page
    assert faults == []


@pytest.fixture
def assistant(review):
    """With the first word heard."""
    assistant = review(record(REC))
    assistant.hears("Space")
    return assistant


def test_one_key_decides_each_word_and_the_next_plays_by_itself(review):
    assistant = review(record(REC), record("study/second"))
    words = saved(REC).words
    assistant.sees(title="ball", left="5 of 5 left", measures="Hz")
    assert assistant.hears("Space") == pytest.approx(words[0].end - words[0].start, abs=0.001)
    assert assistant.hears("Enter") == pytest.approx(words[1].end - words[1].start, abs=0.001)
    assert assistant.hears("c") > words[1].end - words[1].start + 1
    assistant.hears("Backspace")
    assistant.sees(title="cats", left="3 of 5 left")
    assistant.hears("2")
    assistant.sees(title="moon", badge="near miss")
    assistant.hears("Enter")
    assistant.presses("Enter")
    assistant.sees(title="Nothing is left", context="opens second")
    assert [(said.word, said.status) for said in saved(REC).words] == [
        ("ball", "checked"),
        ("cup", "corrected"),
        ("moon", "corrected"),
        ("ball", "checked"),
    ]
    assistant.presses("Enter")
    assistant.sees(recording="second", study="1 checked", left="5 of 5 left")
    assert Manifest.read(REC).checked
    assistant.presses("u")
    assistant.sees(recording="first", study="0 checked")
    assert not Manifest.read(REC).checked


def test_a_step_can_be_undone_and_redone_and_the_page_resumes(assistant):
    assistant.hears("Backspace")
    assistant.page.reload()
    assistant.sees(title="cup", left="4 of 5 left")
    assistant.presses("Control+z")
    assistant.sees(title="ball", left="5 of 5 left", message="Undid rejecting “ball”")
    assert saved_words(REC)[0] == ("ball", "predicted")
    assistant.presses("Shift+U")
    assistant.sees(badge="rejected")
    assert saved_words(REC)[0] == ("cup", "predicted")


def test_boundaries_are_nudged_and_dragged_and_the_measures_follow(assistant):
    before = saved(REC).words[0]
    assistant.presses("a", "f", "Shift+F")
    nudged = saved(REC).words[0]
    assert (nudged.start, nudged.end) == pytest.approx((before.start - 0.01, before.end + 0.06))

    box = assistant.page.locator("#close-up").bounding_box()
    pixels = box["width"] / 2.5  # to a second
    x = box["x"] + box["width"] / 2 + (nudged.end - (before.start + before.end) / 2) * pixels
    mouse = assistant.page.mouse
    mouse.move(x, box["y"] + 100)
    mouse.down()
    mouse.move(x - 0.25 * pixels, box["y"] + 100, steps=3)
    mouse.up()
    assistant.presses("Shift")
    dragged = saved(REC).words[0]
    assert dragged.end == pytest.approx(nudged.end - 0.25, abs=0.01)
    assert dragged.measured.vowel != before.measured.vowel
    assistant.sees(measures=f"{round(1000 * (dragged.end - dragged.start))} ms")
    assistant.sees(measures=f"{round(1000 * dragged.measured.vowel.duration)} ms")


def test_a_plural_is_made_plain_and_a_word_is_relabelled_by_typing(assistant):
    assistant.answers("r", "cu")
    assistant.hears("ArrowDown")
    assistant.presses("e")
    expect(assistant.page.locator("#title")).to_have_text("cat")
    assert [said.word for said in saved(REC).words] == ["cup", "cup", "cat", "ball"]
    assert saved_words(REC)[2] == ("cat", "corrected")


@pytest.mark.parametrize("is_ticked", [False, True])
def test_a_missed_word_is_placed_by_the_aligner_and_added(review, is_ticked):
    assistant = review(record(REC, *[TICK] * is_ticked))
    if is_ticked:
        assistant.presses(*["ArrowDown"] * 3)
        assistant.hears("ArrowDown")
        assistant.sees(badge="ticked as missed")
        assistant.presses("Enter")
    else:
        assistant.answers("g", "0:09")
        assistant.answers("w", "ban")
    assistant.sees(title="banana", about="not saved yet")
    assistant.presses("Enter")
    assistant.sees(left="5 of 6 left", measures="pitch")
    (added,) = [said for said in saved(REC).words if said.word == "banana"]
    assert (added.start, added.end) == pytest.approx(missed_times(), abs=0.05)


def test_blocks_exclusions_voices_and_registers_are_set_on_the_timeline(assistant):
    assistant.answers("g", "4")
    assistant.answers("n", "toys infant")
    assistant.presses(".", "v", ".", "x", ".", "t", ".", "y")
    assistant.sees(left="4 of 4 left")
    annotation = saved(REC)
    (block,) = annotation.blocks
    assert (block.start, block.end, block.register) == (4, 13, "infant")
    assert [(u.voice, u.register, annotation.status_of(u)) for u in annotation.utterances[2:]] == [
        ("child", "adult", "corrected"),
        ("adult", "adult", "excluded"),
        ("adult", "unsure", "corrected"),
        ("adult", "adult", "checked"),
    ]
    assistant.presses(",", ",", "x")
    assistant.sees(left="5 of 5 left")
    assert saved(REC).excluded == []


def test_listening_goes_on_from_anywhere_until_it_is_stopped(assistant):
    assistant.answers("g", "6")
    assert assistant.hears("l") > 0
    assistant.sees(title="0:07")
    assistant.presses("Space")
    assistant.sees(hints="play")


def test_the_transcript_is_a_words_context_and_can_be_searched(review):
    assistant = review(record(REC, texts=["ball, a Ball! no ball", "a cup", "", "", "Bananas?"]))
    assistant.hears("Space")
    assistant.sees(context="ball, a Ball! no ball", utterances="a cup")
    expect(assistant.page.locator("#context mark")).to_have_text(["Ball!"])
    assistant.answers("/", "nana")
    assistant.sees(title="0:08")
    expect(assistant.page.locator("#context mark")).to_have_text(["Bananas?"])


def test_praat_and_the_page_see_each_other(assistant):
    def labels():
        return [entry.label for entry in read_tiers(GRID, ["words"])["words"]]

    opened_earlier = parselmouth.read(str(GRID))
    assistant.presses("Backspace")
    wait_until(lambda: labels() == ["cup", "cat", "ball"])
    cup = call(opened_earlier, "Get interval at time", 2, saved(REC).words[0].start + 0.1)
    call(opened_earlier, "Set interval text", 2, cup, "moon")
    opened_earlier.save(str(GRID))
    assistant.sees(title="moon", badge="corrected", about="was “cup”", left="3 of 5 left")
    wait_until(lambda: labels() == ["moon", "cat", "ball"])


def test_a_step_that_cannot_be_saved_is_taken_back_and_said_so(assistant):
    assistant.stop_server()
    assistant.presses("Backspace")
    assistant.sees(error="review has stopped", saved="not saved", title="ball", left="5 of 5")


def test_a_recording_that_cannot_be_read_does_not_stop_the_others(review):
    (record(REC) / "audio.TextGrid").write_text("spoilt")
    assistant = review(REC, record("study/second"))
    assistant.sees(error="Praat cannot read")
    assistant.answers("b", "sec")
    assistant.sees(recording="second", title="ball")
    expect(assistant.page.locator("#error")).to_be_empty()


def test_users_text_stays_text(review):
    text = "<b>bold</b> &amp; <img src=x>"
    assistant = review(record(REC, Marker(0, "block", text), speaker=text, texts=[text]))
    assistant.hears("Space")
    assistant.answers("r", text)
    assistant.presses("ArrowUp")
    assistant.sees(study=text, title=text, items=text, notices=text, context=text, utterances=text)
    assistant.presses("Home", "n")
    assistant.sees(about=text, options=text)
    assert assistant.page.locator("b, img").count() == 0


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_the_page_fits_the_screen_and_draws_the_spectrogram(review, size):
    page = review(record(REC), size=size).page
    has_formants = """() => {
      const canvas = document.querySelector("#close-up canvas");
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((red, i) => i % 4 === 0 && red > 200 && data[i + 1] < 80);
    }"""
    page.wait_for_function(has_formants)
    extent = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert page.evaluate(extent) == list(size)
    assert page.locator("#close-up").bounding_box()["height"] > 0.45 * size[1]
