"""What the drill and `score` say about a sentence, given planted verdicts."""

import dataclasses

import pytest
from learners import judged

from liveclf.cli.readings import advice_lines, reading_json, table_lines
from liveclf.lexicon.wordlist import WordList, load_text
from liveclf.practice.feedback import Feedback
from liveclf.practice.prompts import MAX_LETTERS, text_prompt
from liveclf.practice.sentences import read_out
from liveclf.practice.syllables import stress_pattern
from liveclf.pronunciation.sentence import Between, Scored, ScoredWord
from liveclf.pronunciation.stress import Stress
from liveclf.ui.practice_panels import verdict

TEXT = "The window is very wet"


def said(word, start, stress=None):
    return ScoredWord.of(dataclasses.replace(word, start=start, end=start + 0.5), stress)


def reading_of(text, words, extra=()):
    scored = Scored(load_text(text, None, "en"), words, list(extra))
    return read_out(scored, WordList.of((), "en"))


@pytest.fixture
def flawed():
    words = [
        said(judged("The", "ð? ə", "unsure"), 0),
        said(judged("window", "w ɪ n d oʊ", "right"), 1.3, Stress(0, 1)),
        None,
        said(judged("very", "v ɛ ɹ i", "right"), 1.8, Stress(0, None)),
        said(judged("wet", "w→v ɛ t", error="w-as-v"), 3.0),
    ]
    return reading_of(TEXT, words, [Between(2.4, 2.9, 4)])


def screen_rows(text, reading):
    feedback = Feedback(text_prompt(text, "en"), reading.scored.verdict, reading.message, reading)
    return ["".join(part for part, _ in row).rstrip() for row in verdict(feedback, False, 78)]


@pytest.mark.parametrize(
    ("lang", "pattern"),
    [
        ("en", "WIN-dow"),
        ("en", "ex-PEC-ted"),
        ("en", "LIT-tle"),
        ("en", "MU-sic"),
        ("en", "POCK-et"),
        ("en", "MON-ster"),
        ("en", "cre-ATE"),
        ("nl", "ge-SCHRE-ven"),
        ("nl", "mi-NUUT"),
    ],
)
def test_stress_is_shown_in_the_words_own_letters(lang, pattern):
    (target,) = load_text(pattern.replace("-", "").lower(), None, lang)
    assert stress_pattern(target.word, target.ways[0], lang) == pattern


def test_the_drill_shows_a_sentence_word_by_word(flawed):
    accuracy = f"Accuracy {flawed.scored.accuracy:.0%}"
    assert screen_rows(TEXT, flawed) == [
        "?The  (0.8 s)  ✓window  –is  ✓very  +extra  ✗wet",
        f"{accuracy}, 4 of 5 words said, 1.7 syllables a second, 1 pause",
        'Wrong: "wet". Not heard: "is". Extra speech before "wet". Unsure: "The". Try',
        "again.",
        'Your "wet" sounded like "vet". Say the "w" as in "we".',
        "Tip: Round your lips as for 'oo', and keep your teeth off your lower lip.",
        'The stress sounded like "win-DOW". Say "WIN-dow".',
    ]


def test_the_longest_sentence_leaves_room_for_its_tip_at_80_by_24():
    text = " ".join(["wet"] * (MAX_LETTERS // 4))
    words = [said(judged("wet", "w→v ɛ t"), 0.5 * n) for n in range(len(text.split()))]
    rows = screen_rows(text, reading_of(text, words))
    assert max(map(len, rows)) <= 78
    assert any(row.startswith("Tip:") for row in rows[:10])


def test_score_gives_every_word_its_stress_and_advice(flawed):
    assert [" ".join(line.split()) for line in table_lines(flawed)][1:] == [
        "[Th]e unsure 0.90 ð ə",
        "(pause) 0.8 s",
        "window right ✗ WIN-dow 0.90 w ɪ n d oʊ",
        "is not heard",
        "very right ? VE-ry 0.90 v ɛ ɹ i",
        "(extra) 2.4-2.9 s",
        "[w]et wrong 0.90 w-as-v w→v ɛ t",
    ]
    lines = list(advice_lines(flawed))
    assert lines[2] == 'In "The": The "th" may not have been clear. Say it as in "this".'
    assert [line.startswith("  Tip:") for line in lines] == [False, True] * 2 + [False] * 2
    words = reading_json(flawed)["words"]
    assert [bool(word["tip"]) for word in words] == [True, False, False, False, True]
    assert all(word.keys() == words[0].keys() for word in words)


def test_misplaced_stress_alone_is_not_called_simply_right():
    reading = reading_of("window", [said(judged("window", "w ɪ n d oʊ", "right"), 0, Stress(0, 1))])
    assert reading.message == "The sounds were right."
    assert "capitals" in reading.tip
