"""Run a Python file or a notebook as a module, and collect what can be called."""

import ast
import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

Functions = Mapping[str, Callable[..., Any]]

NOTEBOOK = ".ipynb"
# IPython's own syntax: a timed statement; and any other magic, shell command or call for help.
TIMED = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?[%!?][%\w./].*|[\w.]+\?+)[ \t\r]*$", re.MULTILINE)
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")


def load(path: Path, trust_neighbours: bool) -> tuple[Functions, list[str]]:
    """The functions of a file, and a note on each cell of a notebook that failed.

    A file can import its neighbours. Unless they are trusted, they cannot hide an installed module,
    so that one student's `random.py` does no harm to the rest of a class.
    """
    module = sys.modules["__candidate__"] = ModuleType("__candidate__")
    module.__file__ = str(path)
    sys.argv = [str(path)]
    sys.path.insert(0 if trust_neighbours else len(sys.path), str(path.parent))
    os.environ["MPLBACKEND"] = "agg"  # a window would wait for someone to close it
    notes = []
    if path.suffix.lower() == NOTEBOOK:
        notes = list(_run_cells(path, vars(module)))
    else:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return {name: value for name, value in vars(module).items() if callable(value)}, notes


def _run_cells(path: Path, namespace: dict[str, Any]) -> Iterator[str]:
    """From the top, in the notebook's folder. As in Jupyter, a failed cell spoils only itself."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) * (cell["cell_type"] == "code") for cell in cells]
    except ValueError, TypeError, LookupError:
        raise ValueError("it is not a whole notebook in Jupyter's format 4") from None
    os.chdir(path.parent)
    namespace["display"] = lambda *_, **__: None
    for number, source in enumerate(sources, 1):
        try:
            exec(compile(_plain_python(source), f"cell {number}", "exec"), namespace)
        except (Exception, SystemExit) as error:
            yield f"a cell was cut short by {describe(error)}"


def _plain_python(source: str) -> str:
    """A cell without IPython's additions, line for line."""
    try:
        ast.parse(source)
    except SyntaxError:
        return (
            "" if OTHER_LANGUAGE.match(source) else MAGIC.sub(r"\1pass", TIMED.sub(r"\1", source))
        )
    return source


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place in the candidate's own code that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
    folder = Path(theirs[0].filename).parent if theirs else None
    own = [frame for frame in theirs if Path(frame.filename).parent == folder]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return ": ".join(filter(None, [type(error).__name__, str(error)])) + place
