"""Check a candidate against the reference.

check("mine.py")                                    # the functions of a file or a notebook
check(["node", "mine.js"])                          # a program that speaks JSON lines
check(hmm_log_likelihood)                           # a function, called in this process
check(my_forward, require="hmm_log_likelihood")     # one that has another name
check({"hmm_alpha": forward, "hmm_beta": backward}, level="long")
"""

import math
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from refimpl.files.atomic import StrPath
from refimpl.verify import wire
from refimpl.verify.candidates import Candidate, Crashed, Hung, InProcess, Program, python_file
from refimpl.verify.clues import clues
from refimpl.verify.definition import EXTREME, LEVELS, Function, Operation
from refimpl.verify.diagnosis import earliest, likely_mistake, shorten
from refimpl.verify.loading import Functions
from refimpl.verify.operations import OPERATIONS
from refimpl.verify.reports import PASSED, Finding, Report
from refimpl.verify.trials import NOT_TRIED, Trial, attempt

Subject = StrPath | Sequence[str] | Functions | Function

TIMEOUT = 20.0  # seconds for one case
MOST_CRASHES = 3  # in one operation
UNWRITTEN = "it raised NotImplementedError"  # as the starter's functions do
SURELY_MEANT, PERHAPS_MEANT = 0.85, 0.5  # how alike two names are, from 0 to 1
MOST_SUGGESTED = 3  # operations for one name
TOPICS = {"forward", "backward", "viterbi", "baum", "welch", "pca", "stauffer", "lloyd"}


def check(
    subject: Subject,
    single: bool = False,
    timeout: float = TIMEOUT,
    operations: Mapping[str, Operation] = OPERATIONS,
    *,
    require: str | Sequence[str] = (),
    level: str = EXTREME,
    among_others: bool = False,
) -> Report:
    """Try each operation that the subject has.

    subject        a .py or .ipynb file, a command as a list of words, a function, or a dict of them
    single         whether single precision is enough
    timeout        seconds for one case; it does not bind functions in this process
    operations     the operations and their cases, by name
    require        the operations that were set: only these are tried, and each must be there
    level          the hardest cases that must pass: "basic", "long" or "extreme"
    among_others   whether the file's folder holds other people's files
    """
    required = checked_options(timeout, operations, require, level)
    candidate, label = _open(subject, required, timeout, among_others)
    with closing(candidate):
        names, notes = _names(candidate, label)
        findings = [
            _judge(candidate, operations[name], single, level)
            if name in names
            else Finding(operations[name], [], level)
            for name in required or operations
        ]
    written = [finding for finding in findings if finding.trials]
    absent = [finding.operation for finding in findings if not finding.trials]
    is_sure = len(written) >= max(1, len(required))
    notes += _suggestions(names, absent, is_sure)
    notes += (_why_cut_short(finding) for finding in written if _is_hopeless(finding.trials))
    if candidate.first_noise:
        notes.append(f"printed output was ignored; it began {candidate.first_noise!r:.200}")
    if not (written or required) and callable(subject):
        notes.append(f'say which operation it is, as in check({label}, require="hmm_alpha")')
    if not (written or required):
        notes.append(f"{label}: no operation is written; `refimpl verify --list` names them all")
    is_command = isinstance(subject, Sequence) and not isinstance(subject, str)
    return Report(label, findings if required else written, notes, is_command)


def assert_verified(subject: Subject, **options: Any) -> None:
    """For pytest: fail with the report, unless something was checked and all of it passed.

    The subject and the options are those of `check`.
    """
    __tracebackhide__ = True
    report = check(subject, **options)
    if report.status != PASSED:
        raise AssertionError(f"\n{report}")


def checked_options(
    timeout: float, operations: Mapping[str, Operation], require: str | Sequence[str], level: str
) -> list[str]:
    """Refuse options of `check` that make no sense. Return the required names, each once."""
    if not 0 < timeout < math.inf:
        raise ValueError(f"the timeout is {timeout}, but must be a positive number of seconds")
    if level not in LEVELS:
        raise ValueError(f"the level is {level!r}, but must be one of {', '.join(LEVELS)}")
    names = re.findall(r"[^,\s]+", require if isinstance(require, str) else ",".join(require))
    if require != () and not names:
        raise ValueError("the list of required operations is empty")
    for name in names:
        if name not in operations:
            meant = get_close_matches(name.lower(), list(operations), 1, PERHAPS_MEANT)
            advice = f"did you mean {meant[0]}?" if meant else "see `refimpl verify --list`"
            raise ValueError(f"{name} is required, but is not an operation with cases; {advice}")
    return list(dict.fromkeys(names))


def _open(
    subject: Subject, required: list[str], timeout: float, among_others: bool
) -> tuple[Candidate, str]:
    """The candidate, and what to call it."""
    if isinstance(subject, Mapping):
        return InProcess(subject), "the functions"
    if isinstance(subject, str | os.PathLike):
        return python_file(Path(subject), timeout, among_others), str(subject)
    if callable(subject):
        name = getattr(subject, "__name__", "function")
        is_renamed = len(required) == 1 and name not in OPERATIONS
        return InProcess({required[0] if is_renamed else name: subject}), name
    return Program(subject, timeout), shlex.join(subject)


def _names(candidate: Candidate, label: str) -> tuple[list[str], list[str]]:
    """What the candidate has, and its notes on how loading went."""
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
    notes = reply["notes"] if isinstance(reply.get("notes"), list) else []
    return [str(name) for name in names], [f"{note!s:.300}" for note in notes]


def _judge(candidate: Candidate, operation: Operation, single: bool, level: str) -> Finding:
    """The easiest and smallest cases go first, so that a hang on a long one hides little."""
    trials: list[Trial] = []
    for case in operation.solved_cases:
        if case.suits(single):
            is_over = _is_hopeless(trials)
            trials += [
                Trial(case, NOT_TRIED) if is_over else attempt(candidate, operation, case, single)
            ]
    if all(trial.fault.startswith(UNWRITTEN) for trial in trials):
        return Finding(operation, [], level)
    if not (failures := earliest(operation, trials)):
        return Finding(operation, trials, level)
    smallest = shorten(candidate, operation, failures[0], single)
    mistake = likely_mistake(operation, trials, single)
    hints = [] if mistake else clues(operation, trials, single)
    return Finding(
        operation, trials, level, smallest, mistake, hints, candidate.name_of(operation.name)
    )


def _is_hopeless(trials: Sequence[Trial]) -> bool:
    """Each hang costs the timeout, and each crash a fresh start."""
    return any(t.hung for t in trials) or sum(t.crashed for t in trials) == MOST_CRASHES


def _why_cut_short(finding: Finding) -> str:
    why = f"{MOST_CRASHES} crashes"
    if any(trial.hung for trial in finding.trials):
        why = "a hang; if it is only slow, raise --timeout"
    return f"{finding.operation.name}: its other cases were left out after {why}"


def _suggestions(names: Sequence[str], absent: Sequence[Operation], is_sure: bool) -> Iterator[str]:
    """By spelling; or, if something is missing, by a name such as `viterbi` in a summary."""
    by_name = {operation.name: operation for operation in absent}
    for name in names:
        if name not in OPERATIONS and not name.startswith("_"):
            likeness = SURELY_MEANT if is_sure else PERHAPS_MEANT
            meant = [by_name[n] for n in get_close_matches(name.lower(), by_name, 1, likeness)]
            if not is_sure and (words := _words(name) & TOPICS):
                meant = [each for each in absent if words <= _words(each.summary)] or meant
            if meant:
                signatures = " or ".join(each.signature for each in meant[:MOST_SUGGESTED])
                yield f"{name} is not an operation; did you mean {signatures}?"


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z]+", text.lower()))
