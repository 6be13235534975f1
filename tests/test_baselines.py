"""The baseline that is learnt when none was given. The speech is synthetic."""

import math

import numpy as np
import pytest
from helpers import demo, events_of, of_type

from liveclf import Pipeline
from liveclf.events import Utterance
from liveclf.prosody.baselines import BASELINE_SECONDS, STYLE, Baselines, baseline_of


def utterance(hertz, seconds=2.0, voice="adult"):
    return Utterance(
        0.0, seconds, None, "unsure", voice,
        f0_median_hz=hertz, f0_range_st=5.0, f0_movement_st_per_s=20.0, intensity_db=-20.0,
        phones_per_s=10.0, spectral_change=30.0, spectral_tilt_db=14.0,
    )  # fmt: skip


def after(*utterances):
    baselines = Baselines()
    for heard in utterances:
        baselines.note(heard)
    return baselines


def learnt_hertz(baselines):
    return math.exp(baselines.at(0)["pitch"])


def test_nothing_is_learnt_from_too_little_voiced_speech():
    assert after(utterance(200, BASELINE_SECONDS - 0.1), utterance(None, 60)).at(0) is None
    assert after(utterance(200, BASELINE_SECONDS)).at(0).keys() == {"pitch"}


def test_the_low_pitch_is_learnt_even_where_most_speech_is_high():
    assert learnt_hertz(after(*map(utterance, [320, 200, 350, 300]))) == pytest.approx(200)


def test_one_short_creak_does_not_become_the_baseline():
    assert learnt_hertz(after(utterance(95, 0.4), utterance(200, 6))) == pytest.approx(200)


@pytest.mark.parametrize("voice", ["child", "infant", "unsure"])
def test_only_adults_count_towards_it(voice):
    assert after(utterance(400, 60, voice)).at(0) is None


def test_it_follows_a_new_speaker_in_a_long_recording():
    baselines = after(*[utterance(110)] * 100, *[utterance(210)] * 200)
    assert learnt_hertz(baselines) == pytest.approx(210)


def test_a_given_baseline_takes_over_from_its_start():
    baselines = after(utterance(200, 6))
    given = dict.fromkeys(STYLE, 1.0)
    baselines.give(given, start=10)
    assert baselines.at(9.9) == pytest.approx({"pitch": math.log(200)})
    assert baselines.at(10) == given


def test_a_cry_is_no_part_of_a_recorded_baseline():
    spoken = [utterance(200, 6)]
    assert baseline_of([*spoken, utterance(450, 6, "infant")]) == baseline_of(spoken) is not None


def test_a_high_voice_is_more_infant_directed_once_her_plain_voice_is_known(model, quick):
    pipeline = Pipeline("cup", quick=quick, model=model)
    plain, sing_song = demo(end=3.5), demo(15.0, 18.8)

    def last_p(*pieces):
        return of_type(events_of(pipeline, np.concatenate(pieces)), "utterance")[-1].register_p

    unknown = last_p(sing_song)
    assert last_p(*[plain] * 4, sing_song) > unknown
    assert last_p(sing_song) == unknown  # the next stream may be someone else's
