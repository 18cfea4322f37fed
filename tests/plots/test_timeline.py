import numpy as np

from refimpl.plots.timeline import score_over_time


def test_draws_the_score_the_threshold_and_each_alarm():
    time, score = np.array([0, 1, 2, 5, 6.0]), np.array([0, 3, 4, 1, 3.0])
    (axes,) = score_over_time(time, score, score > 2, 2).axes
    curve, threshold = axes.lines
    assert curve.get_xydata().T.tolist() == [time.tolist(), score.tolist()]
    assert list(threshold.get_ydata()) == [2, 2]
    spans = [path.get_extents().intervalx.tolist() for path in axes.collections[0].get_paths()]
    assert spans == [[1, 2], [6, 6]]


def test_only_a_towering_peak_makes_the_axis_logarithmic():
    time, score = np.arange(2.0), np.array([0, 30.0])
    figures = [score_over_time(time, score, score > limit, limit) for limit in (2, 4, -1)]
    assert [figure.axes[0].get_yscale() for figure in figures] == ["symlog", "linear", "linear"]
