from dataclasses import astuple
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from refimpl.learning import gmm
from refimpl.learning.bic import bic, hmm_parameters, mixture_parameters
from refimpl.learning.prior import MAXIMUM_LIKELIHOOD, Prior, variance_floor
from tests.learning.examples import random_hmm, seeds, two_blobs

HALVES = np.repeat([0, 1], 50)


def random_problem(seed, diagonal):
    rng = np.random.default_rng(seed)
    return random_hmm(rng, 1, 3, 2, diagonal).mixtures[0], 1.5 * rng.normal(size=(60, 2))


def test_old_faithful(real_data):
    points = np.loadtxt(real_data / "tables/old_faithful.csv", delimiter=",", skiprows=1)
    selection = gmm.select_by_bic(points, max_components=6, seed=0)
    assert_allclose(sorted(selection.model.weights), [0.3559, 0.6441], atol=5e-5)
    assert selection.fits[1].log_likelihood == pytest.approx(-1130.264, abs=5e-4)
    assert selection.bics[1] == pytest.approx(1161.096, abs=5e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # one step is asked
@given(seeds, st.booleans())
def test_a_step_agrees_with_scikit_learn(seed, diagonal):
    model, points = random_problem(seed, diagonal)
    before, after = islice(gmm.steps(model, points, MAXIMUM_LIKELIHOOD), 2)
    peer = GaussianMixture(
        3,
        covariance_type="diag" if diagonal else "full",
        reg_covar=0,
        tol=0,
        max_iter=1,
        init_params="random",
        weights_init=model.weights,
        means_init=model.means,
        precisions_init=1 / model.covariances if diagonal else np.linalg.inv(model.covariances),
    ).fit(points)
    assert before.log_likelihood == pytest.approx(peer.lower_bound_ * len(points), abs=1e-10)
    assert_allclose(after.model.weights, peer.weights_, rtol=0, atol=1e-10)
    assert_allclose(after.model.means, peer.means_, rtol=0, atol=1e-10)
    assert_allclose(after.model.covariances, peer.covariances_, rtol=0, atol=1e-10)
    ours = bic(after.log_likelihood, mixture_parameters(3, 2, diagonal), len(points))
    assert ours == pytest.approx(peer.bic(points) / 2)


@given(seeds, st.booleans(), st.sampled_from([Prior(floor=0.25), Prior(2, 0.25, 5, 3.0)]))
def test_no_step_lowers_the_objective(seed, diagonal, prior):
    model, points = random_problem(seed, diagonal)
    steps = list(islice(gmm.steps(model, points, prior), 40))
    assert np.diff([step.objective for step in steps]).min() > -1e-10
    assert_allclose([step.model.weights.sum() for step in steps], 1)


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize(("scale", "shift"), [(1e-3, 0), (1e6, 0), (1, 1e9), ([1e-4, 1e5], 0)])
def test_units_do_not_matter(scale, shift, diagonal):
    plain = gmm.fit(two_blobs(), 2, diagonal=diagonal).model
    points = two_blobs() * scale + shift
    moved = gmm.fit(points, 2, diagonal=diagonal).model
    assert adjusted_rand_score(gmm.classify(moved, points), HALVES) == 1
    units = np.square(scale) if diagonal else np.outer(scale, scale)
    assert_allclose(moved.covariances / units, plain.covariances, atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.uint8])
def test_other_number_types(dtype):
    points = (15 * two_blobs() + 70).astype(dtype)
    model = gmm.fit(points, 2).model
    assert_allclose(model.covariances, gmm.fit(points.astype(float), 2).model.covariances)
    assert adjusted_rand_score(gmm.classify(model, points.astype(float)), HALVES) == 1


@pytest.mark.parametrize("seed", range(5))
def test_units_do_not_renumber_the_components(seed):
    points = np.vstack([two_blobs(seed), two_blobs(seed + 1) + np.array([20, 0])])
    plain, scaled = (gmm.fit(points * scale, 4, seed).model.means for scale in (1, 1e-3))
    assert_allclose(1000 * scaled, plain, atol=1e-4)


def test_distant_blobs_keep_their_own_variances():
    points = two_blobs() + 1e5 * HALVES[:, None]
    model = gmm.fit(points, 2, diagonal=True).model
    expected = [points[:50].var(axis=0), points[50:].var(axis=0)]
    assert_allclose(model.covariances[model.means[:, 0].argsort()], expected, rtol=1e-4)


@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4])
@pytest.mark.parametrize("seed", range(3))
def test_bic_finds_two_stripes(angle, seed):
    stripes = np.random.default_rng(seed).normal(size=(200, 2)) * [30, 0.3]
    stripes[100:, 1] += 3
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    assert len(gmm.select_by_bic(stripes @ turn, 4, seed).model.weights) == 2


@pytest.mark.parametrize("step", [1, 0.1])
@pytest.mark.parametrize("shape", [(200, 1), (200, 2), (2000, 1)])
def test_bic_spends_nothing_on_rounded_values(shape, step):
    points = step * np.round(np.random.default_rng(1).normal(size=shape))
    assert len(gmm.select_by_bic(points, 6).model.weights) == 1


def test_bic_gives_no_credit_for_a_collapsed_component():
    points = np.random.default_rng(1).normal(size=(30, 2))
    selection = gmm.select_by_bic(points, 4, finish_losers=True)
    credited = [
        bic(fit.log_likelihood, mixture_parameters(k, 2, False), 30)
        for k, fit in enumerate(selection.fits, start=1)
    ]
    assert np.argmin(credited) > 0
    assert len(selection.model.weights) == 1


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("case", ["repeated value", "constant column", "twin columns", "one point"])
def test_the_floor_holds_at_every_step(case, diagonal):
    noise = np.random.default_rng(0).normal(size=(20, 1))
    points = {
        "repeated value": np.concatenate([0 * noise, noise + 5]),
        "constant column": np.hstack([noise, 0 * noise + 0.1]),
        "twin columns": np.hstack([noise, noise]),
        "one point": np.ones((5, 2)),
    }[case]
    floor = variance_floor(points)
    start = gmm.initialise(points, 3, 0, diagonal, Prior(floor=floor))
    for step in islice(gmm.steps(start, points, Prior(floor=floor)), 20):
        covariances = step.model.covariances
        matrices = covariances[..., None] * np.eye(len(floor)) if diagonal else covariances
        assert np.linalg.eigvalsh(matrices / np.sqrt(np.outer(floor, floor))).min() > 1 - 1e-6
        assert np.isfinite(step.log_likelihood)


def test_the_stop_reason_is_true_and_the_figures_are_the_model_s():
    points = np.random.default_rng(0).normal(size=(200, 2))
    cut_short, finished = gmm.fit(points, 3, max_iterations=2), gmm.fit(points, 3, tolerance=1e-3)
    assert (cut_short.stop_reason, cut_short.n_iterations) == ("max_iterations", 2)
    assert finished.stop_reason == "converged"
    for fit in (cut_short, finished):
        assert fit.log_likelihood == pytest.approx(gmm.e_step(fit.model, points)[1].sum())
    last = finished.n_iterations
    history = [gmm.fit(points, 3, max_iterations=n).objective for n in (last - 2, last - 1, last)]
    assert np.diff(history)[0] >= 0.2 > np.diff(history)[1]


def test_the_seed_alone_decides():
    points = np.random.default_rng(0).normal(size=(50, 2))
    first = gmm.fit(points, 4, seed=1).model.means
    np.random.rand(3)  # noqa: NPY002
    assert np.array_equal(gmm.fit(points, 4, seed=1).model.means, first)
    assert not np.array_equal(gmm.fit(points, 4, seed=2).model.means, first)


def test_parameter_counts_are_xiang_and_gong_s():
    states, events = 5, 8
    assert hmm_parameters(states, 1, events, True) == 2 * events * states + states**2 - 1
    full = (events**2 + 3 * events) * states / 2 + states**2 - 1
    assert hmm_parameters(states, 1, events, False) == full
    assert hmm_parameters(10, 3, 10, True) == 719


@pytest.mark.parametrize(
    ("points", "n_components", "message"),
    [
        ([[0, 1], [np.nan, 2]], 1, r"points\[1, 0\] is nan"),
        ([[0, -np.inf]], 1, r"points\[0, 1\] is -inf"),
        ([[1e200]], 1, "too large"),
        ([1, 2, 3], 1, r"shape \(3,\)"),
        (np.empty((0, 2)), 1, r"shape \(0, 2\)"),
        (np.eye(2), 3, "3 components cannot be fitted to 2 points"),
        (np.eye(2), 0, "n_components is 0"),
        (np.eye(2), 1.5, "n_components is 1.5"),
    ],
)
def test_bad_input_is_named(points, n_components, message):
    with pytest.raises(ValueError, match=message):
        gmm.fit(points, n_components)


def test_each_model_of_a_stack_has_its_own_log_prior():
    stack, prior = random_hmm(np.random.default_rng(0), 3, 2).mixtures, Prior(2, 0.1, 5, 3.0)
    assert_allclose(gmm.log_prior(stack, prior), [gmm.log_prior(stack[k], prior) for k in range(3)])


def test_the_three_formulas_by_hand():
    points, r = np.array([[0.0], [2], [10]]), np.array([[1, 0], [0.5, 0.5], [0, 1]])
    model = gmm.from_labels(points, r, True, MAXIMUM_LIKELIHOOD)
    assert_allclose(model.weights, [0.5, 0.5])
    assert_allclose(model.means.ravel(), [2 / 3, 22 / 3])
    assert_allclose(model.covariances.ravel(), [8 / 9, 128 / 9])


@pytest.mark.parametrize("diagonal", [True, False])
def test_samples_follow_the_model(diagonal):
    model, _ = random_problem(0, diagonal)
    points, components = gmm.sample(model, 60_000, seed=1)
    refitted = gmm.from_labels(points, np.eye(3)[components], diagonal, MAXIMUM_LIKELIHOOD)
    for found, true in zip(astuple(refitted), astuple(model), strict=True):
        assert_allclose(found, true, rtol=0.04, atol=0.03)
    assert np.array_equal(gmm.sample(model, 5, 2)[0], gmm.sample(model, 5, 2)[0])


def test_a_fit_from_a_given_mixture_has_its_history():
    model, points = random_problem(0, False)
    fit = gmm.fit(points, 3, start_from=model, max_iterations=5)
    assert fit.history[0] == pytest.approx(gmm.log_likelihood(model, points).sum())
    assert (len(fit.history), fit.history[-1]) == (6, fit.log_likelihood)
    assert np.diff(fit.history).min() > 0
    with pytest.raises(ValueError, match=r"start_from.means has shape \(3, 2\)"):
        gmm.fit(points, 2, start_from=model)


@pytest.mark.parametrize("seed", range(4))
def test_abandoning_the_losers_leaves_the_winner_as_it_was(seed):
    points = np.vstack([two_blobs(seed), two_blobs(seed + 9)[:50] + np.array([9, 0])])
    raced, finished = (gmm.select_by_bic(points, 6, finish_losers=each) for each in (False, True))
    assert np.array_equal(raced.model.means, finished.model.means)
    assert raced.fits[raced.bics.argmin()].stop_reason == "converged"
    assert "abandoned" in {fit.stop_reason for fit in raced.fits}
    assert "abandoned" not in {fit.stop_reason for fit in finished.fits}


def test_a_hand_built_mixture_is_checked():
    wrong = gmm.GMM([0.8, 0.8], [[0], [1]], [[1], [1]])
    with pytest.raises(ValueError, match=r"the sum of weights is 1\.6"):
        gmm.log_likelihood(wrong, [[0]])
    with pytest.raises(ValueError, match=r"the sum of weights is 1\.6"):
        gmm.sample(wrong, 1)


@pytest.mark.parametrize("call", [gmm.classify, gmm.score, gmm.log_likelihood])
def test_points_that_do_not_suit_the_mixture_are_refused(call):
    model, points = random_problem(0, False)
    assert np.array_equal(call(model, points.tolist()), call(model, points))
    with pytest.raises(ValueError, match=r"points has shape \(60, 1\)"):
        call(model, points[:, :1])
    with pytest.raises(ValueError, match="is nan"):
        call(model, points * np.nan)
