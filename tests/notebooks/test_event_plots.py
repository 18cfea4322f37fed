import numpy as np
from matplotlib.colors import to_rgb

from refimpl.plots import events, style


def test_an_event_shows_in_its_row_and_colour_as_strongly_as_it_is_probable():
    _, axes = style.new_figure()
    events.draw_event_vectors(axes, np.array([[1, 0], [0, 0], [0, 0.5]]))
    image = axes.images[0].get_array()
    assert image[..., 3].tolist() == [[1, 0, 0], [0, 0, 0.5]]
    assert tuple(image[1, 2, :3]) == to_rgb(style.colour(1))


def test_a_bar_covers_both_end_frames_and_neighbours_are_staggered():
    _, axes = style.new_figure()
    events.draw_spans(axes, {"gaps": [(2, 4), (5, 5)]})
    bars = [each.get_paths()[0].get_extents().extents for each in axes.collections]
    assert np.allclose(bars, [[1.5, -0.3, 4.5, 0], [4.5, 0, 5.5, 0.3]])
