"""hmmlearn, set up to make plain maximum-likelihood steps from one of our models."""

from hmmlearn.hmm import GMMHMM, GaussianHMM


def hmmlearn_model(model, n_iter=1, implementation="log", pseudo_count=0):
    n_states, n_mixtures, n_features = model.means.shape
    options = {
        "covariance_type": "diag" if model.diagonal else "full",
        "init_params": "",
        "n_iter": n_iter,
        "tol": -float("inf"),
        "implementation": implementation,
        "startprob_prior": 1 + pseudo_count,
        "transmat_prior": 1 + pseudo_count,
    }
    if n_mixtures == 1:
        peer = GaussianHMM(n_states, covars_prior=0, **options)
        peer.n_features = n_features
        peer.means_, peer.covars_ = model.means[:, 0].copy(), model.covariances[:, 0].copy()
    else:
        peer = GMMHMM(n_states, n_mixtures, **options)
        peer.weights_ = model.weights.copy()
        peer.means_, peer.covars_ = model.means.copy(), model.covariances.copy()
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transition.copy()
    return peer
