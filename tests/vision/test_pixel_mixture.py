import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.vision.background import MixtureSettings, foreground, initial_mixture, update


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
