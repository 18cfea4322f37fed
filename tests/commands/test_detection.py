import errno
import json
import os
import pickle
import re
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from refimpl import commands
from refimpl.commands import scanning
from refimpl.files.clips import open_clip
from refimpl.files.models import save_model
from refimpl.report.excerpts import Moment
from refimpl.stream import Verdict, View
from tests.commands import brightness
from tests.commands.outputs import column, report, snapshot
from tests.files.footage import save_folder, save_video, scene

FLASHES = {2: 120, 3: 200, 4: 150, 6: 100, 9: 130}


@pytest.fixture
def clip(detect):
    return save_video(Path("a.mp4"), scene(10, FLASHES))


def test_writes_a_row_per_frame_and_a_row_per_alarm(detect, clip):
    said = f"a: 2 alarms in 10 frames; 100% judged\nReport: {Path('out/report.html')}\n"
    assert detect(clip) == (0, said, "")
    assert Path("out/a/scores.csv").read_text().splitlines()[:4] == [
        "frame,time,score,alarm,mean,mood,unjudged",
        "0,0.0,0.0,0,60.0,dim,",
        "1,0.04,0.0,0,60.0,dim,",
        "2,0.08,60.0,1,63.75,'=bright,",
    ]
    assert column("a", "alarm") == [0, 0, 1, 1, 1, 0, 0, 0, 0, 1]
    assert Path("out/a/alarms.csv").read_text().splitlines() == [
        "first_frame,last_frame,peak_score,x,y,peak_frame,first_time,last_time,reason",
        "2,4,140.0,48,12,3,0.08,0.16,the light here was 140 levels <brighter> than ever",
        "9,9,70.0,48,12,9,0.36,0.36,the light here was 70 levels <brighter> than ever",
    ]
    written = {path.as_posix() for path in snapshot("out")}
    assert written == {"out/report.html", "out/a"} | {
        f"out/a/{name}" for name in ("scores.csv", "alarms.csv", "origin.json")
    }


def test_the_overlay_marks_just_the_frames_in_alarm(detect, clip):
    detect(clip, "--overlay")
    overlay = open_clip("out/a/overlay.mp4")
    frames = np.array([f.pixels for f in overlay.frames(overlay.view(10**6), True)], dtype=int)
    assert (overlay.frame_rate, frames.shape) == (25, (10, 520, 640, 3))
    for row, column_ in (120, 480 + 43), (510, 630):  # on the ring, and on the strip
        is_red = frames[:, row, column_, 0] - frames[:, row, column_, 2] > 100
        assert is_red.tolist() == column("a", "alarm")


def test_frames_are_let_go_as_the_clip_streams(detect, monkeypatch):
    class Marker:
        """Lives as long as the verdict that holds it."""

    alive, most = weakref.WeakSet(), []
    judge = brightness.judge

    def marking_judge(model, pixels):
        alive.add(marker := Marker())
        most.append(len(alive))
        return judge(model, pixels)._replace(details={"marker": marker})

    monkeypatch.setattr(brightness, "judge", marking_judge)
    detect(save_video(Path("a.mp4"), scene(900, dict.fromkeys(range(300, 800), 200))))
    assert len(most) == 900
    assert max(most) < 120  # the frames of one excerpt, and those that may begin the next


def test_a_name_stays_text_in_the_report(detect):
    name = '<b>café & "$model"'
    detect(save_video(Path(f"{name}.mp4"), scene()), "<i>.mp4", "normal.mp4")
    assert "&lt;b&gt;café &amp; &quot;$model&quot;" in report()
    assert not re.search("<[bi]>", report())
    assert len(column(name, "score")) == 10


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        (["x/a.mp4", "y/a.mp4"], ["a-1", "a-2"]),
        (["a.mp4", "a.mkv", "a-1.mp4"], ["a-2", "a-3", "a-1"]),
        (["x/a.mp4", "y/A.mp4"], ["a-1", "A-2"]),
        (["x/\u00e9.mp4", "y/e\u0301.mp4"], ["\u00e9-1", "e\u0301-2"]),
        (["report.html.mp4"], ["report.html-1"]),
    ],
)
def test_clips_whose_names_collide_each_get_a_folder(detect, files, folders):
    for length, file in enumerate(files, start=1):
        Path(file).parent.mkdir(exist_ok=True)
        save_video(Path("made.mp4"), scene(length)).rename(file)
    status, _, err = detect(*files)
    assert status == 0
    assert [len(column(name, "frame")) for name in folders] == [1, 2, 3][: len(files)]
    assert f"{Path(files[0])}: its name is in use, so its results are under {folders[0]}" in err


def test_bad_clips_do_not_lose_the_others(detect, clip):
    (save_folder(Path("b"), scene(5)) / "5.png").write_bytes(b"")
    status, out, err = detect("missing.mp4", "b", clip)
    assert status == 2
    assert "a: 2 alarms" in out
    assert [line.split(": ")[1] for line in err.splitlines()] == ["missing.mp4", "b/5.png"]
    assert sorted(path.name for path in Path("out").iterdir()) == ["a", "report.html"]
    assert "2 alarms in 1 clip, and 2 not scored" in report()


def test_a_failed_run_leaves_the_earlier_one_intact(detect):
    detect(save_folder(Path("a"), scene(5)))
    Path("a/5.png").write_bytes(b"")
    before = snapshot()
    assert detect("a").refused("5.png")
    assert snapshot() == before


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [(KeyboardInterrupt, 130, "interrupted"), (OSError(errno.ENOSPC, ""), 2, "out: cannot be")],
)
def test_a_run_that_is_stopped_midway_changes_nothing(
    detect, clip, monkeypatch, error, status, words
):
    def stop_midway(model, frames):
        yield brightness.judge(model, next(frames).pixels)
        raise error

    detect(clip, "--overlay")
    before = snapshot()
    monkeypatch.setattr(brightness, "watch", stop_midway)
    outcome = detect(clip, "normal.mp4", "--overlay")
    assert (outcome.status, outcome.err.count("\n")) == (status, 1)
    assert words in outcome.err
    assert snapshot() == before


def test_a_new_run_drops_the_stale_overlay_keeps_other_files_and_names_other_clips(detect, clip):
    detect(clip, "normal.mp4", "--overlay")
    Path("out/a/mine.txt").write_text("notes")
    assert detect(clip).err == "refimpl: out: also holds earlier results, for normal\n"
    assert not Path("out/a/overlay.mp4").exists()
    assert Path("out/a/mine.txt").read_text() == "notes"
    assert Path("out/normal/overlay.mp4").exists()


def test_an_output_never_overwrites_an_input(detect):
    inside = save_video(Path("out/overlay/overlay.mp4"), scene())
    before = snapshot()
    assert detect(inside).refused("overlay.mp4: is an input")
    assert snapshot() == before


@pytest.mark.parametrize("obstacle", ["out", "out/a"])
def test_a_file_where_a_folder_must_go_is_refused(detect, clip, obstacle):
    Path(obstacle).parent.mkdir(exist_ok=True)
    Path(obstacle).write_text("mine")
    assert detect(clip).refused(f"{Path(obstacle)}: cannot be written")
    assert Path(obstacle).read_text() == "mine"


def test_a_read_only_output_folder_is_refused(detect, clip, monkeypatch):
    def deny(path, *_):  # permissions themselves would not stop a superuser
        raise PermissionError(errno.EACCES, "Permission denied", path)

    monkeypatch.setattr(os, "mkdir", deny)
    assert detect(clip).refused("out: cannot be written: Permission denied")


def with_header(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["header.json"] = json.dumps(json.loads(members["header.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (Path.unlink, "No such file"),
        (lambda path: path.write_bytes(b""), "not a model"),
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "cut short"),
        (lambda path: Path("a.mp4").replace(path), "not a model"),
        (lambda path: np.savez(path, weights=[1, 2]), "not a model"),
        (lambda path: path.write_bytes(pickle.dumps({"threshold": 1})), "not a model"),
        (lambda path: with_header(path, format="another"), "not a model"),
        (lambda path: with_header(path, version=99), "format 99, but this release reads"),
        (lambda path: with_header(path, kind="weather"), "'weather' model"),
        (lambda path: save_model(path, "brightness", View(1, 1, 1)), "damaged model"),
    ],
)
def test_a_bad_model_is_refused(detect, clip, spoil, words):
    spoil(Path("model.npz"))
    assert detect(clip).refused("model.npz: ", words)
    assert not Path("out").exists()


def test_any_executor_gives_the_same_files(detect, clip):
    detect(clip, "normal.mp4")
    with ThreadPoolExecutor(2) as executor:
        result = commands.detect("model.npz", [clip, "normal.mp4"], "again", executor=executor)
    assert [len(each.alarms) for each in result.clips] == [2, 0]
    again = {Path("out", *path.parts[1:]): content for path, content in snapshot("again").items()}
    assert again == snapshot("out")


def test_an_alarm_is_placed_where_it_stays(clip):
    verdicts = [Verdict(9, True, (0.25, 0.5), {}), *60 * [Verdict(2, True, (0.5, 0.25), {})]]
    moments = [Moment(n, n / 25, None, verdict) for n, verdict in enumerate(verdicts)]
    ((alarm, spot),) = scanning.alarms_of(moments, open_clip(clip))
    assert (alarm.x, alarm.y, alarm.peak_frame, spot) == (32, 12, 0, (0.5, 0.25))
    ((alarm, spot),) = scanning.alarms_of(moments[:9], open_clip(clip))
    assert (alarm.x, alarm.y, spot) == (16, 24, None)


def test_a_name_of_dots_stays_inside_the_results(detect):
    assert detect(save_video(Path("made.mp4"), scene(2)).rename("...mp4")).status == 0
    assert list(Path().rglob("scores.csv")) == [Path("out/...mp4/scores.csv")]
