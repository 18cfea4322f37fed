import re

import numpy as np
import pytest

from refimpl.files.coverage import Coverage
from refimpl.files.results import Scores
from refimpl.report.chart import Link, chart


def drawn(score, threshold=1.0, reasons=None, period=1.0):
    score = np.array(score, dtype=float)
    time = period * np.arange(len(score))
    coverage = Coverage.of(time, reasons or len(score) * [""], [])
    return chart(Scores(time, score, score > threshold), coverage, threshold)


def path(chart, name):
    return re.search(f'class="{name}" d="(.*?)"', chart.drawing)[1]


def points(chart):
    return np.array(re.findall(r"[ML](\S+) (\d+)", path(chart, "score")), dtype=float)


def labels(axis):
    return {text: float(place) for place, text in re.findall(r':([\d.]+)%">(.*?)<', axis)}


@pytest.mark.parametrize("scores", [[0, 1, 2, 4], [0, 1, 10, 100]], ids=["linear", "logarithmic"])
def test_the_curve_the_threshold_and_the_marks_share_one_scale(scores):
    result = drawn(scores)
    x, y = points(result).T
    assert x.tolist() == [0, 250, 500, 750]
    assert [2 * labels(result.score_axis)[str(n)] for n in scores] == pytest.approx(y, abs=0.7)
    assert float(re.findall(r"[\d.]+", path(result, "threshold"))[1]) == pytest.approx(
        y[1], abs=0.5
    )
    assert ("log scale" in result.caption) == (scores[-1] == 100)
    assert path(result, "in-alarm") == "M500 0H1000V200H500z"


def test_a_lone_peak_survives_in_a_long_clip_whose_chart_stays_small():
    score = np.random.default_rng(0).random(200_000)
    score[123_456] = 5
    result = drawn(score, period=0.04)
    assert points(result)[points(result)[:, 1].argmin(), 0] == pytest.approx(617.3)
    assert path(result, "in-alarm") == "M617 0H618V200H617z"
    assert list(labels(result.time_axis)) == ["0:00", "30:00", "1:00:00", "1:30:00", "2:00:00"]
    assert len(result.html([])) < 25_000


def test_the_curve_leaves_out_what_was_not_judged():
    result = drawn([0, 1, 99, 0], threshold=100, reasons=["", "", "frozen", ""])
    assert re.findall(r"[ML]\d+", path(result, "score")) == ["M0", "L250", "M750"]


@pytest.mark.parametrize(("score", "threshold"), [([0], 0), ([-3, -3], -0.2), ([1e-9, 1e30], 1)])
def test_any_scores_stay_within_the_drawing(score, threshold):
    result = drawn(score, threshold)
    assert ((points(result)[:, 1] >= 0) & (points(result)[:, 1] <= 200)).all()
    assert 2 <= len(labels(result.score_axis)) <= 6


def test_each_alarm_takes_the_clicks_that_are_nearest_to_it():
    html = drawn(10 * [0]).html([Link(1, 2, "a", ""), Link(6, 7, "b", "")])
    zones = re.findall(r'#(\w)".*?left:(\d+).000%;width:(\d+)', html)
    assert zones == [("a", "0", "40"), ("b", "40", "60")]
