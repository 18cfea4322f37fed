"""A model as one .npz file, without pickle. docs/formats.md describes the format.

A model is a tree of frozen dataclasses, named tuples and tuples whose leaves are arrays, numbers,
strings and None. The tree is stored as JSON, in which each array is replaced by its name in the
archive. Reading follows the model's type hints, so a file never chooses what code is run.
"""

import dataclasses
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from refimpl.files import migrations
from refimpl.files.atomic import StrPath, replacing

FORMAT = "refimpl model"
VERSION = 2
HEADER = "header.json"
DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError, OSError)


def save_model(path: StrPath, kind: str, model: object) -> None:
    """Write a model of a kind such as "crowd". An earlier file survives any failure."""
    arrays: dict[str, Any] = {}
    tree = _encode(model, "model", arrays)
    header = {"format": FORMAT, "version": VERSION, "kind": kind, "model": tree}
    with replacing(Path(path)) as draft:
        with draft.open("wb") as file:
            np.savez_compressed(file, **arrays)
        with zipfile.ZipFile(draft, "a") as archive:
            archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, indent=1))


def model_kind(path: StrPath) -> str:
    """The kind of model that a file holds."""
    return str(_read_header(path).get("kind"))


def load_model[Model](path: StrPath, model_type: type[Model]) -> Model:
    """Read a model of the given type."""
    header = _read_header(path)
    try:
        with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            tree = _with_arrays(header["model"], arrays)
        if header["version"] == 1:
            tree = migrations.from_version_1(header["kind"], tree)
        return _decode(tree, model_type, "model")
    except (*DAMAGE, TypeError) as error:
        raise ValueError(f"{path}: is a damaged model: {error}") from error


def _read_header(path: StrPath) -> dict[str, Any]:
    foreign = f"{path}: is not a model made by `refimpl fit`, or is cut short or damaged"
    with Path(path).open("rb") as file:
        try:
            header = json.loads(zipfile.ZipFile(file).read(HEADER))
        except DAMAGE as error:
            raise ValueError(foreign) from error
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError(foreign)
    if header.get("version") not in range(1, VERSION + 1):
        raise ValueError(
            f"{path}: is in model format {header.get('version')}, but this release reads"
            f" formats up to {VERSION}; install a newer refimpl"
        )
    return header


def _field_names(record_type: Any) -> tuple[str, ...] | None:
    """The fields of a dataclass or a named tuple, and None for any other type."""
    if dataclasses.is_dataclass(record_type):
        return tuple(field.name for field in dataclasses.fields(record_type))
    return getattr(record_type, "_fields", None)


def _encode(value: Any, where: str, arrays: dict[str, Any]) -> Any:
    """A value as JSON data. Its arrays are added to `arrays`, named by their place in the tree."""
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        arrays[where] = value
        return {"array": where}
    if (names := _field_names(type(value))) is not None:
        fields = {name: _encode(getattr(value, name), f"{where}.{name}", arrays) for name in names}
        return {"class": type(value).__name__, **fields}
    if isinstance(value, tuple):
        return [_encode(item, f"{where}.{index}", arrays) for index, item in enumerate(value)]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, bool | int | float | str | None):
        return value
    raise TypeError(f"{where}: a model cannot hold a {type(value).__name__}")


def _with_arrays(data: Any, arrays: Mapping[str, Any]) -> Any:
    """JSON data with each array in the place of its name."""
    if isinstance(data, list):
        return [_with_arrays(item, arrays) for item in data]
    if not isinstance(data, dict):
        return data
    if set(data) == {"array"}:
        return arrays[str(data["array"])]
    return {name: _with_arrays(value, arrays) for name, value in data.items()}


def _decode(data: Any, hint: Any, where: str) -> Any:
    """The value of type `hint` that a tree of dicts, lists and leaves stands for."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        named = data.get("class") if isinstance(data, dict) else None  # classes may share fields
        for option in (each for each in arguments if named is None or named == each.__name__):
            try:
                return _decode(data, option, where)
            except ValueError:
                continue
    elif (names := _field_names(hint)) is not None:
        if isinstance(data, dict) and set(data) == {"class", *names}:
            hints = get_type_hints(hint)
            return hint(**{n: _decode(data[n], hints[n], f"{where}.{n}") for n in names})
    elif origin is tuple:
        if isinstance(data, list):
            items = arguments[:1] * len(data) if arguments[-1] is ... else arguments
            if len(items) == len(data):
                return tuple(_decode(data[i], h, f"{where}.{i}") for i, h in enumerate(items))
    elif origin is Literal:
        if not isinstance(data, np.ndarray) and data in arguments:
            return data
    elif hint in (bool, int, float, str, NoneType):
        if type(data) is hint or (hint is float and type(data) is int):
            return data
    elif isinstance(data, np.ndarray):
        return data
    raise ValueError(f"{where} is not what this kind of model holds there")
