"""Settling the number of groups with a mixture of HMMs.

A graph can be cut cheaply inside one source: short sequences differ in which states they happened
to visit, and long chains of neighbours are weak anywhere. So spectral groups may be too many. Here
they become the components of a mixture, and pairs are merged for as long as that lowers its BIC.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from refimpl.arrays import Array, Indices
from refimpl.clustering.additions.modelling import Modelling
from refimpl.learning import bic, em, hmm, hmm_mixture
from refimpl.learning.hmm_mixture import Mixture, members
from refimpl.learning.prior import Prior

# An HMM with states to spare can house two sources side by side, and BIC would welcome that. So a
# merge is tried only if one group's model already explains the other group, to within this loss.
# Halves of one source have been seen to lose up to 0.13.
LARGEST_LOSS = 0.5  # nats per frame: as if one feature's mean were off by one deviation
HOPELESS = 20.0  # times BIC's price for a component; refitting does not win back a greater loss


class Step(NamedTuple):
    """A mixture, and how well it explains the N sequences."""

    model: Mixture
    scores: Array  # (K, N)  log P(X_n | B_k)
    labels: Indices  # (N,)  the group that each sequence is in
    bic: float


def scored(components: hmm.HMM, scores: Array, labels: Indices) -> Step:
    """The mixture whose weights are the groups' shares."""
    model = Mixture(np.bincount(labels) / len(labels), components)
    log_likelihood = logsumexp(scores, b=model.weights[:, None], axis=0).sum()
    cost = bic.bic(log_likelihood, hmm_mixture.n_parameters(model), len(labels))
    return Step(model, scores, labels, cost)


def pairs_to_try(step: Step, lengths: Indices, forced: bool = False) -> list[tuple[int, int]]:
    """For each group b, the group a whose model loses least on it, as (a, b).

    Unless `forced`, pairs that lose too much are left out.
    """
    totals = step.scores @ np.eye(len(step.scores))[step.labels]  # [a, b]
    losses = totals.diagonal() - totals
    np.fill_diagonal(losses, np.inf)
    price = bic.bic(0, hmm_mixture.n_parameters(step.model[:1]) + 1, len(step.labels))
    limits = np.minimum(LARGEST_LOSS * np.bincount(step.labels, lengths), HOPELESS * price)
    hopeful = np.flatnonzero(losses.min(axis=0) < (np.inf if forced else limits))
    return [(int(losses[:, b].argmin()), int(b)) for b in hopeful]


def merged(step: Step, a: int, b: int, union: hmm.HMM, scores: Array) -> Step:
    """Groups a and b as one, with the model `union` and its (N,) `scores`. It takes a's place."""
    kept = [k for k in range(len(step.scores)) if k != b]
    components = hmm.HMM.stack(union if k == a else step.model.components[k] for k in kept)
    rows = np.array([scores if k == a else step.scores[k] for k in kept])
    return scored(
        components, rows, np.searchsorted(kept, np.where(step.labels == b, a, step.labels))
    )


def replaced(step: Step, pair: tuple[int, int], models: hmm.HMM, scores: Array) -> Step:
    """The same groups, with a stack of two `models` and their (2, N) `scores` for the `pair`."""
    components, rows = (
        [step.model.components[k] for k in range(len(step.scores))],
        step.scores.copy(),
    )
    for place, k in enumerate(pair):
        components[k], rows[k] = models[place], scores[place]
    return scored(hmm.HMM.stack(components), rows, step.labels)


def steps(
    step: Step, sequences: Sequence[Array], modelling: Modelling, prior: Prior, forced: bool
) -> Iterator[Step]:
    """Merge the pair that gives the lowest BIC, again and again. The first step is `step`.

    The steps end when no merge lowers the BIC or, if `forced`, when one group is left.
    """
    unions: dict[tuple[bytes, bytes], tuple[hmm.HMM, Array]] = {}  # most are wanted again
    lengths = np.array([len(each) for each in sequences])
    while True:
        yield step
        pairs = pairs_to_try(step, lengths, forced)
        inside = [step.labels == k for k in range(len(step.scores))]
        keys = {(a, b): (inside[a].tobytes(), inside[b].tobytes()) for a, b in pairs}
        if new := [pair for pair in pairs if keys[pair] not in unions]:
            groups = [list(compress(sequences, inside[a] | inside[b])) for a, b in new]
            models = modelling.refit(step.model.components[[a for a, _ in new]], groups, prior)
            scores = hmm.log_likelihood(models, sequences)
            unions |= {keys[pair]: (models[i], scores[i]) for i, pair in enumerate(new)}
        options = {pair: merged(step, *pair, *unions[keys[pair]]) for pair in pairs}
        better = [pair for pair in pairs if forced or options[pair].bic < step.bic]
        if not better:
            return
        pair = min(better, key=lambda pair: options[pair].bic)

        # The union may have won only because Baum-Welch found a better optimum for it. So the two
        # groups get a second chance, starting from the union's model.
        parts = [list(compress(sequences, inside[k])) for k in pair]
        models = modelling.refit(hmm.HMM.stack(2 * [unions[keys[pair]][0]]), parts, prior)
        apart = replaced(step, pair, models, hmm.log_likelihood(models, sequences))
        step = apart if apart.bic < min(options[pair].bic, step.bic - em.TIE) else options[pair]


def settle(
    sequences: Sequence[Array],
    starts: hmm.HMM,
    labels: Indices,
    modelling: Modelling,
    prior: Prior,
    n_clusters: int | None = None,
) -> Indices:
    """Better groups than `labels`, and no more of them.

    Args:
        sequences: N arrays of shape (T_n, D).
        starts: a stack with a model of each group, from which Baum-Welch begins.
        labels: (N,) the groups, counted from 0.
        modelling: when Baum-Welch and EM stop.
        prior: for all the models.
        n_clusters: merge until this many are left, whatever BIC says.
    """
    rough = scored(starts, hmm.log_likelihood(starts, sequences), labels)
    doubts = pairs_to_try(rough, np.array([len(each) for each in sequences]))
    if len(rough.scores) == n_clusters or (n_clusters is None and not doubts):
        return labels
    components = modelling.refit(starts, members(sequences, labels), prior)
    first = scored(components, hmm.log_likelihood(components, sequences), labels)
    for step in steps(first, sequences, modelling, prior, forced=n_clusters is not None):
        if len(step.scores) == n_clusters:
            break
    if np.array_equal(step.scores.argmax(axis=0), step.labels):
        return step.labels

    # Cutting a graph between close groups misplaces a few sequences, and EM moves them back.
    rounds = hmm_mixture.steps(step.model, sequences, prior)
    least_gain = modelling.tolerance * sum(map(len, sequences))
    model = em.converge(rounds, least_gain, modelling.max_iterations).model
    moved = hmm_mixture.classify(model, sequences)
    return moved if n_clusters in (None, len(set(moved))) else step.labels  # EM may empty a group
