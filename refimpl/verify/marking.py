"""Mark a whole class: find the submissions, check them on all cores, and tabulate the reports."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from refimpl.files.atomic import StrPath, replacing
from refimpl.files.tables import table_writer
from refimpl.parallel import map_jobs
from refimpl.verify.checking import TIMEOUT, check, checked_options
from refimpl.verify.definition import EXTREME
from refimpl.verify.loading import NOTEBOOK
from refimpl.verify.operations import OPERATIONS
from refimpl.verify.reports import MISMATCH, NOTHING_CHECKED, PASSED, WIDTH, Finding, Report
from refimpl.verify.vectors import operations_of
from refimpl.wording import cause, count

SUFFIXES = (".py", NOTEBOOK)
LITTER = (".", "__pycache__", "__MACOSX")  # how the names start that tools leave behind
WRONG, MISSING = "wrong", "missing"  # in a cell of the table, where no level is reached


@dataclass(frozen=True)
class Mark:
    """What is kept of one report. It is plain data, since it comes back from another process."""

    record: dict[str, Any]  # as in the JSON
    cells: dict[str, str]  # for each operation, the hardest level reached
    feedback: str
    status: int


@dataclass(frozen=True, repr=False)
class Marks:
    """One mark for each submission. It prints as a table."""

    marks: list[Mark]
    notes: list[str]

    @property
    def status(self) -> int:
        if len(self.marks) == 1:
            return self.marks[0].status
        return PASSED if all(mark.status == PASSED for mark in self.marks) else MISMATCH

    @property
    def operations(self) -> list[str]:
        """Those that were set, or that anyone wrote."""
        return [name for name in OPERATIONS if any(name in mark.cells for mark in self.marks)]

    def as_json(self) -> str:
        return json.dumps([mark.record for mark in self.marks], indent=1)

    def write(self, folder: Path) -> None:
        """Write marks.csv, marks.json and, under feedback/, a page for each submission."""
        with replacing(folder / "marks.csv") as draft, table_writer(draft) as write_row:
            for row in self._spreadsheet():
                write_row(row)
        pages = {Path("marks.json"): self.as_json()}
        for name, mark in zip(self._short_names(), self.marks, strict=True):
            pages[Path("feedback", f"{name}.txt")] = f"Feedback on {name}\n\n{mark.feedback}"
        for path, text in pages.items():
            with replacing(folder / path) as draft:
                draft.write_text(text + "\n", encoding="utf-8", errors="replace")

    def __repr__(self) -> str:
        names = self.operations
        is_wide = sum(len(name) + 2 for name in names) > WIDTH
        heads = [str(number) for number in range(1, len(names) + 1)] if is_wide else names
        rows = [["submission", "result", *heads, ""]]
        for name, mark in zip(self._short_names(), self.marks, strict=True):
            cells = [mark.cells.get(operation, "-") for operation in names]
            result = "pass" if mark.record["passed"] else "FAIL"
            rows.append([_printable(name), result, *cells, _printable(_remark(mark))[:WIDTH]])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
        lines += ["", "A cell gives the hardest level reached: basic, long or extreme."]
        lines += [f"{head:>4}  {name}" for head, name in zip(heads, names, strict=True) if is_wide]
        n_passed = sum(mark.record["passed"] for mark in self.marks)
        total = f"{n_passed} of {count(len(self.marks), 'submission')} passed."
        return "\n".join([*lines, *self._commonest(), "", total])

    def _commonest(self) -> list[str]:
        """What to go over in the next lecture."""
        named = ({each["mistake"] for each in mark.record["operations"]} for mark in self.marks)
        tally = Counter(text for texts in named for text in sorted(texts - {None}))
        lines = [f"{number:4}  {text}" for text, number in tally.most_common()]
        return ["", "Mistakes, by the number of submissions that make them:", *lines] * bool(lines)

    def _spreadsheet(self) -> Iterator[list[object]]:
        names = self.operations
        columns = [f"{name}{part}" for name in names for part in ("", "_reason")]
        yield ["candidate", "passed", "operations_passed", *columns, "remark"]
        for mark in self.marks:
            found = mark.record["operations"]
            why = {e["name"]: e["mistake"] or e["fault"] for e in found if not e["passed"]}
            cells = [each.get(name) or "" for name in names for each in (mark.cells, why)]
            totals = int(mark.record["passed"]), sum(each["passed"] for each in found)
            yield [mark.record["candidate"], *totals, *cells, _remark(mark)]

    def _short_names(self) -> list[str]:
        """Each path from the folder that holds them all, so that no two are alike."""
        paths = [os.path.abspath(mark.record["candidate"]) for mark in self.marks]  # noqa: PTH100
        top = os.path.commonpath([Path(path).parent for path in paths])
        return [os.path.relpath(path, top) for path in paths]


def mark_all(
    paths: Sequence[StrPath],
    single: bool = False,
    timeout: float = TIMEOUT,
    vectors: StrPath | None = None,
    *,
    require: str | Sequence[str] = (),
    level: str = EXTREME,
    output: StrPath | None = None,
) -> Marks:
    """Check each submission in a process of its own, so that it can spoil only its own mark.

    paths     .py and .ipynb files, and folders to search for them
    vectors   a folder of saved cases, to use in place of today's
    output    a folder for the table and the feedback

    The other options are those of `checking.check`.
    """
    checked_options(timeout, operations_of(vectors), require, level)
    files, others = submissions(
        [Path(path) for path in paths], None if output is None else Path(output)
    )
    options = {"single": single, "timeout": timeout, "require": require, "level": level}
    saved = None if vectors is None else Path(vectors)
    job = partial(_mark, vectors=saved, options=options | {"among_others": len(files) > 1})
    notes = [f"{_printable(str(path))}: not marked, as it is not .py or .ipynb" for path in others]
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)  # fail before the work, if at all
    try:
        marks = Marks(map_jobs(job, files, description="Marking"), notes)
    finally:
        _operations.cache_clear()
    if output is not None:
        marks.write(Path(output))
    return marks


def submissions(paths: Sequence[Path], output: Path | None) -> tuple[list[Path], list[Path]]:
    """The files to mark, each once; and the other files in the folders, but for earlier output."""
    files: dict[Path, Path] = {}
    others = []
    for path in paths:
        path.stat()  # a missing file is the marker's mistake, not a student's
        found = [path]
        if path.is_dir():
            inside = [each for each in sorted(path.rglob("*")) if _is_work(each, path, output)]
            found = [each for each in inside if each.suffix.lower() in SUFFIXES]
            others += [each for each in inside if each not in found]
            if not found:
                raise ValueError(f"{path}: holds no .py or .ipynb files")
        files |= {each.parent.resolve() / each.name: each for each in found}
    return list(files.values()), others


def _is_work(path: Path, folder: Path, output: Path | None) -> bool:
    is_litter = any(part.startswith(LITTER) for part in path.relative_to(folder).parts)
    is_ours = output and path.resolve().is_relative_to(output.resolve())
    return not (path.is_dir() or is_litter or (is_ours and path.suffix.lower() not in SUFFIXES))


_operations = cache(operations_of)  # once in each process, so that answers are worked out once


def _mark(path: Path, vectors: Path | None, options: dict[str, Any]) -> Mark:
    operations = _operations(vectors)
    try:
        report = check(path, operations=operations, **options)
    except (ValueError, OSError) as error:
        names = checked_options(TIMEOUT, operations, options["require"], options["level"])
        untried = [Finding(operations[name], [], options["level"]) for name in names]
        why = cause(error).removeprefix(f"{path}: ")
        return Mark(Report(str(path), untried, [], error=why).record(), {}, why, NOTHING_CHECKED)
    cells = {
        each.operation.name: each.reached or (WRONG if each.trials else MISSING)
        for each in report.findings
    }
    return Mark(report.record(), cells, str(report), report.status)


def _remark(mark: Mark) -> str:
    """Why a row has no cells, or what its marker should look at by eye."""
    record = mark.record
    return record["error"] or ("" if record["passed"] else next(iter(record["notes"]), ""))


def _printable(text: str) -> str:
    """A student's text cannot move the cursor, or start a row of its own."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
