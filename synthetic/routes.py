"""Scripted movement: go here, wait, go there, turned into one pose for each frame."""

import cmath
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from synthetic.props import Pose


class Route:
    """A journey under construction. Smoothing over `ease` seconds rounds its corners and stops."""

    def __init__(self, start: complex, frame_rate: float, ease: float) -> None:
        self.frame_rate, self.ease = frame_rate, ease
        self.ground = [start]
        self.headings: list[float] = []  # in radians, for each frame
        self.heading: float | None = None

    @property
    def now(self) -> int:
        """The last frame so far."""
        return len(self.ground) - 1

    def go(self, *stops: complex, speed: float, backwards: bool = False) -> Self:
        """Travel in straight lines through the stops, at a speed in m/s."""
        for stop in stops:
            leg = stop - self.ground[-1]
            steps = max(1, round(abs(leg) / speed * self.frame_rate))
            self.face(-leg if backwards else leg)
            self.extend(np.linspace(self.ground[-1], stop, steps + 1)[1:].tolist())
        return self

    def face(self, direction: complex) -> Self:
        self.heading = cmath.phase(direction)
        return self

    def wait(self, seconds: float) -> Self:
        self.extend(self.ground[-1:] * round(seconds * self.frame_rate))
        return self

    def extend(self, ground: list[complex]) -> None:
        self.ground += ground
        if self.heading is not None:  # frames before the first heading take it too
            self.headings += [self.heading] * (len(self.ground) - len(self.headings))

    def poses(self) -> list[Pose]:
        sigma = self.ease * self.frame_rate
        ground = gaussian_filter1d(np.array(self.ground, complex), sigma, mode="nearest")
        facing = np.exp(1j * gaussian_filter1d(np.unwrap(self.headings), sigma, mode="nearest"))
        step = np.abs(np.gradient(ground))
        columns = (ground, facing, step.cumsum(), step * self.frame_rate)
        return [Pose(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def there_and_back(start: int, rise: int, release: int, fall: int) -> list[float]:
    """For each frame from 0: nothing until `start`, up to 1, held until `release`, then down."""
    corners = [start, start + rise, max(release, start + rise)]
    corners.append(corners[-1] + fall)
    return np.interp(np.arange(corners[-1] + 1), corners, [0, 1, 1, 0]).tolist()
