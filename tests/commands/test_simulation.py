from pathlib import Path

import numpy as np
import pytest

from refimpl.files.clips import open_clip
from synthetic import apron, corridor, crowd
from tests.commands.outputs import snapshot

SMALL_CROWD = ("simulate", "crowd", "--frames", 10, "--density", 0.5, "--scale", 60)


def pictures_of(path):
    clip = open_clip(path)
    return np.array([frame.pixels for frame in clip.frames(clip.view(10**6), colour=True)], int)


def test_a_crowd_comes_with_its_labels_and_truth(refimpl):
    options = ("--scenario", "fall", "--event-frame", 3, "--seed", 5, "-o", "new/=a.b.mp4")
    assert refimpl(*SMALL_CROWD, *options)[::2] == (0, "")
    run = crowd.simulate("fall", 10, 3, seed=5, density=0.5, scale=60)
    assert np.abs(pictures_of("new/=a.b.mp4") - list(crowd.render(run))).mean() < 3
    labels = Path("new/=a.b.labels.csv").read_text()
    assert labels == "clip,first_frame,last_frame,label\n'=a.b,3,9,fall\n"
    with np.load("new/=a.b.truth.npz") as truth:
        assert truth["frame"][truth["fallen"]].tolist() == list(range(3, 10))
        assert truth["position"][truth["fallen"]][0] == pytest.approx(truth["event_place"], abs=1)
        walker = truth["person"] == truth["person"][~truth["fallen"]][0]
        steps = np.diff(truth["position"][walker], axis=0)
        assert steps.mean(axis=0) == pytest.approx(truth["velocity"][walker].mean(axis=0), abs=0.2)


def test_a_normal_run_has_no_label_and_an_event_has_a_default_frame(refimpl):
    refimpl(*SMALL_CROWD)
    assert Path("crowd.labels.csv").read_text() == "clip,first_frame,last_frame,label\n"
    refimpl(*SMALL_CROWD, "--scenario", "blocked-exit")
    assert Path("crowd.labels.csv").read_text().endswith("\ncrowd,4,9,blocked-exit\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--scenario", "riot"), "not 'riot'"),
        (("--scenario", "fall", "--event-frame", 10), "from 0 to 9, not 10"),
        (("--density", "nan"), "density"),
        (("-o", "crowd.gif"), "crowd.gif: a video's name must end in .mp4"),
        (("-o", "crowd.mp4/a.mp4"), "cannot be written"),
    ],
)
def test_a_mistake_leaves_the_earlier_files(refimpl, options, words):
    Path("crowd.mp4").write_text("earlier")
    assert refimpl(*SMALL_CROWD, *options).refused(words)
    assert snapshot() == {Path("crowd.mp4"): b"earlier"}


@pytest.mark.parametrize(("name", "scene"), [("corridor", corridor), ("apron", apron)])
def test_a_behaviour_scene_labels_just_its_abnormal_patterns(refimpl, name, scene):
    assert refimpl("simulate", name, "--patterns", 2, "--anomalies", 0.5, "--seed", 3).status == 0
    run, clip = scene.simulate(2, 0.5, 3), open_clip(f"{name}.mp4")
    assert (clip.n_frames, clip.frame_rate) == (run.frames, run.frame_rate)
    ((first, last, label),) = run.abnormal
    rows = Path(f"{name}.labels.csv").read_text().splitlines()
    assert rows[1:] == [f"{name},{first},{last},{label}"]
    with np.load(f"{name}.truth.npz") as truth:
        columns = [truth[key] for key in ("first_frame", "last_frame", "label", "abnormal")]
        assert tuple(zip(*columns, strict=True)) == run.patterns
        at_onset = truth["frame"] == first
        boxes = zip(truth["kind"][at_onset], *truth["box"][at_onset].T, strict=True)
        assert tuple(boxes) == run.boxes[first]
