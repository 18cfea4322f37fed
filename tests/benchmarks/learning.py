"""Mixtures and HMMs against scikit-learn and hmmlearn, from the same start for the same steps.

Each task returns a `Race`: our call, the peers' calls, and a check that the results agree.
"""

import warnings
from functools import partial
from itertools import islice

import numpy as np
from hmmlearn.hmm import GaussianHMM
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from refimpl.learning import gmm, hmm
from refimpl.learning.batching import training
from refimpl.learning.forward_backward import forward_backward
from refimpl.learning.prior import Prior
from synthetic.sequences import draw
from tests.benchmarks.timing import Race
from tests.learning.examples import random_hmm, random_sequences
from tests.learning.peers import hmmlearn_model

ITERATIONS = 20
MOST_RESTARTS = 4
agree = partial(assert_allclose, rtol=1e-6, atol=1e-8)


def both_implementations(task):
    return {f"hmmlearn ({name})": partial(task, name) for name in ("log", "scaling")}


def problem(lengths, n_models, n_states, n_mixtures=1, n_features=4):
    rng = np.random.default_rng(1000)
    models = [random_hmm(rng, n_states, n_mixtures, n_features) for _ in range(n_models)]
    return models, random_sequences(rng, lengths, n_features)


def eighty_lengths():
    return np.random.default_rng(1000).integers(200, 601, 80)


def independent_fits(n_states):
    models, sequences = problem(eighty_lengths(), 80, n_states)

    def ours():
        steps = training.steps(hmm.HMM.stack(models), [[x] for x in sequences], Prior(0.01, 1e-9))
        return list(islice(steps, ITERATIONS))[-1].log_likelihood

    def theirs(name):
        pairs = zip(models, sequences, strict=True)
        fits = (hmmlearn_model(m, ITERATIONS, name, pseudo_count=0.01).fit(x) for m, x in pairs)
        return [peer.monitor_.history[-1] for peer in fits]

    return Race(ours, both_implementations(theirs), agree)


def mixture_fits(n_models, peer_models=20, iterations=3):
    """hmmlearn's variance update differs, so only the first log-likelihood is compared."""
    models, sequences = problem(n_models * [100], n_models, 10, 3, 10)

    def ours():
        prior = Prior(0.01, 1e-3)
        steps = training.steps(hmm.HMM.stack(models), [[x] for x in sequences], prior)
        return list(islice(steps, iterations))[:1][0].log_likelihood[:peer_models]

    def theirs(name):
        pairs = islice(zip(models, sequences, strict=True), peer_models)
        return [hmmlearn_model(m, iterations, name).fit(x).monitor_.history[0] for m, x in pairs]

    return Race(ours, both_implementations(theirs), agree, peer_share=peer_models / n_models)


def scores(lengths, n_models, n_states):
    models, sequences = problem(lengths, n_models, n_states)

    def theirs(name):
        peers = [hmmlearn_model(model, implementation=name) for model in models]
        return [[peer.score(x) for x in sequences] for peer in peers]

    ours = partial(hmm.log_likelihood, hmm.HMM.stack(models), sequences)
    return Race(ours, both_implementations(theirs), agree)


def posteriors(length, n_states, left_to_right=False):
    (model,), (x,) = problem([length], 1, n_states)
    if left_to_right:
        model.transition[:] = np.triu(model.transition)
        model.transition[:] /= model.transition.sum(axis=1, keepdims=True)

    def ours():
        return hmm.posteriors(model, [x])[0]

    def theirs(name):
        return hmmlearn_model(model, implementation=name).predict_proba(x)

    return Race(ours, both_implementations(theirs), agree)


def best_path(length):
    (model,), (x,) = problem([length], 1, 4)

    def ours():
        return hmm.decode(model, [x])[0]

    return Race(ours, {"hmmlearn": lambda: hmmlearn_model(model).predict(x)}, agree)


def four_blobs(rng, n_points, n_features):
    centres = 3 * rng.normal(size=(4, n_features))
    return centres[rng.integers(4, size=n_points)] + rng.normal(size=(n_points, n_features))


def bic_sweep(n_points, n_features, max_components):
    rng = np.random.default_rng(1000)
    points = four_blobs(rng, n_points, n_features)
    sizes = range(1, max_components + 1)
    starts = [random_hmm(rng, 1, k, n_features, diagonal=False).mixtures[0] for k in sizes]
    for start in starts:
        start.covariances[:] *= 30  # broad, so that no component collapses

    def ours():
        runs = (islice(gmm.steps(start, points, Prior(floor=1e-9)), ITERATIONS) for start in starts)
        return [list(run)[-1].log_likelihood / n_points for run in runs]

    def theirs():
        options = {"reg_covar": 1e-9, "tol": 0, "max_iter": ITERATIONS, "init_params": "random"}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return [
                GaussianMixture(
                    len(start.weights),
                    weights_init=start.weights,
                    means_init=start.means,
                    precisions_init=np.linalg.inv(start.covariances),
                    **options,
                )
                .fit(points)
                .lower_bound_
                for start in starts
            ]

    return Race(ours, {"scikit-learn": theirs}, agree)


def to_equal_quality(ours, theirs, problems, slack):
    """A race in which each side fits every problem with its own defaults, and as well as the other.

    A side is a function of a problem and a seed, and returns a quality, higher being better. Where
    one side's first fit is worse than the other's by more than `slack`, it fits again from new
    seeds until it has caught up, or has had `MOST_RESTARTS`, and is timed for them all.
    """
    plans = {ours: [], theirs: []}
    for first_seed, problem in enumerate(problems):
        firsts = {side: side(problem, first_seed) for side in plans}
        for side, plan in plans.items():
            quality, seed = firsts[side], first_seed
            plan.append((problem, seed))
            while quality < max(firsts.values()) - slack and seed < first_seed + MOST_RESTARTS:
                seed += 1
                quality = side(problem, seed)
                plan.append((problem, seed))
    print(f"  Fits needed: ours {len(plans[ours])}, the peer's {len(plans[theirs])}")
    return [lambda side=side: [side(*fit) for fit in plans[side]] for side in plans]


def selection_by_default(n_points, n_features, n_problems):
    rngs = map(np.random.default_rng, range(1000, 1000 + n_problems))
    problems = [four_blobs(rng, n_points, n_features) for rng in rngs]

    def ours(points, seed):
        return -gmm.select_by_bic(points, 8, seed).bics.min()

    def theirs(points, seed):
        fits = (GaussianMixture(k, random_state=seed).fit(points) for k in range(1, 9))
        return -min(fit.bic(points) for fit in fits) / 2

    mine, peer = to_equal_quality(ours, theirs, problems, slack=1e-3 * n_points)
    return Race(mine, {"scikit-learn": peer})


def fit_by_default(mixed):
    """Ten sequences from one source, or from four `mixed`, for which there are many poor optima."""
    problems = []
    for sequences, sources, _ in (draw(seed=seed) for seed in range(1000, 1024)):
        problems.append(
            [x for x, k in zip(sequences, sources, strict=True) if mixed or k == 0][:10]
        )

    def ours(sequences, seed):
        return hmm.fit(sequences, 4, seed=seed).log_likelihood / sum(map(len, sequences))

    def theirs(sequences, seed):
        frames, lengths = np.concatenate(sequences), [len(x) for x in sequences]
        limits = {"n_iter": hmm.MAX_ITERATIONS, "tol": hmm.TOLERANCE * len(frames)}
        peer = GaussianHMM(4, implementation="scaling", random_state=seed, **limits)
        return peer.fit(frames, lengths).monitor_.history[-1] / len(frames)

    mine, peer = to_equal_quality(ours, theirs, problems, slack=0.01)
    return Race(mine, {"hmmlearn (scaling)": peer})


def lone_call(length):
    """The plain function, without the speed layer."""
    (model,), (x,) = problem([length], 1, 4)

    def ours():
        return forward_backward(model.start, model.transition, hmm.log_emissions(model, x)).smoothed

    return posteriors(length, 4)._replace(ours=ours)


TASKS = {
    "80 independent HMM fits, 4 states": (2, partial(independent_fits, 4)),
    "80 independent HMM fits, 8 states": (2, partial(independent_fits, 8)),
    "80 × 80 log-likelihoods": (10, lambda: scores(eighty_lengths(), 80, 4)),
    "20 mixture HMMs": (50, partial(mixture_fits, 20)),
    "2,160 mixture HMMs": (50, partial(mixture_fits, 2160)),
    "100,000 frames: likelihood": (2, partial(scores, [100_000], 1, 4)),
    "100,000 frames: posteriors": (2, partial(posteriors, 100_000, 4)),
    "BIC sweep, 80 points": (5, partial(bic_sweep, 80, 4, 8)),
    "BIC sweep, 20,000 points": (2, partial(bic_sweep, 20_000, 7, 8)),
    "30 frames: likelihood": (None, partial(scores, [30], 1, 4)),
    "400 frames: posteriors": (None, partial(posteriors, 400, 4)),
    "400 frames: `forward_backward` alone": (None, partial(lone_call, 400)),
    "10,000 frames, 50 states: posteriors": (None, partial(posteriors, 10_000, 50)),
    "10,000 frames, left-to-right: posteriors": (None, partial(posteriors, 10_000, 4, True)),
    "10,000 frames: Viterbi": (None, partial(best_path, 10_000)),
    "50,000 frames among 500 of 20: likelihoods": (
        None,
        partial(scores, [50_000] + 500 * [20], 1, 4),
    ),
    "`select_by_bic` by default, 3 × 20,000 points": (
        1,
        partial(selection_by_default, 20_000, 7, 3),
    ),
    "`select_by_bic` by default, 8 × 500 points": (1, partial(selection_by_default, 500, 2, 8)),
    "`hmm.fit` by default, 24 × 10 sequences of one source": (1, partial(fit_by_default, False)),
    "`hmm.fit` by default, 24 × 10 sequences of four": (1, partial(fit_by_default, True)),
}
