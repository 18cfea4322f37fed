import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.vision.smoothing import smooth_frames
from tests.vision.scenes import SIDES


@given(st.integers(1, 8), SIDES, SIDES)
def test_streaming_equals_filtering_the_whole_clip(length, height, width):
    clip = np.random.default_rng(0).integers(0, 256, (length, height, width), np.uint8)
    smoothed = np.array(list(smooth_frames(clip)))
    expected = ndimage.gaussian_filter(clip.astype(float), 0.8, radius=2, mode="nearest")
    assert (smoothed.dtype, smoothed.shape) == (np.float32, clip.shape)
    np.testing.assert_allclose(smoothed, expected, atol=1e-3)


def test_output_t_waits_for_no_frame_after_t_plus_two():
    read = []
    frames = (read.append(index) or np.zeros((2, 2)) for index in range(6))
    assert [read[-1] for _ in smooth_frames(frames)] == [2, 3, 4, 5, 5, 5]


def test_no_frames_give_no_output():
    assert list(smooth_frames([])) == []
