"""Python functions as a program that answers the kit: `python -m refimpl.verify.host FILE.py`."""

import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from refimpl.verify import wire

Functions = Mapping[str, Callable[..., Any]]


def respond(functions: Functions, request: Mapping[str, Any]) -> dict[str, Any]:
    """The reply to one request: a result, or an error."""
    if request["operation"] == wire.LIST:
        return {"result": list(functions)}
    arguments = wire.decode_arguments(request["arguments"])
    try:
        returned = functions[request["operation"]](*arguments)
        result = wire.encode(returned)
    except (Exception, SystemExit) as error:
        return {"error": describe(error)}
    after = zip(request["arguments"].items(), arguments, strict=True)
    changed = [name for (name, before), value in after if wire.encode(value) != before]
    return {"result": result, "changed": changed}


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place in the candidate's own code that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
    own = [frame for frame in theirs if frame.filename == theirs[0].filename]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return ": ".join(filter(None, [type(error).__name__, str(error)])) + place


def load(path: Path) -> Functions:
    """Run a file as a module that can import its neighbours, and collect what can be called."""
    module = sys.modules["__candidate__"] = ModuleType("__candidate__")
    module.__file__ = str(path)
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.parent))
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return {name: value for name, value in vars(module).items() if callable(value)}


def serve(path: Path) -> None:
    """Answer requests on private copies of stdin and stdout, out of reach of print and input."""
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    functions: Functions = {}
    failure = None
    try:
        functions = load(path)
    except (Exception, SystemExit) as error:
        failure = {"error": describe(error)}
    for line in requests:
        request = json.loads(line)
        reply = failure or respond(functions, request)
        print(json.dumps({"id": request["id"], **reply}), file=replies, flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]).resolve())
