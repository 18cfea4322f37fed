import json

import numpy as np

from refimpl.experiments import writing
from refimpl.experiments.form import OURS, Claim, Outcome, Plate, Table
from refimpl.plots.style import new_figure


def test_an_outcome_is_written_as_a_page_json_and_pictures(tmp_path):
    outcome = Outcome(
        "Title",
        "Method.",
        [Claim("Fig. 1", "a|b <i>", "λ\nnext", np.True_), Claim("Fig. 2", "c", "d", False)],
        [Table("Caption.", ["x", "y"], [[0.123456, 1200]])],
        [Plate("picture", "Legend.", new_figure()[0])],
        {"raw": np.array([1.5, np.nan])},
    )
    writing.write(outcome, False, tmp_path)
    page = (tmp_path / "results.md").read_text(encoding="utf-8")
    for line in [
        "1 of 2 claims reproduced.",
        r"| Fig. 1 | a\|b \<i> | λ next | reproduced |",
        "| Fig. 2 | c | d | **not reproduced** |",
        "| 0.123 | 1200 |",
        "![picture](picture.png)",
    ]:
        assert line in page.splitlines()
    assert writing.QUICK not in page
    data = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert [claim["reproduced"] for claim in data["claims"]] == [True, False]
    assert data["numbers"] == {"raw": [1.5, None]}
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")


def test_a_goal_of_our_own_is_never_counted_as_a_reproduced_claim():
    rows = [Claim("Fig. 1", "a", "b", False), Claim(OURS, "c", "d", True)]
    page = writing.page(
        Outcome("Title", "Method.", rows, discussion="Because."), False
    ).splitlines()
    assert "0 of 1 claims reproduced; 1 of 1 goals met." in page
    assert "| This project | c | d | met |" in page
    assert "Because." in page
