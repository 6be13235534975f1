"""A word has its pitch and formants, or says why not. All the sounds are synthetic."""

import numpy as np
import pytest
from helpers import RATE, demo, events_of, of_type

from liveclf import Pipeline
from liveclf.prosody.word_measures import measure_word

SECONDS = np.arange(RATE) / RATE
HISS = np.random.default_rng(0).normal(0, 0.05, RATE)


def vowel(hertz):
    """With formants at 700 and 1200 Hz, and the usual ones above them."""
    harmonics = np.arange(hertz, 7000, hertz)
    response = np.ones(len(harmonics), complex)
    for formant in (700, 1200, 2600, 3600, 4600):
        response /= 1 - (harmonics / formant) ** 2 + 1j * harmonics * 90 / formant**2
    wave = (response / harmonics @ np.exp(2j * np.pi * np.outer(harmonics, SECONDS))).real
    return 0.3 * wave / abs(wave).max() + HISS / 200


@pytest.fixture
def measure(model):
    def measure(audio, phones, edges):
        track = model.track("en", 0, keep_steps=100)
        track.feed(audio.astype(np.float32), last=True)
        return measure_word(track, tuple(phones.split()), edges, None)

    return measure


def test_a_clear_vowel_lacks_nothing(measure):
    measured = measure(vowel(120), "b ɑ", [20, 30, 60])
    assert measured.unmeasured is None
    assert measured.f0_median_hz == pytest.approx(120, rel=0.01)
    assert [measured.vowel.f1_hz, measured.vowel.f2_hz] == pytest.approx([700, 1200], rel=0.1)


def test_a_vowel_of_two_frames_is_measured_all_the_same(measure):
    measured = measure(vowel(200), "b ɑ d", [20, 30, 32, 40])
    assert (measured.unmeasured, measured.f0_median_hz) == (None, pytest.approx(200, rel=0.01))


def test_pitch_is_taken_from_the_whole_word_when_its_vowel_has_none(measure):
    measured = measure(np.where(SECONDS < 0.35, vowel(200), HISS), "m ɑ", [15, 50, 60])
    assert measured.f0_median_hz == pytest.approx(200, rel=0.02)


def test_a_whispered_word_is_called_unvoiced(measure):
    measured = measure(HISS, "h ɑ", [20, 30, 60])
    assert (measured.unmeasured, measured.f0_median_hz) == ("unvoiced", None)


def test_a_word_without_a_vowel_says_so_and_keeps_its_intensity(measure):
    measured = measure(HISS, "ʃ", [20, 60])
    assert (measured.unmeasured, measured.vowel) == ("no-vowel", None)
    assert measured.intensity_db == pytest.approx(20 * np.log10(0.05), abs=0.5)


def test_a_vowel_whose_formants_cannot_be_told_says_so(measure, monkeypatch):
    monkeypatch.setattr("liveclf.prosody.word_measures.formants", lambda *_: (None, None))
    measured = measure(vowel(200), "b ɑ", [20, 30, 60])
    assert (measured.unmeasured, measured.vowel.f1_hz) == ("unclear-formants", None)


def test_every_word_in_talk_has_its_measures_or_a_reason(model):
    pipeline = Pipeline("put,the,cup,on,table,ball,baby,window", quick=True, model=model)
    words = of_type(events_of(pipeline, demo()), "word")
    assert sum(word.unmeasured is None for word in words) >= 6
    for word in words:
        assert (word.unmeasured is None) == bool(word.f0_median_hz and word.vowel.f1_hz)
