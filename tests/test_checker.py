"""The checker's files, and what its decoder makes of a synthetic sentence."""

import json
import math
from unittest.mock import Mock

import pytest
from helpers import demo, events_of, speech, words_in

from liveclf import LiveclfError, Pipeline
from liveclf.acoustic import checker
from liveclf.acoustic.card import shipped
from liveclf.acoustic.decoder import HOPELESS, Transcript

SENTENCE = "I put the cup on the table yesterday".split()
WHOLE = 10_000  # frames
FILES = (checker.CARD, checker.ENCODER, checker.DECODER, checker.PHONES, checker.VOCABULARY)


@pytest.fixture(scope="module")
def decoder(model):
    return model.checker.decoder


@pytest.fixture(scope="module")
def encoded(model):
    track = model.track("en", 0, keep_steps=200)
    steps = track.feed(demo(0.5, 3.0), last=True)
    return model.checker.hear(track, "en", steps).encoded


@pytest.fixture
def transcript(decoder, encoded):
    return Transcript(decoder, encoded, "en", WHOLE)


@pytest.fixture
def own_checker(cnn_only):
    """Its files are links to the shipped ones, so a test must `replace` them."""
    for name in FILES:
        (cnn_only / name).symlink_to(shipped() / name)
    return cnn_only


def replace(path, content):
    path.unlink()
    path.write_bytes(content)


def place_of(transcript, word):
    return next(at for at, written in transcript.words().items() if written == word)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("cup", [" cup"]),
        ("Cup", [" Cup"]),
        ("blicket", [" bl", "icket"]),
        ("red ball", [" red", " ball"]),
        ("ball's", [" ball", "'s"]),
        ("café", [" café"]),
    ],
)
def test_a_word_is_spelt_in_whispers_own_tokens(decoder, text, tokens):
    assert [decoder.tokens[i].encode("latin-1").decode() for i in decoder.spell(text)] == tokens


def test_a_word_in_another_script_has_no_spelling(decoder):
    assert decoder.spell("луна") is None


def test_the_decoder_writes_the_sentence(transcript):
    assert [word for word in transcript.words().values() if word.isalpha()] == SENTENCE


def test_the_decoder_knows_where_it_heard_a_word(transcript):
    """The cup lies from 0.8 to 1.1 s into the window."""
    assert 70 < transcript.choices[place_of(transcript, "cup")].frame < 115


def test_the_decoder_stops_soon_after_the_frame_that_it_is_asked_for(decoder, encoded):
    words = list(Transcript(decoder, encoded, "en", until=100).words().values())
    assert words[:4] == SENTENCE[:4]
    assert "yesterday" not in words


@pytest.mark.parametrize("other", ["cap", "cups", "cu", "cupboard", "table"])
def test_the_word_that_was_said_is_likelier_than_another(decoder, transcript, other):
    at = place_of(transcript, "cup")
    said = transcript.log_prob(at, decoder.spell("cup"))
    assert -1 < said < 1e-6
    assert HOPELESS <= transcript.log_prob(at, decoder.spell(other)) < said - 3


def test_trying_one_spelling_does_not_change_the_odds_of_the_next(decoder, encoded, transcript):
    at = place_of(transcript, "cup")
    fresh = Transcript(decoder, encoded, "en", WHOLE).log_prob(at + 1, decoder.spell("in the"))
    transcript.log_prob(at, decoder.spell("cap on"))
    assert transcript.log_prob(at + 1, decoder.spell("in the")) == fresh > HOPELESS


def test_an_earlier_transcript_saves_three_steps_and_leaves_none_of_its_words(
    decoder, encoded, model, monkeypatch
):
    track = model.track_of(speech("banana", "football"), "en")
    other = model.checker.hear(track, "en", range(track.hearing.tokens.end)).encoded
    earlier = Transcript(decoder, other, "en", WHOLE)
    monkeypatch.setattr(decoder, "take", take := Mock(wraps=decoder.take))
    later = Transcript(decoder, encoded, "en", WHOLE, earlier)
    assert list(later.words().values())[: len(SENTENCE)] == SENTENCE
    assert take.call_count == len(later.choices)


def test_hopeless_rivals_are_not_spelt_out_and_the_words_stay_the_same(model, monkeypatch):
    take = Mock(wraps=model.checker.decoder.take)
    monkeypatch.setattr(model.checker.decoder, "take", take)
    rivals = "cap,cub,cop,cut,pup,tub,cable,tablet,stable,fable,label,gable,pot,putt,pit,pet,yes"
    pipeline = Pipeline(f"cup,table,{rivals}", model=model)
    assert words_in(events_of(pipeline, demo(end=3.5))) == ["cup", "table"]
    pruned = take.call_count
    take.reset_mock()
    monkeypatch.setattr("liveclf.spotting.checked._WORTH_SPELLING_OUT", 0)
    assert words_in(events_of(pipeline, demo(end=3.5))) == ["cup", "table"]
    assert pruned < take.call_count


def test_a_plain_lone_word_does_not_wait_for_the_decoder(model, monkeypatch):
    take = Mock(wraps=model.checker.decoder.take)
    monkeypatch.setattr(model.checker.decoder, "take", take)
    monkeypatch.setattr("liveclf.stretch._SURE", 2.0)  # so that the CNN never answers alone
    pipeline = Pipeline("banana,table", model=model)
    assert words_in(events_of(pipeline, speech("banana"))) == ["banana"]
    assert not take.called
    assert words_in(events_of(pipeline, demo(end=3.5))) == ["table"]
    assert take.called


def test_one_word_spells_out_only_the_forms_that_can_still_win(model, monkeypatch):
    take = Mock(wraps=model.checker.decoder.take)
    monkeypatch.setattr(model.checker.decoder, "take", take)
    pipeline = Pipeline("cup,cap,cub,cop,cut,pup", one_word=True, model=model)
    word, _ = events_of(pipeline, speech("cup"))
    pruned = take.call_count
    take.reset_mock()
    monkeypatch.setattr("liveclf.spotting.one_word._SPELLING_BEAM", math.inf)
    exact, _ = events_of(pipeline, speech("cup"))
    assert word.word == exact.word == "cup"
    assert word.confidence == pytest.approx(exact.confidence, abs=0.02)
    assert pruned < take.call_count


def test_a_checker_in_a_folder_with_an_accent_hears_the_same(model, own_checker):
    moved = own_checker.rename("modèles")
    heard = [events_of(Pipeline("cup", model=its), demo(end=3.5)) for its in (model, moved)]
    assert words_in(heard[0]) == ["cup"]
    assert heard[0] == heard[1]


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_checker_file_is_named_with_the_fix(own_checker, name):
    replace(own_checker / name, b"cut short")
    with pytest.raises(LiveclfError, match=f"{name}.*Install liveclf again"):
        Pipeline("cup", model=own_checker)


def test_a_missing_checker_file_is_named_with_the_fix(own_checker):
    (own_checker / checker.ENCODER).unlink()
    with pytest.raises(LiveclfError, match=f"{checker.ENCODER}.*Install liveclf again"):
        Pipeline("cup", model=own_checker)


def test_a_model_without_a_checker_uses_the_shipped_one(model, cnn_only):
    assert Pipeline("cup", model=cnn_only).checker.fingerprint == model.checker.fingerprint


def test_a_checker_of_another_format_is_refused(own_checker):
    replace(own_checker / checker.CARD, json.dumps({"format": checker.FORMAT + 1}).encode())
    with pytest.raises(LiveclfError, match="another version"):
        Pipeline("cup", model=own_checker)
