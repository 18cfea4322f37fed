"""CSV tables, as this project writes them and as spreadsheets save them again."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

DELIMITERS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@")
TEXT_MARK = "'"  # tells a spreadsheet that what follows is text
UNDECODED = "\N{REPLACEMENT CHARACTER}"
# 12, 12.0, 12,00 and 1 200. With three places, as in 1.000, the mark may separate thousands.
WHOLE_NUMBER = re.compile(r"\+?(\d{1,3}(?:[\s'’]\d{3})+|\d+)(?:[.,](?!000$)0+)?")

RowWriter = Callable[[Iterable[object]], object]


class Row(NamedTuple):
    """One line of a table."""

    where: str  # the file and the row's number, for messages
    cells: dict[str, str]

    def text(self, column: str) -> str:
        """A cell as text, empty if the row or the table lacks it."""
        text = self.cells.get(column, "")
        if UNDECODED in text:
            raise ValueError(f"{self.where}: {text!r} is not UTF-8; save the file as CSV UTF-8")
        return text.removeprefix(TEXT_MARK)

    def whole_number(self, column: str) -> int:
        """A cell as a number from 0 up."""
        match = WHOLE_NUMBER.fullmatch(self.text(column))
        if match is None:
            raise ValueError(
                f"{self.where}: {column} is {self.text(column)!r}, but must be a whole number"
                " from 0 up, written like 1200"
            )
        return int(re.sub(r"\D", "", match[1]))


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """The filled rows under the header that has `columns`, in any order, case and delimiter."""
    lines = list(io.StringIO(path.read_text(encoding="utf-8-sig", errors="replace")))
    start, delimiter, header = _find_header(path, lines, columns)
    width = max(index for index, name in enumerate(header) if name) + 1
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for record in reader:
            where, cells = f"{path}, row {start + reader.line_num}", [c.strip() for c in record]
            if any(cells[width:]):
                raise ValueError(f"{where}: has more cells than the header")
            if any(cells) and _names(cells) != header:  # joined files repeat their header
                yield Row(where, dict(zip(header, cells, strict=False)))
    except csv.Error as error:
        raise ValueError(f"{path}, row {start + reader.line_num}: bad quoting: {error}") from error


def _find_header(
    path: Path, lines: list[str], columns: Sequence[str]
) -> tuple[int, str, list[str]]:
    for index, line in enumerate(lines):
        for delimiter in DELIMITERS:
            header = _names(line.split(delimiter))
            if set(columns) <= set(header):
                if repeated := [name for name in columns if header.count(name) > 1]:
                    raise ValueError(f"{path}, row {index + 1}: has two {repeated[0]} columns")
                (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                return index, delimiter, _names(cells)
    raise ValueError(f"{path}: must be a UTF-8 CSV file with the header {','.join(columns)}")


def _names(cells: Iterable[str]) -> list[str]:
    """Column names in one spelling: ` "First Frame"` is first_frame."""
    return ["_".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in cells]


@contextmanager
def table_writer(path: Path) -> Iterator[RowWriter]:
    """Yield a function that writes one row. Text never becomes a formula in a spreadsheet."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        yield lambda row: writer.writerow(map(_inert, row))


def _inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith((*FORMULA_STARTS, TEXT_MARK)):
        return TEXT_MARK + cell
    return cell
