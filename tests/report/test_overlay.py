import numpy as np

from refimpl.report.overlay import annotated, overlay_size
from refimpl.stream import Verdict


def test_sizes_are_even_legible_and_bounded():
    sizes = [(238, 158), (769, 433), (1080, 1920)]
    assert [overlay_size(*size) for size in sizes] == [(640, 424), (768, 432), (720, 1280)]


def test_the_strip_spells_out_the_details_that_are_words():
    def strip(**details):
        verdict = Verdict(1, False, (0, 0), details)
        return annotated(np.zeros((10, 400, 3), np.uint8), 0, 0, verdict, 2)[10:]

    assert strip()[0, 0].tolist() == [36, 41, 47]
    assert strip().max() > 240
    assert np.array_equal(strip(speed=1.5), strip())
    assert not np.array_equal(strip(kind="a"), strip(kind="b"))
