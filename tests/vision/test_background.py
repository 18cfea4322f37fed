from dataclasses import replace

import numpy as np
import pytest

from refimpl.vision.background import (
    CROWDED,
    DEFAULT,
    PUBLISHED,
    background_steps,
    foreground,
    foreground_masks,
    initial_mixture,
    learning_rates,
    update,
)
from synthetic.crowd import figures, render, simulate
from tests.vision import datasets
from tests.vision.peers import mog2_masks
from tests.vision.scenes import SAME_PICTURE, as_bytes, ground

SCENE = ground((40, 56), grain=3)
PERSON = np.zeros(SCENE.shape, bool)
PERSON[11:29, 20:28] = PERSON[10:30, 21:27] = True  # rounded, as the majority vote leaves a shape
OCCUPIED = np.where(PERSON, 15, SCENE)


def filmed(pictures):
    noise = np.random.default_rng(1000).normal
    return [as_bytes(picture + noise(0, 2, picture.shape)) for picture in pictures]


def masks_of(pictures, settings=DEFAULT):
    return np.array(list(foreground_masks(filmed(pictures), settings)))


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (3, 2), (158, 238, 3)])
def test_the_first_frame_and_a_still_scene_give_empty_masks(shape):
    masks = np.array(list(foreground_masks([np.random.default_rng(0).random(shape)] * 25)))
    assert (masks.shape, masks.dtype) == ((25, *shape[:2]), bool)
    assert not masks.any()


def test_no_frames_give_no_masks():
    assert list(foreground_masks([])) == []


@pytest.mark.parametrize("kind", SAME_PICTURE)
def test_the_same_clip_gives_the_same_masks(kind):
    frames = filmed([SCENE] * 15 + [0.8 * OCCUPIED] * 15)
    masks = list(foreground_masks(map(SAME_PICTURE[kind], frames)))
    np.testing.assert_array_equal(masks, list(foreground_masks(frames)))
    np.testing.assert_array_equal(masks[-1], PERSON)


def test_a_change_of_hue_alone_is_seen():
    scene = np.dstack([SCENE] * 3)
    tinted = scene + PERSON[..., None] * np.array([70, -36, 0])
    np.testing.assert_array_equal(masks_of([scene, tinted])[-1], PERSON)


def test_someone_who_stands_still_from_the_start_stays_for_hundreds_of_frames():
    masks = masks_of([SCENE] * 3 + [OCCUPIED] * 800)
    assert (masks[3:350] == PERSON).all()
    assert not masks[-1].any()  # but not for ever


@pytest.mark.parametrize(("stay", "gone_within"), [(3, 25), (1200, 60)])
def test_someone_in_the_first_frame_leaves_no_lasting_ghost(stay, gone_within):
    masks = masks_of([OCCUPIED] * stay + [SCENE] * 100)
    np.testing.assert_array_equal(masks[stay], PERSON)
    assert not masks[stay + gone_within :].any()


@pytest.mark.parametrize(
    "light",
    [
        lambda scene, t: scene * (1 - t / 400),
        lambda scene, t: scene * (0.6 if t > 100 else 1),
        lambda scene, t: scene * (1.7 if 100 < t < 150 else 1),
        lambda scene, t: scene + (40 if t > 100 else 0),
        lambda scene, t: scene * (1.7 if t < 30 else 1),
        lambda scene, t: scene + np.linspace(-1, 1, 56) * t / 10,
    ],
    ids=["dusk", "darker", "burnt out", "offset", "burnt at first", "uneven drift"],
)
def test_a_change_of_light_shows_the_person_and_nothing_else(light):
    masks = masks_of(light(OCCUPIED if t >= 50 else SCENE, t) for t in range(200))
    assert not masks[:50].any()
    assert (masks[50:] == PERSON).all()


@pytest.mark.parametrize("level", [0, 128, 255])
def test_blank_frames_do_not_spoil_the_model(level):
    masks = masks_of([SCENE] * 30 + [np.full_like(SCENE, level)] * 5 + [OCCUPIED] * 5)
    assert (masks[35:] == PERSON).all()


@pytest.mark.parametrize("fade", [1, 30])
def test_a_clip_may_fade_in_from_black(fade):
    masks = masks_of([SCENE * min(1, t / fade) for t in range(100)] + [OCCUPIED])
    assert not masks[:-1].any()
    np.testing.assert_array_equal(masks[-1], PERSON)


def test_specks_go_and_gaps_close():
    picture = OCCUPIED.copy()
    picture[3, 3], picture[18:22] = 0, SCENE[18:22]
    mask = masks_of([SCENE, picture])[-1]
    assert mask[11:29, 21:27].all()
    assert not mask[~PERSON].any()


def test_learning_rates_by_kind_of_pixel_and_age():
    settings, solidities = replace(DEFAULT, learn_every=2), np.array([0.6, 0.5, 0.4, 0.3])
    steady, ghost = 1 - 0.999**2, 1 - 0.98**2
    assert learning_rates(solidities, 6, settings) == pytest.approx([steady, 1 / 4, 1 / 4, 1 / 4])
    assert learning_rates(solidities, 9000, settings) == pytest.approx([steady] * 3 + [ghost])


def test_the_published_preset_is_the_plain_mixture():
    frames = np.random.default_rng(0).integers(0, 256, (12, 5, 6), np.uint8)
    images = frames[:, None].astype(np.float32)
    model = initial_mixture(images[0], PUBLISHED.mixture)
    for image, step in list(zip(images, background_steps(frames, PUBLISHED), strict=True))[1:]:
        np.testing.assert_array_equal(step.mask, foreground(model, image))
        model = update(model, image, PUBLISHED.learning_rate)
        np.testing.assert_allclose(step.model.means, model.means, rtol=1e-5)
        np.testing.assert_allclose(step.model.weights, model.weights, rtol=1e-5)


@pytest.mark.parametrize("wrong", [{"learning_rate": 0}, {"tracking_rate": 2}, {"learn_every": 0}])
def test_impossible_settings_are_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        replace(DEFAULT, **wrong)


@pytest.mark.parametrize("colour", [False, True], ids=["grey", "colour"])
@pytest.mark.parametrize("name", datasets.FOREGROUND_CLIPS)
def test_f_measure_is_well_above_mog2(real_data, name, colour):
    frames, truth = datasets.foreground_clip(real_data, name, colour)
    peer = max(datasets.f_measure(mog2_masks(frames, on), truth) for on in (False, True))
    assert datasets.f_measure(foreground_masks(frames), truth) >= peer + 0.05


def test_six_visitors_who_stand_still_are_seen_throughout(real_data):
    frames = datasets.read_video(real_data / "idle_room/video.mp4", width=256, height=144)[:1385]
    present = [mask.mean() > 0.005 for mask in foreground_masks(frames)]
    visits = [(60, 202), (227, 452), (502, 704), (745, 873), (921, 1206), (1234, 1366)]
    np.testing.assert_allclose(np.flatnonzero(np.diff(present)), np.ravel(visits), atol=3)


def test_the_crowded_setting_keeps_a_dense_crowd_and_soon_settles():
    """`DEFAULT` holds under 60% of these people, and a slow start leaves ghosts on the floor."""
    run, middle = simulate("normal", 501, seed=0), np.s_[96:192, 128:256]
    masks = list(foreground_masks((picture[middle] for picture in render(run, True)), CROWDED))
    for frame in 150, 500:
        canvas = np.zeros(figures.CANVAS, bool)
        canvas.flat[figures.cover(run, frame).pixel] = True
        people = canvas[figures.BORDER :, figures.BORDER :][middle]
        assert masks[frame][people].mean() > 0.75
        assert masks[frame][~people].mean() < 0.45  # their shadows count as foreground
