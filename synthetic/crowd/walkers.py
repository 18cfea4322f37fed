"""A crowd in motion: who is on the floor, how they move in one frame, and how they come and go."""

import numpy as np

from synthetic.crowd import forces
from synthetic.crowd.forces import Obstacle
from synthetic.crowd.places import FRAME_RATE, MARGIN, Place
from synthetic.truth import Array

STEPS_PER_FRAME = 2
STEP = 1 / (FRAME_RATE * STEPS_PER_FRAME)  # s
RADII = (0.22, 0.28)  # m
FREE_SPEED, FREE_SPEED_SPREAD = 1.34, 0.2  # m/s, the mean and deviation of v₀
JOSTLE = 1.0  # m/s², the deviation of the random force, drawn afresh each frame
STALLED = 0.1  # m/s; anyone slower grows impatient at a closed exit
IMPATIENCE, MOST_EAGER = 0.1, 1.9  # how fast their v₀ then rises, m/s², and how far, m/s
STRIDE = 1.2  # m walked in one swing of the limbs, there and back
TURNING = 0.08  # the share of the way to their course that a body turns in a frame
ELBOW_ROOM = 0.62  # m from a newcomer's centre to anyone else's
TRIES = 8  # spots that a newcomer looks at in one frame

PERSON = np.dtype(
    [
        ("identity", int),
        ("position", complex),
        ("velocity", complex),
        ("facing", complex),  # a unit vector
        ("goal", complex),  # in the concourse
        ("free_speed", float),
        ("radius", float),
        ("strides", float),
        ("held", bool),  # by the closed exit
        ("fallen", bool),
    ]
)


class Walkers:
    """The people in a place, as an array of `PERSON` records that each frame changes."""

    def __init__(self, place: Place, density: float, random: np.random.Generator) -> None:
        self.place, self.density, self.random = place, density, random
        self.obstacles: list[Obstacle] = place.pillars
        self.exit_closed = False
        self.born = 0
        self.people = self.strangers(self.starting_spots())
        if place.concourse:
            self.people["goal"] = place.random_routes(len(self.people), random)[1]

    def starting_spots(self) -> Array:
        """A random choice from a honeycomb of spots, as many as the density asks for."""
        (left, right), (top, bottom) = self.place.x_range, self.place.y_range
        width, height = right - left, bottom - top
        # The concourse's margin is nearly empty once people follow their routes.
        count = max(1, round(self.density * width * (height - 2 * MARGIN * self.place.concourse)))
        spacing = 2 * RADII[0]
        columns, rows = int(width / spacing), int(height / spacing)
        row, column = np.indices((rows, columns)).reshape(2, -1)
        x = left + (column + row % 2 / 2) * width / columns
        spots = x + 1j * (top + (row + 0.5) * height / rows)
        for pillar in self.obstacles:
            spots = spots[np.abs(spots - pillar.start) > pillar.radius + RADII[1]]
        return self.random.choice(spots, count, replace=False)

    def strangers(self, position: Array) -> Array:
        """People never seen before, standing at the given spots."""
        count = len(position)
        people = np.zeros(count, PERSON)
        people["identity"] = self.born + np.arange(count)
        people["position"], people["facing"], people["held"] = position, 1, self.exit_closed
        spread = self.random.standard_normal(count).clip(-2.5, 2.5)
        people["free_speed"] = FREE_SPEED + FREE_SPEED_SPREAD * spread
        people["radius"] = self.random.uniform(*RADII, count)
        people["strides"] = self.random.random(count)
        self.born += count
        return people

    def close_exit(self) -> None:
        """Hold back everyone who is not already in the doorway."""
        self.exit_closed = True
        front = self.people["position"].real + self.people["radius"]
        self.people["held"] = front < self.place.width

    def advance(self) -> None:
        """Move on by one frame, in semi-implicit Euler steps."""
        people, period = self.people, self.place.period
        position, velocity, radius = people["position"], people["velocity"], people["radius"]
        direction = self.directions()
        desired = people["free_speed"] * direction
        pairs = forces.neighbours(position, period)
        jostle = JOSTLE * self.random.standard_normal(2 * len(people)).view(complex)
        for _ in range(STEPS_PER_FRAME):
            drive = (desired - velocity) / forces.RELAXATION
            others = forces.between_people(position, velocity, desired, radius, pairs, period)
            velocity += STEP * (drive + others + self.from_scenery() + jostle)
            velocity[people["fallen"]] = 0
            position += STEP * velocity
        people["strides"] += np.abs(velocity) / (FRAME_RATE * STRIDE)
        course = np.sign(velocity + direction / 2)  # someone at a standstill faces their goal
        turned = np.sign(people["facing"] + TURNING * (course - people["facing"]))
        people["facing"] = np.where(people["fallen"], people["facing"], turned)
        if self.exit_closed:
            stalled = (velocity.real < STALLED) & (people["free_speed"] < MOST_EAGER)
            people["free_speed"] += stalled * IMPATIENCE / FRAME_RATE
        self.come_and_go()

    def directions(self) -> Array:
        """The unit vector e along which each person wants to walk."""
        position = self.people["position"]
        direction = np.ones_like(position)
        if self.place.concourse:
            direction = np.sign(self.people["goal"] - position)
        for obstacle in self.obstacles:
            direction = forces.steer_round(position, direction, obstacle)
        return direction

    def from_scenery(self) -> Array:
        """The acceleration due to walls, the closed exit and obstacles."""
        position, radius = self.people["position"], self.people["radius"]
        total = np.zeros_like(position)
        if not self.place.concourse:
            top, bottom = self.place.y_range
            total += 1j * forces.contact(radius - (position.imag - top))
            total -= 1j * forces.contact(radius - (bottom - position.imag))
        if self.exit_closed:
            overlap = position.real + radius - self.place.width
            total -= self.people["held"] * forces.contact(overlap)
        for obstacle in self.obstacles:
            total += forces.from_obstacle(position, radius, obstacle)
        return total

    def come_and_go(self) -> None:
        """Replace those who have left, and keep people arriving while the exit is closed."""
        for index in np.flatnonzero(self.place.outside(self.people["position"])):
            if self.place.concourse:
                self.start_new_route(index)
            else:
                self.go_round(index)
        if self.exit_closed:
            self.admit_newcomer()

    def go_round(self, index: np.intp) -> None:
        """Carry someone across the ring's seam, where they become someone else of the same size."""
        leaver = self.people[index]
        x = (leaver["position"].real + MARGIN) % self.place.period - MARGIN
        arrival = self.strangers(np.array([x + 1j * leaver["position"].imag]))
        for kept in ("velocity", "facing", "radius"):
            arrival[kept] = leaver[kept]
        arrival["held"] &= x < 0  # someone pushed backwards over the seam is beyond the exit
        self.people[index] = arrival[0]

    def start_new_route(self, index: np.intp) -> None:
        """Put a stranger at the start of a route in a leaver's stead, if there is room."""
        start, goal = self.place.random_routes(TRIES, self.random)
        free = np.flatnonzero(self.has_room(start))[:1]
        if free.size:
            arrival = self.strangers(start[free])
            arrival["goal"], arrival["facing"] = goal[free], np.sign(goal - start)[free]
            arrival["velocity"] = arrival["free_speed"] * arrival["facing"]
            self.people[index] = arrival[0]

    def admit_newcomer(self) -> None:
        """Add someone before the entrance, if it is less crowded there than usual."""
        top, bottom = self.place.y_range
        waiting = np.count_nonzero(self.people["position"].real < 0)
        if waiting < self.density * MARGIN * (bottom - top):
            x = self.random.uniform(-MARGIN + ELBOW_ROOM, -ELBOW_ROOM, TRIES)
            spots = x + 1j * self.random.uniform(top + RADII[1], bottom - RADII[1], TRIES)
            self.people = np.append(self.people, self.strangers(spots[self.has_room(spots)][:1]))

    def has_room(self, spots: Array) -> Array:
        return np.abs(spots[:, None] - self.people["position"]).min(axis=1) > ELBOW_ROOM
