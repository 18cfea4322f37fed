from fractions import Fraction

import av
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from refimpl.files.clips import clip_name, open_clip
from refimpl.files.video import write_video
from refimpl.stream import View
from tests.files.footage import add_silence, save_folder, save_video, scene

CARD = np.array([[230, 160], [100, 40]], np.uint8).repeat(24, 0).repeat(32, 1)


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


@pytest.mark.parametrize("kind", [(".jpg", "L"), (".jpg", "RGB"), (".png", "I;16"), (".tif", "L")])
@pytest.mark.parametrize("tag", range(1, 9))
def test_a_photograph_is_shown_as_its_orientation_tag_says(tmp_path, tag, kind):
    stored_as = [None, CARD, CARD[:, ::-1], CARD[::-1, ::-1], CARD[::-1]]
    stored_as += [CARD.T, np.rot90(CARD), CARD.T[::-1, ::-1], np.rot90(CARD, -1)]
    suffix, mode = kind
    deep = stored_as[tag].astype(np.uint16) * 257
    picture = (
        Image.fromarray(deep) if mode == "I;16" else Image.fromarray(stored_as[tag]).convert(mode)
    )
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = tag
    picture.save(tmp_path / f"1{suffix}", exif=exif, quality=100)
    assert pixels_of(tmp_path, View(64, 48, 25))[0] == pytest.approx(CARD, abs=2)


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_tiff_in_which_white_is_zero_is_no_negative(tmp_path, depth):
    negative = (255 - CARD).astype(depth) * (np.iinfo(depth).max // 255)
    tifffile.imwrite(tmp_path / "1.tif", negative, photometric="miniswhite")
    assert np.array_equal(pixels_of(tmp_path, View(64, 48, 25))[0], CARD)


@pytest.mark.parametrize("name", ["1.tif", "1.gif", "1.png", "1.webp", "floats 1.tif"])
def test_a_file_of_several_pictures_in_a_folder_is_refused(tmp_path, name):
    first, *others = [Image.fromarray(CARD // n) for n in (1, 2, 3)]
    first.save(tmp_path / name, save_all=True, append_images=others)
    if "floats" in name:
        tifffile.imwrite(tmp_path / name, np.zeros((3, 48, 64, 3)), photometric="rgb")
    with pytest.raises(ValueError, match=f"{name}: holds 3 pictures"):
        open_clip(tmp_path)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", ["", "across", "down"])
def test_a_video_is_shown_as_its_display_matrix_says(tmp_path, degrees, mirror):
    def tag(stream):
        stream.set_display_rotation(degrees, hflip=mirror == "across", vflip=mirror == "down")

    unmirrored = {"": CARD, "across": CARD[:, ::-1], "down": CARD[::-1]}[mirror]
    clip = save_video(tmp_path / "a.mp4", [np.rot90(unmirrored, -degrees // 90)], adjust=tag)
    assert np.array_equal(pixels_of(clip, View(64, 48, 25))[0], CARD)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_wide_pixels_are_made_square(tmp_path, name):
    def tag(stream):
        stream.cctx.sample_aspect_ratio = Fraction(2)

    clip = open_clip(save_video(tmp_path / name, 3 * [CARD[:, ::2]], adjust=tag))
    assert (clip.width, clip.height) == (64, 48)
    assert pixels_of(clip.path, View(64, 48, 25))[0, ::47, ::63].tolist() == [[230, 160], [100, 40]]
    assert np.array_equal(pixels_of(clip.path, View(32, 48, 25))[0], CARD[:, ::2])
    with pytest.raises(ValueError, match="another aspect ratio"):
        clip.check_shape(View(48, 48, 25))


@pytest.mark.parametrize("n_frames", [0, 5])
def test_a_cover_picture_is_not_the_video(tmp_path, n_frames):
    with av.open(tmp_path / "a.mp4", "w") as container:
        cover, video = container.add_stream("mjpeg"), container.add_stream("libx264", 25)
        cover.disposition, cover.cctx.pix_fmt = av.stream.Disposition.attached_pic, "yuvj420p"
        cover.cctx.width, cover.cctx.height = 96, 96
        video.cctx.width, video.cctx.height = 64, 48
        add_silence(container, 1)
        for stream, n in (cover, 1), (video, n_frames):
            for frame in [*(av.VideoFrame.from_ndarray(CARD, "gray") for _ in range(n)), None]:
                container.mux(stream.encode(frame))
    if n_frames:
        assert len(pixels_of(tmp_path / "a.mp4", View(64, 48, 25))) == n_frames
    else:
        with pytest.raises(ValueError, match="holds no video"):
            open_clip(tmp_path / "a.mp4")


def test_frames_are_enlarged_smoothly_and_in_place(tmp_path):
    ramp = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (48, 1))
    (enlarged,) = pixels_of(save_video(tmp_path / "a.mp4", [ramp]), View(128, 96, 25))
    assert enlarged[50, 2:-2] == pytest.approx(2 * np.arange(2, 126) - 1, abs=0.6)


def test_damage_is_a_warning_unless_the_caller_listens(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (20, 48, 64), dtype=np.uint8)
    whole = save_video(tmp_path / "a.ts", frames).read_bytes()
    packet = 188
    (tmp_path / "a.ts").write_bytes(whole[: 200 * packet] + whole[203 * packet :])
    with pytest.warns(UserWarning, match=r"a\.ts: frames \d+-19 left out: damaged"):
        sound = pixels_of(tmp_path / "a.ts", View(64, 48, 25))
    assert len(sound) > 5
    assert np.array_equal(sound, frames[: len(sound)])


@pytest.mark.parametrize("suffix", [".tif", ".png"])
def test_a_palette_is_looked_up_and_compression_undone(tmp_path, suffix):
    (grey,) = scene(1, {0: 200})
    picture = Image.fromarray(255 - grey)
    picture.putpalette(np.arange(255, -1, -1).repeat(3).tolist())
    picture.save(tmp_path / f"1{suffix}", compression="tiff_lzw")
    assert np.array_equal(pixels_of(tmp_path, View(64, 48, 25))[0], grey)


def test_a_title_in_an_old_encoding_is_no_obstacle(tmp_path):
    def name_it(stream):
        stream.metadata["title"] = "cafe camera"

    path = save_video(tmp_path / "a.mkv", scene(3), adjust=name_it)
    assert b"cafe" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    assert len(pixels_of(path, View(64, 48, 25))) == 3
