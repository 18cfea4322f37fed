import numpy as np
import pytest
from numpy.testing import assert_allclose

from refimpl.crowd import PUBLISHED
from refimpl.crowd.additions import timing
from refimpl.crowd.additions.flicker import without_flicker
from refimpl.crowd.additions.shake import without_shake
from refimpl.crowd.flow_fields import Preparation, flow_fields
from refimpl.stream import Frame
from tests.crowd.scenes import RATE, sliding

PLAIN = Preparation(resample=False)


def speeds(frames):
    return [np.median(field[..., 0]) for field in flow_fields(frames, RATE, PLAIN)]


@pytest.mark.parametrize(
    ("positions", "n_fields"),
    [
        (range(12), 11),
        ([0, 1, 2, 3, 4, 15, 16, 17, 18, 19], 8),  # a gap
        ([0, 1, 2, 3, 5, 6, 7, 9, 10], 8),  # lost frames
        (range(0, 24, 2), 11),  # half the model's rate
    ],
)
def test_speed_goes_by_the_timestamps(positions, n_fields):
    assert_allclose(
        speeds(sliding(positions, np.array(positions) / RATE)), n_fields * [1], atol=0.2
    )


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("slower", [1, 5])
def test_a_second_of_any_clip_gives_a_second_of_fields(slower, stride):
    frames = sliding(range(41), slower * np.arange(41) / RATE)
    fields = np.array(list(flow_fields(frames, RATE, Preparation(stride=stride))))
    assert len(fields) == pytest.approx(40 * slower, rel=0.06)
    assert_allclose(np.median(fields[..., 0]), 1 / slower, rtol=0.2)


def test_the_third_channel_is_each_cell_s_brightness():
    picture = np.kron(np.repeat([[40, 200]], 6, axis=1), np.ones((64, 8))).astype(np.uint8)
    frames = [Frame(t / RATE, picture + np.uint8(t % 2)) for t in range(6)]
    field, *_ = flow_fields(frames, RATE, Preparation(brightness=True))
    assert_allclose(field[:, [2, 9], 2], np.tile([40.5, 200.5], (8, 1)), atol=0.5)


def test_small_cells_give_the_same_speed_in_four_times_as_many():
    fields = np.array(list(flow_fields(sliding(range(9)), RATE, Preparation(cell=4))))
    assert fields.shape == (8, 16, 24, 2)
    assert_allclose(np.median(fields, axis=(0, 1, 2)), [1, 0], atol=0.2)


def test_a_stride_is_refused_with_a_foreground_mask():
    with pytest.raises(ValueError, match="stride"):
        Preparation(PUBLISHED.preparation.background, stride=2)


@pytest.mark.parametrize(("depth", "turn"), [(0.04, 0.7), (0.1, 2.0), (0.04, 0.15)])
def test_rolling_bands_are_taken_out(depth, turn):
    scene = sliding([0])[0].pixels.astype(np.float32)
    rows = np.arange(len(scene), dtype=np.float32)[:, None]
    lit = [scene * (1 + depth * np.sin(rows / (32 / np.pi) + turn * t)) for t in range(30)]
    steady = list(without_flicker(lit))
    assert np.abs(np.diff(steady, axis=0)).mean() < 0.2 * np.abs(np.diff(lit, axis=0)).mean()


def test_motion_is_not_taken_for_flicker():
    pictures = [frame.pixels.astype(np.float32) for frame in sliding(range(20))]
    assert np.array_equal(list(without_flicker(pictures)), pictures)


def test_a_repeated_frame_is_not_a_standstill():
    assert_allclose(speeds(sliding([0, 1, 2, 3, 3, 5, 6, 7, 8])), 7 * [1], atol=0.2)


def test_a_repeat_is_known_through_compression_noise():
    frames = sliding([0, 2, 4, 4, 8])
    frames[3].pixels[::2, ::2] += 1
    assert [frame.time for frame in timing.without_repeats(frames)] == [0, 0.04, 0.08, 0.16]


def test_a_picture_that_stops_changing_is_in_the_end_a_standstill():
    found = speeds(sliding([0, 1, 2, 3, *60 * [4]]))
    assert_allclose(found[:4], 1, atol=0.2)
    assert found[4:] == 21 * [0]  # between frames 42 and 63; the last change was 1.5 s earlier


def test_a_faster_clip_is_thinned_to_the_model_s_rate():
    frames = sliding(range(10), np.arange(10) / (2 * RATE))
    assert_allclose(speeds(frames), 4 * [2], atol=0.2)


def test_a_clip_that_is_always_slow_has_no_gaps():
    frames = sliding(range(20), np.arange(20) * 5 / RATE)
    assert max(len(list(run)) for run in timing.runs(frames, 1 / RATE)) >= 19


@pytest.mark.parametrize("n_frames", [0, 1])
def test_too_few_frames_give_no_field(n_frames):
    assert speeds(sliding(range(n_frames))) == []


def test_the_published_preset_keeps_only_the_foreground():
    (_, floor), frames = sliding([0])[0], []
    for t, (time, moving) in enumerate(sliding(range(70))):
        picture = floor // 4
        if t >= 60:
            picture[16:48, 24:72] = 130 + moving[16:48, 24:72] // 2
        frames.append(Frame(time, picture + np.uint8(t % 2)))
    field = list(flow_fields(frames, RATE, PUBLISHED.preparation))[-4]
    unmasked = list(flow_fields(frames, RATE, PLAIN))[-4]
    assert field[3:5, 4:8, 0].min() > 0.5
    assert np.array_equal(field[2:6, 3:9], unmasked[2:6, 3:9])
    assert unmasked[1].any()
    field[2:6, 3:9] = 0
    assert not field.any()


def test_steadying_removes_a_shake_and_keeps_the_crowd():
    crowd = np.ones((4, 5, 2))
    crowd[0, 0] = 3
    fields = list(without_shake(crowd + shake for shake in 10 * [2, -1, -1]))
    assert_allclose(fields[14:], 16 * [crowd])
