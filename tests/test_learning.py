"""`train` and `evaluate`. The "speakers" are one synthetic voice played at several speeds."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import RATE, clip, error_of, of_type, run, run_json, words_in, write_speech
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from liveclf import LiveclfError
from liveclf.acoustic.model import FORMAT, Model
from liveclf.audio.files import AudioFile
from liveclf.cli.replay import DEMO
from liveclf.learn import metrics
from liveclf.learn.clips import load_clips
from liveclf.learn.splits import folds
from liveclf.learn.tasks import fit_probe
from liveclf.recording.corrections import apply_corrections, write_corrected
from liveclf.recording.edits import AddBlock
from liveclf.recording.folder import open_folder
from liveclf.recording.textgrid import Interval

SPEEDS = (0.9, 0.95, 1.0, 1.05, 1.1)


def table(header, rows, name="clips.csv"):
    """`rows` are audio and the other cells; each is saved once for every speaker."""
    lines = [f"file,speaker,{header}"]
    for n, (audio, cells) in enumerate(rows):
        for speed in SPEEDS:
            sf.write(file := f"{name}-{n}-{speed}.wav", soxr.resample(audio, speed, 1), RATE)
            lines.append(f"{file},s{speed},{cells}")
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def test_own_words_in_any_script_are_found_and_others_turned_down():
    clips = table("text", [(clip("cup"), "чашка"), (clip("moon"), "луна")])
    done = run("train", clips, "--task", "words", "--out", "own.model", "--json")
    result = json.loads(done.stdout)
    assert (result["before"], result["after"]["value"], result["speakers"]) == (None, 1, 5)
    assert "'чашка' has 5, 'луна' has 5" in done.stderr
    write_speech("said/a.wav", "moon", "banana", "cup", "wet")
    write_speech("said/b.wav", "cup")
    assert words_in(run_json("replay", "said", "--model", "own.model", "--jobs", 2)) == [
        "луна",
        "чашка",
        "чашка",
    ]
    assert words_in(
        run_json("replay", "said/a.wav", "--model", "own.model", "--words", "wet,луна")
    ) == ["луна", "wet"]
    assert (
        run_json("score", "said/b.wav", "--text", "чашка", "--model", "own.model")[0]["words"][0][
            "verdict"
        ]
        == "right"
    )
    shown = run_json("words", "--model", "own.model")
    assert sorted(entry["word"] for entry in shown) == ["луна", "чашка"]
    assert "liveclf words ball,cup" in error_of("words", status=2)
    assert zipfile.ZipFile("own.model").namelist() == ["phones.tflite", "phones.json"]
    assert "never overwritten" in error_of(
        "train", clips, "--task", "words", "--out", "own.model", status=1
    )


def test_the_head_overrules_spelling_and_folders_stand_for_a_table():
    for word, said in (("wet", "vet"), ("vet", "wet")):
        Path("clips", word).mkdir(parents=True)
        for speed in SPEEDS:
            sf.write(f"clips/{word}/{speed}.wav", soxr.resample(clip(said), speed, 1), RATE)
    done = run(
        "train", "clips", "--task", "words", "--words", "wet,vet", "--out", "own.model", "--json"
    )
    assert "Speakers could not be kept apart" in done.stderr
    assert json.loads(done.stdout)["before"]["value"] == 0
    assert words_in(run_json("replay", write_speech("a.wav", "vet"), "--model", "own.model")) == [
        "wet"
    ]


def test_tasks_add_up_in_one_file():
    """The labels are the reverse of what the shipped model says, so only training can meet them."""
    errors = table(
        "text,error", [(clip("wet"), "wet,too-round"), (clip("vet"), "wet,")], "errors.csv"
    )
    demo = AudioFile(DEMO / "synthetic-speech.flac").whole(60)
    registers = table(
        "register", [(demo[: int(3.3 * RATE)], "IDS"), (demo[int(3.6 * RATE) : 6 * RATE], "ADS")]
    )
    (first,) = run_json("train", errors, "--task", "errors", "--out", "1.model")
    (second,) = run_json(
        "train", registers, "--task", "register", "--model", "1.model", "--out", "2.model"
    )
    assert (first["helped"], second["helped"]) == (True, True)
    (word,) = of_type(
        run_json("replay", write_speech("a.wav", "wet"), "--words", "wet", "--model", "2.model"),
        "word",
    )
    assert word["error"] == "too-round"
    assert (
        run_json("practice", "--words", "wet", "--input", "a.wav", "--model", "2.model")[0][
            "verdict"
        ]
        == "wrong"
    )
    assert (
        run_json("evaluate", registers, "--model", "2.model")[0]["scores"]["accuracy"]["value"] == 1
    )


def test_training_that_does_not_help_says_so():
    clips = table("text", [(clip("cup"), "cup"), (clip("moon"), "moon")])
    done = run("train", clips, "--task", "words", "--out", "own.model")
    assert "did not help" in done.stderr
    assert done.stdout.endswith("Wrote own.model.\n")


@pytest.mark.filterwarnings("error")
def test_a_probe_minimises_the_penalised_loss_with_any_scikit_learn():
    """At the optimum, a weight is the strength times its residuals' sum."""
    x = np.random.default_rng(0).normal(size=(60, 3))
    x, is_b = (x - x.mean(axis=0)) / x.std(axis=0), x[:, 0] + x[:, 1] > 0
    probe = fit_probe(x, ["b" if b else "a" for b in is_b], 0.05)
    np.testing.assert_allclose(probe.weights[:-1, 1], 0.05 * (is_b - probe(x)[:, 1]) @ x, atol=0.01)


@pytest.mark.parametrize(
    ("row", "task", "message"),
    [
        ("gone.wav,s1,cup,adult", "words", "line 12: gone.wav does not exist"),
        ("a.wav,s1,cup,baby", "register", "line 12: the register 'baby' is unknown"),
        ("a.wav,s1,ball,adult", "words", "line 12: this is the only clip of 'ball'"),
    ],
)
def test_a_bad_row_is_named_before_any_work(row, task, message):
    clips = Path(
        table("text,register", [(clip("cup"), "cup,adult"), (clip("moon"), "moon,infant")])
    )
    Path("a.wav").touch()
    clips.write_text(f"{clips.read_text()}\n{row}")
    assert message in error_of("train", clips, "--task", task, "--out", "own.model", status=2)
    assert not Path("own.model").exists()


def test_evaluate_measures_whichever_labels_there_are():
    rows = [
        (clip("cup"), "cup,right,<a>"),
        (clip("wet"), "wet,right,<a>"),
        (clip("vet"), "wet,wrong,b"),
        (clip("moon"), "cup,wrong,b"),
    ]
    clips = table("text,error,room", rows)
    results = {
        result["task"]: result
        for result in run_json("evaluate", clips, "--by", "Room", "--out", "e.html")
    }
    assert results.keys() == {"word", "error"}
    assert results["error"]["scores"]["auc"]["value"] == 1
    assert results["word"]["scores"]["commonest"] == 0.5
    assert [
        (group["name"], group["clips"]) for group in results["word"]["comparison"]["groups"]
    ] == [("<a>", 10), ("b", 10)]
    assert "&lt;a&gt;" in Path("e.html").read_text(encoding="utf-8")
    printed = run("evaluate", clips).stdout
    assert printed.startswith("Pronunciation: 20 clips")
    assert "always guessing the commonest class: 0.500" in printed


def test_detections_are_compared_with_a_corrected_textgrid():
    run("replay", write_speech("a.wav", "cup", "cup", "moon"), "--words", "cup", "--out", "rec")
    assert "as liveclf wrote them" in error_of("evaluate", "rec", status=1)
    folder = open_folder(Path("rec"))
    apply_corrections(folder, [AddBlock(Interval(0, 6, "toys"))])
    write_corrected(folder)
    assert "as liveclf wrote them" in error_of("evaluate", "rec", status=1)
    grid = Path("rec/audio.TextGrid")
    grid.write_text(grid.read_text(encoding="utf-8").replace('"cup"', '""', 1), encoding="utf-8")
    assert "are ignored" in run("evaluate", "rec", "--model", "lab.model").stderr
    (result,) = run_json("evaluate", "rec")
    assert (result["words"], result["found"], result["boundary_error_ms"]) == (1, 1, 0)
    assert result["false_per_minute"] == pytest.approx(60 / 7, abs=0.01)


def test_evaluate_takes_several_recordings_and_leaves_out_the_uncorrected():
    for name in "abc":
        write_speech(f"corpus/{name}.wav", "cup", "moon")
    run("replay", "corpus", "--words", "cup,moon", "--out", "out")
    run("report", "out/a.wav", "out/b.wav", "--checked", "--clips", "cut")
    (result,) = run_json("evaluate", "out/a.wav", "out/b.wav")
    assert (result["recordings"], result["left_out"], result["words"]) == (2, 0, 4)
    assert "of 2 recording(s). Left out 1 " in run("evaluate", "out").stdout
    assert "one table" in error_of("evaluate", "cut", "cut/clips.csv", status=2)
    assert [clip.text for clip in load_clips(Path("cut"))] == ["cup", "moon"] * 2
    assert run_json("evaluate", "cut")[0]["scores"]["clips"] == 4


def test_a_misspelt_column_of_a_clips_table_is_named():
    Path("a.wav").touch()
    Path("a.csv").write_text("file,text,speakers\na.wav,cup,s1")
    with pytest.raises(LiveclfError, match=r"'speakers' would be ignored. Name it 'speaker'"):
        load_clips(Path("a.csv"))
    Path("a.csv").write_text("file,text,speaker_age,test\na.wav,cup,4,pre")
    assert load_clips(Path("a.csv"))[0].cells["speaker_age"] == "4"


@pytest.mark.parametrize("damage", ["text", "cut", "card", "newer"])
def test_a_bad_model_file_gets_a_clear_error(model, damage):
    model.save(path := Path("a.model"))
    if damage in ("text", "cut"):
        path.write_bytes(b"hello" if damage == "text" else path.read_bytes()[:9999])
    else:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("phones.tflite", model.tflite)
            archive.writestr(
                "phones.json",
                json.dumps(
                    model.card | ({"mel": 3} if damage == "card" else {"format": FORMAT + 1})
                ),
            )
    with pytest.raises(LiveclfError, match=r"a\.model.*(Train it again|Upgrade liveclf)"):
        Model.load(path)


def test_blank_errors_are_right_only_if_no_row_says_right():
    Path("a.wav").touch()
    for labels, expected in (
        (["", "w-as-v"], ["right", "w-as-v"]),
        (["", "0", "YES"], [None, "right", "wrong"]),
    ):
        Path("a.csv").write_text("\n".join(["file,error", *(f"a.wav,{label}" for label in labels)]))
        assert [clip.error for clip in load_clips(Path("a.csv"))] == expected


@given(st.integers(0, 50))
def test_figures_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    true, p = ["a", "b", *rng.choice(["a", "b"], 20)], rng.integers(0, 6, 22) / 5
    predicted = ["b", "a", *np.where(p[2:] > 0.5, "b", "a")]
    ours = metrics.scores(true, predicted, p, [None] * 22, positive="b")
    assert ours.auc.value == pytest.approx(roc_auc_score(np.array(true) == "b", p), abs=1e-4)
    theirs = np.transpose(precision_recall_fscore_support(true, predicted, average=None)[:3])
    np.testing.assert_allclose(
        [(c.precision, c.recall, c.f) for c in ours.classes], theirs, atol=1e-4
    )


def test_a_few_clips_that_all_agree_still_leave_doubt():
    assert metrics.share([True] * 5, [None] * 5) == metrics.Estimate(1, 0.5655, 1)


def test_speakers_count_as_units_not_their_clips():
    right, speakers = (
        np.repeat([True, True, False, False], 50),
        np.repeat(list("abcd"), 50).tolist(),
    )
    assert metrics.share(right, speakers).low < 0.3 < metrics.share(right, [None] * 200).low
    assert metrics.compare_groups(right, np.repeat(["x", "y"], 100), speakers)[0] > 0.2
    assert metrics.compare_groups(right, np.repeat(["x", "y"], 100), list("ab") * 100)[0] < 0.01
    for train, test in folds(list("xy") * 100, speakers):
        assert {speakers[i] for i in train}.isdisjoint(speakers[i] for i in test)
