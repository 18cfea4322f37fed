"""The cases and their expected results as JSON files, one for each operation."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from refimpl.files.atomic import StrPath
from refimpl.verify import wire
from refimpl.verify.definition import BASIC, DOUBLE_TOLERANCE, LEVELS, Case, Operation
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
        "level": case.level,
        "tolerance": case.tolerance(single=False),
        "single_tolerance": case.tolerance(single=True) if case.suits(single=True) else None,
        "arguments": wire.encode(operation.named(case.arguments)),
        "expected": wire.encode(operation.expected(case)),
    }


def operations_of(folder: StrPath | None) -> Mapping[str, Operation]:
    """Those saved in the folder, or without one, today's."""
    return OPERATIONS if folder is None else read_folder(Path(folder))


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
        levels = {case.name: case.level for case in operation.cases()}
        cases = [_case(operation, stored, levels) for stored in file["cases"]]
    except (ValueError, TypeError, LookupError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ValueError(f"{path}: is not a version-{VERSION} vector file: {cause}") from error
    return replace(operation, cases=lambda: cases)


def _case(operation: Operation, stored: dict[str, Any], levels: dict[str, str]) -> Case:
    """A file that gives no level gets that of today's case of the same name."""
    name, condition = str(stored["name"]), stored["tolerance"] / DOUBLE_TOLERANCE
    if (level := stored.get("level", levels.get(name, BASIC))) not in LEVELS:
        raise ValueError(f"the level of {name!r} is {level!r}")
    arguments = wire.decode_arguments({key: stored["arguments"][key] for key in operation.takes})
    expected = wire.decode_answer(stored["expected"], operation.returns)
    return Case(name, arguments, condition, expected, level)
