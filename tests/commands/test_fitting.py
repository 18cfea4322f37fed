from pathlib import Path

import pytest

from refimpl import commands
from refimpl.commands.detection import open_model
from refimpl.stream import View
from tests.commands import brightness
from tests.commands.outputs import snapshot
from tests.files.footage import save_folder, save_video, scene


@pytest.fixture
def fit(refimpl):
    return lambda *arguments: refimpl("fit", "brightness", *arguments, "-o", "model.npz")


def saved():
    return open_model("model.npz")[1]


def test_learns_from_each_clip_once_in_order(fit):
    first = save_video(Path("a.mp4"), scene(2, {1: 70}))
    second = save_video(Path("b.mp4"), scene(2, {0: 80}))
    status, out, err = fit(first, second, "./a.mp4")
    assert (status, err) == (0, "")
    assert out == "Learnt from 2 clips, seen at 64x48 and 25 frames a second.\nModel: model.npz\n"
    assert saved().peaks.tolist() == [60, 70, 80, 60]
    assert (saved().settings, saved().seed) == (brightness.DEFAULT, 0)


def test_passes_on_the_preset_and_the_seed(fit):
    fit(save_video(Path("a.mp4"), scene()), "--published", "--seed", 7)
    assert (saved().settings, saved().seed) == (brightness.PUBLISHED, 7)


def test_large_frames_are_reduced_and_a_gap_does_not_lower_the_rate(fit):
    fit(save_video(Path("a.mp4"), scene(6, size=(640, 480)), 10, [0, 1, 2, 50, 51, 52]))
    assert saved().view == View(64, 48, 10)


def test_mixed_clips_share_the_smallest_size_and_the_videos_usual_rate(fit):
    videos = [save_video(Path(f"{rate}.mp4"), scene(), rate) for rate in (30, 10, 12)]
    fit(*videos, save_folder(Path("small"), scene(size=(48, 36))))
    assert saved().view == View(48, 36, 12)


def test_a_folder_is_taken_to_run_at_25_frames_a_second(fit):
    fit(save_folder(Path("a"), scene()))
    assert saved().view == View(64, 48, 25)


def test_clips_of_two_shapes_are_refused(fit):
    wide = save_video(Path("wide.mp4"), scene(size=(128, 48)))
    assert fit(save_video(Path("a.mp4"), scene()), wide).refused("wide.mp4", "aspect ratio")


def test_a_truncated_clip_is_used_and_named(fit):
    whole = save_video(Path("a.mkv"), scene(200)).read_bytes()
    Path("a.mkv").write_bytes(whole[: len(whole) // 2])
    status, _, err = fit("a.mkv")
    assert status == 0
    assert f"a.mkv: ended early, after {len(saved().peaks)} frames" in err


def test_footage_that_the_detector_refuses_is_named_and_the_earlier_model_stays(fit):
    fit(save_video(Path("a.mp4"), scene()))
    short = [save_video(Path(name), scene(1)) for name in ("b.mp4", "c.mp4")]
    before = snapshot()
    assert fit(short[0]).refused("b.mp4: the footage is too short")
    assert fit(*short).refused("b.mp4 and 1 other clip: the footage is too short")
    assert snapshot() == before


@pytest.mark.parametrize("stage", ["observe", "learn"])
def test_ctrl_c_leaves_everything_as_it_was(fit, monkeypatch, stage):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    fit(save_video(Path("a.mp4"), scene()))
    before = snapshot()
    monkeypatch.setattr(brightness, stage, interrupt)
    assert fit("a.mp4") == (130, "", "refimpl: interrupted; unfinished files were discarded\n")
    assert snapshot() == before


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("a.mp4", "is an input"),
        ("link.npz", "is an input"),
        ("b.mp4", "must end in .npz"),  # as after `-o *.mp4`
        ("b.mp4/model.npz", "cannot be written"),
        ("folder.npz", "is a folder"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(refimpl, monkeypatch, output, words):
    for name in "a.mp4", "b.mp4":
        save_video(Path(name), scene())
    Path("link.npz").symlink_to("a.mp4")
    Path("folder.npz").mkdir()
    before = snapshot()
    monkeypatch.delattr(brightness, "observe")
    assert refimpl("fit", "brightness", "a.mp4", "-o", output).refused(output, words)
    assert snapshot() == before


def test_the_python_call_takes_one_path_and_returns_the_model(refimpl):
    save_video(Path("a.mp4"), scene(3))
    assert commands.fit("brightness", "a.mp4", "new/m.npz").model.peaks.tolist() == [60] * 3
    with pytest.raises(ValueError, match="no clips"):
        commands.fit("brightness", [], "m.npz")
    with pytest.raises(ValueError, match="'crowds' is not a kind of model"):
        commands.fit("crowds", "a.mp4", "m.npz")
