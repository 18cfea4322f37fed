import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.behaviour.additions import clock
from refimpl.behaviour.additions.episodes import episodes
from refimpl.behaviour.additions.handovers import depth, handovers, separation
from refimpl.behaviour.patterns import METHODS
from refimpl.behaviour.segmentation import breakpoints, gaps, patterns, relevances, windows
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


def cut(frames, longest=600):
    """Episodes, with an overlap of 2 and a pause of 10. A tuple holds boxes that stand still."""
    steps = ((f[0], False) if isinstance(f, tuple) else (f, len(f) > 0) for f in frames)
    return patterns(episodes(steps, 2, 10, longest))


def test_episodes_end_at_gaps_at_jumps_and_at_returns():
    there, elsewhere = moving((0.2, 0.2), (0.4, 0.2), 20), moving((0.8, 0.8), (0.6, 0.8), 20)
    assert cut(there + STILL * 11 + there) == [(0, 19), (31, 50)]
    assert cut(there + elsewhere) == [(0, 19), (20, 39)]
    out = moving((0.305, 0.5), (0.005, 0.5), 31)
    assert cut(out + out[::-1]) == [(0, 26), (37, 61)]
    assert cut(there + there[::-1], longest=15) == [(0, 14), (15, 29), (30, 39)]


def test_a_standstill_and_a_twitch_elsewhere_stay_in_their_episode():
    there, twitch = moving((0.2, 0.2), (0.4, 0.2), 20), moving((0.4, 0.6), (0.4, 0.6), 4)
    standing = [(there[-1],)] * 30
    assert cut(there + standing + twitch + standing) == [(0, 83)]


def test_a_flicker_neither_begins_an_episode_nor_prolongs_one():
    there = moving((0.2, 0.2), (0.4, 0.2), 20)
    flicker = STILL * 5 + there[:2] + STILL * 5
    assert cut(flicker + there + flicker + there) == [(5, 6), (12, 31), (44, 63)]


CENTRES = st.tuples(st.floats(0, 1), st.floats(0, 1))


@given(st.lists(st.tuples(CENTRES, CENTRES, st.integers(1, 25), st.integers(0, 12)), max_size=6))
def test_episodes_never_overlap_nor_look_ahead_nor_outgrow_the_limit(moves):
    frames = [f for start, stop, n, idle in moves for f in moving(start, stop, n) + STILL * idle]
    spans = list(episodes(((f, len(f) > 0) for f in frames), 2, 10, 30))
    assert all(span.last <= now and span.length <= 30 for now, span in enumerate(spans) if span)
    assert (np.diff(np.ravel(patterns(spans)))[1::2] > 0).all()


def test_gaps_need_idle_frames_and_other_methods_need_cuts():
    assert [METHODS["gaps"].suits([length], 100) for length in (90, 91)] == [True, False]
    assert [METHODS["episodes"].suits([9, n], 100) for n in (49, 50)] == [True, False]


def due(times, rate):
    frames = (Frame(time, None) for time in times)
    return [[tick.time for tick in ticks] for ticks in clock.ticks(frames, rate)]


def test_the_clock_thins_fast_frames_and_holds_the_last_over_lost_ones():
    assert due([0, 0.05, 0.1, 0.15, 0.2], 10) == [[0], [], [0.1], [], [0.2]]
    assert due([0, 0.099, 0.4], 10) == [[0], [0.099], [0.099, 0.099, 0.4]]
    assert len(due([0, 3600], 10)[1]) == clock.LONGEST_HOLD + 1


def test_footage_is_split_where_it_broke_off():
    runs = clock.unbroken_runs((Frame(time, None) for time in (1, 1.4, 2, 2.1, 9)), 0.5)
    assert [[frame.time for frame in run] for run in runs] == [[1, 1.4], [2, 2.1], [9]]
