"""The sub-byte dtypes: from ml_dtypes, from Python numbers, and packed or padded through DLPack."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import pyarrow
import pytest

import tenwire
from tenwire import FeatureSpec
from tests.support.dlpack import IS_SUBBYTE_TYPE_PADDED, TYPE_CODES, Producer
from tests.support.examples import rows
from tests.support.package import python, same_array
from tests.support.sub_byte import (
    BIT_COUNTS,
    make_random_array,
    pack_array,
    serialize_with_protobuf,
)

for_each_dtype = pytest.mark.parametrize("name", BIT_COUNTS)


def make_producer(name: str, data: np.ndarray, shape: Sequence[int], **options: Any) -> Producer:
    return Producer(data, TYPE_CODES[name], BIT_COUNTS[name], shape, **options)


def assert_serializes_as(producer: Producer, expected: np.ndarray) -> None:
    assert tenwire.serialize_tensor(producer) == serialize_with_protobuf(expected)
    assert producer.deleter_call_count == 1


def test_packed_float4_matches_make_tensor_proto() -> None:
    producer = make_producer("float4_e2m1fn", np.array([0xC2, 0xF0], np.uint8), [3])
    data = tenwire.serialize_tensor(producer)
    assert data == bytes.fromhex("0821 120412020803 2203 020c00")
    assert tenwire.parse_tensor(data).tolist() == [1, -2, 0]


@for_each_dtype
@pytest.mark.parametrize("major_version", [None, 1])
def test_dlpack_unpacks_any_shape(name: str, major_version: int | None) -> None:
    for shape in ([], [0], [1], [7], [3, 5], [2, 0, 3], [3, 1, 3], [301, 333]):
        array = make_random_array(name, shape)
        producer = make_producer(name, pack_array(array), shape, major_version=major_version)
        assert_serializes_as(producer, array)


@for_each_dtype
def test_dlpack_applies_strides_and_byte_offset(name: str) -> None:
    base = make_random_array(name, [9, 37])
    views = [base.T, base[4:, 4:31], base[::-1, ::3], base[:, 36::-5], base[4, 8:]]
    for view in (*views, np.broadcast_to(base[0, :5], (3, 5))):
        first_index = view.ctypes.data - base.ctypes.data
        byte_offset, bit_offset = divmod(first_index * BIT_COUNTS[name], 8)
        assert bit_offset == 0
        layout = {"shape": view.shape, "strides": view.strides}
        packed = make_producer(name, pack_array(base), byte_offset=byte_offset, **layout)
        assert_serializes_as(packed, view)
        dirty_padding = base.view(np.uint8) | (0xF0 if BIT_COUNTS[name] == 4 else 0x54)
        padded = make_producer(
            name, dirty_padding, byte_offset=first_index, flags=IS_SUBBYTE_TYPE_PADDED, **layout
        )
        assert_serializes_as(padded, view)


@for_each_dtype
@pytest.mark.parametrize("vector_bytes", [1, 2])
def test_dlpack_lanes_extend_the_last_axis(name: str, vector_bytes: int) -> None:
    lanes = vector_bytes * 8 // BIT_COUNTS[name]
    base = make_random_array(name, [3, 5, lanes])
    data = pack_array(base)
    assert_serializes_as(make_producer(name, data, [3, 5], lanes=lanes), base.reshape(3, -1))
    assert_serializes_as(make_producer(name, data, [], lanes=lanes), base[0, 0])
    transposed = make_producer(name, data, [5, 3], strides=[1, 5], lanes=lanes)
    assert_serializes_as(transposed, base.transpose(1, 0, 2).reshape(5, -1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"code": 15, "bits": 6}, "no dtype for the DLPack type float6_e2m3fn"),
        ({"code": 14, "bits": 8}, "float8_e8m0fnu"),
        ({"code": 17, "bits": 8}, "code=17, bits=8, lanes=1"),
        ({"code": 0, "bits": 1}, "int1"),
        ({"code": 99}, "code=99"),
        ({"lanes": 0}, "lanes=0"),
        ({"lanes": 3}, "lanes=3"),
        ({"lanes": 2, "flags": IS_SUBBYTE_TYPE_PADDED}, "lanes=2, padded"),
        ({"code": 2, "bits": 32, "lanes": 2}, "float32 .*lanes=2"),
        ({"shape": [-2]}, "-2"),
        ({"strides": [2**62]}, "exceeds the address space"),
        ({"strides": [2**62], "lanes": 2}, "out of range"),
        ({"major_version": 2}, "major version 2"),
        ({"device_type": 2}, "another device"),
    ],
)
def test_dlpack_rejects_unsupported_tensors(options: dict[str, Any], cause: str) -> None:
    producer = Producer(np.zeros(16, np.uint8), **{"code": 17, "bits": 4, "shape": [2], **options})
    with pytest.raises(ValueError, match=cause):
        tenwire.serialize_tensor(producer)


@for_each_dtype
def test_round_trips_through_batches(name: str, tmp_path: Path) -> None:
    array = make_random_array(name, [5, 3])
    path = tmp_path / "records"
    with tenwire.RecordWriter(path) as writer:
        writer.write({"x": array[0]})
        writer.write({"x": make_producer(name, pack_array(array[1]), [3])})
        writer.write_batch({"x": array[2:3]})
        writer.write_batch({"x": make_producer(name, pack_array(array[3:]), [2, 3])})
    assert rows(path.read_bytes()) == [{"x": [serialize_with_protobuf(row)]} for row in array]
    assert dict(tenwire.Schema.infer(path)) == {"x": FeatureSpec.tensor(array.dtype, [3])}
    (batch,) = tenwire.Loader(path, batch_size=5)
    same_array(batch["x"], array)
    (arrow_batch,) = tenwire.Loader(path, batch_size=5, arrow=True)
    cells = pyarrow.record_batch(arrow_batch)["x"].to_pylist()
    assert list(map(b"".join, cells)) == [row.tobytes() for row in array]


@for_each_dtype
def test_dlpack_column_holds_feature_list_steps(name: str, tmp_path: Path) -> None:
    array = make_random_array(name, [2, 3, 5])
    schema = {"x": FeatureSpec.tensor(name, [5], in_steps=True)}
    with tenwire.RecordWriter(tmp_path / "records", schema=schema) as writer:
        writer.write_batch({"x": make_producer(name, pack_array(array), array.shape)})
    (batch,) = tenwire.Loader(tmp_path / "records", schema, batch_size=2)
    same_array(batch["x"].padded(), array)


@pytest.mark.parametrize(
    ("name", "in_range", "out_of_range"),
    [
        ("int2", [-2, 1], [2, -3, 0.5]),
        ("uint2", [0, 3], [4, -1, 0.5]),
        ("int4", [-8, 7], [8, -9, 0.5]),
        ("uint4", [0, 15], [16, -1, 0.5]),
        ("float4_e2m1fn", [-6, 0.5, 6.9], [5, 7.0, -100.0, float("inf"), float("nan")]),
    ],
)
def test_python_numbers_are_range_checked(
    name: str, in_range: list[float], out_of_range: list[float]
) -> None:
    schema = {"x": FeatureSpec.tensor(name)}
    record = tenwire.serialize_example({"x": in_range}, schema)
    expected = np.array(in_range).astype(getattr(ml_dtypes, name))
    same_array(tenwire.parse_example(record, schema)["x"], expected)
    for number in out_of_range:
        with pytest.raises(ValueError, match=f"{name} cannot hold"):
            tenwire.serialize_example({"x": [number]}, schema)


def test_dlpack_input_does_not_need_ml_dtypes() -> None:
    code = """
        sys.modules["ml_dtypes"] = None
        from tests.support.dlpack import Producer
        data = tenwire.serialize_tensor(Producer(np.array([0x1B], np.uint8), 0, 2, [3]))
        print(data.hex())
        tenwire.parse_tensor(data)
    """
    result = python(code, status=1, cwd=Path(__file__).parents[2])
    assert bytes.fromhex(result.stdout.decode()) == bytes.fromhex("081f 120412020803 2203 030201")
    assert b"NumPy has no int2; `pip install ml_dtypes`" in result.stderr
