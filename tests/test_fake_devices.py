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
from liveclf.events import Gap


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


FOCUSRITE = "Analogue 1 + 2 (Focusrite Scarlett USB)"
WEBCAM = "Microphone (USB Webcam)"
FRONT, REAR = (f"Microphone (High Definition Audio {place})" for place in ("Front", "Rear"))


def as_windows_lists(monkeypatch, *names):
    """Each microphone under three sound systems, and its driver under a fourth."""
    listed = [*(name[:31] for name in names), *names, *names, "Microphone (USB driver)"]
    streams = plug_in(monkeypatch, channels=1, names=listed)
    fake = sys.modules["sounddevice"]
    systems = ("MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS")
    fake.query_hostapis = lambda: [{"name": system} for system in systems]
    for number, device in enumerate(fake.query_devices()):
        device["hostapi"] = number // len(names)
    return streams


@pytest.mark.parametrize(
    ("names", "wanted", "number"),
    [
        (("Laptop", FOCUSRITE), "usb", 1),
        ((WEBCAM, FOCUSRITE), "Scarlett  USB", 1),
        ((WEBCAM, FOCUSRITE), FOCUSRITE, 1),
        ((WEBCAM, FOCUSRITE), "5", 5),
        ((WEBCAM, FOCUSRITE), "driver", 6),
        ((FRONT, REAR), "rear", 5),
        (("Laptop", "Microphone (2- USB Webcam)"), WEBCAM, 1),
        (("Laptop", WEBCAM), "Microphone (3- USB Webcam)", 1),
        (("Laptop", "Analogue 1 + 2 (2- Focusrite Scarlett USB)"), FOCUSRITE[:31], 1),
        ((WEBCAM, "Microphone (2- USB Webcam)"), "2- USB", 1),
        (("Laptop", "Yeti: Audio (hw:2,0)"), "Yeti: Audio (hw:1,0)", 1),
        (("Laptop", "Micro de Zoë"), "ZOE\N{COMBINING DIAERESIS}", 1),
    ],
)
def test_a_name_picks_the_microphone_that_was_meant(monkeypatch, names, wanted, number):
    as_windows_lists(monkeypatch, *names)
    assert devices.find(wanted).number == number


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ((WEBCAM, FOCUSRITE), "USB"),
        ((FRONT, REAR), FRONT[:31]),
        ((WEBCAM, "Microphone (2- USB Webcam)"), "(USB Webcam"),
        ((WEBCAM, "Microphone (2- USB Webcam)"), "Microphone (3- USB Webcam)"),
    ],
)
def test_a_name_that_fits_two_microphones_gets_both_whole_names(monkeypatch, names, wanted):
    as_windows_lists(monkeypatch, *names)
    with pytest.raises(LiveclfError, match="Several inputs match") as refusal:
        devices.find(wanted)
    assert [str(refusal.value).count(name) for name in names] == [1, 1]


def test_it_reconnects_to_a_microphone_that_another_port_has_renamed(monkeypatch):
    monkeypatch.setattr("liveclf.audio.microphone.STALL_SECONDS", 0.05)
    as_windows_lists(monkeypatch, WEBCAM, FOCUSRITE)
    microphone, stop = Microphone("Focusrite"), threading.Event()
    moved = FOCUSRITE.replace("(", "(2- ")
    streams = as_windows_lists(monkeypatch, moved, WEBCAM)
    reader = threading.Thread(target=lambda: list(microphone.read(stop)))
    reader.start()
    try:
        wait_until(lambda: streams)
    finally:
        stop.set()
        reader.join()
    assert (microphone.name, streams[0].name) == (FOCUSRITE, moved[:31])


@pytest.mark.parametrize("tells", [True, False], ids=["MME", "WASAPI"])
def test_a_loss_of_unstated_length_is_measured_by_the_clock(monkeypatch, tells):
    streams = plug_in(monkeypatch, channels=1)
    microphone, stop = Microphone(), threading.Event()
    for block in [*range(100), *range(160, 400)]:  # of 10 ms
        clock = types.SimpleNamespace(perf_counter=lambda block=block: 50 + block / 100)
        monkeypatch.setattr("liveclf.audio.microphone.time", clock)
        times = types.SimpleNamespace(inputBufferAdcTime=0)
        status = types.SimpleNamespace(input_overflow=tells and block == 160)
        streams[0].callback(np.full((480, 1), 99, np.int16), 480, times, status)
    stop.set()
    assert [item for item in microphone.read(stop) if isinstance(item, Gap)] == [Gap(1.0, 1.6)]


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
