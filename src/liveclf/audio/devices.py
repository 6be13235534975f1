"""Find inputs, and play sound, through PortAudio."""

import atexit
import functools
import io
import os
import sys
import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import soxr

from liveclf.audio.device_names import matching
from liveclf.errors import LiveclfError
from liveclf.units import Floats

# Sound servers offer dozens of channels, whatever is plugged in.
_SERVERS = ("default", "sysdefault", "pulse", "pipewire")
_USUAL_RATES = (48000, 44100, 16000)
_MME = "MME"
_WASAPI = "Windows WASAPI"
_DIRECT_SOUND = "Windows DirectSound"
_MME_NAME_LENGTH = 31
_MME_BLOCK_SECONDS = 0.051  # PortAudio joins shorter blocks into 0.1 s, which would delay words
_WINDOWS_BUFFER_SECONDS = 2.0
_RESCAN_SECONDS = 5
_TAIL_SECONDS = 0.2  # of silence: some systems cut off what they still hold when a stream stops
_playing = threading.Lock()  # a rescan frees every open stream


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    system: str
    channels: int
    rate: int
    default: bool

    def formats(self, channel: int) -> list[tuple[int, int]]:
        """Rates and channel counts to try, best first. Extra channels show where the voice is."""
        counts = [
            max(2, channel) if self.name in _SERVERS else self.channels,
            channel,
            2,
            self.channels,
        ]
        usable = [count for count in dict.fromkeys(counts) if channel <= count <= self.channels]
        return [
            (rate, count) for rate in dict.fromkeys((self.rate, *_USUAL_RATES)) for count in usable
        ]

    def buffering(self, rate: int) -> dict[str, float]:
        """Options for a stream. By default Windows drops audio after a hitch of 0.2 s or less.

        Its sound systems hand audio over as it comes, however large their buffer. Others would
        wait for a quarter of theirs to fill.
        """
        if self.system == _MME:
            return {
                "latency": _WINDOWS_BUFFER_SECONDS,
                "blocksize": round(_MME_BLOCK_SECONDS * rate),
            }
        if self.system in (_WASAPI, _DIRECT_SOUND):
            return {"latency": _WINDOWS_BUFFER_SECONDS}
        return {}


@functools.cache
def _keep_stderr() -> None:
    """Give warnings and the dashboard their own descriptor.

    sounddevice discards descriptor 2 while PortAudio starts, which on a frozen server is for ever.
    """
    if (old := sys.__stderr__) and old is sys.stderr:
        # Unbuffered, or what a closed terminal refused would fail again at exit.
        raw = os.fdopen(os.dup(2), "wb", buffering=0)
        own = io.TextIOWrapper(raw, old.encoding, old.errors, write_through=True)
        sys.stderr = sys.__stderr__ = own  # type: ignore[misc]


def portaudio() -> Any:
    """The sounddevice module. Importing it starts PortAudio, which only live audio needs."""
    _keep_stderr()
    try:
        import sounddevice
    except OSError:
        raise LiveclfError(
            "Live audio needs PortAudio. Install it: sudo apt install libportaudio2 (Debian, "
            "Ubuntu), sudo dnf install portaudio (Fedora) or brew install portaudio (macOS)."
        ) from None
    except Exception as error:  # its own error class is out of reach when the import fails
        raise LiveclfError(
            f"PortAudio cannot start ({error}). Check that the sound server runs."
        ) from None
    # Its exit handler waits for ever on a frozen sound server.
    atexit.unregister(sounddevice._exit_handler)
    return sounddevice


def rescan() -> None:
    """PortAudio lists devices only when it starts."""
    sounddevice = portaudio()
    with _playing:
        if sounddevice._initialized:
            sounddevice._terminate()
        sounddevice._initialize()


def inputs() -> list[Device]:
    sounddevice = portaudio()
    systems = sounddevice.query_hostapis()
    default = sounddevice.default.device[0]
    listed = [
        Device(
            i,
            d["name"],
            systems[d["hostapi"]]["name"],
            d["max_input_channels"],
            round(d["default_samplerate"]),
            i == default,
        )
        for i, d in enumerate(sounddevice.query_devices())
        if d["max_input_channels"]
    ]
    return [_with_whole_name(device, listed) for device in listed]


def _uncut(device: Device, devices: list[Device]) -> list[Device]:
    """MME cuts names short. These are the inputs of another sound system that it may stand for."""
    if device.system == _MME and len(device.name) == _MME_NAME_LENGTH:
        for system in (_WASAPI, _DIRECT_SOUND):
            if same := [
                d for d in devices if d.system == system and d.name.startswith(device.name)
            ]:
                return same
    return []


def _with_whole_name(device: Device, devices: list[Device]) -> Device:
    uncut = _uncut(device, devices)
    return replace(device, name=uncut[0].name) if len(uncut) == 1 else device


def _each_once(devices: list[Device], system: str) -> list[Device]:
    """Windows lists each microphone once for each of its four sound systems. This takes one.

    Microphones that MME cannot tell apart by name are taken from another.
    """
    chosen = []
    for device in devices:
        if device.system == system:
            uncut = _uncut(device, devices)
            chosen += uncut if len(uncut) > 1 else [device]
    return list(dict.fromkeys(chosen))


def _named(wanted: str, devices: list[Device]) -> list[Device]:
    names = matching(wanted, [device.name for device in devices])
    return [device for device in devices if device.name in names]


def find(wanted: str | None) -> Device:
    """By number or part of its name; the system's default if neither is given."""
    devices = inputs()
    if not devices:
        raise LiveclfError(
            "No microphone was found. Plug one in, and allow this terminal to use it."
        )
    default = next((device for device in devices if device.default), devices[0])
    if wanted is None:
        return default
    usual = _each_once(devices, default.system)
    if wanted.isdecimal():
        matches = [device for device in devices if device.number == int(wanted)]
    else:
        matches = _named(wanted, usual) or _named(wanted, devices)
    if len(matches) == 1:
        return matches[0]
    choices = ", ".join(f"{device.number} ({device.name})" for device in matches or usual)
    problem = "Several inputs match" if matches else "No input matches"
    raise LiveclfError(f"{problem} {wanted!r}. Give --device one of: {choices}.")


def play(samples: Floats, rate: int) -> None:
    """On the default output, at its own rate. Returns when the sound has ended."""
    sounddevice = portaudio()
    if not _playing.acquire(timeout=_RESCAN_SECONDS):
        raise LiveclfError("The sound system does not answer. Restart it.")
    try:
        own_rate = sounddevice.query_devices(kind="output")["default_samplerate"]
        with sounddevice.OutputStream(samplerate=own_rate, channels=1, dtype="float32") as stream:
            tail = int(_TAIL_SECONDS * own_rate)
            stream.write(np.pad(soxr.resample(samples, rate, own_rate), (0, tail)))
    except (sounddevice.PortAudioError, ValueError) as error:
        raise LiveclfError(f"Cannot play sound ({error}). Check the speakers.") from None
    finally:
        _playing.release()
