import gc
import tracemalloc

import numpy as np
import pytest
import soxr
from helpers import RATE, assert_close, clip, demo, events_of, of_type, speech, words_in
from hypothesis import given, settings
from hypothesis import strategies as st

from liveclf import LiveclfError, Pipeline
from liveclf.acoustic.model import Model
from liveclf.prosody.baselines import style
from liveclf.storage.jsonl import as_dict

WORDS = "ball,cup,blicket"
SPEECH = speech("ball", "banana", "cup", "blicket")


@pytest.fixture
def pipeline(model):
    return Pipeline(WORDS, model=model)


def test_a_few_lines_give_typed_events():
    events = events_of(Pipeline(["ball", "cup", "blicket"]), SPEECH)
    assert words_in(events) == ["ball", "cup", "blicket"]
    assert len(of_type(events, "utterance")) == 4
    ball = events[0]
    loud = 0.5 + np.flatnonzero(abs(clip("ball")) > 0.03)[[0, -1]] / RATE
    assert [ball.start, ball.end] == pytest.approx(loud, abs=0.08)
    assert [phone.phone for phone in ball.phones] == ["b", "ɔ", "l"]
    assert (ball.phones[0].start, ball.phones[-1].end) == (ball.start, ball.end)
    assert (ball.verdict, ball.error, ball.vowel.phone) == ("right", None, "ɔ")
    assert 120 < ball.f0_median_hz < 300
    assert 400 < ball.vowel.f1_hz < ball.vowel.f2_hz < 1500


@settings(max_examples=8)
@given(
    st.sampled_from([8000, 16000, 44100]), st.lists(st.integers(1, 30000), min_size=1, max_size=8)
)
def test_block_size_never_changes_an_event(model, quick, rate, sizes):
    """With lone words, which the CNN answers for, and a sentence, which the checker hears."""
    pipeline = Pipeline(WORDS, rate=rate, quick=quick, model=model)
    audio = soxr.resample(np.concatenate([SPEECH, demo(end=3.5)]), RATE, rate)
    cuts = np.cumsum(np.resize([*sizes, 300], len(audio) // 30))
    events = [e for block in np.split(audio, cuts[cuts < len(audio)]) for e in pipeline.feed(block)]
    events += pipeline.finish()
    whole = events_of(pipeline, audio)
    assert words_in(whole) == ["ball", "cup", "blicket", "cup"]
    assert_close(list(map(as_dict, events)), list(map(as_dict, whole)), within=0.002)


def test_the_cnn_is_the_same_in_every_block_size(model):
    features = np.random.default_rng(0).normal(0, 10, (192, 42)).astype(np.float32)
    features[:, -1] = 0
    whole, state = model.cnn.run(features, model.cnn.fresh_state()), model.cnn.fresh_state()
    steps = [model.cnn.run(step, state).frames for step in np.split(features, 64)]
    assert abs(np.concatenate(steps) - whole.frames).max() < 5e-4


def test_a_word_comes_out_soon_after_its_end(pipeline):
    delays = [
        at / RATE - event.end
        for at in range(160, len(SPEECH), 160)
        for event in of_type(pipeline.feed(SPEECH[at - 160 : at]), "word")
    ]
    assert len(delays) == 3
    assert max(delays) < 0.3


def test_a_word_inside_talk_is_guessed_first_and_reported_once_it_is_checked(model, quick):
    pipeline, audio, states = Pipeline("cup", quick=quick, model=model), demo(end=3.5), []
    for at in range(0, len(audio), 1600):
        states += [("word", word) for word in words_in(pipeline.feed(audio[at : at + 1600]))]
        if pipeline.guess and ("guess", pipeline.guess) not in states[-1:]:
            states.append(("guess", pipeline.guess))
    assert states == ([("word", "cup")] if quick else [("guess", "cup"), ("word", "cup")])


def test_a_word_at_the_very_end_is_reported(pipeline):
    audio = clip("ball")[: np.flatnonzero(abs(clip("ball")) > 0.02)[-1]]
    (word,) = of_type(events_of(pipeline, audio), "word")
    assert word.end <= len(audio) / RATE + 0.001


def test_times_do_not_drift_in_an_hour(model):
    pipeline, rng, events = Pipeline(WORDS, rate=44100, model=model), np.random.default_rng(0), []
    period = np.zeros(441_000, np.float32)
    said = soxr.resample(clip("ball"), RATE, 44100)
    period[44100 : 44100 + len(said)] = said
    for _ in range(360):
        for block in np.split(period, np.sort(rng.integers(len(period), size=3))):
            events += pipeline.feed(block)
    offsets = [word.start % 10 for word in of_type(events, "word")]
    assert len(offsets) == 360
    assert offsets[-1] == pytest.approx(offsets[0], abs=0.0201)


def noises():
    rng, t = np.random.default_rng(0), np.arange(60 * RATE) / RATE
    white = rng.normal(0, 1, len(t))
    return {
        "near-silence": white * 1e-4,
        "white": white * 0.1,
        "hum": sum(np.sin(2 * np.pi * 50 * k * t) / k for k in range(1, 9)) * 0.1 + white * 1e-3,
        "taps": (white + 2 * np.sin(2 * np.pi * 400 * t)) * np.exp(-(t % 0.73) * 80) * 0.15
        + white * 1e-4,
    }


@pytest.mark.parametrize("kind", noises())
def test_noise_gives_no_event(model, kind):
    assert events_of(Pipeline("english-49", model=model), noises()[kind]) == []


def test_rhymes_and_other_words_are_turned_down(model):
    assert (
        words_in(events_of(Pipeline("ball", model=model), speech("tall", "doll", "banana"))) == []
    )


def test_a_phrase_with_one_other_word_is_turned_down(model):
    for phrase, found in (("red ball", ["red ball"]), ("red doll", []), ("bed ball", [])):
        assert words_in(events_of(Pipeline(phrase, model=model), speech("red-ball"))) == found


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("nana", "banana"),
        ("lick", "blicket"),
        ("ball", "football"),
        ("ball", "ballroom"),
    ],
)
def test_a_word_inside_a_longer_one_is_turned_down(model, word, said):
    assert words_in(events_of(Pipeline(word, model=model), speech(said))) == []


def test_a_smaller_voice_is_heard_and_is_not_infant_directed(pipeline):
    smaller = soxr.resample(SPEECH, 13, 10)
    high, usual = (of_type(events_of(pipeline, audio), "word") for audio in (smaller, SPEECH))
    assert words_in(high) == ["ball", "cup", "blicket"]
    for ours, theirs in zip(high[:2], usual, strict=False):  # two syllables have no steady median
        # The pitch falls steeply, so 20 ms more of the vowel moves its median by 6%.
        assert ours.f0_median_hz == pytest.approx(1.3 * theirs.f0_median_hz, rel=0.08)
    plain_sentence = demo(end=3.5)
    (utterance,) = of_type(events_of(pipeline, soxr.resample(plain_sentence, 13, 10)), "utterance")
    (original,) = of_type(events_of(pipeline, plain_sentence), "utterance")
    assert utterance.f0_median_hz > 1.25 * original.f0_median_hz
    assert utterance.register == "adult"


def test_unbroken_sound_takes_no_more_memory_and_utterances_are_capped(pipeline):
    said = clip("banana")
    said = said[slice(*np.flatnonzero(abs(said) > 0.02)[[0, -1]])]
    minute, used, lengths = np.resize(said, 60 * RATE), [], []
    tracemalloc.start()
    for _ in range(7):
        lengths += [
            event.end - event.start for event in of_type(pipeline.feed(minute), "utterance")
        ]
        gc.collect()
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert 19 < max(lengths) < 20.1
    assert max(used[4:]) < 1.2 * max(used[:3])


def test_quiet_speech_is_heard(pipeline):
    assert words_in(events_of(pipeline, SPEECH / 30)) == ["ball", "cup", "blicket"]


def test_a_typical_error_is_reported_and_named(model):
    (word,) = of_type(events_of(Pipeline("wet", model=model), speech("vet")), "word")
    assert (word.verdict, word.error, word.phones[0].heard) == ("wrong", "w-as-v", "v")
    assert word.phones[0].error_p == max(phone.error_p for phone in word.phones)


def test_a_phrase_and_its_own_words_are_all_reported(model):
    events = events_of(Pipeline("ball,red ball", model=model), speech("red-ball"))
    assert sorted(words_in(events)) == ["ball", "red ball"]


def test_homophones_share_their_confidence(model, quick):
    pipeline = Pipeline("ball,bawl", quick=quick, model=model)
    (word,) = of_type(events_of(pipeline, speech("ball")), "word")
    assert word.confidence <= 0.51


def test_one_word_names_the_best_once_and_doubts_a_stranger(model):
    pipeline = Pipeline("ball,tall,doll,cup", one_word=True, model=model)
    for name in ("tall", "doll", "cup"):
        assert words_in(events_of(pipeline, clip(name))) == [name]
    assert events_of(pipeline, clip("banana"))[0].confidence < 0.5


def test_a_baseline_counts_from_its_start(pipeline):
    audio = speech("red-ball", "red-ball", every=2.4)
    before = of_type(events_of(pipeline, audio), "utterance")
    pipeline.use_baseline(style(before[0]) | {"pitch": 4.5, "movement": 1.0}, start=2.0)
    after = of_type(events_of(pipeline, audio), "utterance")
    assert after[0].register_p == before[0].register_p
    assert after[1].register_p > before[1].register_p


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros((9, 2)), "one channel"),
        (np.array([np.nan]), "NaN"),
        (np.array([1, 2], np.int32), "int16"),
    ],
)
def test_unusable_samples_are_refused(pipeline, samples, cause):
    with pytest.raises(LiveclfError, match=cause):
        pipeline.feed(samples)


@settings(max_examples=40)
@given(st.integers(0, 16000), st.integers(0, 12000), st.booleans())
def test_any_scrap_of_speech_gives_ordered_times(model, start, length, one_word):
    audio = clip("red-ball")[start : start + length]
    pipeline = Pipeline("red,ball,a,shh", one_word=one_word, sensitivity=0.99, model=model)
    for event in events_of(pipeline, audio):
        assert 0 <= event.start <= getattr(event, "end", 0) <= len(audio) / RATE + 0.001


def test_a_model_that_does_not_match_its_card_is_refused(model):
    with pytest.raises(LiveclfError, match="does not match"):
        Model(model.tflite + b"x", model.card)
    with pytest.raises(LiveclfError, match="another version"):
        Model(model.tflite, model.card | {"tokens": ["a"]})
