"""The commands around a real detector, on a small simulated crowd."""

import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from refimpl import commands, parallel
from refimpl.commands.detection import open_model
from refimpl.files.video import write_video
from synthetic import crowd
from tests.commands.outputs import column, report, snapshot
from tests.files.footage import save_folder, save_video, scene

TRAINING, ONSET, END = 200, 320, 400


@pytest.fixture(scope="module")
def frames():
    """A passage at half size, whose exit closes at ONSET."""
    run = crowd.simulate("blocked-exit", END, ONSET, seed=0, scale=60)
    full_size = crowd.render(run, grey=True)
    return np.array([f.reshape(144, 2, 192, 2).mean(axis=(1, 3)).astype("u1") for f in full_size])


@pytest.fixture(scope="module")
def model(frames, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowd")
    write_video(folder / "normal.mp4", frames[:TRAINING], 25)
    return commands.fit("crowd", folder / "normal.mp4", folder / "model.npz").path


def test_a_blocked_exit_is_found_and_pictured(refimpl, frames, model):
    write_video("a.mp4", frames[TRAINING:], 25)
    assert refimpl("detect", model, "a.mp4", "-o", "out")[::2] == (0, "")
    Path("labels.csv").write_text(f"clip,first_frame,last_frame\na,120,{END - TRAINING - 1}")
    figures = json.loads(refimpl("evaluate", "out", "--labels", "labels.csv", "--json").out)
    assert figures["false_alarm_frames"] == 0
    assert figures["events"][0]["delay_frames"] < 50
    assert figures["auc"] > 0.8
    assert "data:video/webm;base64,GkXf" in report()
    assert "data:image/jpeg;base64,/9j/" in report()


RECORDINGS = {
    "a gap": lambda f: (f[np.r_[:50, 60:120]], 25, np.r_[:50, 60:120].tolist()),
    "a repeated frame": lambda f: (f[np.r_[:50, 49, 51:120]], 25),
    "half the frame rate": lambda f: (f[::2], Fraction(25, 2)),
    "twice the size": lambda f: (f.repeat(2, axis=1).repeat(2, axis=2), 25),
    "one frame": lambda f: (f[:1], 25),
    "less than a window": lambda f: (f[:4], 25),
}


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_way_of_recording_raises_no_alarm(refimpl, frames, model, name):
    recorded, *timing = RECORDINGS[name](frames[TRAINING:ONSET])
    assert (
        refimpl("detect", model, save_video(Path("a.mp4"), recorded, *timing), "-o", "out")[0] == 0
    )
    assert column("a", "alarm") == [0] * len(recorded)
    assert np.isfinite(column("a", "score")).all()


def test_a_still_scene_and_a_short_clip_are_refused_by_fit(refimpl, frames):
    still, short = save_video(Path("still.mp4"), scene(400)), save_folder(Path("short"), frames[:4])
    assert refimpl("fit", "crowd", still, "-o", "m.npz").refused("still.mp4: ", "mov")
    assert refimpl("fit", "crowd", short, "-o", "m.npz").refused("short: ", "short")
    assert not Path("m.npz").exists()


def test_results_do_not_depend_on_who_does_the_work(refimpl, frames, model, monkeypatch):
    clips = [save_video(Path(f"{t}.mp4"), frames[t : t + 40]) for t in (TRAINING, END - 40)]
    with ThreadPoolExecutor(1) as executor:
        commands.detect(model, clips, "out", executor=executor)
    alone = snapshot("out")
    Path("out").rename("alone")
    monkeypatch.setattr(parallel, "n_cores", lambda: 2)
    assert refimpl("detect", model, *clips, "-o", "out").status == 0
    assert snapshot("out") == alone


def test_the_rate_of_false_alarms_can_be_set(refimpl, model):
    normal = model.with_name("normal.mp4")
    assert refimpl("fit", "crowd", normal, "-o", "m.npz", "--false-alarm-rate", 0.2).status == 0
    (_, usual), (_, keen) = open_model(model), open_model("m.npz")
    assert keen.settings.calibration.share == 0.2
    assert all(a.threshold < b.threshold for a, b in zip(keen.cues, usual.cues, strict=True))
    for options, words in [((5,), "share of the frames"), ((0.1, "--published"), "default crowd")]:
        refusal = refimpl("fit", "crowd", normal, "-o", "x.npz", "--false-alarm-rate", *options)
        assert refusal.refused(words)


def test_people_close_by_are_watched_at_a_smaller_size(refimpl, frames):
    close = frames[:120:2, 36:108, 48:144].repeat(4, axis=1).repeat(4, axis=2)
    fitted = commands.fit("crowd", save_video(Path("close.mp4"), close), "m.npz")
    assert fitted.model.view.width < 0.6 * close.shape[2]
