import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from refimpl.crowd import eigenflows
from refimpl.crowd.additions.deviation import DeviationMap, DeviationRecipe, lasting
from refimpl.crowd.additions.residual import ResidualRecipe
from refimpl.crowd.additions.top_speed import TopSpeed
from refimpl.crowd.averages import corner_mean, moving_average, recent_mean
from refimpl.crowd.cues import peak, peak_centroid
from refimpl.crowd.local_analysis import edge_filter
from refimpl.crowd.thresholds import Deviations, folds, held_out_values
from tests.crowd.scenes import RATE, walking

series = st.lists(st.floats(-100, 100), min_size=1, max_size=30).map(np.array)


def last(cue, fields):
    return list(cue.read(fields))[-1]


@given(series, st.integers(1, 9))
def test_the_moving_average_is_a_convolution(values, window):
    expected = np.convolve(values, np.ones(window) / window)[: len(values)]
    assert_allclose(list(moving_average(values, window)), expected, atol=1e-9)


def test_the_recent_mean_is_of_full_size_from_the_start():
    assert_allclose(list(recent_mean(np.array([3.0, 5, 10, 0]), 3)), [3, 4, 6, 5])


def test_corner_means_by_hand():
    assert corner_mean(np.array([[0, 4, 8], [4, 8, 0]])).tolist() == [[4, 5]]


def test_a_peak_is_placed_at_the_middle_of_its_square():
    assert peak(np.array([[0, 1, 2], [3, 4, 9.0]]), cell_size=4) == (9, (10, 6))


def test_the_place_is_the_middle_of_the_highest_hill_only():
    values = np.array([[0, 0, 0, 0, 0, 0], [1, 8, 7, 7, 2, 7.9]])
    value, place = peak_centroid(values)
    assert value == 8
    assert place == pytest.approx(((2 * 1.5 + 2.5 + 3.5) / 4, 1.5))


def test_an_empty_map_has_a_place_too():
    assert peak_centroid(np.zeros((2, 3))) == (0, (0.5, 0.5))


@given(series, st.integers(1, 5))
def test_the_edge_filter_is_equation_6(values, half):
    responses = list(edge_filter(values, 2 * half))
    assert len(responses) == len(values)
    for t in range(half, len(values) - half):
        before = sum(values[t - half : t + 1]) / (half + 1)
        after = sum(values[t + 1 : t + half + 1]) / half
        assert responses[t + half] == pytest.approx(abs(before - after), abs=1e-9)


def test_the_edge_filter_starts_quietly():
    assert_allclose(list(edge_filter(np.array([8.0, 8, 0, 0, 0]), 4)), [0, 0, 4, 8 / 3, 16 / 3])


def test_the_deviation_map_by_hand():
    cue = DeviationMap(5, np.zeros((9, 9, 2)), np.full((9, 9, 2), 0.5))
    maps = list(cue.maps(np.tile([3.0, 4], (5, 9, 9, 1))))
    assert_allclose([each[4, 4] for each in maps], [2, 4, 6, 8, 10], rtol=1e-6)


def test_a_lasting_departure_ends_with_its_cause():
    kept = list(lasting(np.array(50 * [-2.0] + 10 * [0.0]), 50))
    assert_allclose([kept[24], kept[49], kept[51], kept[54]], [-1, -2, -1.2, 0])


def test_the_deviation_is_that_of_the_averaged_flow():
    cue = DeviationRecipe(5).learn([walking(300, shape=(30, 30)), walking(9, 1, (30, 30))], RATE, 0)
    assert_allclose(cue.mean[5:-5, 5:-5], np.tile([1, 0], (20, 20, 1)), atol=0.02)
    assert_allclose(cue.deviation[10:20, 10:20], 0.2 / np.sqrt(5 * 9), rtol=0.05)


def test_the_deviation_map_finds_one_who_stops():
    cue, fields = DeviationRecipe(50).learn([walking(300)], RATE, 0), walking(60, seed=1)
    normal = last(cue, fields)
    fields[:, 4, 7] = 0
    stopped = last(cue, fields)
    assert stopped.value > 4 * normal.value
    assert_allclose(stopped.place, (7.5, 4.5), atol=1)


def test_top_speed_by_hand():
    fields = np.zeros((5, 8, 12, 2))
    fields[:, 2:5, 6:9] = [3, -4]
    assert last(TopSpeed(5), fields) == (pytest.approx(5), (7.5, 3.5))


@pytest.mark.parametrize("factor", [0.5, 3])
def test_the_residual_counts_both_ways(factor):
    cue = ResidualRecipe(25, n_eigenflows=1).learn([walking(400)], RATE, 0)
    fields = [1, 0] + factor * (walking(25, seed=1) - [1, 0])
    assert last(cue, fields).value == pytest.approx(abs(2 * np.log(factor)), abs=0.06)


def test_regions_run_row_by_row_and_drop_the_ragged_edge():
    fields = np.arange(2 * 5 * 7 * 2).reshape(2, 5, 7, 2)
    patches = eigenflows.regions(fields, 2)
    assert patches.shape == (6, 2, 8)
    assert patches[4, 1].tolist() == fields[1, 2:4, 2:4].ravel().tolist()
    assert eigenflows.regions(fields, None).tolist() == [fields.reshape(2, -1).tolist()]


def test_the_first_eigenflow_is_the_crowd_s_motion():
    fields = walking(200)
    basis = eigenflows.fit([fields], 3)
    assert_allclose(basis.bases.components[0, 0], np.tile([96**-0.5, 0], 96), atol=0.01)
    assert_allclose(basis.features(fields).mean(axis=1), 0, atol=1e-9)
    assert_allclose(basis.features(fields).std(axis=1), 1)
    assert basis.features(0 * fields)[0, 0, 0] < -40


@given(st.lists(st.integers(1, 30), min_size=1, max_size=5), st.integers(2, 5))
def test_folds_hold_out_each_frame_once_and_never_join_clips(lengths, n_folds):
    clips = [100 * n + np.arange(length) for n, length in enumerate(lengths)]
    everything, held_out = np.concatenate(clips).tolist(), []
    for rest, part in folds(clips, n_folds):
        assert sorted(np.concatenate(rest + part)) == everything
        assert all(np.all(np.diff(piece) == 1) for piece in rest + part)
        held_out += [frame for piece in part for frame in piece]
    assert held_out == everything


def test_held_out_frames_look_less_normal_than_training_frames():
    recipe, clips = ResidualRecipe(5, n_eigenflows=20), [walking(80)]
    held_out = held_out_values(recipe, clips, RATE, 4, 0)
    trained = [reading.value for reading in recipe.learn(clips, RATE, 0).read(clips[0])]
    assert len(held_out) == 4 * 15
    assert held_out.min() > max(trained)


def test_three_deviations_by_hand():
    assert Deviations(3).threshold(np.array([8.0, 8, 12, 12])) == 16
