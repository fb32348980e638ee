"""Columns of Arrow and Polars are stored exactly, or refused."""

import datetime
import io
import itertools
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import tenwire
from tests.support.examples import rows, same, tensor
from tests.support.package import same_array

LARGE = 2**60 + 1  # float64 rounds it.


def write_column(column: object) -> list[Any]:
    out = io.BytesIO()
    with tenwire.RecordWriter(out) as writer:
        writer.write_batch({"x": column})
    return [row.get("x") for row in rows(out.getvalue())]


@pytest.mark.parametrize("permutation", [None, *itertools.permutations(range(3))])
def test_arrow_tensor_keeps_its_logical_shape(permutation: tuple[int, ...] | None) -> None:
    physical = np.arange(3 * 24, dtype=np.int32).reshape(3, 2, 3, 4)
    column_type = pa.fixed_shape_tensor(pa.int32(), (2, 3, 4), permutation=permutation)
    storage = pa.FixedSizeListArray.from_arrays(physical.ravel(), 24)
    column = pa.ExtensionArray.from_storage(column_type, storage)[1:]
    # By Arrow's specification, logical axis i is the physical axis permutation[i].
    expected = np.stack([cell.transpose(permutation or (0, 1, 2)) for cell in physical[1:]])
    for given in (column, pa.chunked_array([column[:1], column[1:]])):
        same_array(np.stack([tensor(cell) for (cell,) in write_column(given)]), expected)
    same_array(tensor(tenwire.serialize_tensor(column)), expected)
    same_array(tensor(tenwire.serialize_tensor(column[0])), expected[0])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([[LARGE], [], [1, 2]])[1:], [[], [1, 2]]),
        (pa.array([[LARGE, 1]], pa.list_(pa.int64(), 2)), [[LARGE, 1]]),
        (pa.array([["a"], []], pa.large_list(pa.string())), [[b"a"], []]),
        (pa.array([[], []]), [None, None]),
        (pa.array(["b", "a", "b"]).dictionary_encode(), [[b"b"], [b"a"], [b"b"]]),
        (pc.run_end_encode(pa.array([1, 1, 2, 2, 3]))[1:3], [[1], [2]]),
        (pa.array([2, 0], pa.int8()).cast(pa.bool8()), [[1], [0]]),
        (pa.table({"a": [LARGE], "b": [2]}), [[LARGE, 2]]),
        (pl.Series([LARGE]), [[LARGE]]),
        (pl.Series([[LARGE], [], [1, 2]]), [[LARGE], [], [1, 2]]),
        (pl.Series([[], []], dtype=pl.List(pl.Int64)), [[], []]),
        (pl.Series([[], []]), [None, None]),
        (pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Int32, 2)), [[1, 2], [3, 4]]),
        (pl.Series(["a\0", "b"]), [[b"a\0"], [b"b"]]),
        (pl.Series(["a"], dtype=pl.Categorical), [[b"a"]]),
        (pl.Series([True, False]), [[1], [0]]),
        (pl.DataFrame({"a": [LARGE], "b": [2]}), [[LARGE, 2]]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_column_is_stored_exactly(column: object, expected: list[Any]) -> None:
    same([{"x": write_column(column)}], [{"x": expected}])


def test_polars_array_keeps_its_shape() -> None:
    expected = np.arange(12, dtype=np.float32).reshape(2, 2, 3)
    same_array(np.stack([tensor(cell) for (cell,) in write_column(pl.Series(expected))]), expected)


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (pl.Series([{"id": LARGE, "weight": 0.5}]), "Polars type Struct"),
        (pl.Series([[{"id": 1, "other": 2}]]), "Polars type Struct"),
        (pl.Series([LARGE], dtype=pl.Int128), "Polars type Int128"),
        (pl.Series([Decimal("1.5")]), "Polars type Decimal"),
        (pl.Series([datetime.date(2020, 1, 1)]), "Polars type Date"),
        (pl.Series([[LARGE, None]]), "missing"),
        (pl.Series([[LARGE, None]], dtype=pl.Array(pl.Int64, 2)), "missing"),
        (pl.DataFrame({"a": [LARGE], "b": [0.5]}), "float64 would round it"),
        (pa.array([{"id": 1}]), "Arrow type struct"),
        (pa.array([[(1, 2)]], pa.map_(pa.int64(), pa.int64())), "Arrow type map"),
        (pa.array([Decimal("1.5")]), "Arrow type decimal"),
        (pa.array([datetime.date(2020, 1, 1)]), "Arrow type date"),
        (pa.DictionaryArray.from_arrays([0, 1], pa.array([LARGE, None])), "missing"),
        (pa.table({"a": [LARGE], "b": [0.5]}), "float64 would round it"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_inexact_column_is_refused(column: object, cause: str) -> None:
    with pytest.raises(ValueError, match=f'feature "x": .*{cause}'):
        write_column(column)
    with pytest.raises(ValueError, match=f'feature "x": .*{cause}'):
        tenwire.serialize_example({"x": column})


def test_ragged_inner_lists_are_refused_with_the_cause() -> None:
    ragged = [[[1], [2, 3]]]
    fixed_size = pa.array(ragged, pa.list_(pa.list_(pa.int64()), 2))
    for column in (pa.array(ragged), fixed_size, pl.Series(ragged), [pa.array(ragged)[0]]):
        with pytest.raises(ValueError, match=r"inner lists .* differ in length.*\[1\] and \[2\]"):
            write_column(column)


def test_inner_lists_of_one_length_are_a_tensor() -> None:
    nested = [[[LARGE, 2], [3, 4]], [], [[5]]]
    for column in (pa.array(nested), pl.Series(nested)):
        assert [tensor(cell).tolist() for (cell,) in write_column(column)] == nested


def test_arrow_batch_keeps_its_storage() -> None:
    schema = {
        "scalar": tenwire.FeatureSpec.tensor("int64", ()),
        "vector": tenwire.FeatureSpec.tensor("float32", (2,)),
        "matrix": tenwire.FeatureSpec.fixed("float32", (1, 2)),
    }
    features = {"scalar": 1, "vector": [1.0, 2.0], "matrix": [[3.0, 4.0]]}
    record = tenwire.serialize_example(features, schema)
    batch = tenwire.parse_batch([record], schema, arrow=True)
    table = pa.record_batch(batch)
    arrays = dict(zip(table.column_names, table.columns, strict=True))
    expected, whole, by_schema = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with tenwire.RecordWriter(expected) as writer:
        writer.write(record)
    with tenwire.RecordWriter(whole) as writer:
        writer.write_batch(batch)
    with tenwire.RecordWriter(by_schema, schema=schema) as writer:
        writer.write_batch(arrays)
    assert rows(whole.getvalue()) == rows(by_schema.getvalue()) == rows(expected.getvalue())
