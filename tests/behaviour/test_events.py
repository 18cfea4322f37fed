from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.behaviour import DEFAULT, PUBLISHED
from refimpl.behaviour.activity import activities, relative_boxes
from refimpl.behaviour.additions.outlines import outlines
from refimpl.behaviour.events import event_vectors, learn_classes, on_the_rim, pooled
from refimpl.learning.gmm import GMM
from refimpl.stream import View
from tests.behaviour.scenes import blobs

SQUARE = View(100, 100, 10.0)


def appearing(size):
    """A block that appears in frame 2 and stays."""
    pictures = np.full((12, 100, 100), 80, np.uint8)
    pictures[2:, 20 : 20 + size, 40 : 40 + size] = 200
    return pictures


def counts(pictures, settings):
    return [len(frame.events.areas) for frame in activities(pictures, SQUARE, settings)]


def test_a_blob_is_an_event_once_its_history_passes_the_threshold():
    assert counts(appearing(10), PUBLISHED) == [0] * 6 + [1] * 6  # 5 · 255/12 > 100
    assert counts(appearing(10), replace(PUBLISHED, least_history=30.0)) == [0] * 3 + [1] * 9


def test_a_sudden_change_is_soon_forgotten_and_specks_are_no_events():
    assert counts(appearing(10), DEFAULT) == [0] * 2 + [1] * 4 + [0] * 6
    assert not any(counts(appearing(10), replace(PUBLISHED, least_area=0.011)))


def test_pooling_and_relative_boxes():
    frame_of, events = pooled([blobs((0, 0, 2, 2), (4, 4, 8, 8)), blobs(), blobs((10, 5, 20, 10))])
    assert frame_of.tolist() == [0, 0, 2]
    assert relative_boxes(events, View(40, 20, 1.0))[2].tolist() == [0.25, 0.25, 0.5, 0.5]


def test_only_a_sliver_along_an_edge_is_on_the_rim():
    found = blobs((0, 5, 2, 30), (5, 38, 50, 40), (0, 0, 3, 30), (58, 9, 60, 20), (9, 9, 10, 30))
    assert on_the_rim(found, (40, 60)).tolist() == [True, True, False, True, False]


def test_two_events_of_one_class_combine_as_at_least_one():
    means = np.array([[x, 4.5, 10, 10, 1, 0, 0] for x in (4.5, 24.5)])
    classes = GMM(np.full(2, 0.5), means, np.full((2, 7), 100.0))
    near = 1 / (1 + np.exp(-2))  # at its own mean, two deviations from the other
    left, right = (0, 0, 10, 10), (20, 0, 30, 10)
    frames = [blobs(left), blobs(), blobs(left, left), blobs(left, right)]
    expected = [[near, 0], [0, 0], [1 - (1 - near) ** 2, 0], [near, near]]
    assert event_vectors(classes, frames) == pytest.approx(np.array(expected))


def test_bic_finds_two_kinds_of_event():
    rng = np.random.default_rng(0)
    events = blobs(*[(0, 0, 1, 1)] * 200)
    events = events._replace(features=rng.normal(size=(200, 7)) + np.repeat([0, 9], 100)[:, None])
    means = learn_classes([events], 4).model.means
    assert np.sort(means[:, 0]) == pytest.approx([0, 9], abs=0.3)


def unlogged(rows):
    return np.hstack([rows[:, :2], 5 * np.expm1(rows[:, 2:5] / 20)])


def test_the_outline_of_two_halves_is_that_of_the_whole():
    whole, halves = blobs((10, 20, 50, 30)), blobs((10, 20, 20, 30), (20, 20, 50, 30))
    rows = outlines([blobs(), whole, halves, blobs()], SQUARE)
    expected = [[50, 50, 0, 0, 0], *[[29.5, 24.5, 40, 10, 20]] * 2, [29.5, 24.5, 0, 0, 0]]
    assert unlogged(rows) == pytest.approx(np.array(expected))
    assert rows[:, 5] == pytest.approx(15 * np.log([10, 11, 12, 13]))
    smaller = outlines([whole], View(200, 200, 10.0))
    assert unlogged(smaller)[0] == pytest.approx(unlogged(rows)[1] / 2)


@given(st.lists(st.lists(st.integers(0, 90), max_size=3), min_size=2, max_size=8), st.data())
def test_outlines_in_two_parts_equal_those_of_the_whole(lefts, data):
    frames = [blobs(*((x, x, x + 5, x + 9) for x in each)) for each in lefts]
    cut = data.draw(st.integers(1, len(frames) - 1))
    whole = outlines(frames, SQUARE)
    assert outlines(frames[cut:], SQUARE, cut, whole[cut - 1]) == pytest.approx(whole[cut:])
