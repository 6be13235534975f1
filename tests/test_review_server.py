"""What `liveclf review` answers, and to whom. The audio is synthetic."""

import base64
import http.client
import re
import socket
import subprocess
import urllib.parse
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from helpers import LIVECLF, RATE, error_of, read_table, run, speech
from processes import press_ctrl_c, start
from reviewed import MISSED, SAID, SECONDS, TICK, missed_times, record, saved, saved_words
from scripted_recogniser import ScriptedRecogniser

from liveclf.batch.add_transcript import add_transcript
from liveclf.recording.editor import Editor
from liveclf.recording.edits import RemoveWord
from liveclf.recording.textgrid import Interval, read_tiers
from liveclf.review import tiles
from liveclf.review.server import make_app
from liveclf.review.study import Study

REC = Path("rec")


class Client:
    """Asks as the page does, about the first recording."""

    def __init__(self, *folders):
        self.study = Study(list(map(Path, folders)))
        self.http = make_app(self.study, "token", "ticket").test_client()

    def get(self, path):
        return self.http.get(f"/token/0/{path}")

    def post(self, path, body=None):
        return self.http.post(f"/token/0/{path}", json=body)

    def edit(self, kind, **fields):
        response = self.post("edits", [{"edit": kind, **fields}])
        assert response.status_code == 200, response.json
        return response.json

    def items(self):
        records = self.get("changes").json["records"].values()
        items = (record for record in records if record and record["type"] == "item")
        return sorted(items, key=lambda item: item["start"])

    def states(self):
        return [item["state"] for item in self.items()]


@pytest.fixture
def connect():
    clients = []
    yield lambda *folders: clients.append(Client(*folders)) or clients[-1]
    for client in clients:
        client.study.close()


@pytest.fixture
def client(connect):
    return connect(record(REC, TICK))


def refusal(response):
    assert response.status_code == 409
    return response.json["error"]


def test_words_near_misses_and_ticks_are_offered_in_order_of_time(client):
    assert [(item["label"], item["kind"]) for item in client.items()] == [
        ("ball", "word"),
        ("cup", "word"),
        ("cat", "word"),
        ("moon", "near miss"),
        ("banana", "tick"),
        ("ball", "word"),
    ]


@pytest.mark.parametrize("path", ["/", "/0/changes", "/study", "/other/0/sound/0", "/tökén/"])
def test_nothing_is_served_without_the_token(client, path):
    response = client.http.get(path)
    assert response.status_code == 403
    assert "token" not in response.text


def test_a_request_for_another_host_name_is_refused_even_with_the_token(client):
    edit = [{"edit": "remove-word", "word": client.items()[0]["id"]}]
    response = client.http.post("/token/0/edits", json=edit, headers={"Host": "other.test"})
    assert response.status_code == 400
    assert not (REC / "edits.json").exists()
    assert client.http.get("/token/study", headers={"Host": "localhost:8000"}).status_code == 200


def test_the_address_that_the_browser_is_given_works_once(client):
    assert client.http.get("/ticket").location == "/token/"
    assert client.http.get("/ticket").status_code == 403


def test_the_page_may_load_only_its_own_files_and_speech_is_not_cached(client):
    with client.http.get("/token/") as page:
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert client.get("sound/0").headers["Cache-Control"] == "no-store"
    assert client.http.get("/token/..%2fserver.py").status_code == 404


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ([], "cannot be understood"),
        ([{"edit": "sing"}], "cannot be understood"),
        ([{"edit": "add-word", "word": [1, 2, "\ud800"]}], "cannot be understood"),
        ([{"edit": "add-word", "word": [20, 21, "ball"]}], "no stretch of this recording"),
        ([{"edit": "add-word", "word": [12, 12.5, " "]}], "cannot be a label"),
        ([{"edit": "add-word", "word": [0.1, 2, "ball"]}], "is there already"),
        ([{"edit": "add-word", "word": [0.1, 2, "Balls"]}], "is there already"),
        ([{"edit": "confirm-word", "word": [12, 12.5, "ball"]}], "removed in the meantime"),
        ([{"edit": "confirm-word", "word": [TICK.start, TICK.start, MISSED]}], "no boundaries"),
    ],
)
def test_an_impossible_step_is_refused_with_its_cause(client, edits, cause):
    assert cause in refusal(client.post("edits", edits))
    assert not (REC / "edits.json").exists()
    assert client.study.progress == ["new"]


def test_only_what_has_changed_is_sent_again(client):
    revision = client.get("changes").json["revision"]
    client.edit("confirm-word", word=client.items()[1]["id"])
    (changed,) = client.get(f"changes?revision={revision}").json["records"].values()
    assert (changed["label"], changed["state"]) == ("cup", "accepted")


def test_a_later_sitting_resumes_after_the_last_step_and_can_undo_it(client, connect):
    items = client.items()
    client.edit("remove-word", word=items[2]["id"])
    client.study.close()
    later = connect(record("another"), REC)
    assert later.study.resume_at() == 1
    assert later.http.get("/token/1/changes").json["recording"]["resume_at"].endswith("moon")
    later.http.post("/token/1/undo")
    assert ("cats", "predicted") in saved_words(REC)


def test_a_recording_is_checked_only_once_nothing_is_open(client):
    assert "6 word(s) are still open" in refusal(client.post("checked", True))
    for item in client.items():
        client.edit("confirm-word" if item["kind"] == "word" else "remove-word", word=item["id"])
    assert client.post("checked", True).json["checked"]
    assert client.study.progress == ["checked"]
    assert not client.post("undo").json["checked"]
    assert "open" not in client.states()


def test_a_missed_word_is_found_between_the_others_and_answers_its_tick(client):
    first, last = client.post("find", [2, 11, MISSED]).json["found"]
    assert (first, last) == pytest.approx(missed_times(), abs=0.05)
    client.edit("add-word", word=[first, last, MISSED])
    (item,) = [item for item in client.items() if item["label"] == MISSED]
    assert (item["kind"], item["state"]) == ("added", "corrected")
    assert item["f0_median_hz"]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [([0, SECONDS, "ball"], "Select less"), ([20, 21, "ball"], "no stretch"), ([1, 2, "?"], "'?'")],
)
def test_a_search_that_cannot_be_made_says_why(client, asked, cause):
    assert cause in refusal(client.post("find", asked))


def test_another_programs_steps_are_followed(client):
    Editor(REC).apply(RemoveWord(Interval(*client.items()[0]["id"])))
    assert client.states()[0] == "rejected"
    run("report", REC, "--checked")
    assert client.states() == ["rejected", *["accepted"] * 2, *["rejected"] * 2, "accepted"]


def test_a_transcript_that_is_added_meanwhile_shows_and_costs_no_step(client):
    ball, cup, *_ = client.items()
    client.edit("remove-word", word=cup["id"])
    add_transcript(REC, ScriptedRecogniser(speech(*SAID), ("Ball!", ball["start"], ball["end"])))
    records = client.edit("confirm-word", word=ball["id"])["records"].values()
    assert [record["text"] for record in records if record.get("text")] == ["Ball!"]
    assert client.states()[:2] == ["accepted", "rejected"]


def test_a_textgrid_that_cannot_be_read_is_named_and_left_alone(client):
    word = client.items()[0]["id"]
    grid = REC / "audio.TextGrid"
    whole = grid.read_bytes()
    grid.write_bytes(whole[:300])
    (notice,) = client.get("changes").json["notices"]
    assert "Praat cannot read" in notice
    assert "Praat cannot" in refusal(client.post("edits", [{"edit": "remove-word", "word": word}]))
    assert grid.read_bytes() == whole[:300]
    grid.write_bytes(whole)
    assert client.edit("remove-word", word=word)["notices"] == []


def test_a_recording_without_audio_can_still_be_corrected(connect):
    client = connect(record(REC, audio=None))
    assert "audio was not kept" in client.get("changes").json["notices"][0]
    assert "no audio" in refusal(client.get("sound/0"))
    client.edit("remove-word", word=client.items()[0]["id"])
    assert len(saved_words(REC)) == 3


@pytest.mark.parametrize(("name", "rate"), [("sound.flac", 22050), ("sound.mp3", 44100)])
def test_tiles_join_into_the_recordings_own_sound(connect, name, rate):
    def tone(rate):
        return 0.5 * np.sin(2 * np.pi * 210.3 * np.arange(int(SECONDS * rate)) / rate)

    sf.write(record(REC, audio=name) / name, tone(rate), rate)
    client = connect(REC)
    joined = np.concatenate([np.frombuffer(client.get(f"sound/{n}").data, "<f4") for n in (2, 3)])
    size = tiles.SECONDS * tiles.PLAY_RATE
    assert joined == pytest.approx(tone(tiles.PLAY_RATE)[2 * size : 4 * size], abs=0.03)
    assert not np.frombuffer(client.get("sound/100").data, "<f4").any()


def test_the_picture_shows_a_planted_tone_at_its_time_and_pitch(connect):
    times = np.arange(int(SECONDS * RATE)) / RATE
    sound = 0.99 * np.sin(2 * np.pi * 300 * times) * ((times > 2.5) & (times < 3))
    sf.write(record(REC) / "sound.wav", sound, RATE)
    picture = connect(REC).get("picture/1").json
    levels = np.frombuffer(base64.b64decode(picture["levels"]), np.uint8)
    levels = levels.reshape(tiles.ROWS, tiles.COLUMNS)
    sounding = 2 + np.flatnonzero(levels.max(axis=0)) * tiles.SECONDS / tiles.COLUMNS
    assert sounding[[0, -1]] == pytest.approx([2.5, 3], abs=0.01)
    loudest = tiles.TOP_HZ * (1 - (levels[:, 300].argmax() + 0.5) / tiles.ROWS)
    assert 300 <= loudest < 400  # higher frequencies are drawn darker
    assert levels.max() < 255
    at, pitch = np.array([step[:2] for step in picture["steps"] if step[1]]).T
    assert at[[0, -1]] == pytest.approx([2.5, 3], abs=0.03)
    assert np.median(pitch) == pytest.approx(300, abs=1)


def test_the_command_serves_on_loopback_and_exports_when_it_is_stopped():
    word = saved(record(REC)).words[0]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with start([*LIVECLF, "review", REC, "--no-browser"], **pipes) as process:
        try:
            url = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{43}/", url)
            address = urllib.parse.urlsplit(url)
            connection = http.client.HTTPConnection(address.netloc)
            step = f'[{{"edit": "remove-word", "word": [{word.start}, {word.end}, "ball"]}}]'
            connection.request("POST", f"{address.path}0/edits", step)
            assert connection.getresponse().status == 200
            press_ctrl_c(process)
            told = process.communicate(timeout=30)[1]
            connection.close()
        finally:
            process.kill()
    assert process.returncode == 0
    assert told.splitlines()[1:] == ["0 of 1 recording(s) are checked."]
    tier = read_tiers(REC / "audio.TextGrid", ["words"])["words"]
    assert [entry.label for entry in tier] == ["cup", "cat", "ball"]
    rows = read_table(REC / "corrected_events.tsv")
    assert [row["status"] for row in rows if row["trial_type"] == "word"].count("predicted") == 3


def test_the_command_refuses_an_empty_folder_and_a_port_in_use():
    Path("empty").mkdir()
    assert "holds no recording" in error_of("review", "empty", status=1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Give another --port" in error_of("review", record(REC), "--port", port, status=1)
