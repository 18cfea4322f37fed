from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from refimpl.behaviour import incremental, profile
from refimpl.behaviour.additions.rarity import RARE
from refimpl.behaviour.monitor import read
from refimpl.files.models import load_model, save_model
from refimpl.learning.hmm import HMM
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD
from synthetic.sequences import sample, unrelated
from tests.learning.examples import random_hmm, seeds

SOURCES = unrelated(200, np.random.default_rng(1000))  # 0-2 are known; 3 and 4 come later
ONE_OFFS = range(5, 200)


def patterns(kinds, seed):
    rng = np.random.default_rng(seed)
    return [sample(SOURCES[kind], rng.integers(60, 120), rng) for kind in kinds]


def verdicts(fitted, kinds):
    """The class that each of some new patterns ends in, or RARE if it raises an alarm."""
    readings = read(fitted, patterns(kinds, seed=99))
    return np.array([RARE if each.alarm.any() else each.label[-1] for each in readings])


@pytest.fixture(scope="module")
def fitted():
    kinds = 12 * [0, 1, 2]
    return profile.fit(patterns(kinds, seed=0), labels=kinds)


@given(seeds)
def test_with_one_state_any_order_of_learning_gives_the_moments_of_all_frames(seed):
    rng = np.random.default_rng(seed)
    data = [rng.normal(rng.normal(size=2), 1, (length, 2)) for length in rng.integers(2, 9, 6)]
    start = HMM.stack([random_hmm(rng, n_states=1, n_mixtures=1)])
    components = incremental.counted(start, [data[:2]], np.arange(1))
    for batch in data[2:3], data[3:]:
        owners = np.zeros(len(batch), int)
        components = incremental.absorb(components, batch, owners, MAXIMUM_LIKELIHOOD)
    frames = np.concatenate(data)
    np.testing.assert_allclose(components.models.means.ravel(), frames.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(components.models.covariances.ravel(), frames.var(axis=0))
    assert components.sizes.tolist() == [6]


@given(seeds)
def test_a_pattern_is_counted_once_and_only_by_its_owner(seed):
    rng = np.random.default_rng(seed)
    models, data = HMM.stack(random_hmm(rng) for _ in range(2)), list(rng.normal(size=(3, 20, 2)))
    before = incremental.counted(models, [data[:1], data[1:2]], np.arange(2))
    after = incremental.absorb(before, data[2:], np.array([1]), hmm_prior(data))
    assert after.counts.mass.sum(axis=(1, 2)) == pytest.approx([20, 40])
    assert after.counts.moves.sum(axis=(1, 2)) == pytest.approx([19, 38])
    np.testing.assert_array_equal(after.models.means[0], models.means[0])


def hmm_prior(data):
    return profile.DEFAULT.modelling.prior(data)


@pytest.mark.parametrize("at_once", [30, 1])
def test_a_recurring_behaviour_becomes_one_new_class(fitted, at_once):
    assert (verdicts(fitted, 10 * [3]) == RARE).all()
    new, updated = patterns(30 * [3], seed=1), fitted
    for first in range(0, 30, at_once):
        updated = profile.update(updated, new[first : first + at_once])
    assert (updated.numbers.tolist(), updated.labels[-1]) == ([0, 1, 2, 3], 3)
    assert np.mean(verdicts(updated, 10 * [0, 1, 2, 3]) == 10 * [0, 1, 2, 3]) >= 0.95
    assert np.mean(verdicts(updated, ONE_OFFS[:30]) == RARE) >= 0.9
    assert fitted.n_classes == 3


def test_one_offs_are_never_learnt_and_the_model_stays_small(fitted):
    updated = profile.update(fitted, patterns(ONE_OFFS, seed=2))
    assert updated.numbers.tolist() == [0, 1, 2]
    assert len(updated.experience.components.sizes) == 3 + incremental.MOST_CANDIDATES
    assert np.mean(verdicts(updated, ONE_OFFS[:30]) == RARE) >= 0.9


@pytest.mark.parametrize("value", [30, 1e90])
def test_a_corrupt_value_raises_no_alarm_and_is_not_learnt(value):
    fitted = profile.fit(patterns(8 * [0], seed=0), labels=8 * [0])
    (pattern,) = patterns([0], seed=3)
    pattern[20, 0] = value
    updated = profile.update(fitted, [pattern])
    assert updated.labels.tolist() == [0]
    np.testing.assert_array_equal(
        updated.model.classes.covariances, fitted.model.classes.covariances
    )


def test_full_covariances_go_on_learning():
    full = replace(profile.DEFAULT, modelling=replace(profile.DEFAULT.modelling, diagonal=False))
    first = profile.fit(patterns(8 * [0], seed=0), settings=full, labels=8 * [0])
    assert profile.update(first, patterns(5 * [0, 3], seed=1)).labels.tolist() == 5 * [0, 1]


def test_twice_is_not_yet_recurring(fitted):
    twice = profile.update(fitted, patterns([3, 0, 3], seed=3))
    assert twice.labels.tolist() == [RARE, 0, RARE]


def test_a_class_that_stops_is_deleted_and_the_others_keep_their_numbers(fitted):
    brief = replace(fitted, settings=replace(fitted.settings, memory=40))
    waiting = profile.update(brief, patterns(15 * [1, 2], seed=4))
    assert waiting.numbers.tolist() == [0, 1, 2]
    gone = profile.update(waiting, patterns(10 * [1, 2, 4], seed=5))
    assert gone.numbers.tolist() == [1, 2, 3]
    assert verdicts(gone, [0, 1, 2, 4]).tolist() == [RARE, 1, 2, 3]


def test_a_scarce_class_is_given_longer_and_no_class_goes_in_the_update_that_saw_it(fitted):
    components = replace(fitted.experience.components, shares=np.array([0.01, 0.5, 0.49]))
    experience = replace(fitted.experience, components=components)
    for labels, left in (500 * [2], [0, 2]), (1000 * [2], [2]), ([1] + 500 * [2], [0, 1, 2]):
        after = incremental.retire(experience, np.array(labels), memory=200)
        assert after.components.numbers.tolist() == left


def test_a_class_follows_a_slow_drift(fitted):
    updated, shifts = fitted, np.linspace(0, 0.2, 10)
    for seed, shift in enumerate(shifts):
        updated = profile.update(updated, [each + shift for each in patterns(30 * [0, 1], seed)])
    moved = [each + shifts[-1] for each in patterns(10 * [0], seed=50)]
    assert updated.assess(moved)[0].max() < fitted.threshold < fitted.assess(moved)[0].min()
    assert updated.n_classes == 2
    assert updated.experience.components.sizes.max() <= incremental.MOST_COUNTED + 32


@pytest.mark.parametrize("settings", [profile.DEFAULT, profile.PUBLISHED])
def test_a_saved_profile_updates_as_the_original_does(tmp_path, settings):
    first = profile.fit(patterns(4 * [0, 1], 6), settings=settings, labels=4 * ["in", "out"])
    first = profile.update(first, patterns([0, 3], seed=7))
    save_model(tmp_path / "p.npz", "profile", first)
    loaded, new = load_model(tmp_path / "p.npz", profile.Profile), patterns([3, 1, 3], seed=8)
    ours, theirs = profile.update(first, new), profile.update(loaded, new)
    np.testing.assert_allclose(ours.model.classes.means, theirs.model.classes.means)
    assert theirs.names == ("in", "out")


def test_a_released_profile_and_bad_patterns_are_refused(fitted):
    released = load_model(
        Path(__file__).parents[1] / "stored/version_1/profile.npz", profile.Profile
    )
    with pytest.raises(ValueError, match=r"without the expected counts.*fit it again"):
        profile.update(released, [np.zeros((5, released.n_features))])
    with pytest.raises(ValueError, match="has 2 features, but 4 are expected"):
        profile.update(fitted, [np.zeros((5, 2))])
