"""The default detector from pixels to alarms: on a simulated crowd, and on real footage."""

from itertools import islice

import numpy as np
import pytest

from refimpl import crowd
from refimpl.stream import Frame, View, alarm_place
from synthetic import nuisance
from synthetic.crowd import render, simulate
from tests.benchmarks import real_footage
from tests.files.footage import compressed

VIEW = View(384, 288, 25.0)


def timed(pictures):
    return (Frame(index / VIEW.frame_rate, picture) for index, picture in enumerate(pictures))


def watch(model, frames):
    verdicts = list(crowd.watch(model, frames))
    return np.array([v.score for v in verdicts]), np.array([v.alarm for v in verdicts]), verdicts


@pytest.fixture(scope="module")
def simulated_model():
    training = render(simulate("normal", 600, seed=0), grey=True)
    return crowd.learn([crowd.observe(timed(training), VIEW)], VIEW)


@pytest.fixture(scope="module")
def normal():
    return list(render(simulate("normal", 120, seed=1), grey=True))


@pytest.mark.parametrize(
    ("scenario", "limit", "end"), [("blocked-exit", 50, 111), ("fall", 100, 260)]
)
def test_an_emergency_is_found(simulated_model, scenario, limit, end):
    run = simulate(scenario, end, event_frame=60, seed=2)
    scores, alarms, verdicts = watch(simulated_model, timed(render(run, grey=True)))
    assert not alarms[:60].any()
    assert alarms[60 + limit :].all()
    at_peak = verdicts[scores.argmax()].place
    place = alarm_place([verdict.place for verdict in verdicts if verdict.alarm], at_peak)
    off = np.abs(np.multiply(place, (run.width, run.height)) - run.event_place)
    assert np.hypot(*off) <= 16 if scenario == "fall" else off[0] <= 64


def banded(picture, t):
    gain = 1 + 0.05 * np.sin(np.arange(VIEW.height)[:, None] / 10 + 0.6 * t)
    return (picture * gain).clip(0, 255).astype(np.uint8)


def noisy(picture, n_frames):
    rng = np.random.default_rng(0)
    return [rng.normal(picture, 1.5).clip(0, 255).astype(np.uint8) for _ in range(n_frames)]


def test_a_crowd_that_stops_alarms_and_one_that_has_gone_does_not(simulated_model, normal):
    floor = np.median(list(render(simulate("normal", 150, density=0.1), grey=True))[::15], axis=0)
    assert not watch(simulated_model, timed(noisy(floor, 50)))[1].any()
    assert watch(simulated_model, timed(noisy(normal[0], 50)))[1][30:].all()


def test_a_crowd_that_turns_round_alarms(simulated_model, normal):
    assert watch(simulated_model, timed(normal[40::-1]))[1][20:].all()


NUISANCES = {
    "light": lambda x: timed(nuisance.brightness_jump(nuisance.drifting_light(x, 0.3, 200), 60)),
    "key frames": lambda x: timed(compressed(x)),
    "a late start": lambda x: timed(x[37:]),
    "shake": lambda x: timed(nuisance.shake(x)),
    "repeats": lambda x: timed(nuisance.repeat_frames(x, 0.1)),
    "a freeze": lambda x: timed(x[:40] + 75 * [x[39]] + x[90:]),
    "a splice": lambda x: timed(x[:40] + x[80:]),
    "lamp flicker": lambda x: timed(map(banded, x, range(60), strict=False)),
    "lost frames": lambda x: (Frame(n / 25, frame) for n, frame in nuisance.drop_frames(x, 0.1)),
    "lost frames, unstamped": lambda x: timed(frame for _, frame in nuisance.drop_frames(x, 0.05)),
    "a third of the rate": lambda x: islice(timed(x), 0, None, 3),
}


@pytest.mark.parametrize("name", NUISANCES)
def test_a_fault_of_the_camera_raises_no_alarm(simulated_model, normal, name):
    assert not watch(simulated_model, NUISANCES[name](normal))[1].any()


@pytest.mark.parametrize(("scene", "least"), [("scene1", 0.98), ("scene2", 0.965)])
def test_umn(real_data, scene, least):
    folder = real_data / "umn" / scene
    judged = real_footage.official_split(folder, crowd.DEFAULT)
    assert judged.auc >= least
    assert max(judged.delays) <= 30
    assert len(judged.delays) == judged.n_events
    assert judged.share_in_alarm_before_events <= crowd.DEFAULT.calibration.share


def test_ped2(real_data):
    judged = real_footage.leaving_one_out(real_data / "ucsd_ped2", crowd.DEFAULT)
    assert judged.auc >= 0.96
    assert judged.share_in_alarm(abnormal=False) <= crowd.DEFAULT.calibration.share
