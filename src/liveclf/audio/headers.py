"""Compare a file's size with what its header says. The decoders pass over a difference."""

import contextlib
import os
import struct
from typing import BinaryIO

_TRAILER_BYTES = 4096  # more than padding or a short tag
_CHUNKS = {  # where the first chunk starts, each chunk's header, and the multiple it is padded to
    b"RIFF": (12, "<4sI", 2),  # WAV
    b"RIFX": (12, ">4sI", 2),  # big-endian WAV
    b"FORM": (12, ">4sI", 2),  # AIFF
    b"caff": (8, ">4sq", 1),
}
_SOUND_CHUNKS = (b"data", b"SSND")
_AU_FIELDS = {b".snd": ">4xIi", b"dns.": "<4xIi"}  # the sound's start and length; -1 if unknown
_OGG_HEADER_BYTES = 27  # the last one counts the page's segments, whose sizes follow
_LONGEST_OGG_PAGE = _OGG_HEADER_BYTES + 255 + 255 * 255


def outgrew_header(file: BinaryIO) -> bool:
    """A recorder that crashed leaves a WAV with more sound than its header counts."""
    header = _read(file, 0, 12)
    if not (header.startswith(b"RIFF") and header.endswith(b"WAVE")):
        return False
    rest = _read(file, 8 + int.from_bytes(header[4:8], "little"), _TRAILER_BYTES)
    return len(rest) == _TRAILER_BYTES and not rest.startswith(b"ID3")


def misstates_length(file: BinaryIO) -> bool:
    """As when the file was cut short. Formats that are not here show that as they are decoded."""
    size = file.seek(0, os.SEEK_END)
    kind = _read(file, 0, 4)
    with contextlib.suppress(struct.error):  # no such header after all
        if kind in _CHUNKS:
            return size < _end_of_sound(file, *_CHUNKS[kind])
        if kind == b"RF64":  # it does not count its first 8 bytes
            return size != 8 + _sum_of_fields(file, "<20xQ")
        if kind == b"riff":  # Wave64
            return size != _sum_of_fields(file, "<16xQ")
        if kind in _AU_FIELDS:
            return size < _sum_of_fields(file, _AU_FIELDS[kind])
    return kind == b"OggS" and _ends_inside_page(_read(file, max(0, size - _LONGEST_OGG_PAGE), -1))


def _sum_of_fields(file: BinaryIO, layout: str) -> int:
    fields: tuple[int, ...] = struct.unpack(layout, _read(file, 0, struct.calcsize(layout)))
    return sum(fields)


def _read(file: BinaryIO, at: int, count: int) -> bytes:
    file.seek(at)
    return file.read(count)


def _end_of_sound(file: BinaryIO, at: int, layout: str, padding: int) -> int:
    header = struct.Struct(layout)
    size = file.seek(0, os.SEEK_END)
    while at < size:
        name, length = header.unpack(_read(file, at, header.size))
        at += header.size + max(0, length)  # a CAF that was written into a pipe says -1
        if name in _SOUND_CHUNKS:
            return at
        at += at % padding
    return 0


def _ends_inside_page(tail: bytes) -> bool:
    """An Ogg may end after any page, as a saved live stream does, and a tag may follow it."""
    if b"OggS" not in tail:
        return False
    page = tail[tail.rindex(b"OggS") :]
    if len(page) < _OGG_HEADER_BYTES:
        return True
    body = _OGG_HEADER_BYTES + page[_OGG_HEADER_BYTES - 1]
    return len(page) < body + sum(page[_OGG_HEADER_BYTES:body])
