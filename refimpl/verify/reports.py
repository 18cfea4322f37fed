"""What a verification found, and how that is printed."""

import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from refimpl.verify import wire
from refimpl.verify.definition import BASIC, EXTREME, LEVELS, LONG, Operation
from refimpl.verify.trials import NOT_TRIED, Trial, request
from refimpl.wording import count

PASSED, MISMATCH, NOTHING_CHECKED = 0, 1, 2  # exit statuses
MOST_PASTED = 150  # numbers
MOST_LISTED = 3  # further failed cases
WIDTH = 100
CUT = re.compile(r", cut to (\d+) of \d+ rows")  # how `diagnosis.shorten` names a case
PRAISE = {  # by the first level that fails
    LONG: "The method is right. It does not yet survive long input",
    EXTREME: "The method is right on all ordinary input. It does not yet survive",
}


@dataclass(frozen=True, repr=False)
class Finding:
    """On one operation. If it was required and is not written, it has no trials."""

    operation: Operation
    trials: list[Trial]
    level: str  # the hardest that must pass
    smallest: Trial | None = None  # of the failures at the easiest level and the earliest stage
    mistake: str | None = None
    clues: Sequence[str] = ()  # what is still right, if the mistake has no name
    callee: str = ""  # the name by which the candidate's author calls it

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.fault]

    @property
    def levels(self) -> dict[str, bool]:
        """Whether each level passes. One that has no cases goes as the one before it."""
        passes, levels = bool(self.trials), {}
        for level in LEVELS:
            if trials := self._at(level):
                passes = not any(trial.fault for trial in trials)
            levels[level] = passes
        return levels

    @property
    def reached(self) -> str | None:
        """The hardest level that passes along with all before it."""
        n_passed = [*self.levels.values(), False].index(False)
        return LEVELS[n_passed - 1] if n_passed else None

    @property
    def passed(self) -> bool:
        return self.reached in LEVELS[LEVELS.index(self.level) :]

    def brief(self) -> list[str]:
        """The outcome, and in a few lines the reason."""
        head = f"{'pass' if self.passed else 'FAIL'}  {self.operation.name}"
        if not self.trials:
            return [f"{head}: required, and not written"]
        levels = (f"{level} {_tally(self._at(level))}" for level in LEVELS if self._at(level))
        lines = [f"{head}: {_tally(self.trials)} cases pass ({', '.join(levels)})"]
        if self.smallest is None:
            return lines
        if self.reached:
            level = self.smallest.case.level
            names = [trial.case.name for trial in self._at(level) if trial.fault]
            lines += _entry("So far", f"{PRAISE[level]}: {'; '.join(_some(names))}.")
        lines += _entry("Case", self.smallest.case.name)
        lines += _entry("Fault", self.smallest.fault)
        if self.mistake:
            lines += _entry("Likely cause" if self.reached else "Likely mistake", self.mistake)
        return lines + _entries("Still right", self.clues)

    def lines(self, as_json: bool) -> list[str]:
        """The brief, the other failures, and an input to paste."""
        lines = self.brief()
        if self.smallest is None:
            return lines
        if self.smallest.stage and self.operation.equivalence and not self.reached:
            lines += _entry("Rule", self.operation.equivalence.rule)
        shown = CUT.sub("", self.smallest.case.name)
        others = [t for t in self.failures if t.case.name != shown and t.fault != NOT_TRIED]
        others.sort(key=lambda trial: not (trial.hung or trial.crashed))
        lines += _entries("Also failed", _some([f"{t.case.name}: {t.fault}" for t in others]))
        return [*lines, "", *self._pasted(self.smallest, as_json), ""]

    def record(self) -> dict[str, Any]:
        """For JSON. What fails only beyond the level that was asked for is no mistake."""
        return {
            "name": self.operation.name,
            "passed": self.passed,
            "levels": self.levels,
            "mistake": None if self.passed else self.mistake,
            "written": bool(self.trials),
            "case": self.smallest and self.smallest.case.name,
            "fault": self.smallest and self.smallest.fault,
            "still_right": list(self.clues),
        }

    def __repr__(self) -> str:
        return "\n".join(self.brief())

    def _at(self, level: str) -> list[Trial]:
        return [trial for trial in self.trials if trial.case.level == level]

    def _pasted(self, trial: Trial, as_json: bool) -> list[str]:
        """The failing input, flush left so that it runs as it stands."""
        operation, case = self.operation, trial.case
        names = ", ".join(operation.takes)
        if case.size <= MOST_PASTED and as_json:
            line = json.dumps({"id": 1, **request(operation, case)})
            return ["# The smallest failing request", line]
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
                f"[{names}] = arguments_of({operation.name!r}, {whole!r})",
                *(f"{last} = {last}[:{rows}]" for rows in cut[:1]),
            ]
        return ["# The smallest failing input", *setting, f"{self.callee}({names})"]


@dataclass(frozen=True, repr=False)
class Report:
    """On a candidate. In a notebook it shows in brief; printed, it shows in full."""

    candidate: str
    findings: list[Finding]
    notes: list[str]
    as_json: bool = False  # whether failing inputs are shown as requests, or else as Python
    error: str | None = None  # why the candidate could not be tried at all

    @property
    def status(self) -> int:
        if self.error or not self.findings:
            return NOTHING_CHECKED
        return PASSED if all(finding.passed for finding in self.findings) else MISMATCH

    @property
    def passed(self) -> bool:
        return self.status == PASSED

    def text(self) -> str:
        """All but the notes. After code, the count is a comment, so that it can be pasted along."""
        lines = [line for finding in self.findings for line in finding.lines(self.as_json)]
        return "\n".join([*lines, f"# {self._total()}" if "" in lines else self._total()])

    def record(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "candidate": self.candidate,
            "passed": self.passed,
            "operations": [finding.record() for finding in self.findings],
            "error": self.error,
            "notes": self.notes,
        }

    def __str__(self) -> str:
        return "\n".join([*self._noted(), self.text()])

    def __repr__(self) -> str:
        lines = [line for finding in self.findings for line in finding.brief()]
        has_more = any(finding.smallest for finding in self.findings)
        more = " Print this report for a failing input." * has_more
        return "\n".join([*self._noted(), *lines, self._total() + more])

    def _noted(self) -> list[str]:
        return [f"note  {note}" for note in filter(None, [self.error, *self.notes])]

    def _total(self) -> str:
        if not self.findings:
            return "No operations were checked."
        n_passed, level = sum(each.passed for each in self.findings), self.findings[0].level
        up_to = {BASIC: " at the basic level", LONG: " at the basic and long levels"}.get(level, "")
        return f"{n_passed} of {count(len(self.findings), 'operation')} passed{up_to}."


def _tally(trials: Sequence[Trial]) -> str:
    return f"{sum(not trial.fault for trial in trials)} of {len(trials)}"


def _some(texts: list[str]) -> list[str]:
    n_more = len(texts) - MOST_LISTED
    return [*texts[:MOST_LISTED], f"and {n_more} more"] if n_more > 1 else texts


def _entries(label: str, texts: Sequence[str]) -> list[str]:
    return [line for n, text in enumerate(texts) for line in _entry("" if n else label, text)]


def _entry(label: str, text: str) -> list[str]:
    head = f"      {label:16}"
    return textwrap.wrap(text, WIDTH, initial_indent=head, subsequent_indent=" " * (len(head) + 2))


def _python(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_python, value))}]"
    text = re.sub(r"'(-?)inf'", r"\1np.inf", repr(wire.encode(value)))
    return f"np.array({text})" if text.startswith("[") else text
