"""Sound lies at the time that its container gives it, and what is lost or left out is said."""

import threading
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile as sf

from liveclf.audio.files import AudioFile
from liveclf.audio.folders import audio_files
from liveclf.events import Alert, Gap

RATE = 48000
SECONDS = 12
BEEP_AT = 10.0
CODECS = {
    "webm": "libopus",
    "mkv": "flac",
    "opus": "libopus",
    "mp4": "aac",
    "3gp": "aac",
    "m2ts": "ac3",
    "mpg": "mp2",
    "flv": "aac",
    "avi": "libmp3lame",
    "mp3": "libmp3lame",
    "aac": "aac",
}


def sound(level=0.5):
    """A beep in faint noise."""
    samples = np.random.default_rng(0).normal(0, 0.01 * level, SECONDS * RATE)
    samples[int(BEEP_AT * RATE) :][: RATE // 4] += level * np.sin(np.arange(RATE // 4) / 10)
    return samples.astype(np.float32)


def write(name, *tracks, move=lambda at: at, video=False, variable=False):
    """`move` gives each packet's time from its own, or None to drop it."""
    with av.open(name, "w") as out:
        if video:
            pictures = out.add_stream("mpeg2video", rate=25, width=32, height=32)
        codec = CODECS[name.rsplit(".")[-1]]
        streams = [out.add_stream(codec, rate=RATE, layout="mono") for _ in tracks or [0]]
        if video:
            for number in range(5):
                picture = av.VideoFrame(32, 32, "yuv420p")
                picture.pts = number
                out.mux(pictures.encode(picture))
            out.mux(pictures.encode())
        for stream, samples in zip(streams, tracks or [sound()], strict=True):
            if variable:
                stream.codec_context.qscale, stream.codec_context.global_quality = True, 500
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
            for packet in (*stream.encode(frame), *stream.encode()):
                at = 0 if packet.pts is None else move(float(packet.pts * packet.time_base))
                if at is not None:
                    packet.pts = packet.dts = round(at / packet.time_base)
                    out.mux(packet)
    return Path(name)


def read(path, channel=None):
    """When the beep starts, the gaps, and the warnings."""
    file = AudioFile(Path(path), channel)
    items = list(file.read(threading.Event()))
    samples = np.concatenate([item for item in items if isinstance(item, np.ndarray)])
    loud = np.flatnonzero(abs(samples[9 * file.rate :]) > 0.25)
    return (
        9 + loud[0] / file.rate if len(loud) else None,
        [(item.start, item.end) for item in items if isinstance(item, Gap)],
        " ".join(item.message for item in items if isinstance(item, Alert)),
    )


def near(seconds, within=0.03):
    return pytest.approx(seconds, abs=within)


@pytest.mark.parametrize("suffix", CODECS)
def test_a_whole_file_has_no_gap_and_no_warning(suffix):
    assert read(write(f"a.{suffix}")) == (near(BEEP_AT), [], "")


def test_a_bare_stream_that_outlasts_its_guessed_length_is_not_damaged():
    """The length is guessed from the first packets, and silence takes far fewer bytes."""
    path = write("a.aac", np.concatenate([sound(), np.zeros(SECONDS * RATE, np.float32)]))
    assert AudioFile(path).seconds < 1.5 * SECONDS
    assert read(path) == (near(BEEP_AT), [], "")


@pytest.mark.parametrize("suffix", ["webm", "mkv", "mp4", "m2ts", "flv"])
def test_a_dropout_stands_as_silence(suffix):
    beep, gaps, said = read(write(f"a.{suffix}", move=lambda at: None if 3 <= at < 8 else at))
    assert (beep, gaps) == (near(BEEP_AT), [near((3, 8), 0.11)])
    assert "later times stay true" in said


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "m2ts"])
def test_sound_that_starts_after_the_picture_keeps_the_pictures_times(suffix):
    beep, gaps, said = read(write(f"a.{suffix}", move=lambda at: at + 2, video=True))
    assert (beep, gaps) == (near(BEEP_AT + 2), [near((0, 2))])
    assert "after the file does" in said


def test_many_small_losses_never_add_up():
    lossy = write("a.webm", move=lambda at: None if 0.5 <= at % 1 < 0.52 else at)
    assert read(lossy)[0] == near(BEEP_AT, 0.031)


def test_a_recorder_whose_sound_runs_fast_is_held_to_its_timestamps():
    beep, _, said = read(write("a.webm", move=lambda at: at * 0.98))
    assert beep == near(BEEP_AT * 0.98, 0.04)
    assert "overlaps itself" in said


def test_an_impossible_jump_gives_no_hours_of_silence():
    beep, gaps, said = read(write("a.webm", move=lambda at: at + 90000 * (at > 5)))
    assert (beep, gaps) == (near(BEEP_AT), [])
    assert "timestamps jump at 5" in said


@pytest.mark.parametrize("is_zeros", [True, False], ids=["zeros", "noise"])
@pytest.mark.parametrize(
    ("suffix", "variable", "within", "promise"),
    [
        ("mp3", False, 0.03, "may be off"),
        ("mp3", True, 0.03, "may be off"),
        ("aac", False, 0.15, "may be off"),
        ("opus", False, 0.03, "stay true"),
        ("m2ts", False, 0.03, "stay true"),
    ],
)
def test_overwritten_bytes_cost_only_their_own_sound(suffix, variable, within, promise, is_zeros):
    path = write(f"a.{suffix}", variable=variable)
    whole_beep = read(path)[0]
    content = bytearray(path.read_bytes())
    size = len(content) // 6
    content[size : 2 * size] = bytes(size) if is_zeros else np.random.default_rng(0).bytes(size)
    path.write_bytes(content)
    beep, gaps, said = read(path)
    assert beep == near(whole_beep, within)
    assert 1.8 < sum(end - start for start, end in gaps) < 3.2
    assert promise in said


def test_a_tag_between_two_joined_mp3s_is_no_lost_sound():
    content = write("a.mp3").read_bytes()
    tag = b"ID3\3\0\0" + bytes([0, 4, 0, 0]) + b"x" * (4 << 14)
    Path("joined.mp3").write_bytes(content + tag + content)
    samples = sum(map(len, AudioFile(Path("joined.mp3")).samples()))
    assert samples / RATE == near(2 * SECONDS, 0.2)


def test_a_second_track_is_read_if_it_is_the_louder_or_is_asked_for():
    write("quiet-first.mkv", sound(0.01), sound())
    beep, _, said = read("quiet-first.mkv")
    assert beep == near(BEEP_AT)
    assert "channel 2 of 2, in audio track 2 of 2" in said
    assert read("quiet-first.mkv", channel=1) == (None, [], "")
    assert "audio track 1 of 2" in read(write("alike.mkv", sound(), sound()))[2]


def test_a_folder_gives_every_kind_of_media_and_names_what_else_might_be(capsys):
    wanted = ["a.3gp", "b.M2TS", "c.mka", "d/e.wav"]
    others = ["$RECYCLE.BIN/S-1/$R1.wav", "__MACOSX/a.wav", "@eaDir/a.mp4", "a.eaf", "a.ds2", "raw"]
    for name in wanted + others:
        Path("corpus", name).parent.mkdir(parents=True, exist_ok=True)
        Path("corpus", name).touch()
    assert list(audio_files(Path("corpus"))) == [Path("corpus", name) for name in wanted]
    assert "2 file(s) in corpus that are not named as audio or video: 1 .ds2, 1 with no suffix" in (
        capsys.readouterr().err
    )


def test_any_stretch_of_a_plain_file_is_read_without_the_rest():
    sf.write("a.flac", np.column_stack([0 * sound(), sound()]), RATE)
    file = AudioFile(Path("a.flac"))
    whole = np.concatenate(list(file.samples()))
    for first, end in ((0, 10), (480000, 490000), (len(whole) - 5, len(whole) + 5), (10**7, 10**8)):
        np.testing.assert_array_equal(file.between(first, end), whole[first:end])
