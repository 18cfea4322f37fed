"""From failed trials to a likely cause, and to the smallest input that shows the fault."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.candidates import Candidate
from refimpl.verify.comparison import aligned, close, first_divergence
from refimpl.verify.definition import Function, Operation
from refimpl.verify.trials import Trial, attempt

MOST_NUMBERS = 2000  # in a case that every known mistake is tried on
# One mistake can be written in many ways, so it need not match to the last digit. It may miss by
# this much, as long as that is at most this share of the error that it is to explain.
LIKENESS, UNEXPLAINED = 1e-6, 0.01
SINGLE = "single precision or rounding; if that is meant, declare it with --single"


def earliest(operation: Operation, trials: Sequence[Trial]) -> list[Trial]:
    """The failures that go wrong at the earliest stage. Later ones may only be consequences."""
    places = {stage: place for place, stage in enumerate(operation.returns)}
    failures = [(places.get(trial.stage or "", 0), trial) for trial in trials if trial.fault]
    first = min((place for place, _ in failures), default=0)
    return [trial for place, trial in failures if place == first]


def likely_mistake(operation: Operation, trials: Sequence[Trial], single: bool) -> str | None:
    """Of the known mistakes that explain most wrong answers, the one most like the candidate."""
    limit = max(MOST_NUMBERS, trials[0].case.size)
    answered = [trial for trial in trials if trial.got and trial.case.size <= limit]
    wrong = [trial for trial in earliest(operation, answered) if trial.stage]

    def alike(text: str, some: Sequence[Trial]) -> Iterator[bool]:
        return (reproduces(operation, operation.mistakes[text], trial, single) for trial in some)

    suspects = [text for text in operation.mistakes if mostly(alike(text, wrong), len(wrong))]
    if len(suspects) > 1:
        return max(suspects, key=lambda text: sum(alike(text, answered)))
    if suspects:
        return suspects[0]
    return SINGLE if not single and only_imprecise(operation, answered) else None


def mostly(outcomes: Iterable[bool], total: int) -> bool:
    """Whether more than half are true. It stops asking as soon as that is settled."""
    tally = {True: 0, False: 0}
    for outcome in outcomes:
        tally[outcome] += 1
        if 2 * tally[True] > total or 2 * tally[False] >= total:
            break
    return 2 * tally[True] > total


def only_imprecise(operation: Operation, trials: Sequence[Trial]) -> bool:
    """Whether some answers are wrong in double precision, but none is in single."""
    wrong = [trial for trial in trials if trial.stage and trial.case.suits(single=True)]
    return bool(wrong) and not any(
        first_divergence(operation, case, got or {}, operation.expected(case), single=True)
        for case, _, got, *_ in wrong
    )


def reproduces(operation: Operation, mistake: Function, trial: Trial, single: bool) -> bool:
    """Whether the mistake gives what the candidate gave, at the wrong stage if there is one."""
    case = trial.case
    with np.errstate(all="ignore"):  # to overflow or divide by zero is often the mistake
        try:
            mistaken = operation.answer(mistake, case.arguments)
        except ValueError:
            return False
        got, right = aligned(operation, case, trial.got or {}, mistaken), operation.expected(case)
        return all(
            resembles(got[stage], mistaken[stage], right[stage], case.tolerance(single))
            for stage in ([trial.stage] if trial.stage else mistaken)
        )


def resembles(got: Array, mistaken: Array, right: Array, tolerance: float) -> bool:
    """NaN and the infinities count as one, since which appears depends on the order of a sum."""
    if not got.shape == mistaken.shape == right.shape:
        return False
    slack = np.fmin(LIKENESS, UNEXPLAINED * np.abs(got - right).max(initial=0))
    broken = ~np.isfinite(got) & ~np.isfinite(mistaken)
    return bool(np.all(close(got, mistaken, max(tolerance, slack)) | broken))


def shorten(candidate: Candidate, operation: Operation, failed: Trial, single: bool) -> Trial:
    """Bisect for the fewest first rows of the last argument that still give a wrong number."""
    if not (operation.shortens and failed.stage):
        return failed
    whole = failed.case
    *others, rows = whole.arguments
    passes, fails = 0, len(rows)
    while fails - passes > 1:
        middle = (passes + fails) // 2
        name = f"{whole.name}, cut to {middle} of {len(rows)} rows"
        case = whole._replace(name=name, arguments=(*others, rows[:middle]), expected=None)
        trial = attempt(candidate, operation, case, single)
        if trial.hung:
            break
        if trial.stage:
            failed, fails = trial, middle
        else:
            passes = middle
    return failed
