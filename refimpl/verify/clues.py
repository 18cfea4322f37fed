"""What is still right when a mistake has no name, so that its author knows where to look.

Each clue is a fact about the basic cases, and none is a guess.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from refimpl.arrays import Array, Mask
from refimpl.verify.comparison import aligned, close, right_outputs
from refimpl.verify.definition import BASIC, Operation
from refimpl.verify.diagnosis import LIKENESS, earliest
from refimpl.verify.trials import Trial

MOST_NAMED = 6  # cases
PARTS: dict[str, slice | int] = {
    "but for its last row": np.s_[:-1],
    "but for its first row": np.s_[1:],
    "in its first row": np.s_[0],
    "in its last row": np.s_[-1],
}


def clues(operation: Operation, trials: Sequence[Trial], single: bool) -> list[str]:
    """Which outputs are right, which part of the first wrong one is, and on which cases."""
    wrong = earliest(operation, trials)
    if wrong[0].case.level != BASIC:
        return []
    basic = [trial for trial in trials if trial.case.level == BASIC]
    found = []
    if stage := wrong[0].stage:
        rights = [right_outputs(operation, t.case, t.got, single) for t in basic if t.got]
        if sound := [name for name in operation.returns if all(name in each for each in rights)]:
            found.append(f"{', '.join(sound)}: so look at what only {stage} depends on")
        with np.errstate(all="ignore"):  # wrong answers hold zeros and infinities
            found += _parts(operation, stage, wrong, single)
    failed = {trial.case.name for trial in wrong}
    passed = [t.case.name for t in basic if t.case.name not in failed and (t.got or not t.fault)]
    if len(passed) > MOST_NAMED:
        found.append(f"{stage or 'everything'} in {len(passed)} of {len(basic)} basic cases")
    elif passed:
        found.append(f"{stage or 'everything'} in these cases: {'; '.join(passed)}")
    return found


def _parts(operation: Operation, stage: str, wrong: Sequence[Trial], single: bool) -> Iterator[str]:
    pairs: list[tuple[Array, Array]] = []
    agreed: list[Mask] = []
    for case, _, answer, *_ in wrong:
        right = operation.expected(case)
        got = aligned(operation, case, answer or {}, right)[stage]
        if got.shape != right[stage].shape:
            return
        pairs.append((got, right[stage]))
        agreed.append(close(got, right[stage], case.tolerance(single)))
    if tables := [each for each in agreed if each.ndim and len(each) > 1]:
        parts = (text for text, part in PARTS.items() if all(t[part].all() for t in tables))
        yield from (f"{stage}, {text}" for text in list(parts)[:1])
    got, expected = (np.concatenate([np.ravel(pair[n]) for pair in pairs]) for n in (0, 1))
    ratios, offsets = (got / expected)[expected != 0], got - expected
    if len(ratios) > 1 and _is_constant(ratios) and ratios[0]:
        yield f"{stage}, but for a factor of {ratios[0]:.6g}"
    elif len(offsets) > 1 and _is_constant(offsets):
        yield f"{stage}, but for an offset of {offsets[0]:.6g}"
    elif all(g.ndim and g.shape[-1] and _is_constant(g / r) and g.all() for g, r in pairs):
        yield f"the proportions within each row of {stage}: so look at what it is divided by"
    elif all(g.ndim > 1 and np.allclose(g - r, (g - r)[..., :1]) for g, r in pairs):
        yield f"{stage}, but for an offset in each row: so look at how it is scaled"


def _is_constant(rows: Array) -> bool:
    """Along the last axis."""
    return bool(np.isfinite(rows).all() and np.allclose(rows, rows[..., :1], LIKENESS, 0))
