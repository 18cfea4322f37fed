import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.behaviour import clock
from refimpl.behaviour.forward_backward_relevance import breakpoints, relevances
from refimpl.behaviour.handovers import depth, handovers, separation
from refimpl.behaviour.patterns import suits
from refimpl.behaviour.segmentation import Span, gaps, patterns, windows
from refimpl.stream import Frame


def test_a_pause_as_long_as_the_limit_is_not_yet_a_gap():
    active = [mark == "x" for mark in ".xx..x...xx."]
    assert patterns(gaps(active, 2)) == [(1, 5), (9, 10)]
    assert list(gaps(active, 2))[4:10] == [(1, 2), (1, 5), (1, 5), (1, 5), None, (9, 9)]


@given(st.lists(st.booleans(), max_size=60), st.integers(0, 4))
def test_gaps_agree_with_splitting_the_active_frames(active, pause):
    frames = np.flatnonzero(active)
    groups = np.split(frames, np.flatnonzero(np.diff(frames) > pause + 1) + 1)
    assert patterns(gaps(active, pause)) == [(g[0], g[-1]) for g in groups if len(g)]


def test_windows_overlap():
    assert patterns(windows(range(9), 4, 2)) == [(0, 3), (2, 5), (4, 7), (6, 8)]
    with pytest.raises(ValueError, match="step must be from 1"):
        next(windows(range(9), 4, 5))


def test_relevance_is_the_detour_of_a_3_4_5_triangle():
    vectors = np.repeat(np.eye(2), [3, 4], axis=0)
    assert relevances(vectors)[[2, 6]] == pytest.approx([3 + 4 - 5, 0])
    assert relevances(vectors).argmax() == 2


def test_breakpoints_fall_where_the_events_change():
    vectors = np.repeat(np.eye(3), [30, 50, 40], axis=0)
    assert patterns(breakpoints(vectors, 5, 100)) == [(0, 29), (30, 79), (80, 119)]
    assert patterns(breakpoints(np.ones((25, 2)), 5, 10)) == [(0, 9), (10, 19), (20, 24)]


def moving(start, stop, n):
    """The boxes of one small thing on a straight path."""
    return [np.hstack([c - 0.03, c + 0.03])[None] for c in np.linspace(start, stop, n)]


STILL = [np.zeros((0, 4))]


def test_depth_and_separation():
    boxes = np.array([[0.0, 0.4, 0.1, 0.6], [0.6, 0.7, 0.8, 0.9]])
    assert depth(boxes) == pytest.approx(0.2)
    assert separation(boxes[:1], boxes[1:]) == pytest.approx(0.5)
    assert separation(boxes, boxes[1:]) == 0


def test_a_jump_hands_over_but_a_pause_does_not():
    there, on = moving((0.2, 0.2), (0.4, 0.2), 20), moving((0.4, 0.2), (0.5, 0.2), 10)
    elsewhere = moving((0.8, 0.8), (0.6, 0.8), 20)
    assert patterns(handovers(there + STILL * 8 + on + elsewhere, 2, 10)) == [(0, 35), (40, 55)]
    assert patterns(handovers(there + STILL * 12 + on, 2, 10)) == [(0, 17), (32, 39)]


def test_motion_may_resume_where_the_pattern_has_been():
    across, again = moving((0.2, 0.5), (0.8, 0.5), 40), moving((0.2, 0.5), (0.3, 0.5), 10)
    assert patterns(handovers(across + again, 2, 10)) == [(0, 47)]


def test_leaving_hands_over_even_to_an_arrival_at_the_same_place():
    out = moving((0.305, 0.5), (0.005, 0.5), 31)
    assert patterns(handovers(out + out[::-1], 2, 10)) == [(0, 22), (37, 59)]


def test_gaps_need_idle_frames_and_other_methods_need_cuts():
    assert suits("gaps", [Span(0, 89)], 100)
    assert not suits("gaps", [Span(0, 90)], 100)
    assert suits("handovers", [Span(0, 48), Span(49, 97)], 100)
    assert not suits("handovers", [Span(0, 49)], 100)
    assert not suits("handovers", [], 100)


def due(times, rate):
    frames = (Frame(time, None) for time in times)
    return [[tick.time for tick in ticks] for ticks in clock.ticks(frames, rate)]


def test_the_clock_thins_fast_frames_and_holds_the_last_over_lost_ones():
    assert due([0, 0.05, 0.1, 0.15, 0.2], 10) == [[0], [], [0.1], [], [0.2]]
    assert due([0, 0.099, 0.4], 10) == [[0], [0.099], [0.099, 0.099, 0.4]]
    assert len(due([0, 3600], 10)[1]) == clock.LONGEST_HOLD + 1
