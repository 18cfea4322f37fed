"""From failed trials to a likely cause, and to the smallest input that shows the fault.

A mistake is named only if, run on the same cases, it gives the candidate's own wrong numbers.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from refimpl.arrays import Array
from refimpl.verify.candidates import Candidate
from refimpl.verify.comparison import aligned, close, fitted, right_outputs
from refimpl.verify.definition import BASIC, EXTREME, LEVELS, LONG, Case, Function, Operation
from refimpl.verify.mistakes import outputs
from refimpl.verify.trials import CHANGED, NOT_TRIED, Trial, attempt

MOST_NUMBERS = 4000  # in a case that known mistakes are tried on
# One mistake can be written in many ways, so it need not match to the last digit. It may miss by
# this much, as long as that is at most this share of the error that it is to explain.
LIKENESS, UNEXPLAINED = 1e-6, 0.01
# Those ways also part on a case with one frame or one state, and more so once numbers overflow.
# Of the cases in which the candidate or the mistake is wrong, this share may differ.
MOST_DIFFERING = {BASIC: 0.25, LONG: 0.0, EXTREME: 0.35}


def earliest(operation: Operation, trials: Sequence[Trial]) -> list[Trial]:
    """The failures at the easiest level and then the earliest stage. Others may be consequences."""
    stages = {stage: place for place, stage in enumerate(operation.returns)}

    def place(trial: Trial) -> tuple[int, int]:
        return LEVELS.index(trial.case.level), stages.get(trial.stage or "", len(stages))

    failures = [trial for trial in trials if trial.fault not in ("", NOT_TRIED)]
    first = min(map(place, failures), default=None)
    return [trial for trial in failures if place(trial) == first]


def likely_mistake(operation: Operation, trials: Sequence[Trial], single: bool) -> str | None:
    """The cause of the earliest failures. If the cases cannot tell two causes apart, both."""
    wrong = earliest(operation, trials)
    stage, level = wrong[0].stage, wrong[0].case.level
    if stage is None:
        return outputs.IN_PLACE if wrong[0].fault.startswith(CHANGED) else None
    if level == BASIC and not _show_their_working(wrong, trials):
        return None
    limit = max(MOST_NUMBERS, wrong[0].case.size)
    wrong = [trial for trial in wrong if trial.case.size <= limit]
    answered = [trial for trial in trials if trial.got and trial.case.size <= limit]
    with np.errstate(all="ignore"):  # to overflow or divide by zero is often the mistake
        if texts := _best_suspects(operation, wrong, answered, single):
            is_blank = level == BASIC and not any((t.got or {})[stage].any() for t in wrong)
            return "; or ".join(texts + [f"{stage} is never filled in"] * is_blank)
        if level != BASIC:
            return None
        for text, repair in outputs.repairs(operation, stage).items():
            mended = (_is_mended(operation, repair, trial, single) for trial in wrong)
            if _nearly_all(mended, len(wrong), level):
                return text
    return None if single else outputs.imprecision(operation, wrong)


def _show_their_working(wrong: Sequence[Trial], trials: Sequence[Trial]) -> bool:
    """NaN has too many causes to name one, and so has −inf, unless some cases escape it."""
    answers = [trial.got or {} for trial in wrong]
    stages = list(answers[0])[list(answers[0]).index(wrong[0].stage or "") :]
    numbers = np.concatenate([answer[stage].ravel() for answer in answers for stage in stages])
    some_pass = any(trial.case.level == BASIC and not trial.fault for trial in trials)
    return bool(np.isfinite(numbers).any() or (some_pass and not np.isnan(numbers).any()))


def _best_suspects(
    operation: Operation, wrong: list[Trial], answered: list[Trial], single: bool
) -> list[str]:
    """Of the mistakes that explain the wrong trials, those that reproduce the most outputs."""
    stage, level, stages = wrong[0].stage or "", wrong[0].case.level, list(operation.returns)
    peers = [trial for trial in answered if trial.case.level == level]
    # Whole numbers can agree by chance, and so can NaNs. Then the other outputs must agree too.
    numbers = np.concatenate([(trial.got or {})[stage].ravel() for trial in wrong])
    is_telling = level != BASIC or (numbers[np.isfinite(numbers)] % 1).any()
    needed = [stage] if is_telling else stages
    # A second mistake may spoil a later output, but none can mend one that the first would spoil.
    rights = [right_outputs(operation, t.case, t.got or {}, single) for t in wrong]
    sound = set.intersection(*rights) if level == BASIC else set()
    alike = partial(_is_alike, operation, single)

    def explains(mistake: Function) -> bool:
        if not _nearly_all((alike(mistake, trial, needed) for trial in wrong), len(wrong), level):
            return False
        found = [(trial, alike(mistake, trial, needed)) for trial in peers]
        disputed = [same for t, same in found if t.stage == stage or not alike(mistake, t, [stage])]
        return _nearly_all(disputed, len(disputed), level) and all(
            _nearly_all((alike(mistake, trial, [name]) for trial in wrong), len(wrong), level)
            for name in sound
        )

    scores: dict[str, int] = {}
    evidence = (
        peers if level == BASIC else [t for t in answered if t.case.level in (level, EXTREME)]
    )
    for text, forms in _possible(operation, level).items():
        for form in filter(explains, forms):
            score = sum(alike(form, trial, [name]) for trial in evidence for name in stages)
            scores[text] = max(score, scores.get(text, 0))
    return [text for text, score in scores.items() if score == max(scores.values())]


def _nearly_all(outcomes: Iterable[bool], total: int, level: str) -> bool:
    """It stops asking as soon as too many are false."""
    misses: Iterator[int] = (1 for outcome in outcomes if not outcome)
    return all(n <= MOST_DIFFERING[level] * total for n, _ in enumerate(misses, 1))


@cache
def _possible(operation: Operation, level: str) -> dict[str, list[Function]]:
    """The mistakes that pass the levels before this one, as the candidate does."""

    def is_right(mistake: Function, case: Case) -> bool:
        got = operation.mistaken(mistake, case)
        return got is not None and right_outputs(operation, case, got, single=False) == set(got)

    before = LEVELS[: LEVELS.index(level)]
    cases = [c for c in operation.solved_cases if c.level in before and c.size <= MOST_NUMBERS]
    return {
        text: forms
        for text, forms in operation.forms.items()
        if all(is_right(form, case) for case in cases for form in forms)
    }


def _is_alike(
    operation: Operation, single: bool, mistake: Function, trial: Trial, stages: Sequence[str]
) -> bool:
    """Whether the mistake gives what the candidate gave, in these outputs."""
    case, right = trial.case, operation.expected(trial.case)
    if (mistaken := operation.mistaken(mistake, case)) is None:
        return False
    got, tolerance = aligned(operation, case, trial.got or {}, mistaken), case.tolerance(single)
    return all(resembles(got[s], mistaken[s], right[s], tolerance, case.level) for s in stages)


def resembles(got: Array, mistaken: Array, right: Array, tolerance: float, level: str) -> bool:
    """NaN and the infinities count as one, since which appears depends on the order of a sum.

    Beyond the basic level, how far they have spread does not matter either.
    """
    got = fitted(got, mistaken)
    if got.shape != mistaken.shape:
        return False
    if level != BASIC and np.isnan(got).any() and not np.isfinite(mistaken).all():
        both = np.isfinite(got) & np.isfinite(mistaken)
        return bool(close(got, mistaken, LIKENESS)[both].all())
    error = np.abs(got - right).max(initial=0) if got.shape == right.shape else np.inf
    slack = np.fmin(LIKENESS, UNEXPLAINED * error)
    broken = ~np.isfinite(got) & ~np.isfinite(mistaken)
    return bool(np.all(close(got, mistaken, max(tolerance, float(slack))) | broken))


def _is_mended(
    operation: Operation, repair: Callable[..., Array], trial: Trial, single: bool
) -> bool:
    """Whether the wrong output is right once `repair` has been at it."""
    case, got, stage = trial.case, trial.got or {}, trial.stage or ""
    try:
        mended = repair(got, operation.expected(case), operation.named(case.arguments))
    except ValueError, IndexError:  # it has no such axis, or the shapes do not fit
        return False
    return stage in right_outputs(operation, case, got | {stage: np.asarray(mended)}, single)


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
        if trial.stage == failed.stage:
            failed, fails = trial, middle
        else:
            passes = middle
    return failed
