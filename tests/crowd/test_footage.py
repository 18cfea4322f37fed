"""The default detector from pixels to alarms: on a simulated crowd, and on real footage."""

import csv
from itertools import islice

import numpy as np
import pytest

from refimpl import crowd, metrics
from refimpl.files.clips import open_clip
from refimpl.stream import Frame, View, alarm_place
from synthetic import nuisance
from synthetic.crowd import render, simulate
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


NUISANCES = {
    "light": lambda x: timed(nuisance.brightness_jump(nuisance.drifting_light(x, 0.3, 200), 60)),
    "key frames": lambda x: timed(compressed(x)),
    "a late start": lambda x: timed(x[37:]),
    "shake": lambda x: timed(nuisance.shake(x)),
    "repeats": lambda x: timed(nuisance.repeat_frames(x, 0.1)),
    "a freeze": lambda x: timed(x[:50] + 25 * [x[49]] + x[50:90]),
    "lost frames": lambda x: (Frame(n / 25, frame) for n, frame in nuisance.drop_frames(x, 0.1)),
    "lost frames, unstamped": lambda x: timed(frame for _, frame in nuisance.drop_frames(x, 0.05)),
    "a third of the rate": lambda x: islice(timed(x), 0, None, 3),
}


@pytest.mark.parametrize("name", NUISANCES)
def test_a_fault_of_the_camera_raises_no_alarm(simulated_model, normal, name):
    assert not watch(simulated_model, NUISANCES[name](normal))[1].any()


def read_events(path):
    with path.open() as file:
        return {
            name: (int(first), int(last)) for name, first, last in islice(csv.reader(file), 1, None)
        }


def abnormal(n_frames, event):
    return (np.arange(n_frames) >= event[0]) & (np.arange(n_frames) <= event[1])


def pooled_auc(scores, events):
    truth = [abnormal(len(clip), event) for clip, event in zip(scores, events, strict=True)]
    return metrics.auc(metrics.roc_curve(np.concatenate(scores), np.concatenate(truth)))


@pytest.mark.parametrize("scene", ["scene1", "scene2"])
def test_umn(real_data, scene):
    folder = real_data / "umn" / scene
    events = read_events(folder / "labels.csv")
    train, test = (
        [open_clip(folder / f"{part}/{n}.mp4") for n in events] for part in ("train", "test")
    )
    view = train[0].view(crowd.DEFAULT.max_pixels)
    model = crowd.learn([crowd.observe(clip.frames(view), view) for clip in train], view)
    scores, alarms, _ = zip(*(watch(model, clip.frames(view)) for clip in test), strict=True)
    pairs = list(zip(alarms, events.values(), strict=True))
    assert pooled_auc(scores, events.values()) >= 0.97
    assert all(metrics.delay(*pair) <= 30 for pair in pairs)
    assert np.concatenate([alarm[: event[0]] for alarm, event in pairs]).mean() <= 0.01


def test_ped2(real_data):
    events = read_events(real_data / "ucsd_ped2/labels.csv")
    clips = {name: open_clip(real_data / f"ucsd_ped2/{name}.mp4") for name in events}
    view = clips["clip01"].view(crowd.DEFAULT.max_pixels)
    frames = {name: list(clip.frames(view)) for name, clip in clips.items()}
    normal = {
        name: [
            crowd.observe(part, view) for part in (frames[name][:first], frames[name][last + 1 :])
        ]
        for name, (first, last) in events.items()
    }
    scores = []
    for name in events:
        others = [part for other in events if other != name for part in normal[other]]
        scores.append(watch(crowd.learn(others, view), frames[name])[0])
    assert pooled_auc(scores, events.values()) >= 0.95
