import csv

import imageio.v3 as iio
import pytest

from refimpl.cli import main
from refimpl.commands.fitting import fit
from refimpl.files.video import write_video
from tests.behaviour.scenes import ROOM, room


def test_fit_shows_what_it_found_and_detect_names_each_frame(tmp_path, capsys):
    train, test, model = (tmp_path / name for name in ("$a^$.mp4", "test.mp4", "room.npz"))
    write_video(train, room(["right", "down"] * 3)[0], ROOM.frame_rate)
    pictures, (usual, odd) = room(["down", "back"], seed=1)
    write_video(test, pictures, ROOM.frame_rate)

    main(["fit", "behaviour", str(train), "-o", str(model)])
    said = capsys.readouterr().out
    assert "Cut at idle gaps: 6 patterns, 0 of them set aside" in said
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
