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

Separate people and vehicles from the scene behind them, in a clip from a fixed camera.

The method is Stauffer and Grimson's, in `background`: classify each pixel of a frame, then
learn from the frame. `PUBLISHED` does only that. `DEFAULT` adds, each as a step of its own:

- The model follows a change of exposure at once, so that the scene does not turn to foreground.
- The mask is cleaned of specks and gaps.
- Whoever is in the first frame leaves a ghost behind. So a young model learns at the rate 1/t,
  and a blob that looks like a ghost is learnt quickly at any age. A blob that looks like an object
  keeps the slow rate, so that someone who stands still does not dissolve.
- The model learns from one frame in several, that much faster. A background changes slowly, and
  learning costs ten times as much as classifying.

`CROWDED` is for a floor that is hidden half the time, where both of those lose half of the people.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Mask
from refimpl.vision.additions.ghosts import solidity
from refimpl.vision.camera import CLIPPED, exposure_differs, fit_exposure
from refimpl.vision.filters import close_gaps, majority
from refimpl.vision.pictures import convert_frames, to_channels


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
    for values in (weights, variances, *means.swapaxes(0, 1)):
        values[:, y, x] = values[order, y, x]


def _pick(field: np.ndarray, pixels: Indices) -> np.ndarray:
    """(..., H, W) to (..., 1, n): the pixels with these flat indices, as a picture of one row."""
    return field.reshape(*field.shape[:-2], 1, -1).take(pixels, axis=-1)


OBJECT, GHOST = 1 / 2, 1 / 3  # a blob is an object above the first solidity, a ghost below the last
GHOST_RATE = 0.02  # α per frame
BLANK = 32.0  # grey levels; a picture with nothing brighter is too coarse to be scaled up
LEAST_GAIN = 0.25


@dataclass(frozen=True)
class BackgroundSettings:
    """Rates are per frame. Something that stays becomes background within about 0.7/α frames."""

    mixture: MixtureSettings = field(default_factory=MixtureSettings)
    learning_rate: float = 0.001  # α
    tracking_rate: float = 0.005  # the least ρ
    learn_every: int = 11  # frames; a prime, so as not to keep step with a blinking light
    quick_start: bool = True  # α is at least 1/t
    forget_ghosts: bool = True
    follow_exposure: bool = True
    majority_radius: int = 1  # pixels; 0 leaves specks
    closing_radius: int = 2  # pixels; 0 leaves gaps

    def __post_init__(self) -> None:
        if not (0 < self.learning_rate <= 1 and 0 <= self.tracking_rate <= 1):
            raise ValueError("learning_rate must be in (0, 1] and tracking_rate in [0, 1]")
        if self.learn_every < 1:
            raise ValueError(f"learn_every must be at least 1, not {self.learn_every}")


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
# A wide component matches the floor and the coats that pass over it alike, and widens further. So
# components start narrow, and only the first is likely to be background. A crowd and its ghosts
# make one blob, which cannot be told for either, so every pixel starts at the rate 1/t.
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

    Frames may be grey, RGB or RGBA; uint8, uint16, or floats from 0 to 1.
    """
    return (step.mask for step in background_steps(frames, settings))


def background_steps(
    frames: Iterable[ArrayLike], settings: BackgroundSettings = DEFAULT
) -> Iterator[BackgroundStep]:
    """Yield the mask and the model after each frame."""
    model = None
    for index, image in enumerate(convert_frames(frames, to_channels)):
        model = model or initial_mixture(image, settings.mixture)
        step = background_step(model, image, index, settings)
        model = step.model
        yield step


def background_step(
    model: PixelMixture, image: Array, index: int, settings: BackgroundSettings = DEFAULT
) -> BackgroundStep:
    """Classify frame number `index`, given as (C, H, W) grey levels, and learn from it."""
    if settings.follow_exposure:
        model = follow_exposure(model, image)
    mask = majority(foreground(model, image), settings.majority_radius)
    mask = close_gaps(mask, settings.closing_radius)
    if index > 0 and index % settings.learn_every == 0:
        rate: float | Array = learning_rate(index, settings)
        if settings.forget_ghosts:
            rate = learning_rates(solidity(mask, image, model.means[0]), index, settings)
        model = update(model, image, rate, _per_update(settings.tracking_rate, settings))
    return BackgroundStep(mask, model)


def follow_exposure(model: PixelMixture, image: Array) -> PixelMixture:
    """Bring every mean to the exposure of the image."""
    if not exposure_differs(model.means[0], image):
        return model
    if model.means[0].max() < BLANK:  # a clip that fades in has shown nothing yet
        return initial_mixture(image, model.settings)
    change = fit_exposure(model.means[0], image)
    if change.gain.min() < LEAST_GAIN:  # a blank frame or a covered lens must not wipe the model
        return model
    means = change.apply(model.means)
    # Where the scene was burnt out, only the image can say how bright it really is.
    np.maximum(means[0], image, out=means[0], where=model.means[0] >= CLIPPED)
    return replace(model, means=means)


def learning_rate(index: int, settings: BackgroundSettings) -> float:
    """α at frame number `index`. With a quick start, all the images so far count alike."""
    steady = _per_update(settings.learning_rate, settings)
    return max(steady, 1 / (1 + index // settings.learn_every)) if settings.quick_start else steady


def learning_rates(solidities: Array, index: int, settings: BackgroundSettings) -> Array:
    """(H, W): α at frame number `index`, slow on objects and quick on ghosts."""
    usual = learning_rate(index, settings)
    rates = np.full_like(solidities, usual)
    rates[solidities > OBJECT] = _per_update(settings.learning_rate, settings)
    rates[solidities < GHOST] = max(usual, _per_update(GHOST_RATE, settings))
    return rates


def _per_update(rate: float, settings: BackgroundSettings) -> float:
    """The one rate that forgets as much as `rate` would over the frames between two updates."""
    return 1 - (1 - rate) ** settings.learn_every
