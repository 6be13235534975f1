"""Decode one track with FFmpeg, and put each sound at its own time.

What is missing stands as silence, so that later times match the video's and the clock's.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from liveclf.events import Alert, Gap
from liveclf.units import Floats

_UNTIMED = ("mp3", "aac", "ac3", "eac3", "dts")
"""Bare streams. FFmpeg makes their timestamps up by counting, so these never show a hole."""
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_JITTER_SECONDS = 0.03  # by which timestamps may be off without anything being lost
_VORBIS_JITTER_SECONDS = 0.15  # its timestamps can be a whole block out
_LEAD_SECONDS = 0.25  # a codec's delay, which is not worth a warning
_LONGEST_OVERLAP_SECONDS = 1.0  # a step further back is a clock that starts again
_LONGEST_HOLE_SECONDS = 3600.0  # a step further on, or past the file's end, is a wrong timestamp
_STEADY_BYTES = 4  # by which packets differ at a constant bit rate
_PLAUSIBLE = 3  # times by which a hole's bit rate may differ from that of the rest


def open_container(path: Path, **options: str) -> av.container.InputContainer:
    # A playlist could otherwise send FFmpeg to the network.
    return av.open(f"file:{path}", options={"protocol_whitelist": "file", **options})


@dataclass(frozen=True)
class _Piece:
    """What one packet gave."""

    samples: Floats
    """Frames by channels."""
    at: float | None
    """Its timestamp, in seconds from the start of the whole file."""
    size: int
    """In bytes."""
    lost_bytes: int
    """Between the last piece and this one."""
    lost_seconds: float
    """What the packets between them that could not be decoded said they held."""


class Track:
    def __init__(
        self, path: Path, options: dict[str, str], number: int, rate: int, stated: float
    ) -> None:
        """`number` counts audio tracks from 0. `stated` is the length that a header gives, or 0."""
        self._path = path
        self._number = number
        self._rate = rate
        self._stated = stated
        with open_container(path, **options) as container:
            codec = container.streams.audio[number].codec_context
            self._channels = codec.channels
            self._kind = container.format.name
            self._jitter = _VORBIS_JITTER_SECONDS if codec.name == "vorbis" else _JITTER_SECONDS
            self._seconds = np.inf
            if container.duration and self._kind not in _UNTIMED:  # theirs is only a guess
                self._seconds = container.duration / av.time_base
        # The parser would number the bytes of bare AAC as though none had been passed over.
        self._options = options | {"fflags": "+noparse"} if self._kind == "aac" else options

    def _is_tag(self, position: int) -> bool:
        """One stands between two files that were joined, and holds no time."""
        with self._path.open("rb") as file:
            file.seek(position)
            return file.read(max(map(len, _TAGS))).startswith(_TAGS)

    def _pieces(self) -> Iterator[_Piece]:
        """Raises if the last packets cannot be decoded."""
        to_floats = av.AudioResampler("flt", rate=self._rate)
        failure = None
        lost_seconds = 0.0
        good_until = None  # the byte after the last packet that was decoded
        with open_container(self._path, **self._options) as container:
            origin = (container.start_time or 0) / av.time_base
            for packet in container.demux(container.streams.audio[self._number]):
                try:
                    frames = packet.decode()
                except av.FFmpegError as error:
                    lost_seconds += float((packet.duration or 0) * packet.time_base)
                    failure = error
                    continue
                if not frames:
                    continue
                # The MP3 decoder passes over zeros at a packet's start without a word.
                size = len(bytes(packet).lstrip(b"\0")) if self._kind == "mp3" else packet.size
                lost_bytes = 0
                if self._kind in _UNTIMED and packet.size and packet.pos is not None:
                    first = packet.pos + packet.size - size
                    if good_until and first > good_until and not self._is_tag(good_until):
                        lost_bytes = first - good_until
                    good_until = first + size
                at = None if frames[0].time is None else frames[0].time - origin
                parts = [part.to_ndarray() for f in frames for part in to_floats.resample(f)]
                if parts:
                    samples = np.hstack(parts, dtype=np.float32).reshape(-1, self._channels)
                    yield _Piece(samples, at, size, lost_bytes, lost_seconds)
                    failure = None
                    lost_seconds = 0.0
        if failure:
            raise failure

    def read(self) -> Iterator[Floats | Gap | Alert]:
        """Frames by channels, and news of what is not as it should be. Each kind is told once."""
        told = set()
        done = 0  # frames
        shift = 0.0  # seconds that are added to the timestamps, after they have jumped
        for piece in self._pieces():
            now = done / self._rate
            ahead = self._ahead(piece, now - shift)
            samples = piece.samples
            news = None
            left = max(0.0, self._seconds + 1 - now + shift)
            is_too_far = ahead > min(_LONGEST_HOLE_SECONDS, left)
            if is_too_far or ahead < -_LONGEST_OVERLAP_SECONDS or (ahead < 0 and self._is_ogg):
                shift -= ahead
                if not (self._is_ogg and ahead < 0):  # each of an Ogg's streams starts at 0
                    news = "Its timestamps jump at {} s; later times go on counting from there."
            elif ahead < 0:
                samples = samples[round(-ahead * self._rate) :]
                news = "Its sound overlaps itself from {} s on; the surplus is left out."
            elif ahead > 0:
                count = round(ahead * self._rate)
                if done or ahead > _LEAD_SECONDS or piece.lost_seconds:
                    news = self._loss(is_at_start=not (done or piece.lost_seconds), until=ahead)
                    yield Gap(round(now, 3), round(now + ahead, 3))
                for first in range(0, count, self._rate):
                    yield np.zeros((min(self._rate, count - first), self._channels), np.float32)
                done += count
            if news and news not in told:
                told.add(news)
                yield Alert(round(now, 3), "damaged", news.format(round(now, 3)))
            done += len(samples)
            yield samples

    @property
    def _is_ogg(self) -> bool:
        return self._kind == "ogg"

    def _ahead(self, piece: _Piece, due: float) -> float:
        """By how many seconds that piece belongs later than `due`, where the last one ended."""
        if self._kind in _UNTIMED:
            # Less than half a packet is padding.
            is_hole = piece.lost_bytes > piece.size / 2
            return piece.lost_bytes * self._seconds_a_byte if is_hole else piece.lost_seconds
        if piece.at is None:
            return piece.lost_seconds
        ahead = piece.at - due
        return ahead if abs(ahead) > self._jitter or (piece.lost_seconds and ahead > 0) else 0.0

    def _loss(self, is_at_start: bool, until: float) -> str:
        if is_at_start:
            return f"Its sound starts {until:.3f} s after the file does; silence stands before it."
        if self._kind in _UNTIMED:
            return (
                "It is damaged from {} s on. Lost parts stand as silence, but it has no "
                "timestamps, so their lengths are estimates and later times may be off."
            )
        return "Sound is missing from {} s on. It stands as silence, so later times stay true."

    @functools.cached_property
    def _seconds_a_byte(self) -> float:
        """In the holes of a bare stream. This decodes it once more, so only damage calls for it."""
        sizes = []
        frames = lost_bytes = 0
        try:
            for piece in self._pieces():
                sizes.append(piece.size)
                frames += len(piece.samples)
                lost_bytes += piece.lost_bytes
        except av.FFmpegError:  # `read` comes to that too
            pass
        usual = frames / self._rate / sum(sizes)
        # A bit rate that varies says little of a hole's. The header says what all of them held.
        by_header = (self._stated - frames / self._rate) / lost_bytes
        low, high = np.percentile(sizes, [1, 99])
        is_plausible = usual / _PLAUSIBLE < by_header < usual * _PLAUSIBLE
        return by_header if high - low > _STEADY_BYTES and is_plausible else usual
