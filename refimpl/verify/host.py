"""Python functions as a program that answers the kit: `python -m refimpl.verify.host FILE`."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np

from refimpl.verify import wire
from refimpl.verify.loading import Functions, describe, load

AMONG_OTHERS = "--among-others"  # the file's neighbours are other people's


def respond(functions: Functions, request: Mapping[str, Any]) -> dict[str, Any]:
    """The reply to one request: a result, or an error."""
    if request["operation"] == wire.LIST:
        return {"result": list(functions)}
    arguments = wire.decode_arguments(request["arguments"])
    try:
        with np.errstate(all="ignore"):  # cases invite log 0 and underflow; the result is judged
            result = wire.encode(functions[request["operation"]](*arguments))
    except (Exception, SystemExit) as error:
        return {"error": describe(error)}
    after = zip(request["arguments"].items(), arguments, strict=True)
    changed = [name for (name, before), value in after if wire.encode(value) != before]
    return {"result": result, "changed": changed}


def serve(path: Path, trust_neighbours: bool) -> None:
    """Answer requests on private copies of stdin and stdout, out of reach of print and input."""
    lines, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: SimpleQueue[str] = SimpleQueue()
    Thread(target=_listen, args=(lines, requests), daemon=True).start()
    functions: Functions = {}
    failure, notes = None, list[str]()
    try:
        functions, notes = load(path, trust_neighbours)
    except (Exception, SystemExit) as error:
        failure = {"error": describe(error)}
    while True:
        request = json.loads(requests.get())
        reply = failure or respond(functions, request)
        print(json.dumps({"id": request["id"], "notes": notes, **reply}), file=replies, flush=True)


def _listen(lines: Iterable[str], requests: SimpleQueue[str]) -> None:
    """End with the kit, however that ends, even if the candidate is in an endless loop."""
    for line in lines:
        requests.put(line)
    os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]).resolve(), AMONG_OTHERS not in sys.argv[2:])
