import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.vision.change_history import change_histories


def history_of_one_pixel(seen, *constants):
    masks = (np.full((1, 1), on, bool) for on in seen)
    return [history.item() for _, history in list(change_histories(masks, *constants))]


def test_it_fills_in_twelve_frames_and_empties_in_ten():
    history = history_of_one_pixel([1] * 13 + [0] * 11)
    assert history == [*np.linspace(21.25, 255, 12), 255, *np.linspace(229.5, 0, 10), 0]


@given(st.lists(st.booleans(), max_size=40), st.integers(1, 9), st.integers(1, 9))
def test_agrees_with_the_definition(seen, accumulation, decay):
    value, expected = 0, []
    for on in seen:
        value = min(value + 255 / accumulation, 255) if on else max(value - 255 / decay, 0)
        expected.append(value)
    assert history_of_one_pixel(seen, accumulation, decay) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("constants", [(0, 10), (12, -1)])
def test_constants_must_be_positive(constants):
    with pytest.raises(ValueError, match="must be positive"):
        history_of_one_pixel([1], *constants)
