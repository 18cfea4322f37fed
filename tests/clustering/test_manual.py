import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/sequences.md"


def test_the_manuals_examples_run_in_order(tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    code = "\n".join(block for block in blocks if "pandas" not in block)  # not a dependency
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code.replace("draw(seed=0).sequences", "[x[:40] for x in draw(seed=0).sequences]"), names)
    assert names["result"].n_clusters == names["fitted"].n_classes == 4
    assert names["updated"].n_classes > 4
    assert (tmp_path / "figure-4.png").exists()
