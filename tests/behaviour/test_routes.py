from itertools import combinations

import numpy as np
import pytest

from refimpl.behaviour import chains, monitor, routes
from refimpl.behaviour.additions.rarity import RARE
from refimpl.learning import hmm
from tests.behaviour.scenes import walk


def test_slices_are_exact_means_even_of_few_frames():
    assert chains.sliced(np.array([[0.0], [3], [6]]), 2).ravel().tolist() == [1, 5]
    assert chains.sliced(np.array([[0.0], [4]]), 4).ravel().tolist() == [0, 0, 4, 4]


def test_the_misfit_is_that_of_the_best_of_all_paths():
    rng = np.random.default_rng(0)
    stages, steps = rng.normal(size=(3, 2)), rng.normal(size=(4, 6, 2))
    paths = [np.searchsorted(moves, range(6), "right") for moves in combinations(range(1, 6), 2)]
    costs = [np.square(steps - stages[path]).sum(axis=2).mean(axis=1) for path in paths]
    assert chains.misfits(stages, steps) == pytest.approx(np.min(costs, axis=0))


def test_distance_ignores_pace_and_measures_an_offset():
    line = np.column_stack([np.linspace(0, 100, 48), np.zeros(48)])
    distances = chains.distances(
        [line, line.repeat(3, axis=0), line + np.array([0, 7]), line[::-1]]
    )
    assert distances[0, :3] == pytest.approx([0, 0, 7], abs=1e-6)
    assert distances[0, 3] > 30
    backwards = chains.distances([line, line[::-1] + np.array([0, 7])], direction=-1)
    assert backwards[0, 1] == pytest.approx(7)


def test_a_chain_tells_a_route_from_its_reverse():
    rng = np.random.default_rng(0)
    forward, backward = ([walk(rng, (a, 50), (100 - a, 50)) for _ in range(3)] for a in (0, 100))
    model = chains.fit([forward[:2]], 10, np.full(6, 3.0))[0]
    assert np.all(np.diff(model.means[:, 0, 0]) > 0)
    assert np.linalg.eigvalsh(model.covariances).min() > 9
    same, reverse = hmm.log_likelihood(model, [forward[2], backward[2]])
    assert same > reverse + 500


def test_rare_routes_and_rare_shapes_are_set_aside_and_then_raise_alarms():
    rng = np.random.default_rng(1)
    kinds = [
        lambda: walk(rng, (0, 20), (100, 20)),
        lambda: walk(rng, (100, 20), (0, 20)),
        lambda: walk(rng, (0, 20), (60, 20), (60, 90)),
        lambda: walk(rng, (0, 20), (100, 20), girth=1.7),  # two abreast
    ]
    fitted = routes.fit([kinds[k]() for k in np.repeat(range(4), [20, 16, 2, 2])])
    assert fitted.labels.tolist() == np.repeat([0, 1, RARE], [20, 16, 4]).tolist()
    readings = monitor.read(fitted, [kind() for kind in kinds])
    assert [each.alarm.any() for each in readings] == [False, False, True, True]
    assert [each.label[-1] for each in readings[:2]] == [0, 1]


def test_a_pattern_that_was_set_aside_comes_back_only_if_it_raises_no_alarm():
    rng = np.random.default_rng(3)
    walks = [walk(rng, (0, y), (100, y)) for y in [10] * 4 + [90] * 5 + [50]]
    fitted = routes.fit(walks, labels=np.repeat([0, 1, RARE], [4, 4, 2]))
    assert routes.readmitted(walks, fitted).tolist() == [0] * 4 + [1] * 5 + [RARE]


@pytest.mark.parametrize("frames", [(12, 16), (16, 20)])
def test_brief_patterns_get_a_true_chain_and_a_threshold_that_they_can_reach(frames):
    rng = np.random.default_rng(5)
    across, back = [(0, 50), (100, 50)], [(0, 50), (50, 50), (0, 50)]
    fitted = routes.fit([walk(rng, *across, frames=frames) for _ in range(12)])
    moves = fitted.model.classes.transition[0]
    assert np.triu(moves, 2).sum() + np.tril(moves, -1).sum() < 1e-9
    new = [walk(rng, *stops, frames=frames) for stops in [across] * 10 + [back] * 10]
    assert [each.alarm.any() for each in monitor.read(fitted, new)] == [False] * 10 + [True] * 10


def test_routes_that_begin_alike_are_undecided_until_they_part():
    rng = np.random.default_rng(4)
    ends = [10] * 5 + [90] * 5
    fitted = routes.fit([walk(rng, (0, 50), (50, 50), (100, y)) for y in ends])
    (reading,) = monitor.read(fitted, [walk(rng, (0, 50), (50, 50), (100, 90))])
    assert set(reading.label[:14]) == {-1}
    assert set(reading.label[-10:]) == {1}


def test_given_labels_are_kept_and_lone_patterns_cannot_set_a_threshold():
    rng = np.random.default_rng(2)
    walks = [walk(rng, (0, y), (100, y)) for y in (10, 10, 90)]
    assert routes.fit(walks, labels=np.array([0, 0, 1])).labels.tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="no class has 2 patterns"):
        routes.fit(walks, labels=np.arange(3))
