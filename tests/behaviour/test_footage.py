"""Ordinary faults of footage raise no false alarm in the simulated corridor or on the stand.

Each fault is put on visits that the model has learnt, so that nothing else could raise one.
"""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import pytest

from refimpl import behaviour
from refimpl.experiments.scene_recording import halved
from refimpl.stream import Frame, View
from synthetic import apron, corridor, nuisance
from tests.files.footage import compressed

WATCHED = 4  # patterns


class Scene(NamedTuple):
    model: behaviour.Model
    pictures: list
    spans: list

    def watch(self, numbered):
        rate = self.model.view.frame_rate
        frames = (Frame(n / rate, halved(picture)) for n, picture in numbered)
        return list(behaviour.watch(self.model, frames))


@pytest.fixture(scope="module", params=[(corridor, 2), (apron, 1)], ids=["corridor", "apron"])
def scene(request):
    simulator, step = request.param
    run = simulator.simulate(18, anomalies=0, seed=21)
    thinned = replace(run, casts=run.casts[::step], light=run.light[::step])
    view, pictures = View(160, 120, run.frame_rate / step), list(simulator.render(thinned))
    frames = (Frame(n / view.frame_rate, halved(each)) for n, each in enumerate(pictures))
    observed = behaviour.observe(frames, view, behaviour.DEFAULT)
    model = behaviour.learn([observed], view, behaviour.DEFAULT)
    spans = [(first // step, last // step) for first, last, *_ in run.patterns[:WATCHED]]
    return Scene(model, pictures[: spans[-1][1]], spans)


NUISANCES = {
    "drifting light": lambda p: enumerate(nuisance.drifting_light(p, 0.3, period=300)),
    "exposure jump": lambda p: enumerate(nuisance.brightness_jump(p, 60)),
    "key frames": lambda p: enumerate(compressed(p)),
    "shake": lambda p: enumerate(nuisance.shake(p, 0.5)),
    "repeated frames": lambda p: enumerate(nuisance.repeat_frames(p, 0.1)),
    "dropped frames": lambda p: nuisance.drop_frames(p, 0.1),
}


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_raises_no_alarm_and_each_visit_is_still_recognised(scene, name):
    verdicts = scene.watch(NUISANCES[name](scene.pictures))
    assert not any(verdict.alarm for verdict in verdicts)
    named = {verdict.details["class"] for verdict in verdicts}
    assert sum(name.startswith("C") for name in named) >= WATCHED - 1  # two classes may be joined


@pytest.mark.parametrize("share", [0.02, 0.3, 0.5, 0.85])
def test_a_clip_may_open_in_the_middle_of_anything(scene, share):
    for first, last in scene.spans[:-1]:
        opened = islice(scene.pictures, round(first + share * (last - first)), last + 30)
        assert not any(verdict.alarm for verdict in scene.watch(enumerate(opened)))


def test_the_same_visits_upside_down_do_raise_an_alarm(scene):
    pictures = (picture[::-1] for picture in scene.pictures[: scene.spans[1][1]])
    assert any(verdict.alarm for verdict in scene.watch(enumerate(pictures)))
