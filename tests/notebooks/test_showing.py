import inspect

import numpy as np
import pytest

from refimpl.course import showing, sliders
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


def test_a_slider_stops_at_both_ends_and_at_each_step_of_the_strip():
    assert sliders.choose_stops([3, 7, 9], [7]) == [3, 7, 9]
    stops = sliders.choose_stops(range(400), [1, 159])
    assert {0, 1, 159, 399} < set(stops)
    assert len(stops) == sliders.MOST_STOPS + 2


def test_each_frame_shows_its_own_step():
    frames = sliders.draw_frames(lambda step, axes: axes.set_title(step), [3, 7, 3], 1, (1, 1))
    assert frames[0] == frames[2] != frames[1]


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
