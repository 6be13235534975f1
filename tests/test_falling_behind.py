"""A computer that is too slow for the pipeline. The test decides when the pipeline may work."""

import asyncio
import threading
import types
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from helpers import RATE, drive, events_of, of_type, see, speech, wait_until, words_in
from test_fake_devices import plug_in

from liveclf import LiveclfError, Pipeline
from liveclf.audio.microphone import RING_SECONDS, Microphone
from liveclf.cli.listen import live_session
from liveclf.cli.running import Stop
from liveclf.events import Marker
from liveclf.recording.writer import EVENTS
from liveclf.storage.jsonl import read_events
from liveclf.ui.dashboard import Dashboard


def hiss(seconds):
    return np.random.default_rng(0).normal(0, 3e-4, seconds * RATE)


class Slow:
    """A live session whose pipeline is stuck until `works` is set."""

    def __init__(self, model, monkeypatch):
        self._streams = plug_in(monkeypatch, channels=1, rate=RATE)
        self.sent = np.empty(0, np.int16)
        clock = types.SimpleNamespace(perf_counter=lambda: 50 + len(self.sent) / RATE)
        monkeypatch.setattr("liveclf.audio.microphone.time", clock)
        self.works = threading.Event()
        pipeline = Pipeline("ball,cup", quick=True, model=model)
        feed = pipeline.feed
        pipeline.feed = lambda samples: self.works.wait() and feed(samples)
        self.session = live_session(Microphone(), pipeline, None, Path("rec"), save=True)
        self.events = []
        self.session.on_event.append(self.events.append)
        self.stop = Stop()
        self.session.give_up = self.stop.again
        self.worker = threading.Thread(target=self.session.run, args=[self.stop])

    def say(self, audio):
        """Returns when the session has it all."""
        pcm = (audio * 32767).astype(np.int16)
        times = types.SimpleNamespace(inputBufferAdcTime=0)
        status = types.SimpleNamespace(input_overflow=False)
        for at in range(0, len(pcm), RATE):
            block = pcm[at : at + RATE]
            self.sent = np.append(self.sent, block)
            self._streams[0].callback(block[:, None], len(block), times, status)
            wait_until(lambda: self.session.seconds == len(self.sent) / RATE)

    def finish(self):
        self.stop.set()
        self.works.set()
        if self.worker.is_alive():
            self.worker.join()

    def codes(self):
        return [alert.code for alert in of_type(self.events, "warning")]


@pytest.fixture
def slow(model, monkeypatch):
    slow = Slow(model, monkeypatch)
    yield slow
    slow.finish()


def saved_audio():
    return sf.read("rec/audio.wav", dtype="int16")[0]


def test_more_than_a_ring_behind_it_saves_at_once_and_finds_every_word_later(slow, model):
    slow.worker.start()
    slow.say(np.concatenate([speech("ball"), hiss(RING_SECONDS + 5), speech("cup")]))
    np.testing.assert_array_equal(saved_audio(), slow.sent)
    assert slow.session.behind > RING_SECONDS
    assert slow.codes() == ["behind"] * 3  # at 10, 20 and 40 s
    slow.finish()
    assert slow.codes()[3:] == ["behind-over"]
    assert not of_type(slow.events, "gap")
    replayed = events_of(Pipeline("ball,cup", quick=True, model=model), slow.sent)
    assert words_in(slow.events) == words_in(replayed) == ["ball", "cup"]
    assert of_type(slow.events, "word")[1].start == of_type(replayed, "word")[1].start


def test_a_second_stop_leaves_the_backlog_to_a_replay(slow):
    slow.worker.start()
    slow.say(np.concatenate([hiss(12), speech("cup")]))
    slow.stop.ask()
    slow.stop.ask()
    slow.finish()
    last = list(read_events(Path("rec", EVENTS)))[-1]
    assert last.code == "unanalysed"
    assert last.start <= 2
    assert str(Path("rec/audio.wav")) in last.message
    assert words_in(slow.events) == []
    np.testing.assert_array_equal(saved_audio(), slow.sent)


def test_too_far_behind_it_stops_listening_and_analyses_what_it_has(slow, monkeypatch):
    monkeypatch.setattr("liveclf.session.MAX_BEHIND_SECONDS", 11.5)
    slow.worker.start()
    slow.say(np.concatenate([speech("ball"), hiss(12)])[: 12 * RATE])
    wait_until(slow.stop.is_set)
    slow.finish()
    assert slow.codes() == ["behind", "too-far-behind", "behind-over"]
    assert words_in(slow.events) == ["ball"]
    np.testing.assert_array_equal(saved_audio(), slow.sent)


def test_a_second_stop_costs_nothing_while_it_keeps_up(slow):
    slow.worker.start()
    slow.say(speech("ball", "cup"))
    slow.stop.ask()
    slow.stop.ask()
    slow.finish()
    assert (words_in(slow.events), slow.codes()) == (["ball", "cup"], [])


def test_a_baseline_waits_for_the_speech_that_it_marked(slow):
    slow.worker.start()
    slow.say(hiss(3))
    slow.session.mark(Marker(slow.session.now(), "baseline"))
    slow.say(speech(*["banana", "football", "ballroom"] * 4))
    slow.session.mark(Marker(slow.session.now(), "baseline-end"))
    slow.finish()
    assert slow.session.has_baseline


def test_a_failure_to_capture_ends_the_run_with_its_error(slow):
    def fail(_):
        raise LiveclfError("The disk is gone.")

    slow.session.on_capture.append(fail)
    speaker = threading.Thread(target=slow.say, args=[hiss(1)])
    speaker.start()
    with pytest.raises(LiveclfError, match="disk is gone"):
        slow.session.run(slow.stop)
    speaker.join()


def test_the_dashboard_says_how_far_behind_it_is_and_hides_no_other_fault(slow):
    async def script(app, pilot):
        try:
            await asyncio.to_thread(slow.say, hiss(11))
            await see(pilot, "10 s behind", "0:11 behind", "● REC 0:11")
            await asyncio.to_thread(slow.say, np.full(10 * RATE, 1.5 / 32767))  # all but dead
            await asyncio.to_thread(wait_until, lambda: slow.codes()[1:] == ["silent", "behind"])
            await see(pilot, "!! USB mic sends only silence")
        finally:
            slow.works.set()
        await see(pilot, "caught up", "delay")

    drive(lambda stop, ended: Dashboard(slow.session, stop, ended), slow.session, script)
