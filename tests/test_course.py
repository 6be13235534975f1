"""The lessons, and the order in which prompts come within a session and over days."""

from datetime import timedelta

import pytest
from helpers import error_of, run
from learners import DAY, record, thin
from rapidfuzz.distance import Levenshtein

from liveclf.lexicon.language import LANGUAGES
from liveclf.lexicon.phones import plain
from liveclf.lexicon.wordlist import load_words
from liveclf.practice.course import own_course, paired_words, shipped_course
from liveclf.practice.order import Order
from liveclf.practice.plan import plan
from liveclf.practice.spacing import due_days


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_lesson_has_true_minimal_pairs_and_sentences_for_its_sound(lang):
    course = shipped_course(lang)

    def phones(text):
        return [phone for word in course.prompts[text].words for phone in word.ways[0]]

    words = [*paired_words(lang), *course.first_words]
    assert len(set(words)) == len(words)
    for lesson in course.lessons:
        for first, second in lesson.pairs:
            assert set(lesson.sounds) & set(phones(first)), first
            assert Levenshtein.distance(plain(phones(first)), plain(phones(second))) == 1, first
        for sentence in lesson.sentences:
            assert sum(phone in lesson.sounds for phone in phones(sentence)) >= 2, sentence
        assert set(lesson.sounds) & {p for word in course.first_words for p in phones(word)}


def prompts(order, verdicts):
    shown = [order.prompt.text]
    for verdict in verdicts.split():
        order.note(verdict)
        shown.append(order.prompt.text)
    return " ".join(shown)


def order_of(words, *records):
    return Order(own_course(load_words(words)), lambda: records)


def test_weak_words_come_back_sooner():
    words = "cup,moon,ball,cat,red,sun"
    assert (
        prompts(order_of(words), "wrong right right right right right")
        == "cup cup moon ball cat cup red"
    )
    assert prompts(order_of(words, record("red", "wrong", day=-9999)), "right") == "red cup"
    assert prompts(order_of("cup"), "wrong wrong wrong right") == "cup cup cup cup cup"


def test_hard_words_never_keep_the_others_out():
    order, seen = order_of("english-49"), set()
    for _ in range(250):
        seen.add(order.prompt.text)
        order.note("wrong" if order.prompt.text < "bi" and not order.tries else "right")
    assert len(seen) > 49


def test_minimal_pairs_are_drilled_together():
    assert prompts(order_of("wet,cup,moon,vet"), "right right") == "wet vet cup"
    history = record("hit", "wrong", day=-9999)
    assert prompts(order_of("english-49", history), "right right") == "hit heat although"


def test_skipping_and_going_back_do_not_bring_the_end_nearer():
    order = order_of("cup,moon,ball")
    cup = order.prompt
    order.note("right")
    order.advance()
    order.return_to(cup, is_counted=True)
    order.note("right")
    assert (order.done, order.prompt.text) == (1, "ball")


@pytest.mark.parametrize(
    ("lang", "miss", "follows"),
    [
        ("en", ("village", "v→w ɪ l ɪ dʒ"), "van fan very berry Seven vans"),
        ("nl", ("huis", "h œy→aʊ s"), "zuid zout huid hout Ons huis"),
    ],
)
def test_a_first_run_tries_a_few_words_once_and_goes_on_to_the_weak_sound(lang, miss, follows):
    course, history = shipped_course(lang), []
    order = Order(course, lambda: history)
    for word in course.first_words:
        assert (order.prompt.text, order.is_opening) == (word, True)
        verdict, phones = ("wrong", miss[1]) if word == miss[0] else ("right", None)
        history.append(record(word, verdict, phones, day=-9999, lang=lang))
        order.note(verdict)
    assert prompts(order, "right " * 4).startswith(follows)
    later = Order(course, lambda: history)
    assert (later.prompt.text, later.is_opening) == (miss[0], False)


def test_skipping_every_first_word_still_reaches_the_lessons():
    order = Order(shipped_course("nl"), list)
    for _ in order.opening:
        order.advance()
    assert order.prompt.text == "goud"


@pytest.mark.parametrize(
    ("days", "due"),
    [
        ({0: "wrong wrong"}, 0),
        ({0: "wrong right"}, 1),
        ({0: "unsure right"}, 1),
        ({0: "right right right"}, 3),
        ({0: "right", 3: "right"}, 10),
        ({0: "right", 1: "right", 2: "right"}, 3),
        ({0: "right", 3: "right", 10: "right"}, 26),
        ({0: "right", 3: "right", 10: "unsure right"}, 13),
        ({0: "right", 3: "right", 10: "wrong right"}, 11),
    ],
)
def test_words_come_back_over_days_by_how_they_went(days, due):
    history = [thin(verdict, day) for day, its in days.items() for verdict in its.split()]
    assert due_days(history) == {"thin": DAY + timedelta(due)}


def test_a_session_takes_what_is_due_then_what_is_new_then_the_rest():
    course = own_course(load_words("cup,moon,ball,cat"))
    history = [record("cup", "right"), record("ball", "wrong"), record("cat", "right", day=-2)]
    history.append(record("moon", "right", sentence="the moon"))

    def on(day):
        return [prompt.text for prompt in plan(course, history, DAY + timedelta(day))]

    assert on(0) == ["ball", "moon", "cat", "cup"]
    assert on(1) == ["ball", "cat", "moon", "cup"]


def test_a_phrase_is_judged_by_word_unless_its_pronunciation_is_one_run(tmp_path):
    (tmp_path / "list.csv").write_text(
        "word,pronunciation\nred ball,\nice cream,AY S K R IY M\nbig dax,B IH G | D AE K S\n"
    )
    course = own_course(load_words(tmp_path / "list.csv"))
    assert [[word.word for word in prompt.words] for prompt in course.prompts.values()] == [
        ["red", "ball"],
        ["ice cream"],
        ["big", "dax"],
    ]


def test_the_lessons_are_listed_and_a_wrong_name_gets_the_list():
    names = [
        line.split()[0] for line in run("practice", "--lang", "nl", "--lessons").stdout.splitlines()
    ]
    assert {"g", "ui", "eu", "uu", "ij"} <= set(names)
    assert ", ".join(names) in error_of("practice", "--lang", "nl", "--lesson", "th", status=2)
