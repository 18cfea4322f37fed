import json

from refimpl.cli import main
from refimpl.commands import reproduction


def test_all_writes_one_page_and_a_folder_for_each(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(reproduction, "EXPERIMENTS", {"early": "early_decisions"})
    assert main(["reproduce", "all", "--quick", "-o", str(tmp_path)]) == 0
    assert "early: 2 of 2 claims reproduced" in capsys.readouterr().out
    page = (tmp_path / "results.md").read_text(encoding="utf-8")
    assert "](experiments/early/decisions.png)" in page
    assert "a quick run" in page
    names = sorted(path.name for path in (tmp_path / "experiments/early").iterdir())
    assert names == ["decisions.png", "results.json", "results.md"]
    data = json.loads((tmp_path / "experiments/early/results.json").read_text(encoding="utf-8"))
    shares = data["numbers"]["shares by frame"]
    by_ml, by_test = (sum(shares[rule]["wrong"]) for rule in ("ML", "Likelihood ratio test"))
    assert by_test < by_ml / 2


def test_mistakes_get_one_line_before_any_work(tmp_path, capsys):
    assert main(["reproduce", "nothing", "-o", str(tmp_path / "out")]) == 2
    assert "no experiment 'nothing'; choose from sequences, " in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    (tmp_path / "file").write_text("mine")
    assert main(["reproduce", "sequences", "-o", str(tmp_path / "file")]) == 2
    assert "cannot be written" in capsys.readouterr().err
    assert (tmp_path / "file").read_text() == "mine"


def test_a_seed_changes_one_run_only(tmp_path, capsys):
    for options, first in (["--seed", "7"], 7), ([], 2000):
        assert main(["reproduce", "early-decisions", "--quick", *options, "-o", str(tmp_path)]) == 0
        assert f"from seeds {first} to {first}" in (tmp_path / "results.md").read_text("utf-8")
    assert main(["reproduce", "sequences", "--seed", "-1", "-o", str(tmp_path)]) == 2
    assert "seed is -1" in capsys.readouterr().err
