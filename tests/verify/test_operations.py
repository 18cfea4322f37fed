"""The expected values are right, and every known mistake is caught and named."""

from decimal import localcontext

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from refimpl.verify.checking import assert_verified, check
from refimpl.verify.comparison import first_divergence
from refimpl.verify.mistakes.inference import EPSILON
from refimpl.verify.operations import OPERATIONS, arguments_of
from tests.verify import exact, exact_pictures


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - {"optical_flow"}))
def test_expected_values_agree_with_independent_arithmetic(name):
    with localcontext(exact.CONTEXT):
        assert_verified({name: (vars(exact) | vars(exact_pictures))[name]})


@pytest.mark.parametrize("case", OPERATIONS["optical_flow"].cases(), ids=lambda case: case.name)
def test_the_true_flow_carries_one_picture_onto_the_other(case):
    (first, second), flow = case.arguments, case.expected["flow"]
    warped = map_coordinates(second, np.indices(first.shape) + flow.transpose(2, 0, 1)[::-1])
    assert np.abs(warped - first)[8:-8, 8:-8].max() < 0.002 < np.abs(second - first).mean() / 5


def test_the_library_finds_the_true_flow_and_standing_still_does_not():
    assert_verified({"optical_flow": OPERATIONS["optical_flow"].reference})
    (finding,) = check({"optical_flow": lambda first, _: np.zeros((*first.shape, 2))}).findings
    assert len(finding.failures) == 3


@pytest.mark.parametrize(
    ("case", "value"),
    [
        ("Russell and Norvig's umbrella", -3.372502),
        ("Stamp's tree rings", np.log(0.0096296)),
        ("an outlier before a one-way door", -1255.755196),
        ("frames that say nothing", 0),
        ("an impossible move", -np.inf),
    ],
)
def test_known_answers(case, value):
    reference = OPERATIONS["hmm_log_likelihood"].reference
    assert reference(*arguments_of("hmm_log_likelihood", case)) == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - {"optical_flow"}))
def test_each_known_mistake_fails_some_case(name):
    operation = OPERATIONS[name]

    def fails(form, case):
        got = operation.mistaken(form, case)
        return got and first_divergence(operation, case, got, case.expected, single=False)

    def shows(forms):
        return any(fails(form, case) for case in operation.solved_cases for form in forms)

    with np.errstate(all="ignore"):
        assert [text for text, forms in operation.forms.items() if not shows(forms)] == []


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_known_mistake_gets_its_own_name(name):
    """Of a long list, a few. `test_homework` has others, written as a student would write them."""
    operation = OPERATIONS[name]
    texts = list(operation.forms)
    for text in texts[:: 1 if len(texts) < 8 else 30]:
        if EPSILON not in text:
            (finding,) = check({name: operation.forms[text][0]}).findings
            assert text in finding.mistake


def test_case_names_are_distinct_and_every_case_suits_double_precision():
    for operation in OPERATIONS.values():
        cases = operation.cases()
        assert len({case.name for case in cases}) == len(cases) >= 3
        assert all(case.tolerance(single=False) < 1e-4 for case in cases)
        assert any(case.suits(single=True) for case in cases)


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - {"optical_flow"}))
def test_single_precision_mode_forgives_rounded_arguments(name):
    def rounded(value):
        if isinstance(value, list):
            return [rounded(each) for each in value]
        return value.astype(np.float32).astype(value.dtype) if np.ndim(value) else value

    reference = OPERATIONS[name].reference
    assert_verified({name: lambda *arguments: reference(*map(rounded, arguments))}, single=True)
