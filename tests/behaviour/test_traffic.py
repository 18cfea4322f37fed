import numpy as np
import pytest
from scipy.spatial.distance import cdist

from refimpl.behaviour import traffic
from refimpl.behaviour.additions.rarity import RARE
from tests.behaviour.scenes import walk

EAST, SOUTH, BEND = [(0, 10), (100, 10)], [(20, 0), (20, 90)], [(100, 80), (60, 50), (60, 0)]
WEST, NORTH = EAST[::-1], SOUTH[::-1]


def kept(*counts):
    """How many patterns of each (stops, count) are given a route."""
    rng = np.random.default_rng(0)
    patterns = [walk(rng, *stops) for stops, count in counts for _ in range(count)]
    labels = traffic.common_routes(patterns, traffic.Traffic())
    parts = np.split(labels != RARE, np.cumsum([count for _, count in counts])[:-1])
    return [part.sum() for part in parts]


def test_the_distance_between_means_needs_only_the_distances_between_points():
    points = np.random.default_rng(0).normal(size=(9, 3))
    members = np.array([0, 0, 1, 1, 1, 1, 2, 0, 1]) == np.arange(3)[:, None]
    means = [points[each].mean(axis=0) for each in members]
    squares = traffic.between_means(cdist(points, points), members)
    assert squares == pytest.approx(cdist(means, means, "sqeuclidean"))


def test_a_large_route_outpulls_a_nearer_small_one_and_a_lone_pattern_pulls_none():
    places = np.repeat([0.0, 10, -8, 1], [9, 8, 3, 1])
    members = places == np.array([0, 10, -8, 1])[:, None]
    sizes = traffic.counterpart_sizes(abs(places - places[:, None]), members)
    assert sizes.tolist() == [8, 9, 0, 0]
    assert traffic.counterpart_sizes(np.zeros((3, 3)), np.ones((1, 3), bool)).tolist() == [0]


def test_two_with_a_counterpart_are_common_but_three_without_are_rare():
    assert kept((EAST, 14), (WEST, 14), (SOUTH, 7), (NORTH, 2), (BEND, 3)) == [14, 14, 7, 2, 0]


def test_a_few_who_go_the_wrong_way_are_rare():
    assert kept((EAST, 37), (WEST, 3)) == [37, 0]


def test_a_tenth_of_the_patterns_is_common_without_a_counterpart():
    assert kept((EAST, 18), (WEST, 18), (BEND, 4)) == [18, 18, 4]


@pytest.mark.parametrize("counts", [[4, 5, 6] * 5, [2, 2, 2, 2, 2, 1, 1]])
def test_routes_that_differ_only_by_chance_are_all_common(counts):
    lanes = [([(0, 40 * n), (100, 40 * n)], count) for n, count in enumerate(counts)]
    assert kept(*lanes) == counts


def test_patterns_that_are_all_far_apart_still_make_routes_that_can_be_held_out():
    rng = np.random.default_rng(0)
    patterns = [walk(rng, (0, y), (100, y)) for y in (0, 30, 200, 230)]
    assert traffic.common_routes(patterns, traffic.Traffic()).tolist() == [0, 0, 1, 1]


def test_a_loose_heap_is_rare_though_a_tight_route_of_its_size_is_not():
    distances = np.full((40, 40), 25.0)
    for group in slice(0, 30), slice(30, 35), slice(35, 37), slice(37, 40):
        distances[group, group] = 0
    members = np.repeat([0, 1, 2], [30, 5, 5]) == np.arange(3)[:, None]
    assert traffic.common_alone(distances, members, traffic.Traffic()).tolist() == [1, 1, 0]


def test_two_who_walk_as_one_stray_from_the_route_that_they_join():
    rng = np.random.default_rng(0)
    patterns = [walk(rng, *EAST, girth=girth) for girth in [1.0] * 38 + [1.3] * 2]
    assert traffic.route_distances(patterns, traffic.Traffic()).max() < traffic.Traffic().same_route
    assert traffic.common_routes(patterns, traffic.Traffic()).tolist() == [0] * 38 + [RARE] * 2
