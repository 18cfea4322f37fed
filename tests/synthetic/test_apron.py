from itertools import groupby, pairwise

import numpy as np
import pytest

from synthetic import apron
from synthetic.apron.machines import Vehicle


@pytest.fixture(scope="module")
def run():
    return apron.simulate(patterns=20, anomalies=0.4, seed=1000)


def casts_of(run, label):
    pattern = next(pattern for pattern in run.patterns if pattern.label == label)
    return run.casts[pattern.first_frame : pattern.last_frame + 1]


def test_patterns_follow_each_other_with_no_idle_gap(run):
    assert run.frame_rate == 2
    assert [p.first_frame for p in run.patterns] == [0, *(p[1] + 1 for p in run.patterns[:-1])]
    assert run.patterns[-1].last_frame == run.frames - 1
    for one, two in pairwise(run.patterns):
        around = run.boxes[one.last_frame - 2 : two.first_frame + 3]
        assert len(list(groupby(around))) >= 4
    assert all(74 <= p.last_frame - p.first_frame <= 250 for p in run.patterns)


def test_turnarounds_keep_their_order(run):
    labels = [pattern.label for pattern in run.patterns if not pattern.abnormal]
    for first, second, *services, fifth, sixth in (labels[:6], labels[6:]):
        assert (first, second) == ("aircraft-arrives", "airbridge-connected")
        assert sorted(services) == ["cargo-service", "catering-service"]
        assert (fifth, sixth) == ("airbridge-disconnected", "aircraft-departs")


def test_machines_come_and_go_only_at_the_edge_of_the_view(run):
    changes = 0
    for pair in pairwise(run.boxes):
        once = {box.kind for box in pair[0]} ^ {box.kind for box in pair[1]}
        for box in pair[0] + pair[1]:
            if box.kind in once - {"person", "cargo"}:
                assert box.left == 0 or box.right == 319, box
                assert box.right - box.left < 45, box
                changes += 1
    assert changes > 30


def test_the_two_bridge_classes_differ_only_in_order(run):
    docking, undocking = (
        [cast[-1].progress for cast in casts_of(run, f"airbridge-{verb}")]
        for verb in ("connected", "disconnected")
    )
    for progress in (docking, undocking[::-1]):
        assert (np.diff(progress) > 0).all()
        assert (progress[0], progress[-1]) == pytest.approx((0, 1), abs=0.03)


def test_the_caterer_lifts_only_while_it_stands(run):
    lorry = [cast[-1] for cast in casts_of(run, "catering-service")]
    assert max(state.lift for state in lorry) == 2.4
    assert max(state.pose.speed for state in lorry if state.lift > 0.3) < 0.1


def test_rare_vehicles_appear_only_in_anomalies(run):
    kinds = {False: set(), True: set()}
    for first, last, _, abnormal in (p for p in run.patterns if p.label != "cargo-in-reverse"):
        things = (thing for cast in run.casts[first : last + 1] for thing in cast)
        kinds[abnormal] |= {thing.kind for thing in things if isinstance(thing, Vehicle)}
    assert kinds[False] == {"catering-lorry", "cargo-loader", "baggage-train", "tug"}
    assert kinds[True] == {"repair-lorry", "fuel-tanker", "fire-engine", "car"}


def test_the_light_changes_much_but_slowly(run):
    assert np.ptp(run.light, axis=0).min() > 0.15
    assert np.abs(np.diff(run.light, axis=0)).max() < 0.01


def test_length_alone_does_not_give_an_anomaly_away():
    patterns = apron.simulate(patterns=48, anomalies=0.5, seed=1001).patterns
    normal, odd = ([p[1] - p[0] for p in patterns if p.abnormal == kind] for kind in (False, True))
    assert 0.3 < np.greater.outer(odd, normal).mean() < 0.7


def test_a_bridge_that_turns_back_ends_where_it_began(run):
    progress = [cast[-1].progress for cast in casts_of(run, "airbridge-turns-back")]
    assert progress[0] == pytest.approx(progress[-1], abs=0.03)
    assert np.ptp(progress) == pytest.approx(0.5, abs=0.03)
