"""The cases and their expected results as JSON files, one for each operation."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from refimpl.verify import wire
from refimpl.verify.definition import DOUBLE_TOLERANCE, Case, Operation
from refimpl.verify.operations import OPERATIONS

FORMAT, VERSION = "refimpl vectors", 1


def as_json(operation: Operation) -> str:
    """One operation's file, with each case on a line of its own."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "operation": operation.name,
        "description": operation.description,
        "takes": operation.takes,
        "returns": operation.returns,
        "equivalence": operation.equivalence and operation.equivalence.rule,
    }
    cases = ",\n  ".join(json.dumps(_stored(operation, case)) for case in operation.cases())
    opening = json.dumps(header, indent=1, ensure_ascii=False).removesuffix("\n}")
    return f'{opening},\n "cases": [\n  {cases}\n ]\n}}\n'


def _stored(operation: Operation, case: Case) -> dict[str, Any]:
    return {
        "name": case.name,
        "tolerance": case.tolerance(single=False),
        "single_tolerance": case.tolerance(single=True) if case.suits(single=True) else None,
        "arguments": wire.encode(operation.named(case.arguments)),
        "expected": wire.encode(operation.expected(case)),
    }


def read_folder(folder: Path) -> dict[str, Operation]:
    """The operations that have a file in this folder, by name."""
    operations = [read(path) for path in sorted(folder.iterdir()) if path.match("[!.]*.json")]
    if not operations:
        raise ValueError(f"{folder}: holds no .json files of vectors")
    return {operation.name: operation for operation in operations}


def read(path: Path) -> Operation:
    """The file's operation, with the stored cases and results in place of today's."""
    try:
        file = json.loads(path.read_bytes())
        if (file["format"], file["version"]) != (FORMAT, VERSION):
            raise ValueError(f"it is {file['format']!r}, version {file['version']}")
        operation = OPERATIONS[file["operation"]]
        cases = [_case(operation, stored) for stored in file["cases"]]
    except (ValueError, TypeError, LookupError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ValueError(f"{path}: is not a version-{VERSION} vector file: {cause}") from error
    return replace(operation, cases=lambda: cases)


def _case(operation: Operation, stored: dict[str, Any]) -> Case:
    arguments = wire.decode_arguments({name: stored["arguments"][name] for name in operation.takes})
    expected = wire.decode_answer(stored["expected"], operation.returns)
    return Case(str(stored["name"]), arguments, stored["tolerance"] / DOUBLE_TOLERANCE, expected)
