import numpy as np
import pytest

from refimpl.clustering.additions.copies import originals


@pytest.mark.parametrize("units", [1e-9, 1, 1e9])
def test_a_copy_may_be_rounded_but_not_reordered_shifted_or_cut(units):
    first, second = np.random.default_rng(0).normal(size=(2, 30, 2))
    sequences = [first, second, first.round(2), first[::-1], first + 1, first[1:], second]
    assert originals([units * each for each in sequences]).tolist() == [0, 1, 0, 3, 4, 5, 1]


@pytest.mark.parametrize("length", [1, 5])
def test_constant_sequences_are_copies_only_at_one_level(length):
    sequences = [np.full((length, 2), [level, 7]) for level in (0, 1e-3, 0)]
    assert originals(sequences).tolist() == [0, 1, 0]
