"""The library's reference, from its docstrings: a page for each package, in Markdown.

The docstrings are plain text, with formulas and tables that are laid out by spaces. So a paragraph
with such a layout is kept as it stands, and only the others are set as prose.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from book import links

FOLDER = links.TOP / "reference"
INTERNAL = ("refimpl.cli", "refimpl.course.checks", "refimpl.verify.mistakes")


def pages() -> dict[Path, str]:
    """The text of each page, by its place in the book."""
    lines = defaultdict[Path, list[str]](list)
    for name, file in sorted(links.modules().items()):
        if not name.startswith(INTERNAL):
            package = ".".join(file.parent.relative_to(links.TOP).parts[:2])
            package = "synthetic" if name.startswith("synthetic") else package
            lines[FOLDER / f"{package}.md"] += _module(name, file, package)
    return {page: "\n\n".join(parts) for page, parts in lines.items()}


def _module(name: str, file: Path, package: str) -> Iterator[str]:
    source = links.relative(file, FOLDER)
    yield f"# {name}" if name == package else f"## {name.removeprefix(f'{package}.')}"
    yield f"[{file.relative_to(links.TOP).as_posix()}]({source})"
    text = file.read_text(encoding="utf-8")
    yield from _docstring(ast.parse(text))
    for member, node in links.definitions(file).items():
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not member.startswith("_"):
            yield f"{'##' if name == package else '###'} [`{member}`]({source}#{member})"
            yield from _entry(node, text.splitlines())


def _entry(node: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> Iterator[str]:
    """A signature as it is written, and its docstring. A class adds its fields and methods."""
    first = min(each.lineno for each in [node, *node.decorator_list])
    shown = lines[first - 1 : node.body[0].lineno - 1]
    members = node.body if isinstance(node, ast.ClassDef) else []
    for field in (each for each in members if isinstance(each, ast.AnnAssign)):
        shown += lines[field.lineno - 1 : field.end_lineno]
    yield "\n".join(["```python", *shown, "```"])
    yield from _docstring(node)
    for method in (each for each in members if isinstance(each, ast.FunctionDef)):
        if not method.name.startswith("_"):
            yield from _entry(method, lines)


def _docstring(node: ast.Module | ast.FunctionDef | ast.ClassDef) -> Iterator[str]:
    for paragraph in filter(None, (ast.get_docstring(node) or "").split("\n\n")):
        if re.search(r"  |^(- |\d\. )", paragraph, re.MULTILINE):
            yield f"```text\n{paragraph}\n```"
        else:  # Whatever is not in backticks is not markup.
            yield re.sub(r"(`[^`]+`)|([][\\*_<$#|{])", lambda m: m[1] or f"\\{m[2]}", paragraph)
