from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.vision.background import (
    CROWDED,
    DEFAULT,
    PUBLISHED,
    MixtureSettings,
    background_step,
    background_steps,
    foreground,
    foreground_masks,
    initial_mixture,
    update,
)
from synthetic.crowd import figures, render, simulate
from tests.vision import datasets
from tests.vision.peers import mog2_masks
from tests.vision.scenes import SAME_PICTURE, as_bytes, ground


def naive_step(components, value, rate, least_tracking, settings):
    """One pixel, as a list of [weight, mean, variance]: whether it is foreground, and the next."""
    match, is_foreground, ahead = None, True, 0
    for component in components:
        weight, mean, variance = component
        if weight > 0 and np.mean((value - mean) ** 2) < 2.5**2 * variance:
            match = match or component
            is_foreground &= ahead > settings.background_share
        ahead += weight
        component[0] *= 1 - rate
    if match:
        match[0] += rate
        tracking, difference = max(rate / match[0], least_tracking), value - match[1]
        match[1] = match[1] + tracking * difference
        match[2] += tracking * (np.mean(difference**2) - match[2])
        match[2] = max(match[2], settings.variance_floor)
    else:
        components[-1] = [rate, value, settings.initial_variance]
    total = sum(weight for weight, _, _ in components)
    components = [[weight / total, mean, variance] for weight, mean, variance in components]
    return is_foreground, sorted(components, key=lambda c: -c[0] / np.sqrt(c[2]))


def test_a_match_and_then_a_miss_by_hand():
    model = initial_mixture(np.full((1, 1, 1), 100.0), MixtureSettings())
    model = update(model, np.full((1, 1, 1), 110.0), rate=0.1)
    assert model.means[0].item() == pytest.approx(101)
    assert model.variances[0].item() == pytest.approx(0.9 * 225 + 0.1 * 100)
    model = update(model, np.full((1, 1, 1), 200.0), rate=0.1)
    assert model.weights.ravel() == pytest.approx([0.9, 0.1, 0])
    assert model.means[:2].ravel() == pytest.approx([101, 200])


def test_a_value_matches_within_two_and_a_half_deviations():
    model = initial_mixture(np.full((1, 1, 4), 100.0), MixtureSettings())
    mask = foreground(model, np.array([[[62.0, 63, 137, 138]]]))
    assert mask.tolist() == [[True, False, False, True]]


@given(
    st.integers(1, 4),
    st.sampled_from([1, 3]),
    st.sampled_from([0.33, 0.55, 0.85]),
    st.sampled_from([0, 0.4]),
)
def test_agrees_with_a_loop_over_pixels(n_components, channels, share, least_tracking):
    random = np.random.default_rng(0)
    clip = random.choice([40, 90, 150, 220], (25, 1, 2, 3)) + random.normal(
        0, 5, (25, channels, 2, 3)
    )
    rates = random.uniform(0.05, 0.3, (2, 3))
    settings = MixtureSettings(n_components, share, variance_floor=150)
    model = initial_mixture(clip[0], settings)
    pixels = {
        (y, x): [[float(k == 0), clip[0, :, y, x], 225] for k in range(n_components)]
        for y, x in np.ndindex(2, 3)
    }
    for image in clip[1:]:
        mask, model = foreground(model, image), update(model, image, rates, least_tracking)
        for (y, x), components in pixels.items():
            expected, pixels[y, x] = naive_step(
                components, image[:, y, x], rates[y, x], least_tracking, settings
            )
            assert mask[y, x] == expected
    for (y, x), components in pixels.items():
        fields = (model.weights, model.means, model.variances)
        for field, expected in zip(fields, zip(*components, strict=True), strict=True):
            np.testing.assert_allclose(field[..., y, x], expected)


def test_an_update_leaves_the_old_model_alone():
    model = initial_mixture(np.zeros((1, 1, 2)), MixtureSettings())
    update(model, np.array([[[9.0, 200]]]), rate=0.9)
    assert not model.means.any()
    assert model.weights[:, 0].tolist() == [[1, 1], [0, 0], [0, 0]]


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


@pytest.mark.parametrize(("index", "rate"), [(6, 1 / 4), (7, 0), (9000, 1 - 0.999**2)])
def test_the_rate_starts_at_one_over_the_updates_and_allows_for_skipped_frames(index, rate):
    settings = replace(PUBLISHED, learn_every=2, quick_start=True)
    model = initial_mixture(np.zeros((1, 1, 1)), settings.mixture)
    step = background_step(model, np.full((1, 1, 1), 200.0), index, settings)
    assert step.model.weights.ravel() == pytest.approx([1 - rate, rate, 0])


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
