"""What the subcommands share: their layout, their common options, and printing a result."""

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable
from typing import Any, NoReturn

from refimpl import commands

MISTAKE, INTERRUPTED = 2, 130  # exit statuses
CLIPS_HELP = "a video file, or a folder of numbered pictures"


class Parser(ArgumentParser):
    """A parser whose complaints take one line, like every other mistake."""

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see `{self.prog} --help`")


def add_command(choices: Any, name: str, summary: str, example: str) -> Parser:
    return choices.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  refimpl {example}",
        formatter_class=RawDescriptionHelpFormatter,
        argument_default=SUPPRESS,
    )


def add_seed(command: Parser) -> None:
    def seed(text: str) -> int:
        if not text.isdecimal():
            raise ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
        return int(text)

    command.add_argument("--seed", metavar="N", type=seed, help="for random choices (default: 0)")


def showing(name: str) -> Callable[..., int]:
    """What a subcommand runs if it only makes a call and prints the result."""

    def run(**options: Any) -> int:
        result = getattr(commands, name)(**options)
        return show(result, str(result))

    return run


def show(result: object, text: str) -> int:
    """Print the text, then any notes and failures that the result has. Failures set the status."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    failures = getattr(result, "failures", [])
    for line in [*getattr(result, "notes", []), *failures]:
        tell(line)
    return MISTAKE if failures else 0


def tell(line: str) -> None:
    print(f"refimpl: {line}", file=sys.stderr)
