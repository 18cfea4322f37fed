"""The subcommands that check another implementation."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refimpl import commands
from refimpl.cli.common import add_command, show, showing


def add_verify(choices: Any) -> None:
    def run(files: Sequence[str] = (), command: Sequence[str] = (), **options: Any) -> int:
        if sum(map(bool, [files, command, "starter" in options, "list" in options])) != 1:
            verify.error("give one of FILE..., -- COMMAND, --starter FILE.py and --list")
        if "starter" in options:
            return show(None, commands.write_starter(options["starter"]))
        if "list" in options:
            return show(None, commands.list_operations())
        if command and "output" in options:
            verify.error("-o is for files, not for a command")
        as_json = options.pop("json", False)
        is_class = len(files) > 1 or "output" in options or any(Path(f).is_dir() for f in files)
        if is_class or (files and as_json):
            from refimpl.verify.marking import mark_all

            marks = mark_all(files, **options)
            show(marks, marks.as_json() if as_json else str(marks))
            return marks.status
        report = commands.verify(files[0] if files else command, **options)
        show(report, json.dumps([report.record()], indent=1) if as_json else report.text())
        return report.status

    summary = "check your own implementation against this one, or mark a class"
    example = "verify homework/ --require hmm_alpha,hmm_beta --level long -o marks"
    verify = add_command(choices, "verify", summary, f"verify mine.py\n  refimpl {example}")
    verify.usage = "%(prog)s [options] FILE...\n       %(prog)s [options] -- COMMAND ..."
    verify.description = (
        "Check the functions of Python files and notebooks, or a program that speaks JSON lines.\n"
        "Several files, or a folder, give one table.\n"
        "The exit status is 0 if all pass, 1 if any fails, and 2 if nothing was checked."
    )
    verify.add_argument("files", metavar="FILE", nargs="*", help=".py, .ipynb, or a folder of them")
    verify.add_argument(
        "--require", metavar="OP,OP", action="append", help="the operations that were set"
    )
    verify.add_argument(
        "--level",
        choices=["basic", "long", "extreme"],
        help="the hardest cases that must pass (default: extreme)",
    )
    verify.add_argument("--json", action="store_true", help="print the findings as JSON")
    verify.add_argument("-o", "--output", metavar="DIR", help="write CSV, JSON and feedback there")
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
