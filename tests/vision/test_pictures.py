import numpy as np
import pytest

from refimpl.vision.pictures import convert_frames, to_channels, to_grey
from tests.vision.scenes import SAME_PICTURE

EVERY_LEVEL = np.arange(256, dtype=np.uint8).reshape(8, 32)


@pytest.mark.parametrize("kind", SAME_PICTURE)
def test_every_kind_of_array_gives_exactly_the_same_levels(kind):
    grey = to_grey(SAME_PICTURE[kind](EVERY_LEVEL))
    assert grey.dtype == np.float32
    np.testing.assert_array_equal(grey, EVERY_LEVEL)


def test_primaries_have_their_luma():
    primaries = 255 * np.eye(3, dtype=np.uint8)[None]
    np.testing.assert_allclose(to_grey(primaries), [[76.245, 149.685, 29.07]], rtol=1e-6)


def test_channels_come_first_without_alpha():
    assert to_channels(np.uint8([[[1, 2, 3, 4]]])).tolist() == [[[1]], [[2]], [[3]]]


def test_the_type_alone_says_what_white_is():
    whites = [to_grey(np.ones((1, 1), kind)).item() for kind in (np.uint8, np.uint16, float, bool)]
    assert whites == pytest.approx([1, 1 / 257, 255, 255])


def test_floats_may_overshoot():
    np.testing.assert_allclose(to_grey([[-0.2, 1.2]]), [[-51, 306]])


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        ([[0.0, 200.0]], "floats from 0 to 200"),
        ([[-3.0, 1.0]], "floats from -3 to 1"),
        ([[0.0, np.nan]], "NaN"),
        ([[0.0, np.inf]], "infinity"),
        (np.zeros((2, 2), np.int64), "type int64"),
        (np.zeros((2, 2), np.uint32), "type uint32"),
        (np.zeros(4), r"shape \(4,\)"),
        (np.zeros((0, 4)), r"shape \(0, 4\)"),
        (np.zeros((3, 8, 5)), r"shape \(3, 8, 5\)"),
    ],
)
def test_an_unclear_picture_is_refused_by_name(picture, cause):
    with pytest.raises(ValueError, match=f"my photo .*{cause}"):
        to_grey(picture, "my photo")


def test_a_frame_of_another_size_is_named():
    with pytest.raises(ValueError, match=r"frame 2 has shape \(4, 32\)"):
        list(convert_frames([EVERY_LEVEL, EVERY_LEVEL, EVERY_LEVEL[:4]], to_grey))
