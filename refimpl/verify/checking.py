"""Check a candidate against the reference.

print(check("mine.py"))                            # the functions of a file
print(check(["node", "mine.js"]))                  # a program that speaks JSON lines
print(check({"hmm_log_likelihood": my_forward}))   # functions, called in this process
"""

import math
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from refimpl.files.atomic import StrPath
from refimpl.verify import wire
from refimpl.verify.candidates import Candidate, Crashed, Hung, InProcess, Program, python_file
from refimpl.verify.definition import Operation
from refimpl.verify.diagnosis import earliest, likely_mistake, shorten
from refimpl.verify.host import Functions
from refimpl.verify.operations import OPERATIONS
from refimpl.verify.trials import Trial, attempt
from refimpl.verify.verdicts import PASSED, Report, Verdict

Subject = StrPath | Sequence[str] | Functions

TIMEOUT = 20.0  # seconds for one case
MOST_CRASHES = 3  # in one operation
UNWRITTEN = "it raised NotImplementedError"  # as the starter's functions do
SURELY_MEANT, PERHAPS_MEANT = 0.85, 0.5  # how alike two names are, from 0 to 1


def check(
    subject: Subject,
    single: bool = False,
    timeout: float = TIMEOUT,
    operations: Mapping[str, Operation] = OPERATIONS,
) -> Report:
    """Try each operation that the subject has. With `single`, single precision is enough."""
    if not 0 < timeout < math.inf:
        raise ValueError(f"the timeout is {timeout}, but must be a positive number of seconds")
    candidate: Candidate
    is_command = False
    if isinstance(subject, Mapping):
        candidate, label = InProcess(subject), "the functions"
    elif isinstance(subject, str | os.PathLike):
        candidate, label = python_file(Path(subject), timeout), str(subject)
    else:
        candidate, label, is_command = Program(subject, timeout), shlex.join(subject), True
    with closing(candidate):
        names = _names(candidate, label)
        verdicts = [
            _judge(candidate, operations[name], single) for name in operations if name in names
        ]
    verdicts = [verdict for verdict in verdicts if not _is_unwritten(verdict)]
    notes = list(_suggestions(names, SURELY_MEANT if verdicts else PERHAPS_MEANT))
    for operation, trials, *_ in verdicts:
        if _is_hopeless(trials):
            why = "a hang; if it is only slow, raise --timeout"
            why = why if trials[-1].hung else f"{MOST_CRASHES} crashes"
            notes.append(f"{operation.name}: its other cases were left out after {why}")
    if candidate.first_noise:
        notes.append(f"printed output was ignored; it began {candidate.first_noise!r:.200}")
    if not verdicts:
        notes.append(f"{label}: no operation is written; `refimpl verify --list` names them all")
    return Report(verdicts, notes, is_command)


def assert_verified(subject: Subject, **options: Any) -> None:
    """For pytest: fail with the report, unless something was checked and all of it passed."""
    __tracebackhide__ = True
    report = check(subject, **options)
    if report.status != PASSED:
        raise AssertionError("\n".join(["", str(report), *report.notes]))


def _names(candidate: Candidate, label: str) -> list[str]:
    try:
        reply = candidate.ask({"operation": wire.LIST})
    except (Crashed, Hung) as error:
        raise ValueError(f"{label}: when asked to list its operations, it {error}") from None
    if reply.get("error"):
        raise ValueError(f"{label}: could not be loaded: {reply['error']}")
    if not isinstance(names := reply.get("result"), list):
        raise ValueError(
            f'{label}: the result of "list" must be a list of names, not {names!r:.60}'
        )
    return [str(name) for name in names]


def _judge(candidate: Candidate, operation: Operation, single: bool) -> Verdict:
    """The smallest cases go first, so that a hang on a long one hides little."""
    trials = []
    for case in sorted(operation.cases(), key=lambda case: case.size):
        if case.suits(single):
            known = case._replace(expected=operation.expected(case))
            trials.append(attempt(candidate, operation, known, single))
            if _is_hopeless(trials):
                break
    if not (failures := earliest(operation, trials)):
        return Verdict(operation, trials)
    smallest = shorten(candidate, operation, failures[0], single)
    return Verdict(operation, trials, smallest, likely_mistake(operation, trials, single))


def _is_hopeless(trials: Sequence[Trial]) -> bool:
    """Each hang costs the timeout, and each crash a fresh start."""
    return trials[-1].hung or sum(trial.crashed for trial in trials) == MOST_CRASHES


def _is_unwritten(verdict: Verdict) -> bool:
    return all(trial.fault.startswith(UNWRITTEN) for trial in verdict.trials)


def _suggestions(names: Sequence[str], likeness: float) -> Iterator[str]:
    absent = [name for name in OPERATIONS if name not in names]
    for name in names:
        if name not in OPERATIONS and not name.startswith("_"):
            for meant in get_close_matches(name.lower(), absent, 1, likeness):
                yield f"{name} is not an operation; did you mean {OPERATIONS[meant].signature}?"
