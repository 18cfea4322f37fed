"""A slider that carries its own frames, so that it works in a book as it does in a notebook."""

import base64
import html
import io
from collections.abc import Callable, Sequence

import numpy as np

from refimpl.plots import style

ENLARGEMENT = 1.4  # of the slider's panels over the strip's
MOST_STOPS = 20  # besides those of the strip; each takes about a tenth of a second to draw
WEBP = {"quality": 85, "method": 2}  # lettering stays sharp, at a quarter of a PNG's size

# Jupyter strips the handlers from a notebook that it does not trust, which leaves the notice.
TEMPLATE = """\
<div class="slider" data-frames="{frames}" data-stops="{stops}">
<label style="display: flex; gap: 0.75em; align-items: center; max-width: 34em">{name}
<input type="range" min="0" max="{last}" value="{first}" autocomplete="off" style="flex: 1"
 oninput="const box = this.closest('.slider'), stop = box.dataset.stops.split(' ')[this.value];
  box.querySelector('img').src = box.dataset.frames.split(' ')[this.value];
  box.querySelector('output').value = this.ariaValueText = stop">
<output style="min-width: 3em">{stop}</output></label>
<em>Run this cell again to bring the slider to life.</em>
<img src="{frame}" alt="The step that the slider has chosen" style="max-width: 100%"
 onload="this.parentNode.querySelector('em')?.remove()">
</div>"""


def choose_stops(steps: Sequence[int], shown: Sequence[int]) -> list[int]:
    """The steps that are `shown`, and an even spread of all the `steps` from first to last."""
    spread = np.linspace(0, len(steps) - 1, min(len(steps), MOST_STOPS)).round().astype(int)
    return sorted({*shown, *(steps[index] for index in spread)})


def draw_frames(
    draw: Callable[..., object], stops: Sequence[int], panels: int, size: tuple[float, float]
) -> list[bytes]:
    """A WebP picture of each stop. The other arguments are those of `step_through`."""
    inches = ENLARGEMENT * size[0] * panels, ENLARGEMENT * size[1]
    frames = []
    for stop in stops:
        figure, grid = style.new_figure(1, panels, inches, squeeze=False)
        draw(stop, *grid.flat)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="webp", pil_kwargs=dict(WEBP))
        frames.append(buffer.getvalue())
    return frames


def as_html(frames: Sequence[bytes], stops: Sequence[int], name: str, first: int) -> str:
    """A slider called `name`, with a frame for each of the `stops`, set at the index `first`."""
    urls = [f"data:image/webp;base64,{base64.b64encode(frame).decode()}" for frame in frames]
    return TEMPLATE.format(
        frames=" ".join(urls),
        stops=" ".join(map(str, stops)),
        name=html.escape(name),
        last=len(stops) - 1,
        first=first,
        stop=stops[first],
        frame=urls[first],
    )
