import av
import imageio.v3 as imageio
import numpy as np
import pytest
from PIL import Image

from refimpl.files.clips import clip_name, open_clip
from refimpl.files.video import usual_rate, write_video
from refimpl.stream import View
from tests.files.footage import save_folder, save_video, scene


def pixels_of(path, view, colour=False):
    return np.array([frame.pixels for frame in open_clip(path).frames(view, colour)])


def test_describes_a_video_and_a_folder(tmp_path, monkeypatch):
    video = open_clip(save_video(tmp_path / "a.b.mp4", scene(7), rate=12, rotation=90))
    assert (video.name, video.width, video.height) == ("a.b", 48, 64)
    assert (video.frame_rate, video.n_frames) == (12, 7)
    assert open_clip(save_video(tmp_path / "a.mkv", scene())).n_frames is None
    folder = open_clip(save_folder(tmp_path / "c.d", scene(3)))
    assert (folder.name, folder.width, folder.frame_rate, folder.n_frames) == ("c.d", 64, None, 3)
    monkeypatch.chdir(folder.path)
    assert clip_name(".") == "c.d"


def test_reducing_averages_over_areas(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (1, 96, 128), dtype=np.uint8)
    means = frames.reshape(1, 24, 4, 32, 4).mean(axis=(2, 4))
    for clip in save_video(tmp_path / "a.mp4", frames), save_folder(tmp_path / "a", frames):
        assert pixels_of(clip, View(32, 24, 25)) == pytest.approx(means, abs=1)


@pytest.mark.parametrize("size", [(64, 48), (65, 47)])
def test_written_colours_read_back_at_even_and_odd_sizes(tmp_path, size):
    colours = np.array([[255, 0, 0], [0, 0, 0], [255, 255, 255], [30, 160, 90]], np.uint8)
    pictures = np.broadcast_to(colours[:, None, None], (4, size[1], size[0], 3))
    write_video(tmp_path / "a.mp4", pictures, 30000 / 1001)
    assert open_clip(tmp_path / "a.mp4").frame_rate == pytest.approx(30000 / 1001)
    view = View(*size, 25)
    assert np.abs(pixels_of(tmp_path / "a.mp4", view, True) - pictures.astype(int)).max() <= 4
    assert pixels_of(tmp_path / "a.mp4", view)[:, 9, 9] == pytest.approx([76, 0, 255, 113], abs=2)


def test_reordered_frames_in_an_avi_keep_even_times(tmp_path):
    texture = (
        np.random.default_rng(0).integers(0, 256, (12, 16), np.uint8).repeat(4, 0).repeat(4, 1)
    )
    write_video(tmp_path / "a.avi", (np.roll(texture, shift, 1) for shift in range(30)), 10)
    with av.open(tmp_path / "a.avi") as container:
        guessed = [frame.pts for frame in container.decode()]
    assert guessed != sorted(guessed)
    times = [frame.time for frame in open_clip(tmp_path / "a.avi").frames(View(64, 48, 25))]
    assert times == pytest.approx(np.arange(30) / 10)


def test_a_photograph_tagged_as_turned_is_stood_upright(tmp_path):
    turn_clockwise = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    (upright,) = scene(1, {0: 200})
    imageio.imwrite(tmp_path / "1.jpg", np.rot90(upright), exif=turn_clockwise, quality=100)
    assert pixels_of(tmp_path, View(64, 48, 25))[0] == pytest.approx(upright, abs=2)


def test_damage_is_a_warning_unless_the_caller_listens(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (20, 48, 64), dtype=np.uint8)
    whole = save_video(tmp_path / "a.ts", frames).read_bytes()
    packet = 188
    (tmp_path / "a.ts").write_bytes(whole[: 200 * packet] + whole[203 * packet :])
    with pytest.warns(UserWarning, match=r"a\.ts: is damaged at frame \d+"):
        assert len(pixels_of(tmp_path / "a.ts", View(64, 48, 25))) == 20


def test_the_usual_rate_trusts_the_header_only_if_the_times_agree():
    assert usual_rate([0, 0.033, 0.067, 0.1], 30) == 30
    assert usual_rate([0, 0.2, 0.1, 0.3, 2], 90000) == pytest.approx(10)
    assert usual_rate([0], 12) == 12


@pytest.mark.parametrize("suffix", [".tif", ".png"])
def test_a_palette_is_looked_up_and_compression_undone(tmp_path, suffix):
    (grey,) = scene(1, {0: 200})
    picture = Image.fromarray(255 - grey)
    picture.putpalette(np.arange(255, -1, -1).repeat(3).tolist())
    picture.save(tmp_path / f"1{suffix}", compression="tiff_lzw")
    assert np.array_equal(pixels_of(tmp_path, View(64, 48, 25))[0], grey)
