import csv
from dataclasses import replace
from pathlib import Path

import imageio.v3 as iio
import pytest

from refimpl.behaviour import Model, watch
from refimpl.cli import main
from refimpl.commands.fitting import fit
from refimpl.commands.updating import update
from refimpl.files.models import load_model, save_model
from refimpl.files.video import write_video
from tests.behaviour.scenes import ROOM, room, timed


def test_fit_shows_what_it_found_and_detect_names_each_frame(tmp_path, capsys):
    train, test, model = (tmp_path / name for name in ("$a^$.mp4", "test.mp4", "room.npz"))
    write_video(train, room(["right", "down"] * 3)[0], ROOM.frame_rate)
    pictures, (usual, odd) = room(["down", "back"], seed=1)
    write_video(test, pictures, ROOM.frame_rate)

    main(["fit", "behaviour", str(train), "-o", str(model)])
    said = capsys.readouterr().out
    assert "Cut at idle gaps and handovers: 6 patterns, 0 of them set aside" in said
    assert "Behaviour classes (2)" in said
    for name in "events", "behaviours":
        assert iio.imread(tmp_path / f"room.{name}.png").std() > 20

    main(["detect", str(model), str(test), "-o", str(tmp_path / "out")])
    with (tmp_path / "out" / "test" / "scores.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(pictures)
    assert [rows[n]["class"] for n in (0, usual.start + 25)] == ["idle", "C2"]
    assert [any(row["alarm"] == "1" for row in rows[part]) for part in (usual, odd)] == [
        False,
        True,
    ]


def test_the_pictures_are_never_added_to_a_folder_of_frames(tmp_path):
    iio.imwrite(tmp_path / "1.png", room([])[0][0])
    with pytest.raises(ValueError, match="is in a folder of frames"):
        fit("behaviour", tmp_path, tmp_path / "room.npz")
    assert [path.name for path in tmp_path.iterdir()] == ["1.png"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("updating")
    clips = {"first": ["right", "down"] * 4, "later": ["up", "right"] * 4 + ["left"], "empty": []}
    for seed, (name, routes) in enumerate(clips.items()):
        write_video(folder / f"{name}.mp4", room(routes, seed)[0], ROOM.frame_rate)
    fit("behaviour", folder / "first.mp4", folder / "room.npz")
    return folder


def test_update_learns_what_recurs_and_says_so(folder, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    before = Path("room.npz").read_bytes()
    assert main(["update", "room.npz", "later.mp4", "-o", "new.npz"]) == 0
    said = capsys.readouterr().out
    assert "Patterns of known behaviours: 4 of C1." in said
    assert "Learnt as new behaviours: C3, as at 0:02" in said
    assert Path("room.npz").read_bytes() == before
    pictures, (up, left) = room(["up", "left"], seed=7)
    for name, expected in ("room.npz", [True, True]), ("new.npz", [False, True]):
        verdicts = list(watch(load_model(name, Model), timed(pictures)))
        assert [any(v.alarm for v in verdicts[part]) for part in (up, left)] == expected
    assert verdicts[up.start + 25].details["class"] == "C3"


def test_update_names_a_class_that_it_drops(folder):
    model = load_model(folder / "room.npz", Model)
    brief = replace(model.profile, settings=replace(model.profile.settings, memory=20))
    save_model(folder / "brief.npz", "behaviour", replace(model, profile=brief))
    write_video(folder / "right.mp4", room(["right"] * 24, 3)[0], ROOM.frame_rate)
    updated = update(folder / "brief.npz", folder / "right.mp4", folder / "fewer.npz")
    assert "Dropped, as they no longer occur: C2." in str(updated)


STORED = Path(__file__).parents[1] / "stored" / "version_1"


@pytest.mark.parametrize(
    ("model", "clip", "output", "cause"),
    [
        (STORED / "crowd.npz", "later.mp4", "x.npz", "only a behaviour model"),
        (STORED / "behaviour.npz", "later.mp4", "x.npz", "make it again with"),
        ("room.npz", "empty.mp4", "x.npz", "empty.mp4: there is no behaviour pattern"),
        ("room.npz", "later.mp4", "room.npz", "room.npz: "),
    ],
)
def test_what_update_cannot_do_is_refused(folder, model, clip, output, cause):
    with pytest.raises(ValueError, match=cause):
        update(folder / model, folder / clip, folder / output)
    assert not (folder / "x.npz").exists()
