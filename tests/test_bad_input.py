"""Every reader either reads its input or refuses it with one line.

The inputs are seeded. FUZZ=50 tries fifty times as many.
"""

import contextlib
import copy
import json
import math
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import clip, events_of, words_in
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from liveclf import LiveclfError, Pipeline
from liveclf.acoustic.model import Model
from liveclf.errors import explain
from liveclf.learn.clips import load_clips
from liveclf.lexicon.phones import written
from liveclf.lexicon.typical_errors import slips
from liveclf.lexicon.wordlist import load_text, load_words
from liveclf.prosody import speakers
from liveclf.recording.bids import columns_of
from liveclf.recording.corrections import apply_corrections, write_corrected
from liveclf.recording.derived import DERIVED
from liveclf.recording.folder import open_folder

STORED = Path(__file__).parent / "stored/format-1"
WITH_FORMS = STORED.with_name("format-2")
CUP = clip("cup")
DEEP = b"[" * 100_000
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t\"',;|=[]{}()\\-9 \xff"),
    *"ˈ é 球 \u0301 \ufeff NaN 1e999 -1 null \\ud800 \\u0000 {9999999999}".encode().split(),
    b"9" * 5000,
    b"a" * 300,
    DEEP,
]
VALUES = [None, True, 0, -1, 2, 0.5, 1e300, 10**400, math.nan, math.inf, "", "x", "a\nb", "\0"]
VALUES += ["\ud800", [], [[]], [1], ["x"], [[1.0]], {}, {"x": 1}]


def fuzz(examples):
    return settings(
        max_examples=examples * int(os.environ.get("FUZZ", 1)),
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def mutated(draw, content):
    """With a few stretches cut out or replaced."""
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        end = at + rng.choice([0, 0, 1, 1, 2, 5, 40, len(content)])
        content = content[:at] + rng.choice([b"", rng.randbytes(1), *PIECES]) + content[end:]
    return content


@st.composite
def altered(draw, valid):
    """Still JSON, but with one value, at any depth, replaced or removed."""
    rng = draw(st.randoms(use_true_random=True))
    whole = part = copy.copy(valid)
    while True:
        key = rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
        if not (isinstance(part[key], dict | list) and part[key] and rng.random() < 0.8):
            break
        part[key] = copy.copy(part[key])
        part = part[key]
    if rng.random() < 0.15:
        del part[key]
    else:
        part[key] = rng.choice(VALUES)
    return whole


def bad(valid, *more):
    """Mostly near the valid file, since noise seldom gets past a reader's first line."""
    valid = valid if isinstance(valid, bytes) else valid.encode()
    noise = st.binary(max_size=60) | st.text(max_size=60).map(str.encode)
    return st.sampled_from([noise, *[mutated(valid), *more] * 3]).flatmap(lambda kind: kind)


def as_json(value):
    return json.dumps(value).encode()


def bad_json(path):
    return bad(path.read_bytes(), altered(json.loads(path.read_bytes())).map(as_json))


def saved(name, content):
    (path := Path(name)).write_bytes(content)
    return path


@contextlib.contextmanager
def read_or_refused():
    try:
        yield
    except LiveclfError as error:
        message = explain(error)
    else:
        return
    assert "\n" not in message
    assert 0 < len(message) < 2000


WORD_TABLE = (
    "word,pronunciation,error,recording,pair,forms\nball,B AO1 L,,a.wav,,balls bally\n"
    "wet,w ɛ t,w-as-v,,vet,-\nred foot,,,,,red feet\n"
)


@fuzz(60)
@given(bad(WORD_TABLE) | bad("ball\nred cup\nyo-yo\n"), st.sampled_from(["en", "nl"]))
def test_word_lists(model, content, lang):
    with read_or_refused():
        Pipeline(saved("words.csv", content), lang=lang, model=model)


@fuzz(100)
@given(bad("ɹ ˈɛ d | b ɔː l") | bad("R EH1 D | B AO L"), st.sampled_from(["en", "nl"]))
def test_pronunciations(content, lang):
    with read_or_refused():
        for target in load_text("red ball", content.decode(errors="replace"), lang):
            assert written(target.ways[0])


@fuzz(100)
@given(bad('[[en]]\nname = "x"\nchanges = ["b > d", "l >"]\nspelling = "^b(a+|e)l{2}"\ntip = "."'))
def test_typical_errors(content):
    with read_or_refused():
        Path("words.csv").write_text("word,pronunciation\nball,B AO L")
        words = load_words("words.csv", errors=saved("errors.toml", content))
        list(slips("ball", words.targets[0].ways[0], words.errors))


@fuzz(100)
@given(
    bad("file,text,speaker,register,error\na.wav,cup,m1,IDS,0\n./a.wav,red ball,m2,adult,wrong\n")
)
def test_clips_and_prompts_tables(content):
    Path("a.wav").touch()
    with read_or_refused():
        for row in load_clips(saved("clips.csv", content)):
            load_text(row.text or "", row.cells.get("pronunciation"), "en")


GRID = (STORED / "recording/audio.TextGrid").read_bytes()
EVENTS = (STORED / "recording/events.jsonl").read_bytes()


def review(name, content, grid=GRID, stored=STORED):
    """What `report` does with a recording, short of drawing it."""
    shutil.rmtree("rec", ignore_errors=True)
    shutil.copytree(stored / "recording", "rec")
    saved("rec/audio.TextGrid", grid)
    saved(f"rec/{name}", content)
    apply_corrections(folder := open_folder(Path("rec")))
    write_corrected(folder)
    for render in DERIVED.values():
        render(folder.annotation, columns_of(folder.manifest.format))


@fuzz(60)
@given(bad(GRID))
def test_textgrids(content):
    with read_or_refused():
        review("audio.TextGrid", content)


@fuzz(50)
@given(bad_json(STORED / "recording/recording.json"))
def test_manifests(content):
    with read_or_refused():  # a word was moved, so that the settings are used
        review("recording.json", content, GRID.replace(b"1.258", b"1.26"))


@fuzz(30)
@given(bad_json(WITH_FORMS / "recording/recording.json"))
def test_manifests_with_forms(content):
    grid = (WITH_FORMS / "recording/audio.TextGrid").read_bytes().replace(b'"ball"', b'"football"')
    with read_or_refused():
        review("recording.json", content, grid, WITH_FORMS)


@fuzz(60)
@given(bad_json(STORED / "edits.json"))
def test_edits(content):
    with read_or_refused():
        review("edits.json", content)


@fuzz(40)
@given(bad_json(WITH_FORMS / "edits.json"))
def test_edits_with_measures(content):
    grid = (WITH_FORMS / "recording/audio.TextGrid").read_bytes()
    with read_or_refused():
        review("edits.json", content, grid, WITH_FORMS)


def as_lines(events):
    return b"".join(as_json(event) + b"\n" for event in events)


@fuzz(60)
@given(bad(EVENTS, altered(list(map(json.loads, EVENTS.splitlines()))).map(as_lines)))
def test_events(content):
    with read_or_refused():
        review("events.jsonl", content)


@fuzz(100)
@given(bad_json(BASELINE := next(STORED.glob("data/speakers/*.json"))))
def test_baselines(content):
    (folder := speakers.data_folder() / "speakers").mkdir(parents=True, exist_ok=True)
    saved(folder / BASELINE.name, content)
    with read_or_refused():
        assert all(abs(value) < 1e10 for value in speakers.load_baseline("m1").values())


TFLITE = (STORED / "model/phones.tflite").read_bytes()
CARD = json.loads((STORED / "model/phones.json").read_bytes())


def zipped(card):
    with zipfile.ZipFile("lab.model", "w") as archive:
        archive.writestr("phones.json", card)
        archive.writestr("phones.tflite", TFLITE)
    return Path("lab.model")


def hear(path):
    pipeline = Pipeline(["чашка", "wet"], model=Model.load(path), one_word=True)
    for audio in (CUP, clip("vet")):
        for event in events_of(pipeline, audio):
            assert "nan" not in repr(event)
    events_of(Pipeline(["cup"], model=pipeline.model), CUP)


@fuzz(40)
@given(altered(CARD).map(as_json) | mutated(as_json(CARD)))
def test_model_cards(content):
    with read_or_refused():
        hear(zipped(content))


@fuzz(20)
@given(st.data())
def test_model_files(data):
    """A zip's structure is at its two ends."""
    whole = zipped(as_json(CARD)).read_bytes()
    start, end = data.draw(
        st.tuples(bad(whole[:60]), st.just(whole[-200:]))
        | st.tuples(st.just(whole[:60]), bad(whole[-200:]))
    )
    with read_or_refused():
        hear(saved("lab.model", start + whole[60:-200] + end))


def test_a_whole_rate_may_be_a_float(model):
    for rate, audio in ((16000.0, CUP), (np.float64(32000), np.repeat(CUP, 2))):
        assert words_in(events_of(Pipeline(["cup"], rate=rate, model=model), audio)) == ["cup"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": "16000"}, "rate is '16000', not a number"),
        ({"rate": 16000.5}, "whole number"),
        ({"rate": math.nan}, "whole number"),
        ({"sensitivity": "0.5"}, "sensitivity is '0.5', not a number"),
        ({"pause": math.nan}, "pause of nan"),
        ({"lang": 5}, "Unknown language 5"),
        ({"words": ["ball", math.nan]}, "Word 2 of the list is nan, not text"),
        ({"words": [None]}, "Word 1 of the list is None, not text"),
        ({"words": b"ball"}, "words are bytes"),
    ],
)
def test_a_bad_argument_is_named(model, options, message):
    with pytest.raises(LiveclfError, match=message):
        Pipeline(**{"words": ["ball"], "model": model} | options)


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ("visit.wav", "not a file's name"),
        (Path("visit.wav"), "not a file's name"),
        (bytes(320), "not bytes.*frombuffer"),
        ((CUP, 16000), "the audio alone"),
        (None, "not NoneType"),
    ],
)
def test_what_is_not_samples_is_named(model, samples, message):
    with pytest.raises(LiveclfError, match=message):
        Pipeline(["ball"], model=model).feed(samples)
