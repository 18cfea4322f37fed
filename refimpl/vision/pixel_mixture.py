"""Stauffer and Grimson's model of a scene: a mixture of K Gaussians at every pixel.

A component has a weight w, a mean μ and one variance σ² for all C channels. Components are ranked
by w/σ, since background is what is seen often and varies little. For a new value x:

    match        the first component within 2.5σ of x; if none, x replaces the last one
    weights      w  ← w + α ([matched] − w)
    the match    μ  ← μ + ρ (x − μ),    σ² ← σ² + ρ (|x − μ|² − σ²)
    background   the shortest run of first components whose weights add up to more than T

x is foreground unless it matches a background component. |x − μ|² is the mean over channels, so
a grey picture gives the same result when stored as RGB.

The paper has ρ = α·N(x | μ, σ), which is so small that a component hardly moves. Here ρ = α/w,
which makes μ and σ² running averages of the values that the component has matched.

Source: Stauffer and Grimson, "Adaptive background mixture models for real-time tracking", 1999.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refimpl.arrays import Array, Indices, Mask


@dataclass(frozen=True)
class MixtureSettings:
    """The constants of the model. Variances are in grey levels squared."""

    n_components: int = 3  # K
    background_share: float = 0.5  # T
    match_deviations: float = 2.5
    initial_variance: float = 225.0
    variance_floor: float = 49.0


@dataclass(frozen=True)
class PixelMixture:
    """The components of every pixel, in order of rank. One of weight 0 is not yet in use."""

    weights: Array  # (K, H, W)
    means: Array  # (K, C, H, W)
    variances: Array  # (K, H, W)
    settings: MixtureSettings

    @cached_property
    def is_background(self) -> Mask:
        """(K, H, W): whether the components ahead of this one leave the share T unfilled."""
        ahead = np.zeros_like(self.weights)
        for k in range(1, len(ahead)):
            np.add(ahead[k - 1], self.weights[k - 1], out=ahead[k])
        return ahead <= self.settings.background_share

    @cached_property
    def reach(self) -> Array:
        """(K, H, W): the squared distance within which a value matches."""
        return self.settings.match_deviations**2 * self.variances * (self.weights > 0)

    @cached_property
    def multimodal(self) -> Indices:
        """Flat indices of the pixels, usually few, that have several background components."""
        return np.flatnonzero(self.is_background[1:2])


def initial_mixture(image: Array, settings: MixtureSettings) -> PixelMixture:
    """A model that has seen one (C, H, W) image, and takes all of it for background."""
    weights = np.zeros((settings.n_components, *image.shape[1:]), image.dtype)
    weights[0] = 1
    means = np.stack([image] * settings.n_components)
    return PixelMixture(weights, means, np.full_like(weights, settings.initial_variance), settings)


def squared_distance(difference: Array) -> Array:
    """|x − μ|² from (..., C, H, W) differences: the mean square over the channels."""
    squares = np.einsum("...chw,...chw->...hw", difference, difference)
    squares *= 1 / difference.shape[-3]
    return squares


def foreground(model: PixelMixture, image: Array) -> Mask:
    """(H, W): where a (C, H, W) image matches no background component."""
    mask = squared_distance(image - model.means[0]) >= model.reach[0]
    # The first component is always background. Few pixels need the others to be tried.
    doubtful = model.multimodal[mask.take(model.multimodal)]
    if doubtful.size:
        values, means, reach, is_background = (
            _pick(field, doubtful)
            for field in (image, model.means, model.reach, model.is_background)
        )
        matches = (squared_distance(values - means) < reach) & is_background
        mask.put(doubtful, ~matches.any(axis=0))
    return mask


def update(
    model: PixelMixture, image: Array, rate: float | Array, least_tracking: float = 0.0
) -> PixelMixture:
    """The model after learning from one (C, H, W) image.

    rate             α, between 0 and 1: one number, or (H, W) with one for each pixel
    least_tracking   a floor on ρ, which lets a heavy component follow a change of light
    """
    settings = model.settings
    difference = image - model.means  # (K, C, H, W)
    distance = squared_distance(difference)  # (K, H, W)
    matched, unmatched = first_match(distance < model.reach)

    weights = model.weights + rate * (matched - model.weights)
    tracking = matched * np.maximum(rate / np.maximum(weights, rate), least_tracking)  # ρ
    means = model.means + tracking[:, None] * difference
    variances = model.variances + tracking * (distance - model.variances)
    np.maximum(variances, settings.variance_floor, out=variances)

    np.copyto(weights[-1], rate, where=unmatched)
    np.copyto(means[-1], image, where=unmatched)
    np.copyto(variances[-1], settings.initial_variance, where=unmatched)
    weights /= weights.sum(axis=0)
    _sort_by_rank(weights, means, variances)
    return PixelMixture(weights, means, variances, settings)


def first_match(close: Mask) -> tuple[Mask, Mask]:
    """Keep each pixel's first True in (K, H, W); also give the (H, W) pixels that have none."""
    matched, unmatched = np.empty_like(close), np.ones_like(close[0])
    for k in range(len(close)):
        matched[k] = close[k] & unmatched
        unmatched &= ~close[k]
    return matched, unmatched


def _sort_by_rank(weights: Array, means: Array, variances: Array) -> None:
    """Restore falling order of w/σ, in place, at the few pixels that have lost it."""
    rank = np.square(weights) / variances
    y, x = np.divmod(np.flatnonzero((rank[1:] > rank[:-1]).any(axis=0)), rank.shape[-1])
    order = np.argsort(-rank[:, y, x], axis=0, kind="stable")
    for field in (weights, variances, *means.swapaxes(0, 1)):
        field[:, y, x] = field[order, y, x]


def _pick(field: np.ndarray, pixels: Indices) -> np.ndarray:
    """(..., H, W) to (..., 1, n): the pixels with these flat indices, as a picture of one row."""
    return field.reshape(*field.shape[:-2], 1, -1).take(pixels, axis=-1)
