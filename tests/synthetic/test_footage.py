"""What holds for both the corridor and the apron."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from synthetic import apron, corridor
from synthetic.camera import LUMA
from synthetic.footage import boxes_of

pytestmark = pytest.mark.parametrize("scene", [corridor, apron])


def test_without_anomalies_the_six_classes_are_equally_common(scene):
    run = scene.simulate(patterns=12, anomalies=0, seed=1000)
    assert Counter(pattern.label for pattern in run.patterns) == dict.fromkeys(scene.CLASSES, 2)
    assert (len(scene.CLASSES), run.abnormal, run.width, run.height) == (6, (), 320, 240)


@pytest.mark.parametrize(("count", "share", "rare"), [(10, 0.3, 3), (5, 1, 5), (1, 0.2, 0)])
def test_the_share_of_anomalies_is_kept(scene, count, share, rare):
    run = scene.simulate(count, share, seed=1000)
    assert len(run.patterns) == count
    assert len(run.abnormal) == rare
    assert list(run.abnormal) == [p[:3] for p in run.patterns if p.label in scene.ANOMALIES]


def test_the_seed_decides_everything_but_the_scenery(scene):
    first, again, other = (scene.simulate(2, 0, seed) for seed in (1, 1, 2))
    assert first.casts == again.casts != other.casts
    assert np.array_equal(next(scene.render(first)), next(scene.render(again)))
    empty = [replace(run, casts=((),), light=np.ones((1, 3))) for run in (first, other)]
    one, two = (next(scene.render(run, grey=True)).astype(float) for run in empty)
    assert (one - two).std() == pytest.approx(np.sqrt(2) * first.stage.noise, rel=0.1)


def test_grey_is_the_same_picture_and_light_scales_it(scene):
    run = scene.simulate(1, 0)
    run = replace(run, casts=run.casts[100:101] * 2, light=np.array([[1.0] * 3, [0.5] * 3]))
    (colour, dim), (grey, _) = scene.render(run), scene.render(run, grey=True)
    assert (colour.shape, colour.dtype, grey.shape) == ((240, 320, 3), np.uint8, (240, 320))
    assert np.abs(colour @ LUMA - grey).mean() < 0.5
    assert dim.mean() / colour.mean() == pytest.approx(0.5, abs=0.005)


def test_a_box_is_where_the_picture_changes(scene):
    run = scene.simulate(1, 0, seed=1000)
    in_view = [t for t, cast in enumerate(run.casts) if boxes_of(cast[-1:], run.stage)]
    frame = in_view[len(in_view) // 2]
    with_it, without = (
        next(scene.render(replace(run, casts=(cast,), light=np.ones((1, 3))))).astype(int)
        for cast in (run.casts[frame], run.casts[frame][:-1])
    )
    rows, columns = np.nonzero(np.abs(with_it - without).max(axis=-1) > 8)
    changed = columns.min(), rows.min(), columns.max(), rows.max()
    assert run.boxes[frame][-1][1:] == pytest.approx(changed, abs=10)  # its shadow changes too


@pytest.mark.parametrize(
    "options", [{"patterns": 0}, {"anomalies": 17}, {"anomalies": float("nan")}, {"seed": -1}]
)
def test_bad_options_are_named(scene, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        scene.simulate(**options)
