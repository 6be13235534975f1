"""Stream a file's sound: by libsndfile, or by FFmpeg for MP3, Ogg, m4a, video and broken WAVs."""

import contextlib
import math
import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING

import numpy as np
import soundfile

from liveclf.audio.headers import misstates_length, outgrew_header
from liveclf.audio.resample import Resampler, as_floats
from liveclf.audio.source import Item
from liveclf.errors import LiveclfError
from liveclf.events import Alert
from liveclf.units import BLOCK, RATE, Floats

if TYPE_CHECKING:
    import av

SUFFIXES = frozenset(
    ".wav .wave .w64 .rf64 .flac .aif .aiff .aifc .au .caf .ogg .oga .opus .mp3 .m4a .aac .wma "
    ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .mts .wmv".split()
)
_CHANNEL_SAMPLE_SECONDS = 120  # from which the channel is chosen
_LOUDER = 4  # times the energy, or 6 dB, by which a channel must beat an earlier one
_PADDING_SECONDS = 0.2  # by which decoders may differ on a whole file's length
_UNKNOWN_LENGTH = 2**63 - 1  # as libsndfile gives it for a FLAC that was encoded into a pipe


def audio_files(folder: Path, out: Path | None = None) -> Iterator[Path]:
    """Every one under the folder, except under `out`."""

    def refuse(error: OSError) -> None:
        raise error

    skipped = out.resolve() if out else None
    for parent, folders, files in os.walk(folder, onerror=refuse):
        # Hidden files include the ._ copies that macOS leaves on other disks.
        folders[:] = sorted(
            f for f in folders if f[0] != "." and Path(parent, f).resolve() != skipped
        )
        yield from (
            Path(parent, f)
            for f in sorted(files)
            if f[0] != "." and Path(f).suffix.lower() in SUFFIXES
        )


def _stated_seconds(stream: "av.AudioStream", by_libsndfile: float) -> float:
    """The length that the file itself states, or 0 where the libraries only estimate it."""
    kind = stream.container.format.name
    if kind == "caf" and stream.codec_context.name.startswith("pcm"):
        return stream.frames / stream.codec_context.rate
    # An MP3 has a start time only if it has a length header, which gives the encoder's delay.
    if kind == "ogg" or (kind == "mp3" and stream.start_time):
        return min(by_libsndfile, float((stream.duration or 0) * (stream.time_base or 0)))
    return 0.0


class _Damaged(Exception):
    """Decoding cannot go on."""


class AudioFile:
    """One channel of a file. Unless told, the first, or a much louder one.

    Channels are never mixed: two that are out of phase would cancel.
    """

    def __init__(self, path: Path, channel: int | None = None) -> None:
        self.path = path
        self.name = path.name
        self._notes: list[Alert] = []
        self.seconds: float | None = None
        self._stated = 0.0
        self._probe()
        if channel is not None and channel > self._channels:
            raise LiveclfError(f"It has {self._channels} channel(s). Give a lower --channel.")
        self.channel = channel or self._choose_channel()

    def _probe(self) -> None:
        try:
            with self.path.open("rb") as file:
                if not file.peek(1):
                    raise LiveclfError("It is empty (0 bytes). Copy or record it again.")
                self._outgrown = outgrew_header(file)
                misstated = misstates_length(file)
        except OSError as error:
            raise LiveclfError(f"{error.strerror}. Check the path.") from None
        seconds = 0.0
        with contextlib.suppress(soundfile.SoundFileError), self._open() as sound:
            seconds = sound.frames / sound.samplerate
            uncounted = self._outgrown or not sound.frames
            if uncounted or misstated:
                message = "It was cut short, or its header is wrong; reading what is there."
                self._notes.append(Alert(0.0, "damaged", message))
            # libsndfile stops without a word at an MP3's guessed length, or an Ogg's first stream.
            stops_early = sound.subtype.startswith("MPEG") or sound.format == "OGG"
            if not (uncounted or stops_early or sound.frames == _UNKNOWN_LENGTH):
                self.rate = sound.samplerate
                self._channels = sound.channels
                self.seconds = seconds
                self._decode = self._by_libsndfile
                return
        import av

        self.rate = 0
        self._decode = self._by_ffmpeg
        with contextlib.suppress(av.FFmpegError, IndexError), self._open_container() as container:
            stream = container.streams.audio[0]
            if (codec := stream.codec_context) and codec.rate:
                self.rate = codec.rate
                self._channels = codec.channels
                self.seconds = container.duration / av.time_base if container.duration else None
                self._stated = _stated_seconds(stream, seconds)
        if not self.rate:
            raise LiveclfError(
                "It holds no audio that can be decoded. Export it again as WAV or FLAC."
            )

    def _open(self) -> soundfile.SoundFile:
        # By descriptor, so that neither the name's encoding nor its suffix matters.
        return soundfile.SoundFile(os.open(self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0)))

    def _open_container(self) -> "av.container.InputContainer":
        import av

        # A playlist could otherwise send FFmpeg to the network.
        options = {"protocol_whitelist": "file", "ignore_length": str(int(self._outgrown))}
        return av.open(f"file:{self.path}", options=options)

    def _by_libsndfile(self) -> Iterator[Floats | Alert]:
        size = BLOCK * self.rate // RATE
        try:
            with self._open() as sound:
                for start in range(0, sound.frames, size):
                    block = np.zeros((size, self._channels), np.float32)
                    try:
                        block = sound.read(out=block)
                    except soundfile.SoundFileError:
                        if sound.tell() > start:  # the sound before the damage
                            yield block[: sound.tell() - start]
                        raise
                    if not len(block):
                        return
                    yield block
        except soundfile.SoundFileError as error:
            raise _Damaged from error

    def _by_ffmpeg(self) -> Iterator[Floats | Alert]:
        """In the pipeline's blocks, since a packet holds only some 20 ms."""
        import av

        size = BLOCK * self.rate // RATE
        held: list[Floats] = []
        count = 0  # of the frames held
        failure = None
        try:
            for piece in self._packets():
                if isinstance(piece, Alert):
                    yield piece
                    continue
                held.append(piece)
                count += len(piece)
                while count >= size:
                    joined = np.concatenate(held)
                    yield joined[:size]
                    held = [joined[size:]]
                    count -= size
        except (av.FFmpegError, ValueError) as error:
            failure = error
        if count:
            yield np.concatenate(held)
        if failure:
            raise _Damaged from failure

    def _packets(self) -> Iterator[Floats | Alert]:
        """One that cannot be decoded stands as silence, so that later times stay true."""
        import av

        to_floats = av.AudioResampler("flt", rate=self.rate)
        done = lost = 0  # frames
        failure = None
        warned = False
        with self._open_container() as container:
            for packet in container.demux(container.streams.audio[0]):
                try:
                    frames = packet.decode()
                except av.FFmpegError as error:
                    lost += round((packet.duration or 0) * packet.time_base * self.rate)
                    failure = error
                    continue
                if frames and failure:
                    if not warned:
                        at = round(done / self.rate, 3)
                        message = f"It is damaged from {at} s on; lost parts stand as silence."
                        yield Alert(at, "damaged", message)
                    yield np.zeros((lost, self._channels), np.float32)
                    lost = 0
                    failure = None
                    warned = True
                for frame in frames:
                    for piece in to_floats.resample(frame):
                        done += piece.samples
                        yield np.asarray(piece.to_ndarray(), np.float32).reshape(-1, self._channels)
        if failure:
            raise failure

    def _choose_channel(self) -> int:
        if self._channels == 1:
            return 1
        energy = np.zeros(self._channels)
        frames = 0
        with contextlib.suppress(_Damaged):
            for block in (item for item in self._decode() if not isinstance(item, Alert)):
                energy += block.var(axis=0) * len(block)
                if energy.any():  # silence at the start says nothing
                    frames += len(block)
                if frames > _CHANNEL_SAMPLE_SECONDS * self.rate:
                    break
        channel = int(np.argmax(energy >= energy.max() / _LOUDER)) + 1
        message = f"Using channel {channel} of {self._channels}; --channel picks another."
        self._notes.append(Alert(0.0, "channel-chosen", message))
        return channel

    def read(self, stop: Flag) -> Generator[Item, None, None]:
        yield from self._notes
        frames = 0
        cut_off = False
        try:
            for item in self._decode():
                if stop.is_set():
                    return
                if isinstance(item, Alert):
                    yield item
                else:
                    frames += len(item)
                    yield item[:, self.channel - 1]
        except _Damaged:
            cut_off = True
        if not frames:
            raise LiveclfError("It holds no audio that can be decoded. Copy or export it again.")
        seconds = round(frames / self.rate, 3)
        if cut_off:
            message = f"It is damaged after {seconds} s; the rest was not read."
            yield Alert(seconds, "damaged", message)
        elif seconds < self._stated - _PADDING_SECONDS:
            message = f"It holds {seconds} s of its {self._stated:.3f} s; the rest is missing."
            yield Alert(seconds, "damaged", message)

    def samples(self, warn: Callable[[Alert], None] | None = None) -> Iterator[Floats]:
        for item in self.read(Flag()):
            if isinstance(item, np.ndarray):
                yield item
            elif warn and isinstance(item, Alert):
                warn(item)

    @property
    def can_seek(self) -> bool:
        """Whether `between` works. Any other file must be decoded from its start."""
        return self._decode == self._by_libsndfile

    def between(self, first: int, end: int) -> Floats:
        """Those frames, as far as the file has them."""
        with contextlib.suppress(soundfile.SoundFileError), self._open() as sound:
            sound.seek(min(first, sound.frames))
            block = sound.read(max(0, end - first), "float32", always_2d=True)
            return np.asarray(block[:, self.channel - 1])
        return np.empty(0, np.float32)

    def whole(
        self, max_seconds: float = math.inf, warn: Callable[[Alert], None] | None = None
    ) -> Floats:
        """All of a short file, at the pipeline's rate."""
        resampler = Resampler(self.rate)
        blocks = []
        frames = 0
        for block in self.samples(warn):
            frames += len(block)
            if frames > max_seconds * self.rate:
                raise LiveclfError(f"It lasts over {max_seconds} s. Split it into shorter files.")
            blocks.append(resampler.feed(as_floats(block)))
        return np.concatenate([*blocks, resampler.feed(np.empty(0, np.float32), last=True)])
