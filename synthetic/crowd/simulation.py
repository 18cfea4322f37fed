"""The scenarios of Andrade, Blunsden and Fisher's section 4, with their ground truth."""

from dataclasses import dataclass

import numpy as np

from synthetic.crowd.forces import Obstacle
from synthetic.crowd.places import FRAME_RATE, HEIGHT, WIDTH, Place
from synthetic.crowd.walkers import Walkers
from synthetic.truth import Array, Stretch

SCENARIOS = ("normal", "blocked-exit", "fall", "station")
PASSAGE_DENSITY, PASSAGE_SCALE = 2.5, 48.0  # people/m², px/m
STATION_DENSITY, STATION_SCALE = 0.4, 28.0
MOST_DENSE, MOST_DENSE_STATION = 4.0, 0.6  # the most at which the flow was checked to keep moving
SCALES = (10.0, 80.0)
SETTLING_FRAMES = 400  # simulated before frame 0, so that the flow is steady from the start
FALL_FRAMES = 20  # from upright to flat
FALL_AREA = (0.3, 0.7)  # fractions of the view, both ways
LYING_REACH, LYING_RADIUS = 0.45, 0.3  # m: a lying body is 2 × (reach + radius) long

TRACK = np.dtype(
    [
        ("identity", np.int32),
        ("position", np.complex64),
        ("velocity", np.complex64),
        ("facing", np.complex64),
        ("radius", np.float32),
        ("strides", np.float32),
        ("fallen", bool),
    ]
)


@dataclass(frozen=True, eq=False)
class Run:
    """A simulated crowd and the truth about it.

    `people[t]` is a read-only array of `TRACK` records for frame t, including those just out of
    view. Vectors are complex, x + iy, in metres and seconds; times `scale` they are in pixels. A
    row keeps its person until they leave, when a new `identity` takes it over. There is one more
    entry than there are frames, so that the last frame has a flow too.
    """

    scenario: str
    seed: int
    density: float  # people/m²
    scale: float  # px/m
    people: tuple[Array, ...]
    abnormal: tuple[Stretch, ...]
    event_place: tuple[float, float] | None  # (x, y) in pixels
    width: int = WIDTH
    height: int = HEIGHT
    frame_rate: float = FRAME_RATE

    @property
    def frames(self) -> int:
        return len(self.people) - 1

    @property
    def place(self) -> Place:
        return Place(self.scale, concourse=self.scenario == "station")


def simulate(
    scenario: str = "normal",
    frames: int = 2000,
    event_frame: int = 900,
    seed: int = 0,
    density: float | None = None,
    scale: float | None = None,
) -> Run:
    """Simulate one of `SCENARIOS`. An event starts at `event_frame` and lasts to the end.

    `density` (people/m²) and `scale` (px/m) default to 2.5 and 48; in the station, 0.4 and 28.
    Up to its event, a run is the same as the normal run with the same seed.
    """
    station = scenario == "station"
    if density is None:
        density = STATION_DENSITY if station else PASSAGE_DENSITY
    if scale is None:
        scale = STATION_SCALE if station else PASSAGE_SCALE
    check(scenario, frames, event_frame, seed, density, scale)

    walkers = Walkers(Place(scale, station), density, np.random.default_rng(seed))
    for _ in range(SETTLING_FRAMES):
        walkers.advance()
    people, event_place = [], None
    for frame in range(frames + 1):
        if scenario == "blocked-exit" and frame == event_frame:
            walkers.close_exit()
            event_place = (WIDTH - 1.0, HEIGHT / 2)
        if scenario == "fall" and frame == event_frame:
            spot = trip_someone(walkers) * scale
            event_place = (spot.real, spot.imag)
        if scenario == "fall" and frame >= event_frame:
            walkers.obstacles = [lying_body(walkers.people, frame - event_frame)]
        people.append(snapshot(walkers.people))
        walkers.advance()
    abnormal = (Stretch(event_frame, frames - 1, scenario),) if event_place else ()
    return Run(scenario, seed, density, scale, tuple(people), abnormal, event_place)


def check(
    scenario: str, frames: int, event_frame: int, seed: int, density: float, scale: float
) -> None:
    if scenario not in SCENARIOS:
        raise ValueError(f"scenario must be one of {', '.join(SCENARIOS)}, not {scenario!r}")
    if frames < 1:
        raise ValueError(f"frames must be at least 1, not {frames}")
    if scenario in ("blocked-exit", "fall") and not 0 <= event_frame < frames:
        raise ValueError(f"the event frame must be from 0 to {frames - 1}, not {event_frame}")
    if seed < 0:
        raise ValueError(f"seed must not be negative, but is {seed}")
    most = MOST_DENSE_STATION if scenario == "station" else MOST_DENSE
    if not 0 < density <= most:
        raise ValueError(f"density must be above 0 and at most {most:g} people/m², not {density}")
    if not SCALES[0] <= scale <= SCALES[1]:
        raise ValueError(f"scale must be from {SCALES[0]:g} to {SCALES[1]:g} px/m, not {scale}")


def trip_someone(walkers: Walkers) -> complex:
    """Fell whoever is nearest a random spot in the middle of the view, and say where they lie."""
    spot = walkers.place.at(walkers.random.uniform(*FALL_AREA, 2).view(complex))
    index = np.abs(walkers.people["position"] - spot).argmin()
    walkers.people["fallen"][index] = True
    return complex(walkers.people["position"][index])


def fall_progress(frames_since: int) -> float:
    """From 0, upright, to 1, flat on the floor."""
    return min(frames_since / FALL_FRAMES, 1.0)


def lying_body(people: Array, frames_since: int) -> Obstacle:
    """The floor that the fallen person takes up, which grows as they go down."""
    (person,) = people[people["fallen"]]
    progress = fall_progress(frames_since)
    reach = progress * LYING_REACH * person["facing"]
    radius = progress * LYING_RADIUS
    return Obstacle(person["position"] - reach, person["position"] + reach, radius)


def snapshot(people: Array) -> Array:
    track = people[list(TRACK.names or ())].astype(TRACK)
    track.flags.writeable = False
    return track
