"""What happens on the stand: the six activities of Xiang and Gong's Table IV, and rare vehicles.

Each activity gives the cast of its frames, apart from whatever stands still throughout.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from synthetic.apron.machines import Airbridge, Aircraft, Container, Make, Vehicle
from synthetic.apron.scenery import ROAD, TAXIWAY
from synthetic.footage import Cast, together
from synthetic.props import Person, Pose, random_build
from synthetic.routes import Route, there_and_back

FRAME_RATE = 2.0
VEHICLE_EASE, AIRCRAFT_EASE = 1.0, 3.0  # s
LEFT_GATE, RIGHT_GATE = ROAD - 25, ROAD + 19  # where the road enters the view
BACK_GATE = -38 + 16j
GALLEY, HOLD = -5.6 + 3j, -5.4 + 7.3j  # where vehicles stand to serve them
TAXIWAY_END = TAXIWAY + 66

CATERER = Make("catering-lorry", 6.5, 2.4, 3.0, (214, 214, 208))
LOADER = Make("cargo-loader", 6.0, 2.2, 1.3, (196, 170, 70))
TRAIN = Make("baggage-train", 7.0, 1.6, 1.5, (70, 92, 140))
TUG = Make("tug", 4.5, 2.3, 1.3, (200, 200, 190))
VAN = Make("repair-lorry", 5.8, 2.2, 2.6, (205, 208, 205))
TANKER = Make("fuel-tanker", 10.0, 2.5, 2.9, (190, 196, 186))
FIRE_ENGINE = Make("fire-engine", 8.0, 2.6, 3.1, (186, 44, 38))
CAR = Make("car", 4.2, 1.8, 1.4, (60, 70, 84))


def vary(make: Make, random: Generator) -> Make:
    """One of the fleet: no two are quite the same size or shade."""
    size, shade = random.uniform(0.9, 1.1), random.uniform(0.8, 1.1)
    colour = tuple(shade * value for value in make.colour)
    return Make(make.kind, size * make.length, make.width, size * make.height, colour)


def near(ground: complex, random: Generator) -> complex:
    return ground + complex(*random.uniform(-0.4, 0.4, 2))


def driven(route: Route, make: Make, random: Generator) -> list[Vehicle]:
    make = vary(make, random)
    return [Vehicle(pose, make) for pose in route.poses()]


def drive_up(stand: complex, random: Generator) -> tuple[Route, float]:
    """Come along the road and turn in, slowing to a stop nose-on to the aircraft."""
    speed = random.uniform(1.2, 2.0)
    route = Route(LEFT_GATE, FRAME_RATE, VEHICLE_EASE)
    route.go(near(ROAD - 12, random), near(stand - 6, random), speed=speed)
    return route.go(near(stand, random), speed=speed / 2), speed


def drive_off(route: Route, speed: float, random: Generator) -> Route:
    route.go(near(route.ground[-1] - 6 + 1j, random), speed=speed / 2, backwards=True)
    return route.go(near(ROAD - 9 + 1j, random), LEFT_GATE, speed=1.2 * speed)


def worker(spots: list[complex], seconds: float, random: Generator) -> list[Person]:
    """Someone who gets out at the first spot, is busy among the others, and gets back in."""
    route = Route(spots[0], FRAME_RATE, ease=0.3)
    while route.now < seconds * FRAME_RATE:
        route.go(near(random.choice(spots[1:]), random), speed=0.9).wait(random.uniform(0.5, 2))
    build = random_build(random)
    build.colours["coat"] = (215, 220, 60)
    return [Person(pose, build) for pose in route.go(spots[0], speed=1.2).poses()]


def random_aircraft(random: Generator) -> Aircraft:
    """The next airliner, where it will park."""
    pose = Pose(complex(random.uniform(-0.2, 0.2), random.uniform(-0.6, 0.6)), -1j)
    body, livery = (random.uniform(190, 232),) * 3, tuple(random.uniform(30, 200, 3).tolist())
    return Aircraft(pose, random.uniform(0.9, 1.1), body, livery)


def taxi(aircraft: Aircraft, speed: float) -> list[Aircraft]:
    """From the taxiway to the stand. It turns about its wheels, half way along its body."""
    half = 15 * aircraft.size
    stop = aircraft.pose.ground + half * 1j
    route = Route(TAXIWAY_END + half, FRAME_RATE, AIRCRAFT_EASE)
    route.go(TAXIWAY + 8, TAXIWAY - 8j, stop + 10j, speed=speed).go(stop, speed=speed / 3)
    poses = route.wait(2 * AIRCRAFT_EASE).poses()
    moving = [aircraft._replace(pose=Pose(pose.at(half, 0)[0], pose.facing)) for pose in poses]
    return [*moving, aircraft]


def arrival(aircraft: Aircraft, random: Generator) -> list[Cast]:
    return [(state,) for state in taxi(aircraft, random.uniform(1.6, 2.5))]


def departure(aircraft: Aircraft, random: Generator) -> list[Cast]:
    """A tug drives up to the nose and pushes the aircraft back the way that it came."""
    hitch = 2.5  # m from the nose to the middle of the tug
    route = Route(RIGHT_GATE, FRAME_RATE, VEHICLE_EASE)
    route.go(ROAD + 2, ROAD + 2j, aircraft.pose.at(hitch, 0)[0], speed=random.uniform(1.5, 2.2))
    tug = driven(route.wait(random.uniform(2, 5)), TUG, random)
    pushed = taxi(aircraft, random.uniform(1.6, 2.3))[::-1]
    poses = [Pose(state.pose.at(hitch, 0)[0], -state.pose.facing) for state in pushed]
    waiting = [aircraft] * len(tug)
    return together(
        (0, waiting + pushed), (0, tug + [Vehicle(pose, tug[0].make) for pose in poses])
    )


def bridge_docking(random: Generator) -> list[tuple[Airbridge]]:
    """The operator moves the bridge in stages, each at its own pace. Undocking is the reverse."""
    stages = np.cumsum([0, *random.uniform(22, 44, 4)])
    progress = np.interp(np.arange(stages[-1] + 1), stages, [0, 0.3, 0.55, 0.85, 1])
    return [(Airbridge(value),) for value in progress.tolist()]


def catering(random: Generator) -> list[Cast]:
    """A lorry raises its body to the galley door, lowers it, and leaves."""
    route, speed = drive_up(GALLEY, random)
    travel, held = int(random.integers(16, 26)), int(random.integers(8, 24))
    raised = there_and_back(route.now + 2, travel, route.now + travel + held, travel)
    route.wait((len(raised) - route.now) / FRAME_RATE)
    lorry = driven(drive_off(route, speed, random), CATERER, random)
    lifts = raised + [0.0] * len(lorry)
    return [(state._replace(lift=2.4 * lift),) for state, lift in zip(lorry, lifts, strict=False)]


def cargo(random: Generator) -> list[Cast]:
    """A loader docks at the hold, and takes containers to or from a train that stops behind it."""
    loader, speed = drive_up(HOLD, random)
    train = Route(BACK_GATE, FRAME_RATE, VEHICLE_EASE)
    train.go(near(HOLD - 7 + 7j, random), HOLD - 6 + 1j, speed=random.uniform(1.6, 2.4))
    begins, loading = loader.now + 4, random.choice([-1, 1])
    loads = [
        Container(HOLD - 6 + 9 * share, 1.4 + 0.7 * share)
        for _ in range(random.integers(2, 5))
        for share in np.linspace(0, 1, random.integers(14, 22)).tolist()[::loading]
    ]
    train_starts, busy = max(0, begins - train.now - 2), len(loads) / FRAME_RATE
    train.wait(busy + 2).go(near(ROAD - 11, random), LEFT_GATE, speed=2.4)
    drive_off(loader.wait(busy + 9), speed, random)
    return together(
        (0, driven(loader, LOADER, random)),
        (train_starts, driven(train, TRAIN, random)),
        (begins, loads),
    )


def attend(
    route: Route, spots: list[complex], crew: int, random: Generator
) -> list[tuple[int, list[Person]]]:
    """Keep a vehicle waiting while its crew works at some spots."""
    ground, facing, *_ = route.poses()[-1]
    door = ground + 2j * facing * np.sign(((spots[0] - ground) / facing).imag)  # on their side
    people = [worker([door, *spots], random.uniform(18, 42), random) for _ in range(crew)]
    stopped = route.now + 2
    route.wait(max(map(len, people)) / FRAME_RATE + 2)
    return [(stopped, states) for states in people]


def power_repair(random: Generator) -> list[Cast]:
    """A lorry pulls up much as the caterer does, but engineers get out to mend the power cable."""
    route, speed = drive_up(GALLEY - 1 - 3j, random)
    crew = attend(route, [2 - 3j, -1j, 3 - 2j], 2, random)
    return together((0, driven(drive_off(route, speed, random), VAN, random)), *crew)


def refuelling(random: Generator) -> list[Cast]:
    """A tanker stops on a stand where fuel usually comes by pipe."""
    speed = random.uniform(1.1, 1.7)
    route = Route(BACK_GATE, FRAME_RATE, VEHICLE_EASE).go(
        -19 + 9j, near(-11 + 7j, random), speed=speed
    )
    crew = attend(route, [-10 + 10j, -7.5 + 9.5j], 1, random)
    route.go(-7 + 2j, ROAD - 3, RIGHT_GATE + 2, speed=speed)
    return together((0, driven(route, TANKER, random)), *crew)


def fire_call(random: Generator) -> list[Cast]:
    """A fire engine stops in front of the nose while its crew looks round."""
    speed = random.uniform(2, 3)
    route = Route(RIGHT_GATE, FRAME_RATE, VEHICLE_EASE).go(
        ROAD + 2, near(-3 - 4.5j, random), speed=speed
    )
    crew = attend(route, [-5 + 7j, -3 + 1j, 1 - 2j], 3, random)
    route.go(ROAD - 11, LEFT_GATE, speed=speed)
    return together((0, driven(route, FIRE_ENGINE, random)), *crew)


def stray_car(random: Generator) -> list[Cast]:
    """A car leaves the road, and wanders round the stand before it finds its way out."""
    route = Route(LEFT_GATE, FRAME_RATE, VEHICLE_EASE)
    for stop in (ROAD - 11, -14 + 6j, -7 + 6j, -4 - 2j, ROAD + 1):
        route.go(near(stop, random), speed=random.uniform(0.9, 1.5)).wait(random.uniform(0, 3))
    return together((0, driven(route.go(RIGHT_GATE, speed=1.5), CAR, random)))


def cargo_in_reverse(random: Generator) -> list[Cast]:
    """The very frames of a cargo service in the opposite order, against the one-way system."""
    return cargo(random)[::-1]


def bridge_turning_back(docked: bool, random: Generator) -> list[Cast]:
    """The bridge sets off, gets half way, and returns: a half of each of its usual movements."""
    out, back = (bridge_docking(random)[:: -1 if docked else 1] for _ in range(2))
    halves = ([cast for cast in way if (cast[0].progress > 0.5) == docked] for way in (out, back))
    return [*next(halves), *next(halves)[::-1]]


ARRIVES, CONNECTED, CARGO, CATERING, DEPARTS, DISCONNECTED = CLASSES = (  # A1 to A6
    "aircraft-arrives",
    "airbridge-connected",
    "cargo-service",
    "catering-service",
    "aircraft-departs",
    "airbridge-disconnected",
)
Script = Callable[[Generator], list[Cast]]
SERVICES: dict[str, Script] = {CARGO: cargo, CATERING: catering}
RARE: dict[str, Script] = {
    "power-repair": power_repair,
    "refuelling": refuelling,
    "fire-call": fire_call,
    "stray-car": stray_car,
    "cargo-in-reverse": cargo_in_reverse,
}
TURNS_BACK = "airbridge-turns-back"  # its script depends on where the bridge stands
ANOMALIES = (*RARE, TURNS_BACK)
