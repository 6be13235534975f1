"""When the checker runs, and on which steps of 30 ms."""

from hypothesis import given
from hypothesis import strategies as st
from planted import found, hearing

from liveclf.lexicon.wordlist import Target, WordList
from liveclf.spotting.schedule import WORTH_CHECKING_TRANSCRIBED, Schedule, WorthChecking

WORTH_CHECKING = 0.01

TALK = hearing(sounding_from=0)


def waiting_for(*words, heard=TALK):
    schedule = Schedule(heard, WorthChecking(WORTH_CHECKING, WORTH_CHECKING))
    schedule.add(list(words))
    return schedule


def first_request(schedule, since, pauses):
    """With the step at which it came. From step `since`, the speaker `pauses` or talks on."""
    for step in range(since, since + 200):
        if request := schedule.due(step, step - since if pauses else 0):
            return step, request
    raise AssertionError("the checker was never asked")


def test_the_checker_rests_while_the_cnn_suspects_nothing():
    assert waiting_for().due(500, 100, at_once=True) is None
    assert waiting_for(found("cup", 100, 110, WORTH_CHECKING / 2)).due(500, 100) is None


def test_a_long_list_asks_up_to_twice_as_much_of_a_suspect_but_only_inside_talk():
    lists = [WordList((Target("cup"),) * size, "en", ()) for size in (0, 12, 27, 48, 5000)]
    bars = list(map(WorthChecking.of, lists))
    empty, short, middling, long, longest = (bar.in_talk for bar in bars)
    assert empty == short < middling < long == longest == 2 * short
    assert longest < WORTH_CHECKING_TRANSCRIBED.in_talk
    assert bars[-1].holds(found("cup", 100, 110, short, is_alone=True))
    assert not bars[-1].holds(found("cup", 100, 110, short))


def test_a_word_inside_talk_is_checked_within_two_seconds_with_context_on_both_sides():
    cup = found("cup", 100, 110)
    step, request = first_request(waiting_for(cup), 111, pauses=False)
    assert 1 < (step - 110) * 0.03 < 2
    assert request.suspects == [cup]
    assert request.steps.start < request.trusted.start < 100
    assert 110 < request.trusted.stop < request.steps.stop <= step


def test_a_pause_brings_the_check_forward_and_more_so_after_a_lone_word():
    in_talk, _ = first_request(waiting_for(found("cup", 100, 110)), 111, pauses=True)
    alone, request = first_request(
        waiting_for(found("cup", 100, 110, is_alone=True)), 111, pauses=True
    )
    assert alone < in_talk < 111 + 10
    assert request.trusted.stop == request.steps.stop == alone


def test_only_a_lone_word_is_heard_at_its_full_length():
    for is_alone in (False, True):
        schedule = waiting_for(found("cup", 100, 110, is_alone=is_alone))
        assert first_request(schedule, 111, pauses=True)[1].shortened != is_alone


def test_words_that_are_close_share_one_window_and_are_checked_once():
    words = [found("cup", 100, 110), found("ball", 120, 130)]
    schedule = waiting_for(*words)
    assert schedule.due(131, 0, at_once=True).suspects == words
    assert schedule.due(132, 0, at_once=True) is None


def test_a_word_at_the_windows_cut_edge_waits_for_the_next_window():
    schedule = waiting_for(found("cup", 100, 110), found("ball", 190, 198))
    first = schedule.due(200, 0)
    _, second = first_request(schedule, 201, pauses=False)
    assert [[word.word for word in r.suspects] for r in (first, second)] == [["cup"], ["ball"]]
    assert (first.new_from, second.new_from) == (0, first.trusted.stop)


def test_a_window_leaves_out_most_of_the_silence_before_the_speech():
    schedule = waiting_for(found("cup", 100, 110), heard=hearing(sounding_from=100))
    request = schedule.due(111, 0, at_once=True)
    assert 90 < request.steps.start == request.trusted.start < 100


@given(st.sets(st.integers(10, 500), min_size=1, max_size=20), st.integers(1, 10))
def test_in_unbroken_talk_every_suspect_is_judged_once_in_steps_already_heard(ends, length):
    schedule, judged = waiting_for(), []
    for step in range(600):
        if step - 1 in ends:
            schedule.add([found("cup", step - 1 - length, step - 1)])
        if request := schedule.due(step, 0):
            assert 0 <= request.steps.start < request.steps.stop <= step
            for hit in (word.hit for word in request.suspects):
                assert hit.first in request.trusted
                assert hit.last in request.trusted
                judged.append(hit.last)
    assert judged == sorted(ends)
