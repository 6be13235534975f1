import json
import os
import shutil
import signal
import struct
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import (
    LIVECLF,
    RATE,
    assert_close,
    error_of,
    of_type,
    read_jsonl,
    read_table,
    run,
    run_json,
    speech,
    wait_until,
    words_in,
    write_speech,
)

from liveclf.audio.files import AudioFile

WORDS = ("--words", "ball,cup")
SPEECH = speech("ball", "cup")


def by_file(*paths):
    events = {}
    for event in run_json("replay", *paths, *WORDS):
        events.setdefault(Path(event["file"]).name, []).append(event)
    return events


def encode(path, container, with_video=False):
    with av.open(str(path), "w", container) as out:
        if with_video:
            video = out.add_stream("mpeg4", rate=1, width=32, height=32)
        sound = out.add_stream("aac", rate=44100, layout="stereo")
        if with_video:
            out.mux([*video.encode(av.VideoFrame(32, 32, "yuv420p")), *video.encode()])
        frame = av.AudioFrame.from_ndarray(
            np.tile(soxr.resample(SPEECH, RATE, 44100), (2, 1)), "fltp", "stereo"
        )
        frame.rate = 44100
        out.mux([*sound.encode(frame), *sound.encode()])


def test_the_demo_prints_its_table_without_a_terminal():
    done = run("demo")
    assert "synthetic" in done.stderr
    rows = [line.split() for line in done.stdout.splitlines()[1:] if "(utterance)" not in line]
    assert {row[2] for row in rows} == {"ball", "cup", "blicket", "baby", "window"}
    assert [row[2] for row in rows if "wrong" in row] == ["window"]
    assert "child" not in {row[4] for row in rows}


def test_the_demo_shows_both_registers():
    """Its second, third and sixth sentences are said in a sing-song voice."""
    utterances = of_type(run_json("demo"), "utterance")
    plain = [utterances[i]["register"] for i in (0, 3, 4, 6)]
    sing_song = [utterances[i]["register"] for i in (1, 2, 5)]
    assert set(plain) == {"adult"}
    assert "infant" in sing_song


def test_sample_formats_give_the_same_events():
    exact = np.round(SPEECH * 32768) / 32768
    for name, kind, subtype in (
        ("16", "WAV", "PCM_16"),
        ("24", "WAVEX", "PCM_24"),
        ("float", "WAV", "FLOAT"),
    ):
        sf.write(f"{name}.wav", exact, RATE, subtype, format=kind)
    events = by_file(".")
    assert words_in(events["16.wav"]) == ["ball", "cup"]
    assert_close(events["24.wav"], events["16.wav"])
    assert_close(events["float.wav"], events["16.wav"])


def test_every_promised_format_is_read():
    for name in ("a.flac", "a.aiff", "a.ogg", "a.mp3"):
        sf.write(name, SPEECH, RATE)
    sf.write("telephone.wav", soxr.resample(SPEECH, RATE, 8000), 8000, "ULAW")
    sf.write("studio.wav", soxr.resample(SPEECH, RATE, 96000), 96000, "PCM_32")
    encode("a.m4a", "ipod")
    encode("video.mp4", "mp4", with_video=True)
    shutil.copy("a.m4a", "renamed.wav")
    events = by_file(".")
    assert len(events) == 9
    assert {name: words_in(its) for name, its in events.items()} == {
        name: ["ball", "cup"] for name in events
    }


def test_stereo_is_never_mixed_and_the_channel_is_named():
    sf.write("opposed.wav", np.column_stack([SPEECH, -SPEECH]), RATE)
    sf.write("right.wav", np.column_stack([0 * SPEECH, SPEECH]), RATE)
    events = by_file(".")
    for name, channel in (("opposed.wav", 1), ("right.wav", 2)):
        assert words_in(events[name]) == ["ball", "cup"]
        assert f"channel {channel} of 2" in events[name][0]["message"]
    assert run_json("replay", "right.wav", *WORDS, "--channel", 1) == []


def test_a_broken_wav_is_replayed_with_a_warning():
    whole = write_speech("whole.wav", "ball", "cup").read_bytes()
    Path("zero.wav").write_bytes(whole[:40] + bytes(4) + whole[44:])
    Path("short.wav").write_bytes(whole[: 44 + int(4.6 * RATE) + 1])
    events = by_file(".")
    assert (words_in(events["zero.wav"]), words_in(events["short.wav"])) == (
        ["ball", "cup"],
        ["ball"],
    )
    assert [
        len(of_type(events[name], "warning")) for name in ("whole.wav", "zero.wav", "short.wav")
    ] == [0, 1, 1]


def decoded(name):
    """Seconds of sound, when it is last loud, and the warnings."""
    file, alerts = AudioFile(Path(name), 1), []
    samples = np.concatenate(list(file.samples(alerts.append)))
    last = np.flatnonzero(abs(samples) > 0.1)[-1]
    return len(samples) / file.rate, last / file.rate, [alert.code for alert in alerts]


LAST_LOUD = pytest.approx(np.flatnonzero(abs(SPEECH) > 0.1)[-1] / RATE, abs=0.03)


def test_a_file_that_does_not_know_its_length_is_read_to_the_end():
    with av.open("variable.mp3", "w", options={"write_xing": "0"}) as out:
        sound = out.add_stream("libmp3lame", rate=44100, layout="mono")
        sound.codec_context.qscale, sound.codec_context.global_quality = True, 500
        frame = av.AudioFrame.from_ndarray(soxr.resample(SPEECH, RATE, 44100)[None], "fltp", "mono")
        frame.rate = 44100
        out.mux([*sound.encode(frame), *sound.encode()])
    assert decoded("variable.mp3")[::2] == (pytest.approx(5, abs=0.06), [])
    sf.write("a.mp3", SPEECH, RATE)
    Path("joined.mp3").write_bytes(Path("a.mp3").read_bytes() * 2)
    assert decoded("joined.mp3")[::2] == (pytest.approx(10, abs=0.15), [])
    sf.write("piped.caf", SPEECH, RATE)
    header, sound = Path("piped.caf").read_bytes().split(b"data", 1)
    Path("piped.caf").write_bytes(header + b"data" + b"\xff" * 8 + sound[8:])
    assert decoded("piped.caf") == (5, LAST_LOUD, [])
    sf.write("piped.flac", SPEECH, RATE)
    flac = Path("piped.flac").read_bytes()
    Path("piped.flac").write_bytes(flac[:22] + bytes(4) + flac[26:])
    assert decoded("piped.flac") == (5, LAST_LOUD, [])


def test_a_wav_is_read_past_a_stale_header_but_not_into_a_tag():
    whole = write_speech("whole.wav", "ball", "cup").read_bytes()
    sf.write("first.wav", SPEECH[:RATE], RATE)
    Path("stale.wav").write_bytes(Path("first.wav").read_bytes()[:44] + whole[44:])
    Path("tagged.wav").write_bytes(whole + b"ID3" + b"cover" * 2000)
    assert decoded("stale.wav") == (5, LAST_LOUD, ["damaged"])
    assert decoded("tagged.wav") == (5, LAST_LOUD, [])


@pytest.mark.parametrize("suffix", ["flac", "rf64", "w64", "au", "aiff", "caf", "mp3", "ogg"])
def test_a_file_that_was_cut_short_gives_what_it_has(suffix):
    sf.write(name := f"a.{suffix}", SPEECH, RATE)
    assert decoded(name) == (5, LAST_LOUD, [])
    os.truncate(name, os.path.getsize(name) * 6 // 10)
    seconds, _, warnings = decoded(name)
    assert 1.9 < seconds < 3.3
    assert warnings == ["damaged"]


@pytest.mark.parametrize("suffix", ["wav", "aiff"])
def test_a_cut_is_noticed_behind_long_tags(suffix):
    with sf.SoundFile(name := f"a.{suffix}", "w", RATE, 1) as file:
        file.title = file.artist = file.comment = "long " * 201
        file.write(SPEECH)
    assert decoded(name) == (5, LAST_LOUD, [])
    os.truncate(name, os.path.getsize(name) - 100)
    assert decoded(name)[2] == ["damaged"]


def ogg(subtype="VORBIS", rate=RATE):
    sf.write("part.ogg", soxr.resample(SPEECH, RATE, rate), rate, subtype)
    return Path("part.ogg").read_bytes()


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_a_chained_ogg_is_read_whole(subtype):
    first = ogg(subtype)
    for second in (first, ogg(subtype)):  # with the same serial number, and with another
        Path("a.ogg").write_bytes(first + second)
        seconds, last_loud, warnings = decoded("a.ogg")
        assert (seconds, warnings) == (pytest.approx(10, abs=0.05), [])
        assert last_loud - (seconds - 5) == LAST_LOUD


def test_a_chained_ogg_that_changes_its_rate_is_never_cut_off_silently():
    Path("a.ogg").write_bytes(ogg() + ogg(rate=44100))
    seconds, _, warnings = decoded("a.ogg")
    assert warnings == ["damaged"] * (seconds < 9.9)


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_an_ogg_is_damaged_only_if_a_page_is(subtype):
    whole = ogg(subtype)
    middle = len(whole) // 2
    for content, warnings in (
        (whole[:middle], ["damaged"]),
        (whole[:-20], ["damaged"]),
        (whole[:middle] + bytes(50) + whole[middle + 50 :], ["damaged"]),
        (whole[: whole.rindex(b"OggS")], []),  # as a live stream is saved
        (whole + b"TAG" + bytes(125), []),
    ):
        Path("a.ogg").write_bytes(content)
        assert decoded("a.ogg")[2] == warnings


def test_a_bad_packet_costs_neither_the_rest_nor_its_times():
    encode("a.m4a", "ipod")
    seconds, last_loud, _ = decoded("a.m4a")
    with av.open("a.m4a") as container:
        bad = [(packet.pos, packet.size) for packet in container.demux()][80:85]
    with open("a.m4a", "r+b") as file:
        for at, size in bad:
            file.seek(at)
            file.write(bytes(size))
    assert decoded("a.m4a") == (seconds, pytest.approx(last_loud, abs=0.002), ["damaged"])


def test_tags_that_are_not_utf_8_do_not_matter():
    with av.open("a.mka", "w", "matroska") as out:
        sound = out.add_stream("flac", rate=RATE, layout="mono")
        out.metadata["title"] = sound.metadata["title"] = "cafe au lait"
        frame = av.AudioFrame.from_ndarray(SPEECH[None], "fltp", "mono")
        frame.rate, frame.pts = RATE, 0
        out.mux([*sound.encode(frame), *sound.encode()])
    whole = Path("a.mka").read_bytes()
    assert whole.count(b"cafe au") == 2
    Path("a.mka").write_bytes(whole.replace(b"cafe au", b"caf\xe9 au"))
    assert decoded("a.mka") == (5, LAST_LOUD, [])


UNKNOWN_CODEC = struct.pack(
    "<4sI8sIHHIIHH4sI", b"RIFF", 436, b"WAVEfmt ", 16, 0x7777, 1, RATE, RATE, 1, 8, b"data", 400
) + bytes(400)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "0 bytes"),
        pytest.param(b"not audio" * 99, "no audio", id="text"),
        pytest.param(UNKNOWN_CODEC, "no audio", id="unknown codec"),
    ],
)
def test_an_unreadable_file_gets_one_line(content, cause):
    if content is not None:
        Path("bad.wav").write_bytes(content)
    line = error_of("replay", "bad.wav", *WORDS, status=1)
    assert "bad.wav" in line
    assert cause in line


def test_nan_samples_are_refused():
    sf.write("nan.wav", np.append(SPEECH, np.nan), RATE, "FLOAT")
    assert "NaN" in error_of("replay", "nan.wav", *WORDS, status=1)


def test_a_pipe_gives_the_same_events_as_a_file():
    pcm = write_speech("a.wav", "ball", "cup").read_bytes()[44:]
    piped = run_json("replay", "-", *WORDS, "--out", "kept", input=pcm)
    assert words_in(piped) == ["ball", "cup"]
    assert_close(piped, by_file("a.wav")["a.wav"])
    assert Path("kept/audio.wav").read_bytes() == Path("a.wav").read_bytes()


def test_a_reader_that_leaves_is_no_error():
    write_speech("a.wav", "ball")
    process = subprocess.Popen(
        [*LIVECLF, "replay", "a.wav", *WORDS], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert process.stderr.read() == b""


@pytest.fixture
def corpus():
    for name, word in (("a/01.wav", "ball"), ("b/01.wav", "cup"), ("b/niño 2.v1.WAV", "ball")):
        write_speech(Path("corpus", name), word)
    return ("replay", "corpus", *WORDS, "--out", "out")


def statuses():
    return {row["file"]: row["status"] for row in read_table("out/status.tsv")}


def combined_words():
    return [
        (row["file"], row["word"])
        for row in read_table("out/events.tsv")
        if row["trial_type"] == "word"
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_corpus_is_mirrored_and_a_bad_file_stops_nothing(corpus, jobs):
    Path("corpus/a/00.wav").write_text("not audio")
    Path("corpus/a/._01.wav").write_text("left by macOS")
    assert "00.wav" in run(*corpus, "--jobs", jobs, status=1).stderr
    assert statuses() == {
        "a/00.wav": "failed",
        "a/01.wav": "done",
        "b/01.wav": "done",
        "b/niño 2.v1.WAV": "done",
    }
    assert combined_words() == [
        ("a/01.wav", "ball"),
        ("b/01.wav", "cup"),
        ("b/niño 2.v1.WAV", "ball"),
    ]
    assert words_in(read_jsonl("out/b/01.wav/events.jsonl")) == ["cup"]
    described = json.loads(Path("out/events.json").read_bytes())
    assert list(described) == list(read_table("out/events.tsv")[0])


def test_workers_that_are_spawned_as_on_windows_and_macos_give_the_same(corpus):
    code = (
        "import types, liveclf.cli.app as app, liveclf.batch.pool as pool;"
        "pool.sys = types.SimpleNamespace(platform='win32'); app.main()"
    )
    subprocess.run([sys.executable, "-c", code, *corpus, "--jobs", "2"], check=True, timeout=120)
    assert [word for _, word in combined_words()] == ["ball", "cup", "ball"]


def test_a_bug_that_one_file_meets_is_that_files_failure(corpus):
    code = (
        "import liveclf.cli.app as app, liveclf.batch.replayer as r; real = r.AudioFile;"
        "r.AudioFile = lambda path, _: 1 / 0 if 'a' in path.parts else real(path); app.main()"
    )
    done = subprocess.run([sys.executable, "-c", code, *corpus], capture_output=True, timeout=120)
    assert done.returncode == 1
    assert list(statuses().values()) == ["failed", "done", "done"]
    message = read_table("out/status.tsv")[0]["message"]
    assert message.startswith(f"{Path('corpus/a/01.wav')}: Unexpected ZeroDivisionError")


def test_other_inputs_never_replace_a_corpus_but_it_may_grow(corpus):
    run(*corpus)
    for file in Path("corpus").glob("*/*"):
        write_speech("twin" / file.relative_to("corpus"), "moon")
    before = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    for inputs in (["corpus/a"], ["twin"], ["corpus/a", "corpus/b/01.wav"], ["corpus", "twin"]):
        line = error_of("replay", *inputs, "--words", "moon", "--out", "out", status=1)
        assert "from other inputs" in line
    assert {p: p.read_bytes() for p in Path("out").rglob("*") if p.is_file()} == before
    write_speech("corpus/c/01.wav", "cup")
    assert "3 reused, 1 done" in run(*corpus).stderr


def test_a_corpus_resumes_and_redoes_what_changed(corpus):
    run(*corpus, "--shard", "2/2")
    assert list(statuses().values()) == ["waiting", "done", "waiting"]
    assert "2 done, 1 reused" in run(*corpus).stderr
    write_speech("corpus/a/01.wav", "cup", "cup")
    assert "1 done, 2 reused" in run(*corpus).stderr
    assert "3 done" in run("replay", "corpus", "--words", "ball", "--out", "out").stderr
    assert combined_words() == [("b/niño 2.v1.WAV", "ball")]


def test_an_edited_textgrid_is_never_redone(corpus):
    run(*corpus)
    grid = Path("out/a/01.wav/audio.TextGrid")
    grid.write_text(
        edited := grid.read_text(encoding="utf-8").replace('"ball"', '"bell"'), encoding="utf-8"
    )
    assert "edits" in run("replay", "corpus", "--words", "cup", "--out", "out", status=1).stderr
    assert grid.read_text(encoding="utf-8") == edited


def test_replay_never_writes_over_another_recording():
    write_speech("a.wav", "ball")
    write_speech("b.wav", "cup")
    run("replay", "-", *WORDS, "--out", "live", input=b"\0\0" * 99)
    run("replay", "a.wav", *WORDS, "--out", "out")
    before = {path: path.read_bytes() for path in Path().glob("*/*")}
    for args in (
        ("b.wav", "--out", "out"),
        ("live/audio.wav", "--out", "live"),
        (".", "--out", "live"),
        ("-", "--out", "live"),
    ):
        assert "never overwritten" in error_of("replay", *args, *WORDS, status=1, input=b"")
    assert {path: path.read_bytes() for path in Path().glob("*/*")} == before


def test_a_clips_table_gives_each_file_its_speaker(corpus):
    Path("corpus/clips.csv").write_text("Clips\n\nFile;Speaker\na\\01.wav;m1\nb/01.wav;m2\n")
    run("replay", "corpus/clips.csv", *WORDS, "--one-word", "--out", "out")
    rows = [row for row in read_table("out/events.tsv") if row["trial_type"] == "word"]
    assert [(row["speaker"], row["word"]) for row in rows] == [("m1", "ball"), ("m2", "cup")]


@pytest.mark.parametrize("option", [("--shard", "3/2"), ("--lang", "fr"), ("--sensitivity", "2")])
def test_wrong_usage_exits_with_2(option):
    assert option[1] in error_of("replay", write_speech("a.wav", "ball"), *WORDS, *option, status=2)


def test_only_live_audio_needs_portaudio():
    Path("sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    for heavy in ("torch", "librosa", "setuptools", "pkg_resources"):
        Path(f"{heavy}.py").write_text("raise ImportError")
    env = os.environ | {"PYTHONPATH": os.getcwd()}
    assert "replay" in run("--help", env=env).stdout
    assert words_in(run_json("replay", write_speech("a.wav", "ball"), *WORDS, env=env)) == ["ball"]
    assert "apt install libportaudio2" in error_of("listen", *WORDS, status=1, env=env)


def test_help_loads_nothing_heavy():
    code = "import sys, liveclf.cli.app; print({'numpy', 'textual', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_quick_replay_loads_nothing_that_only_other_modes_need():
    code = (
        "import atexit, sys, liveclf.cli.app as app;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); app.main()"
    )
    arguments = ["replay", write_speech("a.wav", "ball"), "--words", "ball", "--quick"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert "ball" in done.stdout
    loaded = set(done.stderr.split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "rapidfuzz", "textual", "av", "sounddevice"}


def test_shards_keep_each_others_failures_and_never_mix_settings(corpus):
    Path("corpus/a/00.wav").touch()
    run(*corpus, "--shard", "1/2", status=1)
    run(*corpus, "--shard", "2/2")
    assert list(statuses().values()) == ["failed", "done", "done", "done"]
    run("replay", "corpus", "--words", "cup", "--out", "out", "--shard", "2/2")
    assert list(statuses().values()) == ["failed", "done", "waiting", "done"]


def test_a_damaged_result_of_another_shard_does_not_cost_the_tables(corpus):
    run(*corpus, "--shard", "1/2")
    Path("out/a/01.wav/recording.json").write_text("{")
    Path("out/b/niño 2.v1.WAV/events.jsonl").write_text("{\n")
    run(*corpus, "--shard", "2/2")
    assert list(statuses().values()) == ["failed", "done", "failed"]
    assert combined_words() == [("b/01.wav", "cup")]


def test_shards_may_run_at_once(corpus):
    shards = [subprocess.Popen([*LIVECLF, *corpus, "--shard", f"{k}/3"]) for k in (1, 2, 3)]
    assert [shard.wait(120) for shard in shards] == [0, 0, 0]
    assert set(statuses().values()) == {"done"}
    assert [word for _, word in combined_words()] == ["ball", "cup", "ball"]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_time_limit_stops_the_workers_in_order_and_the_run_resumes():
    for n in range(8):
        write_speech(f"corpus/{n}.wav", *["ball"] * 60)
    args = ["replay", "corpus", *WORDS, "--out", "out", "--jobs", "2"]
    process = subprocess.Popen([*LIVECLF, *args], stderr=subprocess.PIPE, start_new_session=True)
    wait_until(lambda: Path("out/0.wav").exists() and Path("out/1.wav").exists())
    os.killpg(process.pid, signal.SIGTERM)
    assert b"run the same command again" in process.communicate(timeout=60)[1]
    assert "waiting" in statuses().values()
    run(*args)
    assert set(statuses().values()) == {"done"}


def test_a_reader_that_stalls_holds_up_nothing():
    pcm = write_speech("a.wav", *["cup"] * 150).read_bytes()[44:]
    command = [*LIVECLF, "replay", "-", *WORDS, "--json", "--out", "rec"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(pcm)
        process.stdin.close()
        wait_until(Path("rec/audio.TextGrid").exists)
        assert len(words_in(read_jsonl("rec/events.jsonl"))) == 150
        assert len(process.stdout.read()) > 1 << 16


def test_one_word_names_nothing_in_silence_or_noise():
    sf.write("zero.wav", np.zeros(RATE), RATE)
    sf.write("hiss.wav", np.random.default_rng(0).normal(0, 1e-3, RATE), RATE)
    events = run_json("replay", ".", "--words", "ball,eye", "--one-word")
    assert [event["code"] for event in events] == ["no-speech", "no-speech"]


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker through /proc")
def test_a_killed_worker_is_an_error_and_no_hang():
    for n in range(8):
        write_speech(f"corpus/{n}.wav", *["ball"] * 60)
    process = subprocess.Popen(
        [*LIVECLF, "replay", "corpus", *WORDS, "--out", "out", "--jobs", "2"],
        stderr=subprocess.PIPE,
    )
    wait_until(Path("out/0.wav").exists)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    os.kill(int(children[-1]), signal.SIGKILL)
    assert b"worker process was killed" in process.communicate(timeout=60)[1]
    assert "waiting" in statuses().values()


def test_a_resampler_that_a_screen_left_in_a_cycle_prints_nothing_at_the_exit():
    script = (
        "from liveclf.audio.resample import Resampler; from liveclf.cli.app import main\n"
        "screen = [Resampler(44100)]; screen.append(screen); del screen\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
