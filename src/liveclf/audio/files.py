"""Stream a file's sound: by libsndfile, or by FFmpeg for MP3, Ogg, m4a, video and broken WAVs."""

import contextlib
import math
import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING, NamedTuple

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

_CHANNEL_SAMPLE_SECONDS = 120  # from which the channel is chosen
_LOUDER = 4  # times the energy, or 6 dB, by which a channel must beat an earlier one
_PADDING_SECONDS = 0.2  # by which decoders may differ on a whole file's length
_UNKNOWN_LENGTH = 2**63 - 1  # as libsndfile gives it for a FLAC that was encoded into a pipe


def _stated_seconds(stream: av.AudioStream, by_libsndfile: float) -> float:
    """The length that the file itself states, or 0 where the libraries only estimate it."""
    kind = stream.container.format.name
    if kind == "caf" and stream.codec_context.name.startswith("pcm"):
        return stream.frames / stream.codec_context.rate
    # An MP3 has a start time only if it has a length header, which gives the encoder's delay.
    if kind == "ogg" or (kind == "mp3" and stream.start_time):
        return min(by_libsndfile, float((stream.duration or 0) * (stream.time_base or 0)))
    return 0.0


class _Track(NamedTuple):
    number: int
    rate: int
    channels: int
    stated: float = 0.0
    """The length that the file itself states, if it does."""


class _Damaged(Exception):
    """Decoding cannot go on."""


class AudioFile:
    """One channel of a file. Unless told, the first, or a much louder one.

    Channels are never mixed: two that are out of phase would cancel. Where a file has several
    audio tracks, the count of channels runs on from one to the next.
    """

    def __init__(self, path: Path, channel: int | None = None) -> None:
        self.path = path
        self.name = path.name
        self._notes: list[Alert] = []
        self.seconds: float | None = None
        self._tracks: list[_Track] = []
        self._probe()
        self._places = [(track, i) for track in self._tracks for i in range(track.channels)]
        if channel is not None and channel > len(self._places):
            raise LiveclfError(f"It has {len(self._places)} channel(s). Give a lower --channel.")
        self.channel = channel or self._choose_channel()
        self._track, self._column = self._places[self.channel - 1]
        self.rate = self._track.rate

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
                self._tracks = [_Track(0, sound.samplerate, sound.channels)]
                self.seconds = seconds
                self._decode = self._by_libsndfile
                return
        import av

        from liveclf.audio.containers import open_container

        self._decode = self._by_ffmpeg
        with (
            contextlib.suppress(av.FFmpegError),
            open_container(self.path, **self._ffmpeg_options) as container,
        ):
            self.seconds = container.duration / av.time_base if container.duration else None
            for number, stream in enumerate(container.streams.audio):
                if (codec := stream.codec_context) and codec.rate and codec.channels:
                    stated = _stated_seconds(stream, seconds)
                    self._tracks.append(_Track(number, codec.rate, codec.channels, stated))
                else:
                    message = f"Its audio track {number + 1} cannot be decoded, and is left out."
                    self._notes.append(Alert(0.0, "damaged", message))
        if not self._tracks:
            raise LiveclfError(
                "It holds no audio that can be decoded. Export it again as WAV or FLAC."
            )

    def _open(self) -> soundfile.SoundFile:
        # By descriptor, so that neither the name's encoding nor its suffix matters.
        return soundfile.SoundFile(os.open(self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0)))

    @property
    def _ffmpeg_options(self) -> dict[str, str]:
        return {"ignore_length": str(int(self._outgrown))}

    def _by_libsndfile(self, track: _Track) -> Iterator[Item]:
        size = BLOCK * track.rate // RATE
        try:
            with self._open() as sound:
                for start in range(0, sound.frames, size):
                    block = np.zeros((size, track.channels), np.float32)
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

    def _by_ffmpeg(self, track: _Track) -> Iterator[Item]:
        """In the pipeline's blocks, since a packet holds only some 20 ms."""
        import av

        from liveclf.audio.containers import Track

        size = BLOCK * track.rate // RATE
        held: list[Floats] = []
        count = 0  # of the frames held
        failure = None
        try:
            sound = Track(self.path, self._ffmpeg_options, track.number, track.rate, track.stated)
            for piece in sound.read():
                if not isinstance(piece, np.ndarray):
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

    def _choose_channel(self) -> int:
        if (count := len(self._places)) == 1:
            return 1
        levels = np.concatenate([self._power(track) for track in self._tracks])
        channel = int(np.argmax(levels >= levels.max() / _LOUDER)) + 1
        which = f"channel {channel} of {count}"
        if len(self._tracks) > 1:
            number = self._tracks.index(self._places[channel - 1][0]) + 1
            which += f", in audio track {number} of {len(self._tracks)}"
        message = f"Using {which}; --channel picks another."
        self._notes.append(Alert(0.0, "channel-chosen", message))
        return channel

    def _power(self, track: _Track) -> Floats:
        """Of each of its channels."""
        energy = np.zeros(track.channels)
        frames = 0
        with contextlib.suppress(_Damaged):
            for block in (item for item in self._decode(track) if isinstance(item, np.ndarray)):
                energy += block.var(axis=0) * len(block)
                if energy.any():  # silence at the start says nothing
                    frames += len(block)
                if frames > _CHANNEL_SAMPLE_SECONDS * track.rate:
                    break
        return energy / max(1, frames)

    def read(self, stop: Flag) -> Generator[Item]:
        yield from self._notes
        frames = 0
        cut_off = False
        try:
            for item in self._decode(self._track):
                if stop.is_set():
                    return
                if isinstance(item, np.ndarray):
                    frames += len(item)
                    yield item[:, self._column]
                else:
                    yield item
        except _Damaged:
            cut_off = True
        if not frames:
            raise LiveclfError("It holds no audio that can be decoded. Copy or export it again.")
        seconds = round(frames / self.rate, 3)
        if cut_off:
            message = f"It is damaged after {seconds} s; the rest was not read."
            yield Alert(seconds, "damaged", message)
        elif seconds < self._track.stated - _PADDING_SECONDS:
            message = (
                f"It holds {seconds} s of its {self._track.stated:.3f} s. Unless the missing part "
                "was its end, later times are too early."
            )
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
            return np.asarray(block[:, self._column])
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
