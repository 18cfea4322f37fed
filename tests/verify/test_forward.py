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


def verdict_on(function, cases=SHORT, **changes):
    operations = {NAME: replace(OPERATION, cases=lambda: cases, **changes)}
    with np.errstate(all="ignore"):
        return check({NAME: function}, operations=operations).verdicts[0]


@pytest.mark.parametrize("name", RIGHT)
def test_right_implementations_pass(name):
    assert verdict_on(RIGHT[name], CASES).failures == []


@pytest.mark.parametrize("name", WRONG)
def test_wrong_implementations_are_caught(name):
    function, words = WRONG[name]
    changes = {} if words else {"mistakes": {}, "shortens": False}
    verdict = verdict_on(
        function, CASES if name in ("truncated", "many states") else SHORT, **changes
    )
    assert verdict.failures
    assert not any("raised" in trial.fault for trial in verdict.failures if trial.case.size > 8)
    assert (words or "") in (verdict.mistake or "")


def test_an_unknown_mistake_is_not_given_a_name():
    assert verdict_on(lambda *chain: in_logs(*chain) + 1).mistake is None


def test_single_precision_passes_once_declared_but_its_mistakes_do_not():
    with np.errstate(all="ignore"):
        assert_verified({NAME: in_single}, single=True)
        (verdict,) = check({NAME: lambda s, a, e: in_single(s, a.T, e)}, single=True).verdicts
    assert "transposed" in verdict.mistake


@pytest.mark.parametrize("longest_right", [2, 150])
def test_the_smallest_failing_input_runs_as_pasted(longest_right):
    def function(s, a, e):
        return in_logs(s, a, e) + (len(e) > longest_right)

    verdict = verdict_on(function, [case for case in CASES if case.name == "300 frames"])
    pasted = "\n".join(verdict.lines(as_json=False)).split("# The smallest failing input")[1]
    calls = []
    exec(pasted, {NAME: lambda *arguments: calls.append(arguments)})
    np.testing.assert_equal(calls, [verdict.smallest.case.arguments])
    assert len(calls[0][-1]) == longest_right + 1
