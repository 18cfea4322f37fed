import numpy as np
import pytest

from synthetic import sequences
from synthetic.sequences import OUTLIER, SETTINGS, draw


def test_samples_follow_their_source():
    transition, means = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([[0.0], [100]])
    source = sequences.Source(np.array([0.0, 1]), transition, means, np.array([[1.0], [3]]))
    values = sequences.sample(source, 20_000, np.random.default_rng(0))[:, 0]
    high = values > 50
    assert (len(values), high[0]) == (20_000, True)
    moves = [high[1:][~high[:-1]].mean(), high[1:][high[:-1]].mean()]
    assert moves == pytest.approx([0.1, 0.7], abs=0.015)
    assert [values[~high].std(), values[high].std()] == pytest.approx([1, 3], rel=0.03)


@pytest.mark.parametrize("name", SETTINGS)
def test_every_setting_has_80_sequences_of_its_sizes(name):
    setting = SETTINGS[name]
    data = draw(setting, 3)
    assert len(data.sequences) == 80
    assert tuple(np.bincount(data.labels[data.labels != OUTLIER])) == setting.sizes
    assert all(setting.lengths[0] <= len(each) <= setting.lengths[1] for each in data.sequences)
    np.testing.assert_allclose([s.transition.sum(axis=1) for s in data.sources], 1)
    np.testing.assert_array_equal(data.sequences[-1], draw(setting, 3).sequences[-1])


def test_what_the_hard_classes_share():
    first, second = sequences.reordered(2, np.random.default_rng(0))
    assert np.all(first.means == second.means)
    assert np.all(first.transition != second.transition)
    sources = sequences.overlapping(100, np.random.default_rng(0))
    assert np.all(sources[0].transition == sources[1].transition)
    assert np.std([s.means for s in sources], axis=0).mean() == pytest.approx(0.04, rel=0.05)


def test_the_event_detector_errs_at_its_stated_rates():
    source = sequences.Source(np.ones(1), np.ones((1, 1)), np.array([[0, 2.0]]), np.zeros((1, 2)))
    idle, busy = sequences.detected(source, 50_000, np.random.default_rng(0)).T
    assert [np.mean(idle > 0), np.mean(busy == 0)] == pytest.approx([0.002, 0.02], rel=0.2)
    assert busy.max() == 1
