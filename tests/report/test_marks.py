import numpy as np
import pytest

from refimpl.report.marks import marked
from refimpl.stream import Box, Verdict

BLACK = np.zeros((100, 200, 3), np.uint8)


def test_a_box_is_an_outline_in_the_colour_of_its_kind():
    expected = BLACK.copy()
    expected[20:60, 20:100] = (230, 159, 0)
    expected[22:58, 22:98] = 255  # so that a dull colour shows on a dull scene
    expected[23:57, 23:97] = 0
    verdict = Verdict(0, False, (0.5, 0.5), {}, (Box(0.1, 0.2, 0.5, 0.6, 1),))
    assert np.array_equal(marked(BLACK, verdict), expected)
    assert not BLACK.any()


@pytest.mark.parametrize("place", [(0.25, 0.5), (0, 0), (1, 1)])
def test_an_alarm_is_ringed_even_at_the_edge(place):
    picture = marked(BLACK, Verdict(9, True, place, {}))
    down, across = np.nonzero((picture == (213, 94, 0)).all(axis=-1))
    assert len(down) > 10
    distance = np.hypot(across + 0.5 - 200 * place[0], down + 0.5 - 100 * place[1])
    assert distance == pytest.approx(9, abs=1.1)
