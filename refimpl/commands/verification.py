"""`refimpl verify` and `refimpl vectors`: check another implementation against this one."""

from collections.abc import Sequence
from pathlib import Path

from refimpl.files.atomic import StrPath, filling, replacing
from refimpl.verify import checking, pages
from refimpl.verify.definition import EXTREME
from refimpl.verify.operations import OPERATIONS
from refimpl.verify.reports import Report
from refimpl.verify.vectors import as_json, operations_of
from refimpl.wording import count


def verify(
    subject: StrPath | Sequence[str],
    single: bool = False,
    timeout: float = checking.TIMEOUT,
    vectors: StrPath | None = None,
    *,
    require: str | Sequence[str] = (),
    level: str = EXTREME,
) -> Report:
    """Check one file or command, on today's cases or on those saved in `vectors`.

    The other options are those of `checking.check`.
    """
    operations = operations_of(vectors)
    return checking.check(subject, single, timeout, operations, require=require, level=level)


def write_starter(output: StrPath) -> str:
    """Write a Python file with an empty, documented function for each operation."""
    path = Path(output)
    if path.exists():
        raise ValueError(f"{path}: exists already, and a starter would overwrite it")
    with replacing(path) as draft:
        draft.write_text(pages.starter(), encoding="utf-8")
    return f"Wrote {path}. Fill in any of its functions, then run `refimpl verify {path}`."


def list_operations() -> str:
    """What can be checked."""
    return pages.listing()


def write_vectors(output: StrPath) -> str:
    """Write each operation's cases and results to NAME.json in the folder `output`."""
    folder = Path(output)
    with filling(folder) as stage:
        for name, operation in OPERATIONS.items():
            (stage / f"{name}.json").write_text(as_json(operation), encoding="utf-8")
    n_cases = sum(len(operation.cases()) for operation in OPERATIONS.values())
    return f"Wrote {count(n_cases, 'case')} of {count(len(OPERATIONS), 'operation')} to {folder}."
