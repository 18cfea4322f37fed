"""scikit-learn under test: `refimpl verify docs/examples/check_sklearn.py`.

All passes once its conventions are translated: precisions, twice the BIC, singular values.
"""

import numpy as np
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.mixture import GaussianMixture


def mixture(weights, means, covariances):
    model = GaussianMixture(len(weights))
    model.weights_, model.means_, model.covariances_ = weights, means, covariances
    model.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(covariances)).mT
    return model


@np.errstate(divide="ignore")  # one case has a weight of 0, whose logarithm is rightly -inf
def gmm_e_step(weights, means, covariances, points):
    model = mixture(weights, means, covariances)
    return model.score_samples(points).sum(), model.predict_proba(points)


@np.errstate(divide="ignore")
def gmm_bic(weights, means, covariances, points):
    return mixture(weights, means, covariances).bic(points) / 2


def principal_components(points, count, centre):
    model = (PCA(count, svd_solver="full") if centre else TruncatedSVD(count)).fit(points)
    return model.singular_values_**2 / len(points), model.components_
