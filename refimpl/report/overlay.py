"""The frames of the annotated video: the marked picture, above a strip that gives the verdict."""

import io
from functools import cache

import numpy as np

from refimpl.arrays import Pixels
from refimpl.plots import palette
from refimpl.report.marks import marked, rgb
from refimpl.stream import Verdict
from refimpl.wording import clock

MIN_SIDE, MAX_SIDE = 640, 1280  # of the longer side
FONT_SIZE, LETTER_WIDTH, LINE_HEIGHT = 13, 8, 20  # in pixels
BASELINE = 0.3  # of the line's height
POINTS_PER_INCH = 72  # at this resolution a point is a pixel


def overlay_size(width: int, height: int) -> tuple[int, int]:
    """The clip's own size, if that is legible and light, in the even numbers that players need."""
    longer = max(width, height)
    scale = min(max(longer, MIN_SIDE), MAX_SIDE) / longer
    return 2 * round(scale * width / 2), 2 * round(scale * height / 2)


def annotated(
    picture: Pixels, frame: int, time: float, verdict: Verdict, threshold: float
) -> Pixels:
    """One frame of the overlay. Details that are words, such as a class, are shown too."""
    words = [f"{name} {text}" for name, text in verdict.details.items() if isinstance(text, str)]
    state = "ALARM" if verdict.alarm else "normal"
    judged = f" {state:6}  score {verdict.score:.2f}  threshold {threshold:.2f}"
    lines = [
        f" not judged: {verdict.unjudged}" if verdict.unjudged else judged,
        "  ".join([f" {clock(time)}  frame {frame}", *words]),
    ]
    ink = np.vstack([_line(text, picture.shape[1]) for text in lines])
    paper = rgb(palette.ALARM if verdict.alarm else palette.INK)
    shades = np.linspace(paper, 255, 256).astype(np.uint8)  # from the paper's colour to white
    return np.vstack([marked(picture, verdict), shades.take(ink, axis=0)])


def _line(text: str, width: int) -> Pixels:
    """How much ink each pixel of a line of text has."""
    letters = text.ljust(width // LETTER_WIDTH + 1)
    return np.hstack([_letter(letter) for letter in letters])[:, :width]


@cache
def _letter(letter: str) -> Pixels:
    from matplotlib.figure import Figure  # slow to import, and needed only for an overlay

    size = (LETTER_WIDTH / POINTS_PER_INCH, LINE_HEIGHT / POINTS_PER_INCH)
    figure = Figure(figsize=size, dpi=POINTS_PER_INCH)
    figure.text(0, BASELINE, letter, family="DejaVu Sans Mono", size=FONT_SIZE, parse_math=False)
    rgba = io.BytesIO()
    figure.savefig(rgba, format="rgba", dpi="figure", transparent=True)
    return np.frombuffer(rgba.getvalue(), np.uint8).reshape(LINE_HEIGHT, LETTER_WIDTH, 4)[..., 3]
