"""Solutions for chapter 8."""

import numpy as np


def next_relevance(R, one, two):
    """If the accounts are equally good, this returns R itself. On noise they nearly are."""
    return np.mean(R * two / ((1 - R) * one + R * two))


def price_of_a_group(n_sequences, n_eigenvectors):
    """With N/5 eigenvectors this grows as N² log N, so more footage makes matters worse."""
    n_parameters = 1 + n_eigenvectors + n_eigenvectors * (n_eigenvectors + 1) / 2
    return n_parameters * np.log(n_sequences) / 2


def reviewed_starts(values):
    """The leading eigenvalue was −1, so e1 started from R = 0, and the noise from far above it."""
    sizes = np.abs(values)
    return (sizes - sizes.min()) / (sizes.max() - sizes.min())


def relevance_step(weights, means, variances, elements):
    """An ordinary round for three Gaussians, after which the first is put back."""
    e = elements[:, None]
    joint = weights * np.exp(-((e - means) ** 2) / variances / 2) / np.sqrt(variances)
    r = joint / joint.sum(axis=1, keepdims=True)
    means = (r * e).sum(axis=0) / r.sum(axis=0)
    variances = np.maximum((r * (e - means) ** 2).sum(axis=0) / r.sum(axis=0), 0.01)
    means[0], variances[0] = 0, 1
    return r.mean(axis=0), means, variances
