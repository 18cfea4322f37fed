"""Turn the names of modules, functions and files in Markdown into links to their source."""

import ast
import inspect
import os
import pkgutil
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PACKAGES = ("refimpl", "synthetic")
ALGORITHMS = ("learning", "clustering", "vision", "behaviour", "crowd")

MARKUP = re.compile(
    r"""^[ ]*```.*?^[ ]*```                               # a block of code, to be left alone
      | !?\[(?:[^][]|\[[^][]*\])*\]\((?P<target>[^()\s]+)\)  # a link or a picture
      | `(?P<code>[^`]+)`
      | \b[Cc]hapter\s(?P<chapter>\d+)\b""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def link_names(text: str, folder: Path, vocabulary: Mapping[str, str] | None = None) -> str:
    """Link each "chapter 4", and whatever in backticks names a part of the project.

    text         Markdown
    folder       where it is kept
    vocabulary   the full names of single words; without one, a name needs a dot or a slash
    """

    def link(match: re.Match[str]) -> str:
        if match["code"] and (found := _find(match["code"], vocabulary or {})):
            file, anchor = found
            return f"[{match[0]}]({relative(file, folder)}{'#' * bool(anchor)}{anchor})"
        if match["chapter"]:
            for source in TOP.glob(f"notebooks/{match['chapter']:0>2}_*.py"):
                return f"[{match[0]}]({relative(source.with_suffix('.ipynb'), folder)})"
        return match[0]

    return MARKUP.sub(link, text)


def change_links(text: str, change: Callable[[str, str], str]) -> str:
    """Replace each link by `change(link, target)`."""
    return MARKUP.sub(lambda m: change(m[0], m["target"]) if m["target"] else m[0], text)


def relative(file: Path, folder: Path) -> str:
    """The way from a folder to a file, as a link gives it."""
    return Path(os.path.relpath(file, folder)).as_posix()


@cache
def modules() -> dict[str, Path]:
    """The file of each of the project's modules, by its full name."""
    files = sorted(file for package in PACKAGES for file in (TOP / package).rglob("*.py"))
    names = (".".join(file.relative_to(TOP).with_suffix("").parts) for file in files)
    return {
        name.removesuffix(".__init__"): file
        for name, file in zip(names, files, strict=True)
        if file.stem != "__main__"
    }


def vocabulary_of(source: str) -> dict[str, str]:
    """What words mean in a chapter: its imports, and algorithms' modules unless it reuses them."""
    nodes = list(ast.walk(ast.parse(source)))
    taken = {node.id for node in nodes if isinstance(node, ast.Name)}
    taken |= {node.arg for node in nodes if isinstance(node, ast.arg | ast.keyword) and node.arg}
    taken |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    prefixes = tuple(f"refimpl.{package}." for package in ALGORITHMS)
    last = {name: name.split(".")[-1] for name in modules() if name.startswith(prefixes)}
    words = [*last.values()]
    free = {w: name for name, w in last.items() if w not in taken and words.count(w) == 1}
    return free | {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith(PACKAGES)
        for alias in node.names
    }


def _find(code: str, vocabulary: Mapping[str, str]) -> tuple[Path, str] | None:
    """The file that some code names, and the definition in it if there is one."""
    if re.fullmatch(r"[\w/]+/\w+\.py", code):
        files = [TOP / folder / code for folder in ("", "refimpl", "tests")]
        return next(((file, "") for file in files if file.is_file()), None)
    if not re.fullmatch(r"\w+(\.\w+)*", code):
        return None
    first, dot, rest = code.partition(".")
    meanings = [vocabulary[first] + dot + rest] if first in vocabulary else []
    if dot:
        endings = [name + dot + rest for name in modules() if name.endswith(f".{first}")]
        meanings += [code, f"refimpl.{code}"]
        if len(found := set(filter(None, map(_definition, endings)))) == 1:
            return next(filter(None, map(_definition, meanings)), found.pop())
    return next(filter(None, map(_definition, meanings)), None)


def _definition(name: str) -> tuple[Path, str] | None:
    """Where a full name is defined, though it may be imported from elsewhere."""
    if name in modules():
        return modules()[name], ""
    module = max((each for each in modules() if name.startswith(f"{each}.")), key=len, default="")
    if not module:
        return None
    member = name.removeprefix(f"{module}.").split(".")[0]
    if (value := getattr(pkgutil.resolve_name(module), member, None)) is None:
        return None
    if inspect.ismodule(value):
        return None
    if hasattr(value, "__qualname__"):  # a function or a class, which knows its home
        module, member = value.__module__, value.__name__
    if module not in modules():
        return None
    return modules()[module], member if member in definitions(modules()[module]) else ""


@cache
def definitions(file: Path) -> dict[str, ast.stmt]:
    """The functions, classes and constants that a Python file defines, by name."""
    found: dict[str, ast.stmt] = {}
    for node in ast.parse(file.read_text(encoding="utf-8")).body:
        match node:
            case (
                ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.Assign([ast.Name(name)])
                | ast.AnnAssign(ast.Name(name))
            ):
                found[name] = node
    return found
