import numpy as np

from refimpl.behaviour.additions.rarity import RARE, Rarity


def test_far_out_values():
    values = np.array([8.0, 9, 10, 10, 10, 11, 29, 40, 900])
    assert np.flatnonzero(Rarity().far_out(values)).tolist() == [7, 8]
    assert np.flatnonzero(Rarity(most=0.2).far_out(values)).tolist() == [8]
    assert not Rarity(most=0).far_out(values).any()
    assert not Rarity().far_out(2.0 ** np.arange(9)).any()  # spread out, but evenly


def test_a_far_pair_is_isolated_unless_it_is_merely_short():
    places = np.array([0.0, 1, 2, 3, 4, 5, 6, 7, 50, 51])
    distances = np.abs(places[:, None] - places)
    assert np.flatnonzero(Rarity().isolated(distances, np.full(10, 100))).tolist() == [8, 9]
    assert not Rarity().isolated(distances, np.repeat([100, 3], [8, 2])).any()


def test_small_classes_go_only_while_they_are_a_minority():
    assert [Rarity().smallest_class(n) for n in (10, 80, 81)] == [3, 4, 5]
    labels = np.repeat([0, 1, 2, 3], [9, 3, 2, 1])
    assert Rarity().without_small_classes(labels).tolist() == 9 * [0] + 3 * [1] + 3 * [RARE]
    pairs = np.array([0, 0, 1, 1, 2, 2, 3])
    assert Rarity().without_small_classes(pairs).tolist() == [0, 0, 1, 1, 2, 2, RARE]
