"""Load the real data that the vision tests and benchmarks share, and score results on it."""

import av
import imageio.v3 as iio
import numpy as np

from refimpl.vision.pictures import to_grey

FOREGROUND_CLIPS = ("CAVIAR1", "Candela")
FIRST_SCORED_FRAME = 50
FOREGROUND, BACKGROUND = 255, 0  # in the true masks; other values are not scored


def read_video(path, colour=False, **size):
    with av.open(str(path)) as container:
        kind = "rgb24" if colour else "gray"
        return [frame.to_ndarray(format=kind, **size) for frame in container.decode(video=0)]


def middlebury_pairs(data):
    """Yield two 8-bit grey frames and the true flow."""
    for folder in sorted((data / "middlebury").iterdir()):
        first, second = (
            to_grey(iio.imread(folder / name)).round().astype(np.uint8)
            for name in ("frame10.png", "frame11.png")
        )
        with np.load(folder / "flow.npz") as archive:
            yield first, second, archive["flow"]


def endpoint_error(flow, truth):
    return np.nanmean(np.linalg.norm(flow - truth, axis=-1))


def foreground_clip(data, name, colour):
    """The frames and their true masks."""
    folder = data / "foreground" / name
    with np.load(folder / "masks.npz") as archive:
        return read_video(folder / "video.mp4", colour), archive["masks"]


def f_measure(masks, truth):
    found, truth = np.array(list(masks))[FIRST_SCORED_FRAME:], truth[FIRST_SCORED_FRAME:]
    hits = np.count_nonzero(found & (truth == FOREGROUND))
    false_alarms = np.count_nonzero(found & (truth == BACKGROUND))
    return 2 * hits / (hits + false_alarms + np.count_nonzero(truth == FOREGROUND))
