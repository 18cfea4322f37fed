"""The cases of HMM inference. Each hard one is there for a kind of mistake that the rest miss."""

from typing import Any

import numpy as np

from refimpl.learning.gaussian import LOG_2PI
from refimpl.verify.definition import EXTREME, LONG, Case, at
from refimpl.verify.operations.drawing import distributions, numbers

NEVER = -np.inf
START, TRANSITION = [0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]]
ONE_WAY, STAY = [[0.5, 0.5], [0, 1]], [[1, 0], [0, 1]]
LOGS = np.array([[-1.2, -0.4], [-0.3, -2.1], [-1.7, -0.9], [-0.5, -0.6]])
ORDINARY_LOG = 10.0  # log-emissions beyond this size cost digits


def chain(name: str, start: Any, transition: Any, log_emissions: Any) -> Case:
    """Rounding errors add up over the frames, each in proportion to the logarithms' size."""
    arguments = tuple(np.array(each, dtype=float) for each in (start, transition, log_emissions))
    logs = arguments[-1]
    largest = np.abs(logs[np.isfinite(logs)]).max(initial=0)
    return Case(name, arguments, float(len(logs) * (1 + largest / ORDINARY_LOG)))


def random_chain(name: str, n_states: int, n_frames: int, level: float = -2.0) -> Case:
    rng = np.random.default_rng([n_states, n_frames])
    logs = (numbers(rng, n_frames, n_states, spread=1.5) + level).round(2)
    return chain(name, distributions(rng, n_states), distributions(rng, n_states, n_states), logs)


def ordinary() -> list[Case]:
    umbrella = np.log([[0.9, 0.2], [0.1, 0.8]])[[0, 0, 1, 0, 0]]
    rings = np.log([[0.1, 0.7], [0.4, 0.2], [0.5, 0.1]])[[0, 1, 0, 2]]
    return [
        chain("two frames", START, TRANSITION, LOGS[:2]),
        chain("Russell and Norvig's umbrella", [0.5, 0.5], [[0.7, 0.3], [0.3, 0.7]], umbrella),
        chain("Stamp's tree rings", START, TRANSITION, rings),
        chain("one frame", START, TRANSITION, LOGS[:1]),
        chain("one state", [1], [[1]], LOGS[:, :1]),
        chain("one frame and one state", [1], [[1]], LOGS[:1, :1]),
        chain("frames that say nothing", START, TRANSITION, np.zeros((3, 2))),
        chain("tied paths", [0.5, 0.5], [[0.2, 0.8], [0.8, 0.2]], np.full((4, 2), -1)),
        random_chain("as many frames as states", 3, 3),
        random_chain("more states than frames", 5, 2),
        random_chain("densities above 1", 3, 6, level=2),
        random_chain("3 states, 12 frames", 3, 12),
        random_chain("5 states, 18 frames", 5, 18),
        random_chain("4 states, 25 frames", 4, 25),
        random_chain("7 states, 64 frames", 7, 64),
        random_chain("40 states", 40, 7),
    ]


def long() -> list[Case]:
    """Ordinary frames, but so many that the product of their probabilities underflows."""
    return at(
        LONG, random_chain("300 frames", 2, 300, level=-5), random_chain("1,200 frames", 3, 1200)
    )


def extreme() -> list[Case]:
    """For exp out of range, and for probabilities that are clipped, padded or taken as 0."""
    levels = np.array([[900], [-1100], [0], [-800]])
    rare = [[1, 1e-200], [1e-30, 1]]
    return [
        chain("log-emissions near -1,000", START, TRANSITION, LOGS - 1000),
        chain("log-emissions near +1,000", START, TRANSITION, LOGS + 1000),
        chain("log-emissions near -100,000", START, TRANSITION, LOGS - 100_000),
        chain("each frame at its own level", START, TRANSITION, LOGS + levels),
        chain("states 1,000 nats apart", START, TRANSITION, [[0, -1000], [-1001, -1], [-2, -900]]),
        chain("a start of 1e-40", [1, 1e-40], TRANSITION, [[-120, 0], [-1, -2]]),
        chain("moves of 1e-200 and 1e-30", START, rare, [[0, -600], [-600, 0], [0, -90]]),
    ]


def with_zeros() -> list[Case]:
    """An epsilon makes the forbidden possible, and scaling drops a state that cannot return."""
    rng = np.random.default_rng(0)
    onward = [[0.6, 0.4, 0], [0, 0.7, 0.3], [0, 0, 1]]
    cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    unentered = [[0.2, 0.8, 0], [0.9, 0.1, 0], [0.5, 0.5, 0]]
    outlier = -0.5 * (LOG_2PI + (np.array([[0], [50], [0], [0]]) - [0, 50]) ** 2)
    turning = np.repeat([[-1, -9], [-9, -1]], 110, axis=0)
    return [
        chain("left to right", [1, 0, 0], onward, numbers(rng, 6, 3)),
        chain("a fixed cycle", [0, 0.3, 0.7], cycle, numbers(rng, 5, 3)),
        chain("a state that is never entered", [0.5, 0.5, 0], unentered, numbers(rng, 4, 3)),
        chain(
            "frames that rule out a state", START, TRANSITION, [[-1, NEVER], [NEVER, -2], [-1, -3]]
        ),
        chain("a forbidden start that fits far better", [0, 1], TRANSITION, [[0, -900], [-1, -2]]),
        chain("a forbidden move that fits far better", START, ONE_WAY, [[-900, 0], [0, -901]]),
        chain("an outlier before a one-way door", [1, 0], ONE_WAY, outlier),
        chain("a state that falls far behind and recovers", START, STAY, turning),
    ]


def impossible() -> list[Case]:
    none = [NEVER, NEVER]
    return [
        chain("an impossible first frame", START, TRANSITION, [none, [-1, -2], [-2, -1]]),
        chain("an impossible middle frame", START, TRANSITION, [[-1, -2], none, [-2, -1]]),
        chain("an impossible last frame", START, TRANSITION, [[-1, -2], [-2, -1], none]),
        chain("an impossible start", [1, 0], TRANSITION, [[NEVER, -1], [-1, -2]]),
        chain("an impossible move", START, ONE_WAY, [[NEVER, -1], [-2, NEVER], [-1, -2]]),
    ]


def possible() -> list[Case]:
    """The cases that have a posterior."""
    return [*ordinary(), *long(), *at(EXTREME, *extreme(), *with_zeros())]


def with_moves() -> list[Case]:
    """For ξ, a sequence that makes no move is no ordinary input."""
    return [
        case._replace(level=EXTREME) if len(case.arguments[-1]) == 1 else case
        for case in possible()
    ]


def every() -> list[Case]:
    return [*possible(), *at(EXTREME, *impossible())]


def every_and_longest() -> list[Case]:
    return [*every(), *at(LONG, random_chain("5,200 frames", 2, 5200))]
