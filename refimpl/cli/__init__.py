"""The command line. Each subcommand hands its options, by name, to a call in `refimpl.commands`.

To add one, write a function like `simulation.add_demo` and list it in `parser`. Import nothing slow
in this package.
"""

import os
import sys
from collections.abc import Sequence
from typing import Any

from refimpl.cli import detection, fitting, simulation, updating, verification
from refimpl.cli.common import INTERRUPTED, MISTAKE, Parser, tell
from refimpl.wording import cause


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        options = _parse(list(sys.argv[1:] if arguments is None else arguments))
        _use_one_blas_thread()
        return options.pop("run")(**options)
    except (ValueError, OSError) as error:
        tell(cause(error))
        return MISTAKE
    except KeyboardInterrupt:
        tell("interrupted; unfinished files were discarded")
        return INTERRUPTED


def _parse(words: list[str]) -> dict[str, Any]:
    """What follows `verify --` is another program's command line, and is passed on whole."""
    if words[:1] == ["verify"] and "--" in words:
        cut = words.index("--")
        return vars(parser().parse_args(words[:cut])) | {"command": words[cut + 1 :]}
    return vars(parser().parse_args(words))


def parser() -> Parser:
    """The whole command line. An option that is left out takes the Python call's default."""
    top = Parser(
        prog="refimpl",
        description="Learn what is normal in a camera's footage, and find what is not.",
        epilog="Start with `refimpl demo`. `refimpl COMMAND --help` gives an example of each.",
    )
    choices = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    simulation.add_demo(choices)
    fitting.add_fit(choices)
    updating.add_update(choices)
    detection.add_detect(choices)
    detection.add_evaluate(choices)
    simulation.add_simulate(choices)
    simulation.add_reproduce(choices)
    verification.add_verify(choices)
    verification.add_vectors(choices)
    return top


def _use_one_blas_thread() -> None:
    """Compute as a worker process does, so that results do not depend on the number of cores."""
    from refimpl.parallel import ONE_THREAD

    if "numpy" not in sys.modules:
        os.environ.update(ONE_THREAD)
