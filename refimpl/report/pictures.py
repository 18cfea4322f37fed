"""The pictures on the report, as the bytes of image files."""

import io

import imageio.v3 as imageio

from refimpl.arrays import Pixels
from refimpl.files.results import Scores
from refimpl.plots.timeline import score_over_time
from refimpl.report.marks import marked
from refimpl.stream import Verdict

STILL_SIDE = 640  # the longer one, in pixels
JPEG_QUALITY = 80
CHART_DOTS_PER_INCH = 180  # sharp on a dense screen


def still_size(width: int, height: int) -> tuple[int, int]:
    """The size at which a clip's frames are shown."""
    scale = STILL_SIDE / max(width, height)
    return round(scale * width), round(scale * height)


def still(picture: Pixels, verdict: Verdict) -> bytes:
    """A marked frame as a JPEG."""
    return imageio.imwrite(
        "<bytes>", marked(picture, verdict), extension=".jpg", quality=JPEG_QUALITY
    )


def chart(scores: Scores, threshold: float) -> bytes:
    """A clip's score over time as a PNG."""
    buffer = io.BytesIO()
    score_over_time(*scores, threshold).savefig(buffer, format="png", dpi=CHART_DOTS_PER_INCH)
    return buffer.getvalue()
