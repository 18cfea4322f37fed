"""The bank of HMMs for normal motion (Andrade, Blunsden and Fisher's sections 3.1 to 3.4).

1. Cut the training features into segments W_n of about 100 frames, and fit an HMM B_n to each.
2. Compare each two by S_ij = ½ [L(W_j | B_i) + L(W_i | B_j)] (Eq. 3), and cluster the segments.
3. Fit an HMM M_k to each cluster. These are the bank.
4. A new window W is as normal as its best model says: L(W | M) = max_k L(W | M_k) (Eq. 4).

L is a log-likelihood per frame. There is a bank for each of P regions, all trained as one batch.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array, Indices
from refimpl.clustering import affinity, self_tuning
from refimpl.crowd.averages import moving_average
from refimpl.learning import hmm
from refimpl.learning.prior import Prior

SHRINKAGE = 5  # frames; a segment's HMM has some 700 parameters for only 1,000 numbers
ITERATIONS = 10
FEWEST_SEGMENTS, MOST_SEGMENTS = 5, 100  # fewer form one cluster; of more, an even sample is used
MOST_CLUSTERS = 15


@dataclass(frozen=True)
class BankSettings:
    """The size of the HMMs and of the segments. The defaults are the paper's."""

    n_states: int = 10  # Q
    n_mixtures: int = 3  # M
    segment_length: int = 100  # T
    variance_floor: float = 1e-3  # the features have variance 1


@dataclass(frozen=True)
class Bank:
    """The models M_k of every region."""

    models: hmm.HMM  # a stack of all the regions' models, region by region
    regions: Indices  # the region of each model
    usual: Array  # (K,)  L of the training segments of each model's region


def segments(clips: Sequence[Array], length: int) -> list[Array]:
    """Cut each clip into equal pieces of about `length` frames. None spans two clips."""
    pieces = [
        piece for clip in clips for piece in np.array_split(clip, max(1, round(len(clip) / length)))
    ]
    return pieces[:: math.ceil(len(pieces) / MOST_SEGMENTS)]


def fit_models(groups: Sequence[Sequence[Array]], settings: BankSettings, seed: int) -> hmm.HMM:
    """A stack of mixture-of-Gaussians HMMs, one for each group of segments."""
    sizes = settings.n_states, settings.n_mixtures
    prior = Prior(hmm.PSEUDO_COUNT, settings.variance_floor, SHRINKAGE, variance=1.0)
    fits = hmm.fit_each(groups, *sizes, seed, prior=prior, max_iterations=ITERATIONS)
    return hmm.HMM.stack(fit.model for fit in fits)


def cluster_segments(models: hmm.HMM, features: Sequence[Array]) -> Indices:
    """The cluster of each of one region's segments, given the HMM of each."""
    if len(features) < FEWEST_SEGMENTS:
        return np.zeros(len(features), int)
    distances = affinity.distances(affinity.likelihood_affinity(models, features))
    most = min(MOST_CLUSTERS, 3 * len(features) // 4)  # nearly N eigenvectors always align
    return self_tuning.cluster(self_tuning.locally_scaled(distances), most).labels


def fit(features: Sequence[Array], settings: BankSettings, seed: int) -> Bank:
    """Steps 1 to 3, for all regions.

    features   N segments, each the (P, T, J) features of all regions
    settings   the size of the HMMs
    seed       for their random starts
    """
    by_region = list(zip(*features, strict=True))
    own_models = fit_models([[piece] for pieces in by_region for piece in pieces], settings, seed)
    clusters, regions = [], []
    for region, pieces in enumerate(by_region):
        labels = cluster_segments(own_models[region * len(pieces) :][: len(pieces)], pieces)
        for label in np.unique(labels):
            clusters.append([pieces[n] for n in np.flatnonzero(labels == label)])
            regions.append(region)
    models, owners = fit_models(clusters, settings, seed), np.array(regions)
    usual = [
        best_likelihoods(models[owners == p], pieces).mean() for p, pieces in enumerate(by_region)
    ]
    return Bank(models, owners, np.array(usual)[owners])


def best_likelihoods(models: hmm.HMM, windows: Sequence[Array]) -> Array:
    """Eq. 4 for each of N separate windows of one region; shape (N,)."""
    return hmm.log_likelihood(models, windows).max(axis=0) / np.array(list(map(len, windows)))


def frame_likelihoods(bank: Bank, stretches: Iterable[Array]) -> Iterator[Array]:
    """log p(frame | earlier frames) under each model, for each frame of (P, T, J) stretches."""
    log_predicted = np.log(bank.models.start)
    for stretch in stretches:
        log_predicted, log_evidences = hmm.follow(bank.models, log_predicted, stretch[bank.regions])
        yield from log_evidences


def window_likelihoods(bank: Bank, stretches: Iterable[Array], window: int) -> Iterator[Array]:
    """Eq. 4 for the last `window` frames, at each frame; shape (P,).

    The forward pass runs on from one window into the next, so that a frame costs one step.

    stretches   the features of consecutive frames, in pieces (P, T, J) of any lengths T
    window      the number of frames; those before the first count as usual ones
    """
    firsts = np.flatnonzero(np.diff(bank.regions, prepend=-1))
    departures = (frame - bank.usual for frame in frame_likelihoods(bank, stretches))
    for mean in moving_average(departures, window):
        yield np.maximum.reduceat(mean + bank.usual, firsts)
