import numpy as np
import pytest

from refimpl.crowd.cues import summit


def test_the_place_is_the_middle_of_the_highest_hill_only():
    values = np.array([[0, 0, 0, 0, 0, 0], [1, 8, 7, 7, 2, 7.9]])
    value, place = summit(values)
    assert value == 8
    assert place == pytest.approx(((2 * 1.5 + 2.5 + 3.5) / 4, 1.5))


def test_an_empty_map_has_a_place_too():
    assert summit(np.zeros((2, 3))) == (0, (0.5, 0.5))
