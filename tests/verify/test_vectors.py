import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from refimpl.cli import main
from refimpl.verify import vectors, wire
from refimpl.verify.candidates import parse_reply
from refimpl.verify.checking import assert_verified, check
from refimpl.verify.operations import OPERATIONS

VERSION_1 = Path(__file__).parent / "version_1"  # never rewritten: every release must read it
NAME = "hmm_log_likelihood"


def test_version_1_opens_with_the_same_results():
    stored = vectors.read_folder(VERSION_1)
    results = [case.expected["log_likelihood"] for case in stored[NAME].cases()]
    assert results == pytest.approx([-3.372502, -1255.755196, -np.inf], abs=1e-6)
    references = {name: OPERATIONS[name].reference for name in stored}
    assert [len(v.trials) for v in check(references, operations=stored).findings] == [1, 1, 3]
    assert [case.level for case in stored[NAME].cases()] == ["basic", "extreme", "extreme"]
    assert_verified(references, operations=stored)


def test_saved_results_are_the_ones_compared(tmp_path, capsys):
    text = (VERSION_1 / f"{NAME}.json").read_text(encoding="utf-8")
    (tmp_path / "edited.json").write_text(text.replace("-3.37", "-4.37"), encoding="utf-8-sig")
    (tmp_path / "a.py").write_text(f"from refimpl.verify.operations.inference import {NAME}")
    assert main(["verify", str(tmp_path / "a.py"), "--vectors", str(tmp_path)]) == 1
    assert (
        f"FAIL  {NAME}: 2 of 3 cases pass (basic 0 of 1, extreme 2 of 2)" in capsys.readouterr().out
    )


def test_the_export_is_strict_json_that_reads_back_exactly(tmp_path):
    assert main(["vectors", "-o", str(tmp_path)]) == 0
    for path in tmp_path.iterdir():
        json.loads(path.read_bytes(), parse_constant=pytest.fail)
    stored = vectors.read_folder(tmp_path)
    assert stored.keys() == OPERATIONS.keys()
    for name, operation in OPERATIONS.items():
        for case, read in zip(operation.cases(), stored[name].cases(), strict=True):
            assert read.level == case.level
            np.testing.assert_equal(read.arguments, case.arguments)
            assert wire.encode(read.expected) == wire.encode(operation.expected(case))
            assert read.tolerance(False) == pytest.approx(case.tolerance(False), abs=0)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"cases"', '"rows"', "'cases' is missing"),
        (NAME, "other", "'other' is missing or unknown"),
        ("]\n}", "", "Expecting"),
    ],
)
def test_another_file_is_refused(tmp_path, old, new, words):
    text = (VERSION_1 / f"{NAME}.json").read_text(encoding="utf-8")
    (tmp_path / "x.json").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=f"x.json: is not a version-1 vector file: .*{words}"):
        vectors.read_folder(tmp_path)


@given(arrays(float, array_shapes()))
def test_any_array_survives_the_wire(array):
    line = json.dumps({"id": 1, "result": wire.encode(array)}, allow_nan=False)
    np.testing.assert_equal(wire.decode_answer(parse_reply(line, 1)["result"], ["x"])["x"], array)


@given(st.text(), st.integers(2))
def test_noise_and_stale_replies_are_not_replies(noise, other_id):
    assert parse_reply(noise, 1) is None
    assert parse_reply(json.dumps({"id": other_id, "result": 0}), 1) is None


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.text()


@given(st.recursive(atoms, lambda x: st.lists(x) | st.dictionaries(st.sampled_from("ab"), x)))
def test_any_result_gives_arrays_or_a_message(result):
    for names in ["a"], ["a", "b"]:
        try:
            answer = wire.decode_answer(result, names)
        except ValueError as error:
            assert str(error).startswith(("returned", "did not return"))
        else:
            assert [value.dtype for value in answer.values()] == [float] * len(names)
