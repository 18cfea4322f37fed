"""Stauffer and Grimson's background model: a mixture of K Gaussians at every pixel.

A component has a weight w, a mean μ and one variance σ² for all C channels. Components are ranked
by w/σ, since background is what is seen often and varies little. For a pixel's new value x:

    match        the first component with |x − μ| < 2.5σ
    background   the shortest run of first components whose weights add up to more than T
    foreground   x matches no background component
    weights      w ← w + α (M − w),    with M = 1 for the match and 0 for the others
    the match    μ ← μ + ρ (x − μ),    σ² ← σ² + ρ (|x − μ|² − σ²)
    no match     a wide, light component at x replaces the last one

|x − μ|² is the mean over the channels, so a grey picture gives the same result when stored as RGB.
Two things differ from the paper. Its ρ = α·N(x | μ, σ) is so small that a component hardly moves;
here ρ = α/w, which makes μ and σ² running averages of the values that the component has matched.
And σ² has a floor.

Part 1 is that method. Part 2 runs it over a clip, and marks each step that it adds.

Source: Stauffer and Grimson, "Adaptive background mixture models for real-time tracking", 1999.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Mask
from refimpl.vision.additions import ghosts, relighting
from refimpl.vision.camera import exposure_differs
from refimpl.vision.filters import close_gaps, majority
from refimpl.vision.pictures import convert_frames, squared_distance, to_channels

# Part 1. The method


@dataclass(frozen=True)
class MixtureSettings:
    """The constants of the model."""

    n_components: int = 3  # K
    background_share: float = 0.5  # T
    match_deviations: float = 2.5  # how many σ from μ a value may lie and still match
    initial_variance: float = 225.0  # grey levels²; wide, since one value says little
    variance_floor: float = 49.0  # grey levels²; above the noise of sensors and compression


@dataclass(frozen=True)
class PixelMixture:
    """The components of every pixel, in falling order of w/σ. One of weight 0 is not yet in use."""

    weights: Array  # (K, H, W)     w
    means: Array  # (K, C, H, W)    μ
    variances: Array  # (K, H, W)   σ²
    settings: MixtureSettings

    @cached_property
    def squared_reach(self) -> Array:
        """(K, H, W): (2.5σ)², below which |x − μ|² is a match. It is 0 for an unused component."""
        return self.settings.match_deviations**2 * self.variances * (self.weights > 0)

    @cached_property
    def is_background(self) -> Mask:
        """(K, H, W): whether the weights ahead of this component add up to T or less."""
        ahead = np.zeros_like(self.weights)
        for k in range(1, len(ahead)):
            ahead[k] = ahead[k - 1] + self.weights[k - 1]
        return ahead <= self.settings.background_share

    @cached_property
    def n_background(self) -> int:
        """B, the most background components that any pixel has."""
        return int(self.is_background.any(axis=(1, 2)).sum())


def initial_mixture(image: Array, settings: MixtureSettings) -> PixelMixture:
    """A model that has seen one image, and takes all of it for background.

    image      (C, H, W) grey levels
    settings   the constants, which the model keeps
    """
    weights = np.zeros((settings.n_components, *image.shape[1:]), image.dtype)
    weights[0] = 1
    means = np.stack([image] * settings.n_components)
    return PixelMixture(weights, means, np.full_like(weights, settings.initial_variance), settings)


def foreground(model: PixelMixture, image: Array) -> Mask:
    """(H, W): where the image matches no background component.

    model   the mixture before it has learnt from this image
    image   (C, H, W) grey levels
    """
    b = model.n_background
    close = squared_distance(image - model.means[:b]) < model.squared_reach[:b]  # (B, H, W)
    return ~np.any(close & model.is_background[:b], axis=0)


def update(
    model: PixelMixture, image: Array, rate: float | Array, least_tracking: float = 0.0
) -> PixelMixture:
    """The model after learning from one image.

    model            the mixture so far, which is left as it is
    image            (C, H, W) grey levels
    rate             α, above 0 and at most 1: one number, or (H, W) with one for each pixel
    least_tracking   a floor on ρ (an addition), so that a heavy component follows drifting light
    """
    settings = model.settings
    difference = image - model.means  # (K, C, H, W)  x − μ
    distance = squared_distance(difference)  # (K, H, W)  |x − μ|²
    matched, unmatched = first_match(distance < model.squared_reach)  # M, and where it is all 0

    weights = model.weights + rate * (matched - model.weights)
    rho = rate / np.maximum(weights, rate)  # α/w; a match has w ≥ α, but others may have w = 0
    rho = matched * rho.clip(least_tracking, 1)
    means = model.means + rho[:, None] * difference
    variances = model.variances + rho * (distance - model.variances)
    variances = variances.clip(settings.variance_floor, np.inf)

    np.copyto(weights[-1], rate, where=unmatched)
    np.copyto(means[-1], image, where=unmatched)
    np.copyto(variances[-1], settings.initial_variance, where=unmatched)
    weights /= weights.sum(axis=0)
    sort_by_rank(weights, means, variances)
    return PixelMixture(weights, means, variances, settings)


def first_match(close: Mask) -> tuple[Mask, Mask]:
    """Each pixel's first close component, (K, H, W), and the pixels that have none, (H, W).

    close   (K, H, W), True where the value is within reach of the component
    """
    matched, unmatched = np.empty_like(close), np.ones_like(close[0])
    for k in range(len(close)):
        matched[k] = close[k] & unmatched
        unmatched &= ~close[k]
    return matched, unmatched


def sort_by_rank(weights: Array, means: Array, variances: Array) -> None:
    """Restore the falling order of w/σ, in place, at each pixel that has lost it.

    weights, means, variances   as in `PixelMixture`
    """
    rank = weights**2 / variances  # (w/σ)², which has the same order
    out_of_order = (rank[1:] > rank[:-1]).any(axis=0)
    y, x = np.unravel_index(np.flatnonzero(out_of_order), out_of_order.shape)
    order = np.argsort(-rank[:, y, x], axis=0, kind="stable")
    for values in (weights, variances, *means.swapaxes(0, 1)):
        values[:, y, x] = values[order, y, x]


# Part 2. A whole clip


@dataclass(frozen=True)
class BackgroundSettings:
    """How to run the model. Something that stays becomes background within about 0.7/α frames."""

    mixture: MixtureSettings = MixtureSettings()
    learning_rate: float = 0.001  # α, per frame
    # The rest are additions, which `PUBLISHED` turns off.
    tracking_rate: float = 0.005  # the least ρ, per frame
    learn_every: int = 11  # frames; a prime, so as not to keep step with a blinking light
    quick_start: bool = True  # α is at least 1/t, so that a young model is a plain average
    forget_ghosts: bool = True  # see `additions.ghosts`
    follow_exposure: bool = True  # see `additions.relighting`
    majority_radius: int = 1  # pixels; 0 leaves specks
    closing_radius: int = 2  # pixels; 0 leaves gaps

    def __post_init__(self) -> None:
        if not (0 < self.learning_rate <= 1 and 0 <= self.tracking_rate <= 1):
            raise ValueError("learning_rate must be in (0, 1] and tracking_rate in [0, 1]")
        if self.learn_every < 1:
            raise ValueError(f"learn_every must be at least 1, not {self.learn_every}")

    def per_update(self, rate: float) -> float:
        """The rate that forgets as much in one update as `rate` does in `learn_every` frames."""
        return 1 - (1 - rate) ** self.learn_every


DEFAULT = BackgroundSettings()
PUBLISHED = BackgroundSettings(
    tracking_rate=0.0,
    learn_every=1,
    quick_start=False,
    forget_ghosts=False,
    follow_exposure=False,
    majority_radius=0,
    closing_radius=0,
)
# For a floor that people hide half of the time. A wide component would match both the floor and
# the coats that pass over it, so components are narrow, and T is low. The quick start clears the
# ghosts of the first frame, which touch the crowd and so cannot be found by their outlines.
CROWDED = replace(
    PUBLISHED,
    mixture=MixtureSettings(background_share=0.25, initial_variance=36.0, variance_floor=16.0),
    learn_every=DEFAULT.learn_every,
    quick_start=True,
)


class BackgroundStep(NamedTuple):
    """What is known after one frame."""

    mask: Mask  # (H, W), True on foreground
    model: PixelMixture  # `model.means[0]` is the likeliest picture of the empty scene


def foreground_masks(
    frames: Iterable[ArrayLike], settings: BackgroundSettings = DEFAULT
) -> Iterator[Mask]:
    """Yield a boolean (H, W) mask for each frame as it arrives. The first is empty.

    frames     from a fixed camera: grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1
    settings   `DEFAULT`, `PUBLISHED`, `CROWDED`, or your own
    """
    return (step.mask for step in background_steps(frames, settings))


def background_steps(
    frames: Iterable[ArrayLike], settings: BackgroundSettings = DEFAULT
) -> Iterator[BackgroundStep]:
    """Yield the mask and the model after each frame.

    frames, settings   as for `foreground_masks`
    """
    for index, image in enumerate(convert_frames(frames, to_channels)):
        if index == 0:
            model = initial_mixture(image, settings.mixture)
        mask, model = background_step(model, image, index, settings)
        yield BackgroundStep(mask, model)


def background_step(
    model: PixelMixture, image: Array, index: int, settings: BackgroundSettings = DEFAULT
) -> BackgroundStep:
    """Classify one frame, then learn from it.

    model      the mixture after the previous frame
    image      (C, H, W) grey levels
    index      the frame's number, from 0
    settings   the rates, and which additions to make
    """
    if settings.follow_exposure and exposure_differs(model.means[0], image):  # addition
        if relighting.is_blank(model.means[0]):
            model = initial_mixture(image, model.settings)
        else:
            model = replace(model, means=relighting.relight(model.means, image))

    mask = foreground(model, image)
    mask = close_gaps(majority(mask, settings.majority_radius), settings.closing_radius)  # addition
    if index == 0 or index % settings.learn_every:  # addition; frame 0 is in the model already
        return BackgroundStep(mask, model)

    rate = slow = settings.per_update(settings.learning_rate)
    if settings.quick_start:  # addition
        rate = max(rate, 1 / (1 + index // settings.learn_every))
    rates: float | Array = rate
    if settings.forget_ghosts:  # addition
        ratios = ghosts.edge_ratio(mask, image, model.means[0])
        rates = ghosts.learning_rates(ratios, rate, slow, quick=settings.per_update(ghosts.RATE))
    model = update(model, image, rates, settings.per_update(settings.tracking_rate))
    return BackgroundStep(mask, model)
