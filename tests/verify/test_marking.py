"""A class at once: folders, notebooks, `--require`, and the table in its three forms."""

import csv
import json

import pytest

from refimpl.cli import main
from tests.verify.homework import LOGS, SCALED

SET = "hmm_log_likelihood,hmm_best_path"
COST = "def rotation_cost(z):\n    return ((z**2).sum(axis=1) / (z**2).max(axis=1)).sum()\n"


def notebook(*sources):
    cells = [{"cell_type": "code", "source": s.splitlines(True), "id": None} for s in sources]
    prose = {"cell_type": "markdown", "source": "# Homework 3 (don't run me"}
    return json.dumps({"cells": [prose, *cells], "nbformat": 4})


def hand_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_a_class_is_marked_and_each_accident_costs_only_its_own_row(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hand_in(
        tmp_path / "=in",
        {
            "ann/hw.ipynb": notebook(LOGS),
            "ann/.ipynb_checkpoints/hw-checkpoint.ipynb": "",
            "bob/hw.ipynb": notebook(LOGS.replace("psi[k + 1,", "psi[k,")),
            "cut.ipynb": notebook(LOGS)[:50],
            "half.PY": SCALED,
            "loop.py": "def hmm_best_path(*_):\n while 1: pass\nhmm_log_likelihood = hmm_best_path",
            "random.py": "import absent_module",
            "z.py": f"import random\nrandom.seed(0)\n{LOGS}",
            "scan.pdf": "",
        },
    )
    options = ["--require", SET, "--level", "basic", "--timeout", "5", "-o", "out"]
    assert main(["verify", "=in", *options]) == 1
    out, err = capsys.readouterr()
    assert "2 of 7 submissions passed." in out
    assert "half.PY FAIL long missing" in " ".join(out.split())
    assert "scan.pdf: not marked" in err

    records = json.loads((tmp_path / "out/marks.json").read_bytes())
    assert [record["passed"] for record in records] == [True] + [False] * 5 + [True]
    assert all([each["name"] for each in r["operations"]] == SET.split(",") for r in records)
    assert records[1]["operations"][1]["levels"] == dict.fromkeys(
        ["basic", "long", "extreme"], False
    )
    assert "off by one" in records[1]["operations"][1]["mistake"]
    assert "not a whole notebook" in records[2]["error"]
    assert "gave no reply" in records[4]["operations"][1]["fault"]
    assert "absent_module" in records[5]["error"]

    with (tmp_path / "out/marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert all(row["candidate"].startswith("'=in") for row in rows)
    assert [row["hmm_best_path"] for row in rows[:4]] == ["extreme", "wrong", "", "missing"]
    assert len(list((tmp_path / "out/feedback").rglob("*.txt"))) == 7
    assert "off by one" in (tmp_path / "out/feedback/bob/hw.ipynb.txt").read_text(encoding="utf-8")


def test_a_notebook_runs_despite_magics_and_a_cell_that_fails(tmp_path, capsys):
    cells = [
        "%matplotlib inline\n!pip install nothing\nimport numpy as np\nnp.sum?",
        "%%bash\nexit 1",
        "data = open('on my laptop.csv')",
        "%%time\nif True:\n    %time power = open('beside.txt').read()\n    display(power)",
        "two = (int(power)\n       % 3)\n" + COST.replace("**2", "**two"),
    ]
    hand_in(tmp_path, {"mine.ipynb": notebook(*cells), "beside.txt": "2"})
    assert main(["verify", str(tmp_path / "mine.ipynb")]) == 0
    (note,) = capsys.readouterr().err.splitlines()
    assert "on my laptop.csv' (cell 4, line 1)" in note


@pytest.mark.parametrize("source", [COST, COST + "def hmm_alpha(*_): raise NotImplementedError"])
def test_a_required_operation_that_is_not_written_fails(tmp_path, capsys, source):
    hand_in(tmp_path, {"a.py": source})
    command = ["verify", str(tmp_path / "a.py"), "--json"]
    assert main([*command, "--require", "rotation_cost", "--require", "hmm_alpha"]) == 1
    (record,) = json.loads(capsys.readouterr().out)
    assert [(each["passed"], each["written"]) for each in record["operations"]] == [(1, 1), (0, 0)]


def test_a_folder_without_submissions_is_a_mistake(tmp_path, capsys):
    assert main(["verify", str(tmp_path)]) == 2
    assert "holds no .py or .ipynb files" in capsys.readouterr().err
