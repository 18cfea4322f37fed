"""A mixture of HMMs, fitted by EM over whole sequences and sized by BIC.

    P(X) = Σ_k w_k P(X | B_k)

This is Xiang and Gong's Eq. 14. They learn it in steps: first groups, and then an HMM B_k for each
group. Their conclusion asks for EM on the mixture itself, which is done here.

There are two layers of hidden variables: the component that made each sequence, and the states that
it went through. So the E-step is that of a mixture wrapped round that of Baum-Welch:

    E-step   r_nk = w_k P(X_n | B_k) / Σ_j w_j P(X_n | B_j)
             C_k  = Σ_n r_nk · (the expected counts of X_n under B_k)
    M-step   w_k  = Σ_n r_nk / N
             B_k  = Baum-Welch's M-step on C_k

There are N sequences and K components, each of Q states.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Seed
from refimpl.learning import baum_welch, bic, checks, em, hmm
from refimpl.learning.baum_welch import Counts
from refimpl.learning.prior import Prior
from refimpl.learning.probability import bayes, log

TOLERANCE = 1e-4  # nats per frame
MAX_ITERATIONS = 100
NEGLIGIBLE = 1e-16  # of a component's largest responsibility; less is lost to rounding in its sums
DRAWS = 5  # sequences that a random start considers for each component
STARTING_ITERATIONS = 10  # of Baum-Welch, for each model of a start


@dataclass(frozen=True)
class Mixture(em.Stackable):
    weights: Array  # (K,)  w_k
    components: hmm.HMM  # a stack: B_k


def log_joint(model: Mixture, sequences: Iterable[ArrayLike]) -> Array:
    """log w_k P(X_n | B_k), shape (N, K)."""
    weights = checks.distributions(model.weights, "weights")
    checks.shape(weights, "weights", model.components.start.shape[:-1])
    return log(weights) + hmm.log_likelihood(model.components, sequences).T


def e_step(model: Mixture, sequences: Iterable[ArrayLike]) -> tuple[Array, Array]:
    """The responsibilities r_nk, shape (N, K), and log P(X_n), shape (N,)."""
    return bayes(log_joint(model, sequences))


def expected_counts(model: Mixture, sequences: Sequence[Array], responsibilities: Array) -> Counts:
    """C_k for each component, as a stack of K."""
    n, k = np.nonzero(responsibilities >= NEGLIGIBLE * responsibilities.max(axis=0))
    each = hmm.expected_counts(model.components, [sequences[i] for i in n.tolist()], owners=k)
    return baum_welch.pool(baum_welch.weighted(each, responsibilities[n, k]), owners=k)


def m_step(model: Mixture, responsibilities: Array, counts: Counts, prior: Prior) -> Mixture:
    """The mixture that makes the expected counts most probable. The prior is on the HMMs only."""
    weights = responsibilities.mean(axis=0)
    return Mixture(weights, baum_welch.m_step(model.components, counts, prior))


def steps(model: Mixture, sequences: Sequence[Array], prior: Prior) -> Iterator[em.Step[Mixture]]:
    """EM on (T_n, D) sequences, without end. The first step holds `model` itself."""
    while True:
        responsibilities, log_likelihoods = e_step(model, sequences)
        total = np.asarray(log_likelihoods.sum())
        yield em.Step(model, total, total + baum_welch.log_prior(model.components, prior).sum())
        counts = expected_counts(model, sequences, responsibilities)
        model = m_step(model, responsibilities, counts, prior)


def from_groups(
    groups: Sequence[Sequence[Array]], n_states: int, seed: Seed, diagonal: bool, prior: Prior
) -> Mixture:
    """Learning in steps: an HMM for each group of sequences, with the group's share as weight."""
    fits = hmm.fit_each(
        groups,
        n_states,
        1,
        seed,
        diagonal=diagonal,
        prior=prior,
        max_iterations=STARTING_ITERATIONS,
    )
    sizes = np.array([len(group) for group in groups])
    return Mixture(sizes / sizes.sum(), hmm.HMM.stack(fit.model for fit in fits))


def initialise(
    sequences: Sequence[Array],
    n_components: int,
    n_states: int,
    seed: Seed,
    diagonal: bool,
    prior: Prior,
) -> Mixture:
    """A random start, made of the HMMs of single sequences.

    K sequences drawn at random seldom come from K different sources. So several times as many are
    drawn, and their models are chosen one by one, each for what it adds to those before it.
    """
    rng = np.random.default_rng(seed)
    drawn = rng.permutation(len(sequences))[: DRAWS * n_components].tolist()
    models = from_groups([[sequences[n]] for n in drawn], n_states, rng, diagonal, prior).components
    scores = hmm.log_likelihood(models, sequences)  # (drawn, N)
    best, chosen = scores.min(axis=0), list[int]()
    for _ in range(n_components):
        totals = np.maximum(scores, best).sum(axis=1)
        totals[chosen] = -np.inf
        chosen.append(int(totals.argmax()))
        best = np.maximum(best, scores[chosen[-1]])
    return Mixture(np.full(n_components, 1 / n_components), models[chosen])


def fit(
    sequences: Iterable[ArrayLike],
    n_components: int,
    n_states: int,
    seed: Seed = 0,
    *,
    labels: ArrayLike | None = None,
    diagonal: bool = True,
    prior: Prior | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
) -> em.Fit[Mixture]:
    """Fit a mixture of HMMs with one Gaussian in each state.

    Args:
        sequences: N arrays of shape (T_n, D).
        n_components: K.
        n_states: Q, for each component.
        seed: for the random start.
        labels: (N,) groups to start from, such as spectral clustering finds, in place of a random
            start. There must be K different labels; component k begins with the k-th in order.
        diagonal: whether to fit only variances.
        prior: as for `hmm.fit`.
        tolerance: stop after a round that gains fewer nats per frame than this.
        max_iterations: stop after this many rounds in any case.
    """
    data = checks.sequences(sequences)
    checks.at_least_one(n_components=n_components, n_states=n_states)
    if n_components > len(data):
        raise ValueError(f"{n_components} components cannot be fitted to {len(data)} sequences")
    prior = prior or hmm.default_prior(np.concatenate(data))
    if labels is None:
        start = initialise(data, n_components, n_states, seed, diagonal, prior)
    else:
        names, numbers = checks.labels(labels, len(data))
        if len(names) != n_components:
            raise ValueError(f"labels name {len(names)} groups, but n_components is {n_components}")
        start = from_groups(members(data, numbers), n_states, seed, diagonal, prior)
    least_gain = tolerance * sum(map(len, data))
    return em.converge(steps(start, data, prior), least_gain, max_iterations)


def members(sequences: Sequence[Array], labels: Indices) -> list[list[Array]]:
    """The sequences with each label from 0 up. Those with a negative label are in no group."""
    return [list(compress(sequences, labels == k)) for k in range(labels.max() + 1)]


def classify(model: Mixture, sequences: Iterable[ArrayLike]) -> Indices:
    """The most probable component of each sequence, shape (N,)."""
    return log_joint(model, sequences).argmax(axis=1)


def n_parameters(model: Mixture) -> int:
    """The free parameters: K − 1 weights, and those of K HMMs."""
    n_components, n_states, n_mixtures, n_features = model.components.means.shape
    each = bic.hmm_parameters(n_states, n_mixtures, n_features, model.components.diagonal)
    return n_components - 1 + n_components * each


def select_by_bic(
    sequences: Iterable[ArrayLike],
    max_components: int,
    n_states: int,
    seed: Seed = 0,
    *,
    diagonal: bool = True,
    prior: Prior | None = None,
) -> bic.Selection[Mixture]:
    """Fit 1 to `max_components` components from random starts, and choose the lowest BIC.

    BIC's N is the number of sequences, since each is one independent draw from the mixture. The
    other arguments are those of `fit`.
    """
    data = checks.sequences(sequences)
    checks.at_least_one(max_components=max_components)
    sizes = range(1, min(max_components, len(data)) + 1)
    fits = [fit(data, size, n_states, seed, diagonal=diagonal, prior=prior) for size in sizes]
    bics = [bic.bic(each.log_likelihood, n_parameters(each.model), len(data)) for each in fits]
    return bic.select(fits, bics)
