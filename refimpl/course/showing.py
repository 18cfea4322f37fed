"""Show the library's source, step through an algorithm, and hold the prose to its numbers."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from IPython import get_ipython
from IPython.display import display

from refimpl.course import sliders
from refimpl.plots import style


def show_source(*objects: Any) -> None:
    """Display functions or classes as they stand in the library, highlighted."""
    modules = ", ".join(dict.fromkeys(f"`{each.__module__}`" for each in objects))
    code = "\n\n".join(textwrap.dedent(inspect.getsource(each)) for each in objects)
    names = ", ".join(each.__name__ for each in objects)
    markdown = f"From {modules}:\n\n```python\n{code}```"
    display({"text/markdown": markdown, "text/plain": f"The source of {names}"}, raw=True)


def step_through(
    draw: Callable[..., object],
    steps: Sequence[int],
    shown: Sequence[int],
    name: str = "step",
    panels: int = 1,
    size: tuple[float, float] = (2.4, 2.4),
) -> None:
    """Display a strip of the `shown` steps, and under it a slider over the `steps`.

    `draw(step, axes, ...)` draws one step on as many axes as there are `panels`, each of `size`
    inches. The slider's frames are drawn at once, so of many steps it has only a selection.
    """
    if get_ipython() is None:  # nobody is looking, as when the verification kit runs a notebook
        return
    display(strip(draw, shown, panels, size))
    stops = sliders.choose_stops(steps, shown)
    frames = sliders.draw_frames(draw, stops, panels, size)
    slider = sliders.as_html(frames, stops, name, first=stops.index(shown[0]))
    display({"text/html": slider, "text/plain": "A slider"}, metadata={"slider": True}, raw=True)


def strip(
    draw: Callable[..., object], shown: Sequence[int], panels: int, size: tuple[float, float]
) -> style.Picture:
    """A column of panels for each step. Only the first keeps its legends and vertical labels."""
    inches = size[0] * len(shown), size[1] * panels
    figure, grid = style.new_figure(panels, len(shown), inches, squeeze=False)
    for step, column in zip(shown, grid.T, strict=True):
        draw(step, *column)
    for axes in grid[:, 1:].flat:
        axes.set_ylabel("")
        axes.tick_params(labelleft=False)
        if legend := axes.get_legend():
            legend.remove()
    return figure


def quoted(value: float, text: str) -> None:
    """Insist that a value rounds to the figure that the prose gives, such as "0.87" or "1,024"."""
    figure = Decimal(text.replace("−", "-").replace(",", ""))
    if Decimal(float(value)).quantize(figure) != figure:
        raise AssertionError(f"the text says {text}, but the value is {value}")
