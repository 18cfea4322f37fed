import base64
import io

import nbformat
import numpy as np
import pytest
from nbclient.exceptions import CellExecutionError
from PIL import Image

from book import building, claims, pictures
from refimpl.plots import style

SOURCE = '''# %% [markdown]
r"""
The angle $\\theta$.
"""

# %%
from refimpl.course.showing import step_through

print(6 * 7)
assert 6 * 7 == 42
step_through(lambda step, axes: axes.set_title(step), [1, 2], [1], size=(1, 1))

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
    return building.for_storing(executed)


@pytest.fixture
def stored(fresh, tmp_path):
    building.store(fresh, tmp_path / "01_small.ipynb")
    return tmp_path / "01_small.ipynb"


def test_text_and_a_small_picture_are_stored_and_sliders_are_not(executed, fresh):
    assert 'type="range"' in executed.cells[1].outputs[2].data["text/html"]
    text, picture = fresh.cells[1].outputs
    assert fresh.cells[0].source == r"The angle $\theta$."
    assert text.text == "42\n"
    image = Image.open(io.BytesIO(base64.b64decode(picture.data["image/png"])))
    assert (image.mode, image.size) == ("P", (110, 110))
    assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert fresh.metadata == building.METADATA
    assert not any("execution" in cell.metadata for cell in fresh.cells)
    assert len({cell.id for cell in fresh.cells}) == 5


def test_a_claim_is_stored_collapsed_and_does_not_stop_a_reader(fresh):
    code, claim = fresh.cells[1:3]
    assert "assert" not in code.source
    assert claim.source.splitlines()[1:] == ["assert 6 * 7 == 42"]
    assert claim.metadata.jupyter.source_hidden
    assert "raises-exception" in claim.metadata.tags


def test_a_false_claim_stops_the_build(tmp_path):
    source = tmp_path / "01_false.py"
    source.write_text('# %% tags=["claims"]\nfor n in (1, 2):\n    assert n < 2\n')
    with pytest.raises(CellExecutionError, match="AssertionError"):
        building.execute(source)


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("x = 1", ["x = 1"]),
        (
            "x = 1\n\nquoted(\n    x, '1'\n)\nassert x\nx",
            ["x = 1\n\nx", "quoted(\n    x, '1'\n)\nassert x"],
        ),
        ("def f(x):\n    assert x", ["def f(x):\n    assert x"]),
        ("assert 1", ["assert 1"]),
    ],
)
def test_only_top_level_claims_are_moved(source, parts):
    cells = claims.separate(nbformat.v4.new_code_cell(source))
    assert [cell.source.removeprefix(f"{claims.HEADING}\n") for cell in cells] == parts


def test_grey_footage_beside_colours_stays_grey():
    rng = np.random.default_rng(0)
    figure, (left, right) = style.new_figure(1, 2, (4, 2))
    left.imshow(np.linspace(60, 200, 80) + rng.normal(0, 3, (60, 80)), "gray", vmin=0, vmax=255)
    right.imshow(rng.uniform(size=(60, 80, 3)))
    left.set_axis_off()
    _, small = pictures.shrink(figure._repr_png_())
    grey_half = np.asarray(Image.open(io.BytesIO(small)).convert("RGB"))[:, :200]
    assert np.ptp(grey_half, axis=-1).max() <= 2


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
    assert "-[picture]" in building.staleness(fresh, stored)


def test_a_missing_notebook_is_stale(fresh, tmp_path):
    assert "is missing" in building.staleness(fresh, tmp_path / "02_absent.ipynb")[0]


@pytest.mark.parametrize(
    ("stream", "text", "fault"),
    [
        ("stderr", "RuntimeWarning", "a warning"),
        ("stdout", "{root}/clip.mp4", "a path"),
        ("stdout", "<generator object at 0x7f>", "an address"),
        pytest.param("stdout", "x" * building.LARGEST, "at most 1,000,000", id="large"),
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
