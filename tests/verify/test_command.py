"""`refimpl verify` on files and programs as users write them, faults and all."""

import json
import sys
from textwrap import dedent

import pytest

from refimpl.cli import main
from refimpl.verify.checking import assert_verified
from refimpl.verify.operations import OPERATIONS

COST = "def rotation_cost(z):\n    return ((z**2).sum(axis=1) / (z**2).max(axis=1)).sum()\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(source, *options):
        path = tmp_path / "my code.py"
        path.write_text(dedent(source), encoding="utf-8-sig")
        status = main(["verify", str(path), *options])
        return status, " ".join(" ".join(capsys.readouterr()).split())

    return run


def test_a_neighbour_can_be_imported_and_noise_is_only_noted(run, tmp_path):
    (tmp_path / "beside.py").write_text(COST)
    status, text = run("""
        import os, sys
        import beside
        def rotation_cost(z):
            print('{"id": 2, "result": 0}', end="")
            os.write(1, b"\\xff" * 100_000)
            assert sys.stdin.read() == ""
            return beside.rotation_cost(z)
        def hmm_loglikelihood(start, transition, log_emissions): ...
        if __name__ == "__main__":
            sys.exit(1)
    """)
    assert status == 0
    assert "pass rotation_cost: 4 of 4 cases pass (basic 4 of 4) 1 of 1 operation passed." in text
    assert "printed output was ignored" in text
    assert "did you mean hmm_log_likelihood(start, transition, log_emissions)?" in text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["beside.py", "my code.py"]


def test_each_kind_of_fault_gets_its_line_and_the_other_checks_still_run(run):
    source = """
        import os, sys
        def gmm_e_step(*given): return 1.0
        def gmm_m_step(r, x): return {"weights": [1]}
        def gmm_bic(*given): return 1 / 0
        def hmm_log_likelihood(*given): pass
        def hmm_filter(*given): sys.exit(0)
        def hmm_best_path(*given): os._exit(7)
        def sequence_affinity(*given): return "high"
        def normalised_affinity(s): return [s]
        def change_history_step(p, mask, up, down):
            p += 255 / up * mask - 255 / down * ~mask
            return p.clip(0, 255)
    """
    status, text = run(dedent(source) + COST)
    assert status == 1
    for words in [
        "did not return the 2 outputs log_likelihood, responsibilities",
        "returned no output named means",
        "raised ZeroDivisionError: division by zero (my code.py, line 5)",
        "returned None or null in log_likelihood",
        "raised SystemExit: 0",
        "ended with exit status 7 before replying",
        "hmm_best_path: its other cases were left out after 3 crashes",
        "returned 'high' as affinity",
        "normalised has shape (1, 1, 1), not (1, 1)",
        "changed its argument history",
        "pass rotation_cost",
        "1 of 10 operations passed.",
    ]:
        assert words in text


def test_a_hang_costs_only_its_operation(run):
    source = f"import time\ndef gmm_bic(*given): time.sleep(1000)\n{COST}"
    status, text = run(source, "--timeout", "2")
    assert status == 1
    assert "FAIL gmm_bic: 0 of " in text
    assert "gave no reply in 2 s" in text
    assert "pass rotation_cost" in text


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def log_likelihood(s, a, e): ...", "did you mean hmm_log_likelihood("),
        ("def broken(:", "could not be loaded: SyntaxError"),
        ("import absent_module", "No module named 'absent_module' (my code.py, line 1)"),
        ("raise SystemExit", "could not be loaded: SystemExit"),
    ],
)
def test_nothing_checked_is_status_2(run, source, words):
    status, text = run(source)
    assert status == 2
    assert words in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "give one of"),
        ("--", "give one of"),
        ("a.py -- node a.js", "give one of"),
        ("absent.py", "absent.py: No such file"),
        ("-- ./absent", "./absent: No such file"),
        ("a.py --require hmm_alfa", "did you mean hmm_alpha?"),
        ("a.py --require ,", "is empty"),
        ("a.py --level hard", "invalid choice"),
        ("absent.py other.py", "absent.py: No such file"),
        ("a.py --timeout 0", "positive number of seconds"),
    ],
)
def test_a_mistaken_command_gets_one_line(arguments, words, capsys):
    assert main(["verify", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_a_program_amid_noise_fails_with_a_request_to_paste(capsys):
    program = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    result = ["rotation_cost"] if request["operation"] == "list" else "nan"
    print("[1, 2]\\n{}\\nthinking...", json.dumps({"id": request["id"], "result": result}))
"""
    assert main(["verify", "--single", "--", sys.executable, "-u", "-c", program]) == 1
    text = capsys.readouterr().out
    assert "cost is nan, not 2.36111" in text
    request = json.loads(text.split("# The smallest failing request\n")[1].splitlines()[0])
    assert request["arguments"] == {"rotated": [[2, 1], [1, 3]]}


def test_a_program_that_dies_at_once_has_its_last_words_quoted(capsys):
    assert main(["verify", "--", sys.executable, "-c", "exit('no licence')"]) == 2
    assert "exit status 1 before replying; the last line it printed was 'no licence'" in (
        capsys.readouterr().err
    )


def test_the_starter_checks_nothing_until_written_and_is_never_overwritten(tmp_path, capsys):
    path = tmp_path / "mine.py"
    assert main(["verify", "--starter", str(path)]) == 0
    text = path.read_text(encoding="utf-8")
    assert all(f"def {operation.signature}:" in text for operation in OPERATIONS.values())
    path.write_text(text + COST, encoding="utf-8")
    assert main(["verify", "--starter", str(path)]) == 2
    assert main(["verify", str(path)]) == 0
    assert "1 of 1 operation passed" in capsys.readouterr().out


def test_the_list_names_every_operation(capsys):
    assert main(["verify", "--list"]) == 0
    assert [line.split("(")[0] for line in capsys.readouterr().out.splitlines()] == [*OPERATIONS]


def test_the_pytest_helper_fails_on_a_mismatch_and_on_nothing():
    with pytest.raises(AssertionError, match="FAIL  rotation_cost"):
        assert_verified({"rotation_cost": len})
    with pytest.raises(AssertionError, match="did you mean rotation_cost"):
        assert_verified({"rotationcost": len})
