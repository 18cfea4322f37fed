import importlib
import re
from pathlib import Path

import pytest

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", TOP / "notebooks/README.md", *sorted(TOP.glob("docs/*.md"))]


def test_the_readme_s_example_prints_what_it_says(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out == code.rsplit("# ", 1)[1]


def test_the_examples_of_mixtures_and_hmms_run():
    text = (TOP / "docs/hmm.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert names["alpha"][-1].sum() == pytest.approx(0.0096296)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_map_of_the_papers_names_real_code_and_tests():
    text = (TOP / "docs/papers.md").read_text(encoding="utf-8")
    names, tests = re.findall(r"`(\w+\.[\w.]+)(?<!\.py)`", text), re.findall(r"`(\S+\.py)`", text)
    assert names
    assert tests
    for module, name in (name.rsplit(".", 1) for name in names):
        assert hasattr(importlib.import_module(f"refimpl.{module}"), name)
    assert [test for test in tests if not (TOP / "tests" / test).exists()] == []
