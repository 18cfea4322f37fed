"""Scene events, their classes, and a frame's vector of them (Xiang and Gong, section III-B).

    foreground → Pixel Change History → blobs → those that last: the events, with Eq. 1's features
    events → a Gaussian mixture, sized by BIC: the K_e event classes
    a frame → Eq. 3:  p_t^k = P(an event of class k occurred in frame t), or 0 if none is of class k

A behaviour pattern is then the (T, K_e) array of Eq. 2. The events of one frame are a `Blobs`.

The paper does not say what two events of one class in one frame give. Here their posteriors r
combine as 1 − Π (1 − r), the chance that at least one of them is of that class.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from refimpl.arrays import Array, Indices, Mask, Seed
from refimpl.learning import bic, gmm
from refimpl.vision.blobs import Blobs, find_blobs
from refimpl.vision.change_history import change_histories

RIM = 2  # pixels; a camera that shakes shows a different scene there in every frame
SAMPLE = 2000  # events that the classes are learnt from; neighbouring frames repeat each other
TOLERANCE = 1e-3  # nats per event, at which EM stops
NO_EVENTS = find_blobs(np.zeros((1, 1), bool), np.zeros((1, 1)))


def scene_events(masks: Iterable[Mask], least_area: float, least_history: float) -> Iterator[Blobs]:
    """The events of each frame, as it arrives.

    Args:
        masks: the (H, W) foreground of each frame.
        least_area: the share of the view that a blob must cover.
        least_history: the mean Pixel Change History, of 255, that a blob must exceed.
    """
    for mask, history in change_histories(masks):
        blobs = find_blobs(mask, history) if mask.any() else NO_EVENTS
        large = blobs.areas >= least_area * mask.size
        keep = large & (blobs.mean_history > least_history) & ~on_the_rim(blobs, mask.shape)
        yield blobs.select(keep) if keep.any() else NO_EVENTS


def on_the_rim(blobs: Blobs, shape: tuple[int, ...]) -> Mask:
    """Which blobs are slivers along an edge of an (H, W) picture."""
    reaches = np.minimum(blobs.boxes[:, 2:], np.subtract(shape[::-1], blobs.boxes[:, :2]))
    return reaches.min(axis=1) <= RIM


def pooled(frames: Sequence[Blobs]) -> tuple[Indices, Blobs]:
    """The index of the frame that each event is in, and the events of all these frames together."""
    frame_of = np.repeat(np.arange(len(frames)), [len(events.areas) for events in frames])
    return frame_of, Blobs(*map(np.concatenate, zip(NO_EVENTS, *frames, strict=True)))


def learn_classes(
    frames: Sequence[Blobs], max_classes: int, seed: Seed = 0
) -> bic.Selection[gmm.GMM]:
    """The event classes: the mixture of lowest BIC over the features of Eq. 1.

    Args:
        frames: the events of each training frame.
        max_classes: the largest K_e to try.
        seed: for the sample of events, and for the starts of EM.
    """
    rng = np.random.default_rng(seed)
    sample = rng.permutation(pooled(frames)[1].features)[:SAMPLE]
    return gmm.select_by_bic(sample, max_classes, rng, tolerance=TOLERANCE)


def event_vectors(classes: gmm.GMM, frames: Sequence[Blobs]) -> Array:
    """(T, K_e): Eq. 3 for the events of each of T frames, under the event `classes`."""
    frame_of, events = pooled(frames)
    absent = np.ones((len(frames), len(classes.weights)))  # the chance that no such event occurred
    if len(frame_of):
        posteriors, _ = gmm.e_step(classes, events.features)
        np.multiply.at(absent, (frame_of, posteriors.argmax(axis=1)), 1 - posteriors.max(axis=1))
    return 1 - absent
