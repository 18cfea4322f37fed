import json
import pickle
import zipfile
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from refimpl.arrays import Array, Mask
from refimpl.files.models import load_model, model_kind, save_model


class Part(NamedTuple):
    values: Array
    mask: Mask | None


class Twin(NamedTuple):
    values: Array
    mask: Mask | None


@dataclass(frozen=True)
class Empty:
    pass


@dataclass(frozen=True)
class Whole:
    parts: tuple[Part, ...]
    pair: tuple[int, str]
    rule: Literal["sum", "max"]
    threshold: float
    colour: bool
    extra: Part | Twin | Empty | float | None


EXAMPLE = Whole((Part(np.arange(3.0), None),), (np.int64(2), "é"), "max", np.float32(0.5), True, 1)

floats = arrays(st.sampled_from(["f4", "f8"]), array_shapes(min_dims=0, min_side=0))
parts = st.builds(Part, floats, st.none() | arrays(bool, 3))
wholes = st.builds(
    Whole,
    st.lists(parts, max_size=3).map(tuple),
    st.tuples(st.integers(), st.text()),
    st.sampled_from(["sum", "max"]),
    st.floats(),
    st.booleans(),
    parts | parts.map(Twin._make) | st.just(Empty()) | st.floats() | st.none(),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model.npz"


def exactly(model):
    with np.printoptions(floatmode="unique"):
        return repr(model)


@given(wholes)
def test_a_model_reads_back_the_same(path, model):
    save_model(path, "test", model)
    assert exactly(load_model(path, Whole)) == exactly(model)


def test_the_file_is_plain_json_and_arrays_and_always_the_same(path):
    save_model(path, "test", EXAMPLE)
    assert model_kind(path) == "test"
    with np.load(path, allow_pickle=False) as archive:
        assert archive["model.parts.0.values"].tolist() == [0, 1, 2]
        header = json.loads(archive["header.json"])
    assert header == {
        "format": "refimpl model",
        "version": 2,
        "kind": "test",
        "model": {
            "class": "Whole",
            "parts": [{"class": "Part", "values": {"array": "model.parts.0.values"}, "mask": None}],
            **{"pair": [2, "é"], "rule": "max", "threshold": 0.5, "colour": True, "extra": 1},
        },
    }
    with zipfile.ZipFile(path) as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_file_is_refused_or_reads_the_same(path, data):
    save_model(path, "test", EXAMPLE)
    expected, content = exactly(load_model(path, Whole)), bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content[:place] if data.draw(st.booleans()) else content)
    try:
        assert exactly(load_model(path, Whole)) == expected
    except ValueError as error:
        assert str(error).startswith(f"{path}: ")


@pytest.mark.parametrize(
    "change",
    [
        {"pair": (1,)},
        {"pair": ("1", "a")},
        {"rule": "mean"},
        {"threshold": "high"},
        {"colour": 1},
        {"extra": "text"},
        {"parts": (Part(1.0, None),)},
        {"parts": np.zeros(1)},
    ],
)
def test_a_value_of_the_wrong_type_is_named(path, change):
    save_model(path, "test", Whole(**vars(EXAMPLE) | change))
    with pytest.raises(ValueError, match=rf"damaged model: model\.{next(iter(change))}"):
        load_model(path, Whole)


def test_a_pickled_array_is_never_unpickled(path, monkeypatch):
    save_model(path, "test", Part(np.zeros(1), None))
    with zipfile.ZipFile(path) as archive:
        header = archive.read("header.json")
    np.savez(path, **{"model.values": np.array([{}])})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("header.json", header)
    monkeypatch.delattr(pickle, "load")
    with pytest.raises(ValueError, match="damaged model"):
        load_model(path, Part)


@pytest.mark.parametrize("value", [[1], print, np.array([{}])])
def test_what_cannot_be_stored_leaves_the_earlier_file(path, value):
    save_model(path, "earlier", EXAMPLE)
    with pytest.raises(TypeError, match=r"model\.values: a model cannot hold"):
        save_model(path, "later", Part(value, None))
    assert model_kind(path) == "earlier"


@pytest.mark.parametrize("extra", [Twin(np.zeros(1), None), Empty()])
def test_a_union_keeps_the_class_even_if_another_has_the_same_fields(path, extra):
    save_model(path, "test", Whole(**vars(EXAMPLE) | {"extra": extra}))
    assert type(load_model(path, Whole).extra) is type(extra)
