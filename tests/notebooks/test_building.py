import base64
import copy
import io

import jupytext
import nbformat
import pytest
from PIL import Image

from book import building

SOURCE = '''# %% [markdown]
r"""
The angle $\\theta$.
"""

# %%
import ipywidgets
from IPython.display import display
from refimpl.plots import style

print(6 * 7)
display(ipywidgets.IntSlider())
style.new_figure(size=(1, 1))[0]

# %%
pass

# %%
pass
'''


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    source = tmp_path_factory.mktemp("course") / "01_small.py"
    source.write_text(SOURCE)
    return building.execute(source)


@pytest.fixture
def fresh(executed):
    return copy.deepcopy(executed)


@pytest.fixture
def stored(executed, tmp_path):
    building.store(executed, tmp_path / "01_small.ipynb")
    return tmp_path / "01_small.ipynb"


def test_text_and_a_small_picture_are_kept_and_widgets_are_not(fresh):
    text, picture = fresh.cells[1].outputs
    assert fresh.cells[0].source == r"The angle $\theta$."
    assert text.text == "42\n"
    image = Image.open(io.BytesIO(base64.b64decode(picture.data["image/png"])))
    assert (image.mode, image.size) == ("P", (110, 110))
    assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert fresh.metadata == building.METADATA
    assert not any("execution" in cell.metadata for cell in fresh.cells)
    assert len({cell.id for cell in fresh.cells}) == 4


def test_the_notebook_gives_back_its_source(stored):
    """Otherwise JupyterLab refuses to open a notebook that is newer than its source."""
    text = jupytext.writes(jupytext.read(stored), "py:percent")
    assert text.endswith(SOURCE)


def test_other_pixels_are_not_stale(fresh, stored):
    fresh.cells[1].outputs[1].data["image/png"] = "drawn with another font"
    assert building.staleness(fresh, stored) == []


def test_other_text_is_stale(fresh, stored):
    fresh.cells[1].outputs[0].text = "43\n"
    assert {"-42", "+43"} <= set(building.staleness(fresh, stored))


def test_other_prose_is_stale(fresh, stored):
    fresh.cells[0].source = "Reworded."
    assert "+Reworded." in building.staleness(fresh, stored)


def test_a_lost_picture_is_stale(fresh, stored):
    fresh.cells[1].outputs.pop()
    assert "-[image/png]" in building.staleness(fresh, stored)


def test_a_missing_notebook_is_stale(fresh, tmp_path):
    assert "is missing" in building.staleness(fresh, tmp_path / "02_absent.ipynb")[0]


@pytest.mark.parametrize(
    ("stream", "text", "fault"),
    [
        ("stderr", "RuntimeWarning", "a warning"),
        ("stdout", "{root}/clip.mp4", "a path"),
        ("stdout", "<generator object at 0x7f>", "an address"),
        pytest.param("stdout", "x" * building.LARGEST, "at most 600,000", id="large"),
    ],
)
def test_unfit_outputs_are_refused(fresh, tmp_path, stream, text, fault):
    assert building.faults(fresh, tmp_path) == []
    output = nbformat.v4.new_output("stream", name=stream, text=text.format(root=tmp_path))
    fresh.cells[2].outputs.append(output)
    [found] = building.faults(fresh, tmp_path)
    assert fault in found


def test_either_half_of_a_pair_makes_a_chapter(tmp_path):
    for name in ("02_b.ipynb", "01_a.py", "01_a.ipynb", "build.py", "Untitled.ipynb"):
        (tmp_path / name).touch()
    assert building.chapters(tmp_path) == [tmp_path / "01_a.py", tmp_path / "02_b.py"]
