"""The subcommands that check another implementation."""

from collections.abc import Sequence
from typing import Any

from refimpl import commands
from refimpl.cli.common import add_command, show, showing


def add_verify(choices: Any) -> None:
    def run(file: str = "", command: Sequence[str] = (), **options: Any) -> int:
        if sum(map(bool, [file, command, "starter" in options, "list" in options])) != 1:
            verify.error("give one of FILE.py, -- COMMAND, --starter FILE.py and --list")
        if "starter" in options:
            return show(None, commands.write_starter(options["starter"]))
        if "list" in options:
            return show(None, commands.list_operations())
        report = commands.verify(file or command, **options)
        show(report, str(report))
        return report.status

    summary = "check your own implementation against this one"
    verify = add_command(choices, "verify", summary, "verify mine.py")
    verify.usage = "%(prog)s [options] FILE.py\n       %(prog)s [options] -- COMMAND ..."
    verify.description = (
        "Check the functions of a Python file, or any program that speaks JSON lines.\n"
        "The exit status is 0 if all pass, 1 if any fails, and 2 if nothing was checked."
    )
    verify.add_argument("file", metavar="FILE.py", nargs="?", help="functions named as in --list")
    verify.add_argument("--list", action="store_true", help="name the operations")
    verify.add_argument("--starter", metavar="FILE.py", help="write a file to fill in")
    verify.add_argument("--single", action="store_true", help="expect only single precision")
    verify.add_argument("--timeout", metavar="SECONDS", type=float, help="per case (default: 20)")
    verify.add_argument("--vectors", metavar="DIR", help="use the cases saved there")
    verify.set_defaults(run=run)


def add_vectors(choices: Any) -> None:
    summary = "write the verification cases and their results as JSON"
    vectors = add_command(choices, "vectors", summary, "vectors -o vectors")
    vectors.add_argument("-o", "--output", metavar="DIR", required=True, help="a folder to fill")
    vectors.set_defaults(run=showing("write_vectors"))
