"""The default preset's cues, its calibration and its working size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from refimpl import crowd
from refimpl.crowd.additions.calibration import TAIL_INDEX, FalseAlarmRate
from refimpl.crowd.additions.speed_map import SpeedRecipe, directed_speeds
from refimpl.crowd.additions.standstill import StandstillRecipe, commonest
from refimpl.stream import View
from tests.crowd.scenes import RATE, walking


def steady(velocity, n_frames=20, shape=(12, 12)):
    return np.tile(np.array(velocity, float), (n_frames, *shape, 1))


def last(cue, fields):
    return list(cue.read(fields))[-1]


def test_speeds_along_the_eight_directions_by_hand():
    speeds, *_ = directed_speeds(steady([3, -4]), window=5)
    root = np.sqrt(2)
    assert_allclose(speeds[:, 4, 4], [3, 0, 0, 0, 0, 1 / root, 4, 7 / root], atol=1e-6)


def test_the_usual_speed_is_a_weighted_mean_that_ignores_empty_frames():
    clips = [steady([1, 0], 32), steady([2, 0], 1), steady([0, 0], 500)]
    cue = SpeedRecipe().learn(clips, RATE, 0)
    assert_allclose(cue.usual[0], (32 + 2**6) / (32 + 2**5), rtol=1e-4)


def test_each_way_of_two_way_traffic_has_its_own_speed():
    cue = SpeedRecipe().learn([steady([1, 0]), steady([-2, 0])], RATE, 0)
    values = [last(cue, steady([u, 0])).value for u in (1, -2, 2, -1)]
    assert_allclose(values, [1, 1, 2, 0.5], rtol=0.01)


def test_walking_against_a_stream_stands_out_and_walking_somewhere_new_does_not():
    fields = steady([1, 0], shape=(60, 12))
    fields[:, :40] = 0
    cue = SpeedRecipe().learn([fields], RATE, 0)
    assert last(cue, -fields).value > 2.5
    assert last(cue, -fields[:, ::-1]).value == pytest.approx(1.1, abs=0.1)


def test_a_distant_runner_is_found_though_slower_than_a_near_walker():
    fields = steady([2, 0], shape=(60, 12))
    fields[:, :30] /= 4
    cue = SpeedRecipe().learn([fields], RATE, 0)
    fields[:, 4:7, 5:8] *= 2.5
    value, place = last(cue, fields)
    assert 2.1 < value <= 2.5  # a little of the near speed is mixed into the far one
    assert place == (6.5, 5.5)


@given(st.sampled_from([0.5, 2, 3]), st.sampled_from([5.0, 25.0]))
def test_the_speed_map_does_not_depend_on_the_unit_of_speed(factor, rate):
    training, fields = walking(60), walking(12, seed=1, speed=2)
    plain, scaled = (
        last(SpeedRecipe(0.2).learn([k * training], rate, 0), k * np.abs(fields) * [1, 0]).value
        for k in (1, factor)
    )
    assert scaled == pytest.approx(plain, rel=1e-3)


def test_the_commonest_value_need_not_be_the_median():
    values = np.array([10, 20, 30, 40, 50, 60, 99, 100, 100, 101.0])
    assert commonest(np.c_[values, -values]).tolist() == [100, -100]


def with_people(flow, seed, present=True):
    """Fields with brightness: a floor at 120, which people of any shade hide half of the time."""
    rng = np.random.default_rng(seed)
    covered = present & (rng.random(flow.shape[:3]) < 0.5)
    return np.concatenate(
        [flow, (120 + covered * rng.uniform(-90, 90, covered.shape))[..., None]], -1
    )


@pytest.fixture(scope="module")
def standstill():
    return StandstillRecipe().learn([with_people(walking(300, shape=(12, 16)), 0)], RATE, 0)


def test_a_standstill_needs_people(standstill):
    moving, still = walking(40, 1, (12, 16)), np.zeros((40, 12, 16, 2))
    assert last(standstill, with_people(moving, 1)).value < 1.1
    assert last(standstill, with_people(still, 1)).value > 5
    assert last(standstill, with_people(still, 1, present=False)).value == 1
    assert last(standstill, 1.5 * with_people(still, 1, present=False)).value == 1


def test_one_who_stops_in_a_stream_is_placed(standstill):
    fields = with_people(walking(40, 1, (12, 16)), 1)
    fields[:, 3:6, 9:12, :2] = 0
    value, place = last(standstill, fields)
    assert value > 4
    assert_allclose(place, (10.5, 4.5), atol=0.5)


def test_one_may_stand_where_people_only_pass_now_and_then():
    flow = np.zeros((600, 12, 16, 2))
    for t in range(600):
        flow[t, :, t // 10 % 16] = [1, 0]
    cue = StandstillRecipe().learn([flow], RATE, 0)
    flow[:, 3:6, 9:12] = 0
    assert max(each.value for each in cue.read(flow)) < 1.1


def test_the_threshold_of_constant_values_by_hand():
    rule = FalseAlarmRate(2**-TAIL_INDEX)
    assert rule.threshold(np.full(50, 3.0)) == pytest.approx(6)
    assert FalseAlarmRate(2 * rule.share).threshold(np.full(50, 3.0), n_cues=2) == pytest.approx(6)


@given(st.lists(st.floats(0, 100), min_size=1, max_size=200), st.floats(0.001, 0.4))
def test_held_out_values_never_pass_more_often_than_stated(values, share):
    values = np.array(values)
    threshold = FalseAlarmRate(share).threshold(values)
    assert (values > threshold).mean() <= share
    assert FalseAlarmRate(share / 2).threshold(values) >= threshold


def test_the_rate_is_met_closely_on_new_values_with_the_assumed_tail():
    held_out, new = 1 + np.random.default_rng(0).pareto(TAIL_INDEX, (2, 100_000))
    assert 0.008 < (new > FalseAlarmRate(0.01).threshold(held_out)).mean() < 0.0105


@pytest.mark.parametrize("share", [0, -0.1, 0.5, 2, np.nan])
def test_a_rate_that_is_no_small_share_is_refused(share):
    with pytest.raises(ValueError, match="share of the frames"):
        FalseAlarmRate(share)


@pytest.mark.parametrize(
    ("camera", "speed", "width", "cell"),
    [
        ((384, 288), 1.0, 384, 8),  # right as it is
        ((200, 150), 0.5, 200, 4),  # small frames
        ((200, 150), 1.6, 200, 8),  # small frames with large people
        ((384, 288), 3.0, 192, 8),  # people close by
        ((1536, 1152), 0.2, 672, 8),  # people far away, and a camera with pixels to spare
        ((384, 288), 0.2, 384, 8),  # and one without
    ],
)
def test_the_working_size_follows_the_footage(camera, speed, width, cell):
    view, camera = View.reduced(*camera, RATE, crowd.DEFAULT.max_pixels), View(*camera, RATE)
    clips = [steady([speed, 0], 60)]
    chosen, settings = crowd.working_size(clips, view, camera)
    assert (chosen, settings.preparation.cell) == (View(width, width * 3 // 4, RATE), cell)
    assert crowd.working_size(clips, view, camera, crowd.PUBLISHED) == (view, crowd.PUBLISHED)
