import numpy as np
import pytest

from refimpl.stream import alarm_place

PEAK = (0.3, 0.5)


def test_an_alarm_that_settles_points_where_it_stays():
    places = 60 * [PEAK] + 70 * [(0.49, 0.5), (0.5, 0.5), (0.51, 0.5)]
    assert alarm_place(places, PEAK) == (0.5, 0.5)


@pytest.mark.parametrize(
    "xs",
    [np.full(50, 0.6), np.linspace(0, 1, 1000), np.linspace(0.25, 0.5, 70)],
    ids=["brief", "a slow crossing", "a bicycle"],
)
def test_any_other_points_to_its_peak(xs):
    assert alarm_place([(x, 0.5) for x in xs], PEAK) == PEAK
