"""Operations on pictures: the background, change history, blobs, block medians and flow."""

from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Mask
from refimpl.verify.definition import Answer, Arguments, Equivalence, Function, Operation
from refimpl.verify.mistakes import background as mistaken
from refimpl.verify.operations import pictures
from refimpl.vision import background
from refimpl.vision.blobs import find_blobs
from refimpl.vision.block_median import block_median
from refimpl.vision.change_history import update_history
from refimpl.vision.optical_flow import estimate_flow

MIXTURE = background.MixtureSettings(
    background_share=0.5, match_deviations=2.5, initial_variance=225.0, variance_floor=49.0
)
FLOW_ERROR, FLOW_BORDER = 0.25, 8  # pixels


def background_step(
    weights: Array, means: Array, variances: Array, image: Array, rate: float
) -> tuple[Mask, Array, Array, Array]:
    """Stauffer and Grimson's background model: classify a grey picture, then learn from it.

    A pixel's components come in falling order of w/σ. Its value x matches the first that has w > 0
    and |x − μ| < 2.5σ. It is background if the weights before that match total at most 0.5. Then

        w ← w + α ([matched] − w)                                   for every component
        μ ← μ + ρ (x − μ),    σ² ← max(σ² + ρ ((x − μ)² − σ²), 49)    for the match

    with ρ = α over the new w, and the old μ on the right of both. With no match, the last component
    becomes w = α, μ = x, σ² = 225. Last, the weights are normalised and the order is restored.
    """
    model = background.PixelMixture(weights, means[:, None], variances, MIXTURE)
    new = background.update(model, image[None], rate)
    return background.foreground(model, image[None]), new.weights, new.means[:, 0], new.variances


def change_history_step(history: Array, mask: Mask, accumulation: float, decay: float) -> Array:
    """One frame of Pixel Change History (XG section III; a reconstruction).

    P ← min(P + 255/ς, 255) on foreground,    P ← max(P − 255/τ, 0) elsewhere
    """
    return update_history(history, mask, accumulation, decay)


def blob_features(mask: Mask, history: Array) -> Array:
    """The features of each 8-connected blob of a mask (XG Eq. 1).

        [x̄, ȳ, w, h, R_f, M_px, M_py],    M_px = Σ P (x − x̄) / Σ P, or 0 if Σ P = 0

    x is the column and y the row. (x̄, ȳ) is the plain centroid, w and h are the size of the
    bounding box in whole pixels, and R_f is the share of it that is filled.
    """
    return find_blobs(mask, history).features


def block_median_flow(flow: Array, block: int) -> Array:
    """The median of u, and apart from it of v, in each square block (ABF's flow features).

    The median of an even count is the mean of the middle two. Rows and columns left over at the
    bottom and the right are dropped.
    """
    return block_median(flow, block)


def optical_flow(first: Array, second: Array) -> Array:
    """Dense optical flow by any method, which is judged against the true motion.

    second[y + v, x + u] = first[y, x]
    """
    return estimate_flow(first, second)


def reorder_blobs(_: Arguments, got: Answer, expected: Answer) -> Answer:
    def order(features: Array) -> Any:
        return np.lexsort(features[:, :2].round(3).T)

    places = np.argsort(order(expected["features"]))
    return {"features": got["features"][order(got["features"])][places]}


def forgive_small_errors(_: Arguments, got: Answer, expected: Answer) -> Answer:
    """What is left to differ are the inner pixels beyond the limit, and only if the mean is too."""
    inner = np.s_[FLOW_BORDER:-FLOW_BORDER, FLOW_BORDER:-FLOW_BORDER]
    flow, truth = expected["flow"].copy(), expected["flow"][inner]
    errors = np.linalg.norm(got["flow"][inner] - truth, axis=-1, keepdims=True)
    if errors.mean() > FLOW_ERROR:
        flow[inner] = np.where(errors > FLOW_ERROR, got["flow"][inner], truth)
    return {"flow": flow}


def box_too_small(mask: Mask, history: Array) -> Array:
    features = blob_features(mask, history)
    areas = features[:, 2:5].prod(axis=1)
    features[:, 2:4] -= 1
    features[:, 4] = areas / features[:, 2:4].prod(axis=1)
    return features


def four_connected(mask: Mask, history: Array) -> Array:
    labels, n_blobs = ndimage.label(mask)
    rows = [blob_features(labels == label, history) for label in range(1, n_blobs + 1)]
    return np.concatenate([np.empty((0, 7)), *rows])


def weighted_centroid(mask: Mask, history: Array) -> Array:
    features = blob_features(mask, history)
    features[:, :2] += features[:, 5:]
    return features


def by_block(summary: Function) -> Function:
    """A mistake that gives something else than the median of each block's (pixels, 2) flow."""

    def mistake(flow: Array, block: int) -> Array:
        rows, columns = len(flow) // block, flow.shape[1] // block
        tiles = flow[: rows * block, : columns * block].reshape(rows, block, columns, block, 2)
        return summary(tiles.swapaxes(1, 2).reshape(rows, columns, -1, 2), axis=2)

    return mistake


COMPONENTS = {"weights": "(K, H, W) w", "means": "(K, H, W) μ", "variances": "(K, H, W) σ²"}
HISTORY, MASK = {"history": "(H, W) P, from 0 to 255"}, {"mask": "(H, W) true on foreground"}
OPERATIONS = [
    Operation(
        background_step,
        COMPONENTS | {"image": "(H, W) x, from 0 to 255", "rate": "a number, α"},
        {"foreground": "(H, W) true or 1 on foreground, by the given model"} | COMPONENTS,
        pictures.background_cases,
        mistaken.MISTAKES,
    ),
    Operation(
        change_history_step,
        HISTORY | MASK | {"accumulation": "a number, ς", "decay": "a number, τ"},
        HISTORY,
        pictures.history_cases,
        {
            "ς and τ are swapped": lambda p, mask, up, down: update_history(p, mask, down, up),
            "P is not kept between 0 and 255": (
                lambda p, mask, up, down: p + np.where(mask, 255 / up, -255 / down)
            ),
            "P does not decay off the foreground": (
                lambda p, mask, up, _: update_history(p, mask, up, np.inf)
            ),
            "P falls to 0 at once off the foreground": (
                lambda p, mask, up, _: update_history(p, mask, up, 1)
            ),
            "ς and τ are taken as the steps, in place of 255/ς and 255/τ": (
                lambda p, mask, up, down: update_history(p, mask, 255 / up, 255 / down)
            ),
            "P is not kept from falling below 0": (
                lambda p, mask, up, down: np.minimum(p + np.where(mask, 255 / up, -255 / down), 255)
            ),
            "P is not kept from rising above 255": (
                lambda p, mask, up, down: np.maximum(p + np.where(mask, 255 / up, -255 / down), 0)
            ),
            "P jumps to 255, as in a motion history image": (
                lambda p, mask, _, down: update_history(p, mask, 1, down)
            ),
        },
    ),
    Operation(
        blob_features,
        MASK | HISTORY,
        {"features": "(B, 7) a row for each blob"},
        pictures.blob_cases,
        {
            "x and y are swapped": lambda mask, p: blob_features(mask.T, p.T),
            "the box's size is max − min, without the + 1": box_too_small,
            "pixels that touch only at a corner are kept apart: 4-connected, not 8": four_connected,
            "the centroid is weighted by the history": weighted_centroid,
            "the box's width and height are swapped": (
                lambda mask, p: blob_features(mask, p)[:, [0, 1, 3, 2, 4, 5, 6]]
            ),
            "pixels count from 1": lambda mask, p: blob_features(mask, p) + (np.arange(7) < 2),
        },
        Equivalence("The blobs may come in any order.", reorder_blobs),
    ),
    Operation(
        block_median_flow,
        {"flow": "(H, W, 2) as (u, v)", "block": "an integer: the side of a block"},
        {"medians": "(H // block, W // block, 2)"},
        pictures.median_cases,
        {
            "the mean in place of the median": by_block(np.mean),
            "of an even count, one of the middle two is taken, not their mean": [
                by_block(partial(np.quantile, q=0.5, method=method))
                for method in ("lower", "higher")
            ],
        },
    ),
    Operation(
        optical_flow,
        {"first": "(H, W) grey, from 0 to 1", "second": "(H, W) likewise"},
        {"flow": "(H, W, 2) as (u, v): pixels to the right, and down"},
        pictures.flow_cases,
        {
            "the flow runs from the second picture to the first": lambda a, b: optical_flow(b, a),
            "(v, u) in place of (u, v)": lambda a, b: optical_flow(a, b)[..., ::-1],
            "v points up": lambda a, b: optical_flow(a, b) * [1, -1],
        },
        Equivalence(
            f"The mean endpoint error may be up to {FLOW_ERROR} pixels, "
            f"leaving out a border of {FLOW_BORDER}.",
            forgive_small_errors,
        ),
    ),
]
