import inspect

import numpy as np
import pytest

from refimpl.course import showing
from refimpl.course.exercises import exercise, expect
from refimpl.learning.bic import bic
from refimpl.plots import mixtures, pictures, style


@pytest.mark.parametrize(
    ("value", "text"), [(0.8673, "0.87"), (1024.2, "1,024"), (-14.19, "−14.2")]
)
def test_a_figure_may_be_rounded(value, text):
    showing.quoted(value, text)
    with pytest.raises(AssertionError, match=f"the text says {text}"):
        showing.quoted(1.01 * value + 0.01, text)


def test_source_is_shown_as_it_stands(monkeypatch):
    shown = []
    monkeypatch.setattr(showing, "display", lambda bundle, raw: shown.append(bundle))
    showing.show_source(bic)
    assert f"```python\n{inspect.getsource(bic)}```" in shown[0]["text/markdown"]


def test_the_strip_has_a_column_for_each_step():
    def draw(step, above, below):
        above.set_title(f"above {step}")
        below.set_title(f"below {step}")

    titles = [axes.get_title() for axes in showing.strip(draw, [1, 5], 2, (1, 1)).axes]
    assert titles == ["above 1", "above 5", "below 1", "below 5"]


def test_moving_the_slider_redraws():
    box = showing.slider(lambda step, axes: axes.set_title(step), [3, 7], "step", 1, (1, 1))
    control, picture = box.children
    first = bytes(picture.value)
    control.value = 7
    assert bytes(picture.value) != first
    control.value = 3
    assert bytes(picture.value) == first


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([1, 2], "**Right.**"),
        ([2, 1], "the order"),
        ([1, 3], "in general"),
        ([1, np.nan], "in general"),
        (1, "shape (), but should have (2,)"),
        (None, "`return`"),
    ],
)
def test_an_attempt_gets_the_hint_that_fits(answer, message):
    check = exercise(lambda attempt: expect(attempt(), [1, 2], "in general", {"the order": [2, 1]}))
    outcome = check(lambda: answer)
    assert message in outcome.message
    assert outcome.passed == (answer == [1, 2])


def test_an_ellipse_is_two_deviations_from_the_mean():
    mean, covariance = np.array([1.0, 5.0]), np.array([[4, -0.9], [-0.9, 0.3]])
    offsets = mixtures.ellipse(mean, covariance) - mean
    assert np.allclose(np.vecdot(offsets @ np.linalg.inv(covariance), offsets), 4)


def test_arrows_stand_only_where_there_is_motion():
    flow = np.zeros((4, 6, 2))
    flow[1, 4] = 3, -2
    _, axes = style.new_figure()
    pictures.draw_flow(axes, flow, top_speed=4)
    [arrows] = axes.collections
    assert np.concatenate([arrows.X, arrows.Y, arrows.U, arrows.V]).tolist() == [4, 1, 3, -2]
