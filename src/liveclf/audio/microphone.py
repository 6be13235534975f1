"""The microphone: a PortAudio callback fills a ring buffer, and `read` empties it."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from typing import Any

import numpy as np

from liveclf.audio import devices
from liveclf.audio.clock import Clock
from liveclf.audio.device_names import without_port
from liveclf.audio.health import Health
from liveclf.audio.ring import Pcm, Ring
from liveclf.audio.source import FULL_SCALE, Item
from liveclf.errors import LiveclfError
from liveclf.events import Alert, Gap

RING_SECONDS = 60
STALL_SECONDS = 1.5
_POLL_SECONDS = 0.005
_HELD_UP_SECONDS = 0.5  # between two polls
_RETRY_SECONDS = 0.5
_OPEN_SECONDS = 8.0
_CLOSE_SECONDS = 1.0


class _Worker:
    """One thread for a microphone's calls to PortAudio.

    A frozen sound server blocks them for ever, which an executor would wait out at exit. And
    WASAPI opens and starts a stream only on the thread that started PortAudio.
    """

    def __init__(self) -> None:
        self._jobs = queue.SimpleQueue[tuple[Callable[[], None], Future[None]]]()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, job: Callable[[], None]) -> Future[None]:
        self._jobs.put((job, outcome := Future[None]()))
        return outcome

    def run(self, job: Callable[[], None]) -> None:
        try:
            self.submit(job).result(_OPEN_SECONDS)
        except TimeoutError:
            raise LiveclfError("The sound system does not answer. Restart it.") from None

    def _work(self) -> None:
        while True:
            job, outcome = self._jobs.get()
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)


class Microphone:
    def __init__(self, device: str | None = None, channel: int = 1) -> None:
        self.channel = channel
        self._stream: Any = None
        self._abandoned = self._closed = False
        self._last_heard: float | None = None
        self._next_adc_time = 0.0
        self._resumed = False
        self._worker = _Worker()
        self._worker.run(lambda: self._connect(devices.find(device)))

    def _connect(self, device: devices.Device) -> None:
        if self.channel > device.channels:
            raise LiveclfError(
                f"{device.name} has {device.channels} channel(s). Give a lower --channel."
            )
        self._others = {(d.name, d.system) for d in devices.inputs() if d.number != device.number}
        sounddevice = devices.portaudio()
        refusal = None
        for rate, channels in device.formats(self.channel):
            try:
                stream = self._open(device, rate, channels)
            except sounddevice.PortAudioError as error:
                refusal = refusal or error
            else:
                self._device = device
                self.name = device.name
                self.rate = rate
                self._channels = channels
                self._ring = Ring(RING_SECONDS * rate, channels)
                self._clock = Clock(rate, self._ring)
                self._stream = stream
                return
        raise LiveclfError(
            f"Cannot open {device.name} ({refusal}). Close programs that use it, or give --device."
        )

    def _open(self, device: devices.Device, rate: int, channels: int) -> Any:
        return devices.portaudio().InputStream(
            device=device.number,
            samplerate=rate,
            channels=channels,
            dtype="int16",
            callback=self._callback,
            **device.buffering(rate),
        )

    def _callback(self, block: Pcm, frames: int, times: Any, status: Any) -> None:
        if self._abandoned:
            return
        now = time.perf_counter()  # Windows' monotonic clock ticks only every 16 ms
        seconds = frames / self.rate
        adc_time = times.inputBufferAdcTime  # 0 on some systems
        overflowed = False
        if self._last_heard is not None:
            if self._resumed:
                self._clock.lose_until(now - seconds)
            elif status.input_overflow and adc_time > self._next_adc_time > seconds:
                self._clock.lose(adc_time - self._next_adc_time)
            else:
                overflowed = status.input_overflow
        self._clock.add(block, now, overflowed)
        self._last_heard = now
        self._next_adc_time = adc_time + seconds
        self._resumed = False

    def now(self) -> float:
        """The present moment on the audio's clock, which runs on through a fault."""
        return self._clock.audio_time(time.perf_counter())

    def read(self, stop: threading.Event) -> Generator[Item]:
        self._health = Health(self.name, self.rate, self.channel)
        self._position = 0
        try:
            self._worker.run(self._stream.start)
        except devices.portaudio().PortAudioError as error:
            raise LiveclfError(
                f"Cannot start {self.name} ({error}). Close programs that use it."
            ) from None
        waiting_since = polled = time.perf_counter()
        repair = None
        stalled = False
        try:
            while not stop.wait(_POLL_SECONDS):
                before = self._position
                yield from self._drain()
                if stalled and self._position > before:
                    stalled = False
                    yield Alert(self._seconds(), "stalled-over", f"{self.name} is back.")
                now = time.perf_counter()
                # When the whole process was held up, the device is not at fault.
                if now - polled > _HELD_UP_SECONDS or (repair and not repair.done()):
                    waiting_since = now
                polled = now
                if now - max(waiting_since, self._last_heard or 0) > STALL_SECONDS:
                    self._abandoned = True
                    self._clock.flush()
                    yield from self._drain()
                    repair = self._worker.submit(self._reconnect)
                    waiting_since = now
                    if not stalled:
                        stalled = True
                        message = (
                            f"{self.name} has stopped sending audio. Check its cable; reconnecting."
                        )
                        yield Alert(self._seconds(), "stalled", message)
            self._abandoned = True
            self._clock.flush()
            if stalled and self._last_heard is not None:
                self._clock.lose_until(time.perf_counter())
            yield from self._drain()
        finally:
            self._abandoned = self._closed = True
            wait([self._worker.submit(lambda: self._stream.close())], _CLOSE_SECONDS)

    def _seconds(self) -> float:
        return round(self._position / self.rate, 3)

    def _drain(self) -> Iterator[Item]:
        for piece in self._ring.drain():
            start = self._seconds()
            if isinstance(piece, int):
                self._position += piece
                yield Gap(start, self._seconds())
                for done in range(0, piece, self.rate):
                    yield np.zeros(min(self.rate, piece - done), np.float32)
            else:
                self._position += len(piece)
                yield piece[:, self.channel - 1] / FULL_SCALE
                yield from self._health.check(piece, self._seconds())

    def _reconnect(self) -> None:
        """Only ever to the same device: another microphone would change the data unnoticed."""
        sounddevice = devices.portaudio()
        while not self._closed:
            self._stream.close()  # also one that failed to start, before a rescan frees it
            with contextlib.suppress(sounddevice.PortAudioError):
                devices.rescan()
                for device in filter(self._is_ours, devices.inputs()):
                    self._stream = self._open(device, self.rate, self._channels)
                    self._resumed = True
                    self._abandoned = self._closed
                    self._stream.start()
                    return
            time.sleep(_RETRY_SECONDS)

    def _is_ours(self, device: devices.Device) -> bool:
        """Not a second microphone of the same make, which was there from the start."""
        is_other = (device.name, device.system) in self._others
        return _identity(device) == _identity(self._device) and not is_other


def _identity(device: devices.Device) -> tuple[str, str]:
    return without_port(device.name), device.system
