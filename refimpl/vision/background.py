"""Separate people and vehicles from the scene behind them, in a clip from a fixed camera.

The method is Stauffer and Grimson's, in `pixel_mixture`: classify each pixel of a frame, then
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
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Mask
from refimpl.vision.exposure import CLIPPED, exposure_differs, fit_exposure
from refimpl.vision.masks import close_gaps, majority, solidity
from refimpl.vision.pictures import convert_frames, to_channels
from refimpl.vision.pixel_mixture import (
    MixtureSettings,
    PixelMixture,
    foreground,
    initial_mixture,
    update,
)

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
