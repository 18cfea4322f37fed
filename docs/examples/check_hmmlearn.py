"""hmmlearn under test: `refimpl verify docs/examples/check_hmmlearn.py`.

With hmmlearn 0.3.3, everything passes except the variances of GMMHMM.
"""

import numpy as np
from hmmlearn.base import BaseHMM
from hmmlearn.hmm import GMMHMM, CategoricalHMM, GaussianHMM

ONE_ROUND = {"init_params": "", "n_iter": 1, "implementation": "log"}


class GivenEmissions(BaseHMM):
    """A model whose observations are row numbers in a table of log-emissions."""

    def __init__(self, start, transition, log_emissions):
        super().__init__(len(start))
        self.startprob_, self.transmat_, self.table = start, transition, log_emissions
        self.rows = np.arange(len(log_emissions))[:, None]

    def _compute_log_likelihood(self, rows):
        return self.table[rows[:, 0]]


def hmm_log_likelihood(start, transition, log_emissions):
    model = GivenEmissions(start, transition, log_emissions)
    return model.score(model.rows)


def hmm_best_path(start, transition, log_emissions):
    model = GivenEmissions(start, transition, log_emissions)
    return model.decode(model.rows)


def one_round(model, start, transition, sequences):
    """Returns the outputs that all kinds of emission share."""
    model.startprob_, model.transmat_ = start.copy(), transition.copy()
    model.fit(np.concatenate(sequences), [len(sequence) for sequence in sequences])
    return model.monitor_.history[-1], model.startprob_, model.transmat_


def baum_welch_discrete_step(start, transition, emission, symbols):
    model = CategoricalHMM(len(start), n_features=emission.shape[1], **ONE_ROUND)
    model.emissionprob_ = emission.copy()
    columns = [sequence[:, None] for sequence in symbols]
    return *one_round(model, start, transition, columns), model.emissionprob_


def baum_welch_diagonal_step(start, transition, means, variances, sequences):
    model = GaussianHMM(len(start), "diag", covars_prior=0, **ONE_ROUND)
    model.means_, model.covars_ = means.copy(), variances.copy()
    shared = one_round(model, start, transition, sequences)
    return *shared, model.means_, model.covars_.diagonal(axis1=1, axis2=2)


def baum_welch_full_step(start, transition, means, covariances, sequences):
    model = GaussianHMM(len(start), "full", covars_prior=0, **ONE_ROUND)
    model.means_, model.covars_ = means.copy(), covariances.copy()
    return *one_round(model, start, transition, sequences), model.means_, model.covars_


def baum_welch_mixture_step(start, transition, weights, means, variances, sequences):
    model = GMMHMM(*weights.shape, covariance_type="diag", **ONE_ROUND)
    model.weights_, model.means_, model.covars_ = weights.copy(), means.copy(), variances.copy()
    shared = one_round(model, start, transition, sequences)
    return *shared, model.weights_, model.means_, model.covars_
