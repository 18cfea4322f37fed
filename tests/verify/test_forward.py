from dataclasses import replace

import numpy as np
import pytest

from refimpl.verify.checking import assert_verified, check
from refimpl.verify.operations import OPERATIONS
from tests.verify.forward import RIGHT, WRONG, in_logs, in_single

NAME = "hmm_log_likelihood"
OPERATION = OPERATIONS[NAME]
CASES = [case._replace(expected=OPERATION.expected(case)) for case in OPERATION.cases()]
SHORT = [case for case in CASES if case.size < 500]


def finding_on(function, cases=SHORT, **changes):
    operations = {NAME: replace(OPERATION, cases=lambda: cases, **changes)}
    with np.errstate(all="ignore"):
        return check({NAME: function}, operations=operations).findings[0]


@pytest.mark.parametrize("name", RIGHT)
def test_right_implementations_pass(name):
    assert finding_on(RIGHT[name], CASES).failures == []


@pytest.mark.parametrize("name", WRONG)
def test_wrong_implementations_are_caught(name):
    function, words = WRONG[name]
    changes = {} if words else {"mistakes": {}, "shortens": False}
    finding = finding_on(
        function, CASES if name in ("truncated", "many states") else SHORT, **changes
    )
    assert finding.failures
    assert not any("raised" in trial.fault for trial in finding.failures if trial.case.size > 8)
    assert (words or "") in (finding.mistake or "")


def test_an_unknown_mistake_is_not_given_a_name():
    assert finding_on(lambda *chain: in_logs(*chain) + 1).mistake is None


def test_single_precision_passes_once_declared_but_its_mistakes_do_not():
    with np.errstate(all="ignore"):
        assert_verified({NAME: in_single}, single=True)
        (finding,) = check({NAME: lambda s, a, e: in_single(s, a.T, e)}, single=True).findings
    assert "transposed" in finding.mistake


@pytest.mark.parametrize("longest_right", [2, 150])
def test_the_smallest_failing_input_runs_as_pasted(longest_right):
    def function(s, a, e):
        return in_logs(s, a, e) + (len(e) > longest_right)

    finding = finding_on(function, [case for case in CASES if case.name == "300 frames"])
    pasted = "\n".join(finding.lines(as_json=False)).split("# The smallest failing input")[1]
    calls = []
    exec(pasted, {"function": lambda *arguments: calls.append(arguments)})
    np.testing.assert_equal(calls, [finding.smallest.case.arguments])
    assert len(calls[0][-1]) == longest_right + 1
