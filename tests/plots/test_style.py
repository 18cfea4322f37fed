import subprocess
import sys

import imageio.v3 as imageio

from refimpl.plots import style


def test_axes_take_the_palette_and_a_figure_shows_in_a_notebook():
    figure, (left, right) = style.new_figure(1, 2, size=(4, 2), sharey=True)
    assert [line.get_color() for line in right.plot([[0, 1], [1, 0]])] == [style.BLUE, style.ORANGE]
    assert left.get_ylim() == right.get_ylim()
    assert imageio.imread(figure._repr_png_()).shape[:2] == (220, 440)


def test_colours_are_distinct_until_they_run_out():
    assert len({style.colour(kind) for kind in range(8)}) == 8
    assert style.colour(9) == style.colour(1)


def test_no_global_state_is_touched():
    script = (
        "import sys, matplotlib; before = dict(dict.items(matplotlib.rcParams))\n"
        "from refimpl.plots import style; style.new_figure()[0]._repr_png_()\n"
        "assert 'matplotlib.pyplot' not in sys.modules\n"
        "assert before == dict(dict.items(matplotlib.rcParams))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
