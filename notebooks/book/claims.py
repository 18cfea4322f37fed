"""Move a chapter's executed claims into collapsed cells, out of the reader's way.

A claim is a top-level `assert`, or a call of `quoted`. A cell tagged "claims" is one whole.
"""

import ast
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

TAG = "claims"
HEADING = "# Checks of the text's claims. They may fail once you have changed the cells above."


def separate(cell: NotebookNode) -> Iterator[NotebookNode]:
    """The cell without its claims, and then a collapsed cell of them; either only if not empty."""
    if cell.cell_type != "code":
        yield cell
        return
    is_whole = TAG in cell.metadata.get("tags", [])
    rest, claims = ("", cell.source) if is_whole else _split(cell.source)
    if rest:
        yield new_code_cell(rest)
    if claims:
        metadata = {"tags": [TAG], "jupyter": {"source_hidden": True}}
        yield new_code_cell(f"{HEADING}\n{claims}", metadata=metadata)


def _split(source: str) -> tuple[str, str]:
    """The lines that are not claims, and those that are."""
    lines, statements = source.splitlines(), ast.parse(source).body
    spans = [range(each.lineno - 1, each.end_lineno or 0) for each in statements if _is_claim(each)]
    if not spans:
        return source, ""
    moved = [number for span in spans for number in span]
    rest = "\n".join(line for number, line in enumerate(lines) if number not in moved)
    rest = re.sub(r"\n{4,}", "\n\n\n", rest).strip("\n")
    return rest, "\n".join(lines[number] for number in moved)


def _is_claim(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.Expr(ast.Call(ast.Name("quoted"))):
            return True
    return False
