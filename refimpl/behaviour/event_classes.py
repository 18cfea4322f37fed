"""Sort scene events into classes, and describe each frame by them (Xiang and Gong, section III-B).

A Gaussian mixture over the seven features of Eq. 1, sized by BIC, gives K_e event classes. A frame
is then the vector of Eq. 3, and a behaviour pattern the (T, K_e) array of Eq. 2:

    p_t^k = P(an event of class k occurred in frame t), or 0 if none was classified as k

The paper does not say what two events of one class in one frame give. "An event occurred" is "not
all of them failed to", so their posteriors r combine as 1 − Π (1 − r).
"""

from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array, Seed
from refimpl.behaviour.events import pooled
from refimpl.learning import bic, gmm
from refimpl.vision.blobs import Blobs

MOST_CLASSES = 8  # the most that the paper found; BIC on thousands of events seldom stops sooner
SAMPLE = 2000  # events; those of neighbouring frames repeat each other
TOLERANCE = 1e-3  # nats per event


def learn(frames: Sequence[Blobs], seed: Seed = 0) -> bic.Selection[gmm.GMM]:
    """The mixture of lowest BIC, for a random sample of the events in these frames."""
    rng = np.random.default_rng(seed)
    sample = rng.permutation(pooled(frames)[1].features)[:SAMPLE]
    return gmm.select_by_bic(sample, MOST_CLASSES, rng, tolerance=TOLERANCE)


def event_vectors(classes: gmm.GMM, frames: Sequence[Blobs]) -> Array:
    """(T, K_e): Eq. 3 for each frame."""
    frame_of, events = pooled(frames)
    absent = np.ones((len(frames), len(classes.weights)))  # the chance that no such event occurred
    if len(frame_of):
        posteriors, _ = gmm.e_step(classes, events.features)
        np.multiply.at(absent, (frame_of, posteriors.argmax(axis=1)), 1 - posteriors.max(axis=1))
    return 1 - absent
