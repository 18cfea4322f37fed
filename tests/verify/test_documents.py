"""The worked examples do what the manual says, and the generated page is current."""

import shutil
from pathlib import Path

import hmmlearn
import pytest

from refimpl.verify import pages
from refimpl.verify.checking import check

DOCS = Path(__file__).parents[2] / "docs"
PATIENCE = 120  # seconds; other tests share the machine


def outcomes(subject):
    findings = check(subject, timeout=PATIENCE).findings
    return {
        v.operation.name: (v.smallest.stage, v.mistake) if v.failures else "pass" for v in findings
    }


def test_the_reference_page_is_current():
    stored = (DOCS / "operations.md").read_text(encoding="utf-8")
    assert stored == pages.reference_page(), "python -m refimpl.verify.pages > docs/operations.md"


def test_hmmlearn_passes_but_for_the_variances_of_gmmhmm():
    found = outcomes(DOCS / "examples/check_hmmlearn.py")
    mixture = found.pop("baum_welch_mixture_step")
    assert list(found.values()) == ["pass"] * 5
    if hmmlearn.__version__ == "0.3.3" or mixture != "pass":
        assert mixture[0] == "variances"
        assert "about the old means" in mixture[1]


def test_scikit_learn_passes_without_a_note():
    report = check(DOCS / "examples/check_sklearn.py", timeout=PATIENCE)
    assert [finding.failures for finding in report.findings] == [[]] * 3
    assert not report.notes


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_javascript_passes_through_the_protocol():
    assert outcomes(["node", str(DOCS / "examples/forward.js")]) == {"hmm_log_likelihood": "pass"}
