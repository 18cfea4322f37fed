"""What a verification found, and how that is printed."""

import json
import re
import textwrap
from typing import Any, NamedTuple

from refimpl.verify import wire
from refimpl.verify.definition import Operation
from refimpl.verify.trials import Trial, request
from refimpl.wording import count

PASSED, MISMATCH, NOTHING_CHECKED = 0, 1, 2  # exit statuses
MOST_PASTED = 150  # numbers
MOST_LISTED = 3  # further failed cases
WIDTH = 100
CUT = re.compile(r", cut to (\d+) of \d+ rows")  # how `diagnosis.shorten` names a case


class Verdict(NamedTuple):
    """On one operation."""

    operation: Operation
    trials: list[Trial]
    smallest: Trial | None = None  # of the failures at the earliest stage, the smallest
    mistake: str | None = None

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.fault]

    def lines(self, as_json: bool) -> list[str]:
        name, cases = self.operation.name, count(len(self.trials), "case")
        if self.smallest is None:
            return [f"pass  {name}: {cases}"]
        lines = [f"FAIL  {name}: {len(self.failures)} of {cases}"]
        lines += _entry("Case", self.smallest.case.name)
        lines += _entry("Fault", self.smallest.fault)
        if self.smallest.stage and self.operation.equivalence:
            lines += _entry("Rule", self.operation.equivalence.rule)
        if self.mistake:
            lines += _entry("Likely mistake", self.mistake)
        shown = CUT.sub("", self.smallest.case.name)
        others = [trial for trial in self.failures if trial.case.name != shown]
        others.sort(key=lambda trial: (not (trial.hung or trial.crashed), bool(trial.stage)))
        for place, trial in enumerate(others[:MOST_LISTED]):
            lines += _entry("" if place else "Also failed", f"{trial.case.name}: {trial.fault}")
        if len(others) > MOST_LISTED:
            lines += _entry("", f"and {len(others) - MOST_LISTED} more")
        return [*lines, "", *_pasted(self.operation, self.smallest, as_json), ""]


class Report(NamedTuple):
    """On a candidate. Print it, and its notes."""

    verdicts: list[Verdict]
    notes: list[str]
    as_json: bool = False  # whether failing inputs are shown as requests, or else as Python

    @property
    def status(self) -> int:
        if not self.verdicts:
            return NOTHING_CHECKED
        return MISMATCH if any(verdict.failures for verdict in self.verdicts) else PASSED

    def __str__(self) -> str:
        lines = [line for verdict in self.verdicts for line in verdict.lines(self.as_json)]
        n_failed = sum(bool(verdict.failures) for verdict in self.verdicts)
        checked = f"{count(len(self.verdicts), 'operation').capitalize()} checked"
        outcome = f": {len(self.verdicts) - n_failed} passed, {n_failed} failed"
        return "\n".join([*lines, f"{checked}{outcome if self.verdicts else ''}."])


def _entry(label: str, text: str) -> list[str]:
    head = f"      {label:16}"
    return textwrap.wrap(text, WIDTH, initial_indent=head, subsequent_indent=" " * (len(head) + 2))


def _pasted(operation: Operation, trial: Trial, as_json: bool) -> list[str]:
    """The failing input, flush left so that it runs as it stands."""
    case = trial.case
    if case.size <= MOST_PASTED and as_json:
        return ["# The smallest failing request", json.dumps({"id": 1, **request(operation, case)})]
    if as_json:
        return [f"# Too long to print: `refimpl vectors` writes it to {operation.name}.json"]
    if case.size <= MOST_PASTED:
        named = operation.named(case.arguments)
        setting = ["import numpy as np", *(f"{k} = {_python(v)}" for k, v in named.items())]
    else:
        whole, *cut = CUT.split(case.name)
        last = list(operation.takes)[-1]
        setting = [
            "from refimpl.verify.operations import arguments_of",
            f"[{', '.join(operation.takes)}] = arguments_of({operation.name!r}, {whole!r})",
            *(f"{last} = {last}[:{rows}]" for rows in cut[:1]),
        ]
    return ["# The smallest failing input", *setting, operation.signature]


def _python(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_python, value))}]"
    text = re.sub(r"'(-?)inf'", r"\1np.inf", repr(wire.encode(value)))
    return f"np.array({text})" if text.startswith("[") else text
