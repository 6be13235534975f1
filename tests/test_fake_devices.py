"""Devices and faults that a virtual microphone cannot give."""

import contextlib
import sys
import threading
import time
import types

import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import RATE, of_type, speech, wait_until, words_in

from liveclf import LiveclfError, Pipeline
from liveclf.audio import devices
from liveclf.audio.microphone import Microphone
from liveclf.cli.listen import live_session


class PortAudioError(Exception):
    pass


def plug_in(monkeypatch, channels, rate=48000, names=("USB mic",)):
    """A device that opens in one format only. Returns its streams."""
    streams = []

    def open_stream(device, samplerate, channels, callback, _only=(rate, channels), **_):
        if (samplerate, channels) != _only:
            raise PortAudioError("Invalid sample rate")
        stream = types.SimpleNamespace(
            name=described[device]["name"], callback=callback, threads={threading.current_thread()}
        )
        stream.start = stream.close = lambda: stream.threads.add(threading.current_thread())
        streams.append(stream)
        return streams[-1]

    described = [
        {"name": n, "hostapi": 0, "max_input_channels": channels, "default_samplerate": 44100.0}
        for n in names
    ]
    fake = types.SimpleNamespace(
        PortAudioError=PortAudioError,
        InputStream=open_stream,
        query_devices=lambda: described,
        query_hostapis=lambda: [{"name": "Fake"}],
        default=types.SimpleNamespace(device=[0, 0]),
        _exit_handler=lambda: None,
        _initialized=1,
        _terminate=lambda: None,
        _initialize=lambda: None,
    )
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    return streams


def listen(model, streams, audio, channel=1, lost=range(0)):
    """Call back with `audio`, less the frames in `lost`, and return the events."""
    microphone, events, stop = Microphone(None, channel), [], threading.Event()
    session = live_session(microphone, Pipeline("ball,cup", model=model), None, None, save=True)
    session.on_event.append(events.append)
    worker = threading.Thread(target=session.run, args=[stop])
    worker.start()
    pcm, size = (audio * 32767).astype(np.int16), microphone.rate // 100
    for at in range(0, len(pcm), size):
        if at not in lost:
            times = types.SimpleNamespace(inputBufferAdcTime=100 + at / microphone.rate)
            streams[0].callback(
                pcm[at : at + size],
                size,
                times,
                types.SimpleNamespace(input_overflow=at - size in lost),
            )
    stop.set()
    worker.join()
    return events, session.recording


def on_channel(number, of, rate=48000):
    audio = np.random.default_rng(0).normal(0, 3e-4, (5 * rate, of))
    audio[:, number - 1] = soxr.resample(speech("ball", "cup"), RATE, rate)
    return audio


def test_a_device_that_takes_only_48_khz_stereo_is_opened_that_way(model, monkeypatch):
    events, recording = listen(model, plug_in(monkeypatch, channels=2), on_channel(1, of=2))
    assert words_in(events) == ["ball", "cup"]
    saved = sf.info(recording.folder / "audio.wav")
    assert (recording.manifest.rate, saved.samplerate, saved.channels) == (48000, 48000, 1)


def test_the_live_channel_is_pointed_out_and_can_be_chosen(model, monkeypatch):
    events, _ = listen(model, plug_in(monkeypatch, channels=4), on_channel(2, of=4))
    assert "--channel 2" in of_type(events, "warning")[0].message
    events, _ = listen(model, plug_in(monkeypatch, channels=4), on_channel(2, of=4), channel=2)
    assert (words_in(events), of_type(events, "warning")) == (["ball", "cup"], [])


def test_an_overflow_is_a_gap_and_later_times_stay_true(model, monkeypatch):
    whole, _ = listen(model, plug_in(monkeypatch, channels=1), on_channel(1, of=1))
    events, recording = listen(
        model, plug_in(monkeypatch, channels=1), on_channel(1, of=1), lost=range(86400, 100800)
    )
    assert [(gap.start, gap.end) for gap in of_type(events, "gap")] == [(1.8, 2.1)]
    assert of_type(events, "word")[1].start == pytest.approx(
        of_type(whole, "word")[1].start, abs=0.021
    )
    assert sf.info(recording.folder / "audio.wav").duration == 5


def test_clipping_is_announced_once(model, monkeypatch):
    events, _ = listen(
        model, plug_in(monkeypatch, channels=1), (on_channel(1, of=1) * 4).clip(-1, 1)
    )
    assert [alert.code for alert in of_type(events, "warning")] == ["clipping"]


@pytest.mark.parametrize(
    ("names", "wanted", "channel", "message"),
    [
        ((), None, 1, "No microphone"),
        (("USB mic",), "zoom", 1, r"No input matches 'zoom'.*0 \(USB mic\)"),
        (("mic A", "mic B"), "mic", 1, r"Several inputs match.*1 \(mic B\)"),
        (("USB mic",), "0", 3, "has 2 channel"),
    ],
)
def test_a_device_that_cannot_be_used_is_explained(monkeypatch, names, wanted, channel, message):
    plug_in(monkeypatch, channels=2, names=names)
    with pytest.raises(LiveclfError, match=message):
        Microphone(wanted, channel)


def test_a_name_picks_one_of_the_sound_systems_that_windows_lists_it_under(monkeypatch):
    plug_in(monkeypatch, channels=2, names=("Laptop", "Microphone (USB)", "Microphone (USB)"))
    fake = sys.modules["sounddevice"]
    fake.query_hostapis = lambda: [{"name": "MME"}, {"name": "Windows WASAPI"}]
    fake.query_devices()[2]["hostapi"] = 1
    assert (devices.find("usb").number, devices.find("2").system) == (1, "Windows WASAPI")


def test_it_reconnects_on_one_thread_and_never_to_a_twin(monkeypatch):
    monkeypatch.setattr("liveclf.audio.microphone.STALL_SECONDS", 0.05)
    streams = plug_in(monkeypatch, channels=1, names=("USB (hw:1,0)", "USB (hw:2,0)"))
    fake, rescans = sys.modules["sounddevice"], []
    fake._initialize = lambda: rescans.append(threading.current_thread())
    microphone, stop = Microphone("0"), threading.Event()
    ours = fake.query_devices().pop(0)
    reader = threading.Thread(target=lambda: list(microphone.read(stop)))
    reader.start()
    try:
        wait_until(lambda: len(rescans) > 1)
        fake.query_devices().append(ours | {"name": "USB (hw:3,0)"})
        wait_until(lambda: len(streams) > 1)
    finally:
        stop.set()
        reader.join()
    assert {stream.name for stream in streams} == {"USB (hw:1,0)", "USB (hw:3,0)"}
    assert len(set(rescans).union(*(stream.threads for stream in streams))) == 1


def test_a_rescan_waits_for_playback_whose_stream_it_would_free(monkeypatch):
    plug_in(monkeypatch, channels=1)
    fake, calls, rescan = sys.modules["sounddevice"], [], threading.Thread(target=devices.rescan)

    @contextlib.contextmanager
    def output(**_):
        rescan.start()
        yield types.SimpleNamespace(write=lambda _: time.sleep(0.2))
        calls.append("played")

    fake.OutputStream, fake.query_devices = output, lambda kind: {"default_samplerate": 48000}
    fake._terminate = lambda: calls.append("freed")
    devices.play(np.zeros(100, np.float32), RATE)
    rescan.join()
    assert calls == ["played", "freed"]
