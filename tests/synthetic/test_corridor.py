from itertools import pairwise

import numpy as np
import pytest

from synthetic import corridor
from synthetic.corridor.scenery import ENTRY, SIDES
from synthetic.props import Person


@pytest.fixture(scope="module")
def run():
    return corridor.simulate(patterns=44, anomalies=20 / 44, seed=1000)


def casts_of(run, *labels):
    chosen = [pattern for pattern in run.patterns if pattern.label in labels]
    assert chosen
    return [run.casts[pattern.first_frame : pattern.last_frame + 1] for pattern in chosen]


def people(cast):
    return [thing for thing in cast if isinstance(thing, Person)]


def room(person):
    ground = person.pose.ground
    return "office" if ground.imag > 6 else "side-door" if ground.real > 1.1 else "near-end"


def test_patterns_are_in_sight_throughout_and_gaps_are_idle(run):
    active = np.zeros(run.frames, bool)
    for pattern in run.patterns:
        active[pattern.first_frame : pattern.last_frame + 1] = True
    assert np.array_equal(active, [bool(boxes) for boxes in run.boxes])
    edges = [-1, *(frame for pattern in run.patterns for frame in pattern[:2]), run.frames]
    assert min(np.diff(edges)[::2]) - 1 > 30


def test_normal_patterns_last_about_six_seconds(run):
    assert run.frame_rate == 20
    assert np.mean([len(c) for c in casts_of(run, *corridor.CLASSES)]) == pytest.approx(121, abs=25)


@pytest.mark.parametrize("label", corridor.CLASSES)
def test_a_route_goes_where_its_name_says(run, label):
    for casts in casts_of(run, label):
        states = [person for cast in casts for person in people(cast)]
        assert f"{room(states[0])}-to-{room(states[-1])}" == label


def test_walls_are_crossed_only_at_open_doors(run):
    crossings = 0
    for now, then in pairwise(run.casts):
        for before, after in zip(people(now), people(then), strict=False):
            if before.build is after.build and room(before) != room(after):
                door = min(then[:3], key=lambda door: abs(door.doorway.middle - after.pose.ground))
                assert abs(door.doorway.middle - after.pose.ground) < 0.3
                assert door.opening > 0.7
                crossings += 1
    assert crossings >= 32
    assert [door.doorway for door in run.casts[0]] == [ENTRY, *SIDES]


def test_people_do_not_walk_through_each_other(run):
    pairs = [people(cast) for cast in run.casts if len(people(cast)) == 2]
    assert min(abs(one.pose.ground - two.pose.ground) for one, two in pairs) > 0.4


def test_the_entry_door_opens_only_after_a_pause_at_the_reader(run):
    for casts in casts_of(run, "near-end-to-office", "side-door-to-office"):
        opens = next(frame for frame, cast in enumerate(casts) if cast[0].opening)
        (person,) = people(casts[opens - 10])
        assert person.reach == 1
        assert person.pose.speed < 0.15


def test_intruders_get_in_without_a_card_and_triers_do_not(run):
    for casts in casts_of(run, "tailgating", "sneaking-in"):
        states = [person for cast in casts for person in people(cast)]
        entered = {id(person.build) for person in states if room(person) == "office"}
        assert len(entered) == 2
        assert len({id(person.build) for person in states if person.reach}) < 2
    for casts in casts_of(run, "trying-the-door", "loitering"):
        assert not any(cast[0].opening for cast in casts)


def test_lengths_vary_as_in_the_paper_and_do_not_give_an_anomaly_away():
    patterns = corridor.simulate(patterns=200, anomalies=0.3, seed=1001).patterns
    normal, odd = ([p[1] - p[0] for p in patterns if p.abnormal == kind] for kind in (False, True))
    assert min(normal) < 70
    assert max(normal) > 280
    assert 0.3 < np.greater.outer(odd, normal).mean() < 0.7
