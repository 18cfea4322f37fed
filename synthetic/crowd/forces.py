"""Helbing's social forces, per unit mass, in metres and seconds.

    dv/dt = (v₀·e − v)/τ + Σ people + Σ walls and obstacles + noise

Each person relaxes towards a desired velocity v₀·e. Bodies repel sharply on contact (Helbing,
Farkas and Vicsek, 2000) and gently at a distance, more from ahead than from behind (Helbing and
Molnár, 1995). That asymmetry is what slows a dense crowd. Vectors are complex numbers x + iy, and
an overlap is the sum of two radii less the distance, so it is negative for bodies apart.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from synthetic.drawing import from_segment
from synthetic.truth import Array

RELAXATION = 0.5  # τ, s
CONTACT_STRENGTH, CONTACT_RANGE = 25.0, 0.04  # m/s², m
STIFFNESS = 600.0  # of a squeezed body, 1/s²
STRONGEST_CONTACT = 200.0  # m/s²; keeps the integration stable
DAMPING = 6.0  # of the relative velocity of bodies that touch, 1/s
SOCIAL_STRENGTH, SOCIAL_RANGE = 2.35, 0.4  # m/s², m
FROM_BEHIND = 0.3  # the weight of someone behind, against 1 for someone ahead
MOST_BRAKING = 0.92  # of the drive; with what is left, a stopped crowd presses on
REACH = 1.4  # m; people further apart ignore each other
LOOK_AHEAD = 1.2  # m from an obstacle at which people start to turn aside


class Obstacle(NamedTuple):
    """Everything within `radius` of a line segment: a pillar, or a person on the floor."""

    start: complex
    end: complex
    radius: float


def contact(overlap: Array) -> Array:
    """How hard a body is pushed away from whatever it touches or nearly touches."""
    push = CONTACT_STRENGTH * np.exp(np.minimum(overlap, 0) / CONTACT_RANGE)
    return np.minimum(push + STIFFNESS * np.maximum(overlap, 0), STRONGEST_CONTACT)


def neighbours(position: Array, period: float) -> tuple[Array, Array]:
    """Both members (P,) of each pair within reach, on a floor that repeats along x."""
    # Rounding can make x mod period equal to the period; a second mod makes that 0.
    points = np.column_stack([position.real % period % period, position.imag])
    pairs = KDTree(points, boxsize=(period, 0)).query_pairs(REACH, output_type="ndarray")
    first, second = np.ascontiguousarray(pairs.T)
    return first, second


def between_people(
    position: Array,
    velocity: Array,
    desired: Array,
    radius: Array,
    pairs: tuple[Array, Array],
    period: float,
) -> Array:
    """The acceleration (N,) that people cause each other; `desired` is v₀·e."""
    first, second = pairs
    apart = position[first] - position[second]
    apart -= period * np.rint(apart.real / period)
    distance = np.abs(apart)
    away = apart * (1 / distance)  # from the second person to the first
    overlap = radius[first] + radius[second] - distance
    push = contact(overlap) * away
    push -= DAMPING * (overlap > 0) * (velocity[first] - velocity[second])
    social = SOCIAL_STRENGTH * np.exp(np.minimum(overlap, 0) / SOCIAL_RANGE) * away

    direction = np.sign(desired)
    bodily, felt = np.zeros_like(position), np.zeros_like(position)
    for person, sign in ((first, 1), (second, -1)):
        np.add.at(bodily, person, sign * push)
        np.add.at(felt, person, sign * attention(direction[person], -sign * away) * social)
    return bodily + limit_braking(felt, desired)


def limit_braking(social: Array, desired: Array) -> Array:
    """Keep the social force along e below the drive, so that a crowd slows but never backs away."""
    direction, limit = np.sign(desired), MOST_BRAKING * np.abs(desired) / RELAXATION
    own = social * direction.conj()  # forward + i·rightward
    return (limit * np.tanh(own.real / limit) + 1j * own.imag) * direction


def attention(direction: Array, towards: Array) -> Array:
    """The weight of a neighbour: 1 straight ahead, falling to `FROM_BEHIND` straight behind."""
    cosine = (direction * towards.conj()).real
    return FROM_BEHIND + (1 - FROM_BEHIND) * (1 + cosine) / 2


def from_obstacle(position: Array, radius: Array, obstacle: Obstacle) -> Array:
    """The acceleration (N,) away from an obstacle, for people whose centres are outside it."""
    apart = from_segment(position, obstacle.start, obstacle.end)
    return contact(radius + obstacle.radius - np.abs(apart)) * np.sign(apart)


def steer_round(position: Array, direction: Array, obstacle: Obstacle) -> Array:
    """Turn the directions (N,) of those heading into an obstacle along its nearer side."""
    apart = from_segment(position, obstacle.start, obstacle.end)
    outward = np.sign(apart)
    nearness = np.clip(1 - (np.abs(apart) - obstacle.radius) / LOOK_AHEAD, 0, 1)
    head_on = np.maximum(-(direction * outward.conj()).real, 0)
    from_middle = position - (obstacle.start + obstacle.end) / 2
    side = np.copysign(1, (from_middle * direction.conj()).imag)
    return np.sign(direction + nearness * head_on * (outward - 2j * side * outward))
