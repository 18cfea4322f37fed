"""The fundamental diagram: how walking speed falls as a crowd gets denser."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from synthetic.crowd.simulation import simulate
from synthetic.truth import Array

FREE_SPEED = 1.34  # m/s
JAM_DENSITY = 5.4  # people/m²
CURVATURE = 1.913  # people/m²


def weidmann_speed(density: ArrayLike) -> Array:
    """Weidmann's (1993) fit to real crowds, in m/s, for positive densities in people/m²."""
    spare_area = np.maximum(1 / np.asarray(density, float) - 1 / JAM_DENSITY, 0)
    return FREE_SPEED * (1 - np.exp(-CURVATURE * spare_area))


def measure_speeds(densities: Iterable[float], frames: int = 100, seed: int = 0) -> Array:
    """The simulated crowd's mean speed along the passage, in m/s, at each density."""
    runs = (simulate("normal", frames, seed=seed, density=density) for density in densities)
    return np.array([np.stack(run.people)["velocity"].real.mean() for run in runs], float)
