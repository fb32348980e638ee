"""The sub-byte dtypes in each command, and the packed F4 tensors of safetensors."""

import io
import json
import resource
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest
import safetensors

from tests.support.arrays import npy
from tests.support.examples import rows
from tests.support.programs import frames, payloads, refusal, tenwire
from tests.support.sub_byte import (
    BIT_COUNTS,
    make_random_array,
    pack_array,
    serialize_with_protobuf,
)


def make_safetensors_header(dtype: str, shape: Sequence[int], byte_count: int) -> bytes:
    text = json.dumps({"x": {"dtype": dtype, "shape": shape, "data_offsets": [0, byte_count]}})
    return len(text).to_bytes(8, "little") + text.encode()


def write_records(data: bytes, *flags: str) -> bytes:
    return tenwire("write", "-o", "-", "-", *flags, input=data)


@pytest.mark.parametrize("name", BIT_COUNTS)
def test_round_trips_through_every_command(name: str, tmp_path: Path) -> None:
    array = make_random_array(name, [4, 3])
    protos = [serialize_with_protobuf(row) for row in array]
    assert write_records(npy(array), "--split", "--dtype", name) == frames(protos)

    (tmp_path / "x.npy").write_bytes(npy(array))
    tenwire("write", "-o", "records", "x=x.npy", "--dtype", name, cwd=tmp_path)
    path = tmp_path / "records"
    assert rows(path.read_bytes()) == [{"x": [proto]} for proto in protos]
    tenwire("verify", path)
    assert f"{name} [3]" in tenwire("schema", path).decode()
    lines = tenwire("cat", path)
    assert json.loads(lines.splitlines()[0])["x"]["$tensor"]["dtype"] == name
    assert write_records(lines) == path.read_bytes()
    assert tenwire("convert", path, "-o", "-") == path.read_bytes()
    extracted = np.load(io.BytesIO(tenwire("extract", path, "--feature", "x", "-o", "-")))
    assert (extracted.shape, extracted.tobytes()) == (array.shape, array.tobytes())


@pytest.mark.parametrize(
    ("name", "numpy_type", "min_value", "max_value"),
    [
        ("int2", "i1", -2, 1),
        ("int2", "u1", 0, 3),
        ("uint2", "i1", 0, 3),
        ("int4", "i1", -8, 7),
        ("uint4", "u1", 0, 15),
        ("float4_e2m1fn", "u1", 0, 15),
    ],
)
@pytest.mark.parametrize("order", "CF")
def test_dtype_flag_rejects_integers_that_need_more_bits(
    name: str, numpy_type: str, min_value: int, max_value: int, order: str
) -> None:
    command = ["encode", "-", "-o", "-", "--dtype", name]
    array = np.array([[0, min_value], [max_value, 1]], numpy_type, order=order)
    assert tenwire(*command, input=npy(array)).endswith(array.tobytes())
    for value in np.array([min_value - 1, max_value + 1]).astype(numpy_type):
        array[1, 1] = value
        expected = (
            f"{value} is out of range for --dtype {name}; expected {min_value} to {max_value}"
        )
        assert expected in refusal(*command, input=npy(array))


@pytest.mark.parametrize("shape", [(1, 2), (0, 4), (3, 4, 6), (700, 1002)])
def test_write_unpacks_f4_from_the_safetensors_package(shape: tuple[int, ...]) -> None:
    array = make_random_array("float4_e2m1fn", shape)
    packed = pack_array(array)
    spec = safetensors.TensorSpec(
        dtype="float4_e2m1fn_x2",
        shape=[*shape[:-1], shape[-1] // 2],
        data_ptr=packed.ctypes.data,
        data_len=packed.nbytes,
    )
    data = safetensors.serialize({"x": spec, "y": spec})
    expected = [serialize_with_protobuf(array)]
    assert rows(write_records(data, "--whole")) == [{"x": expected, "y": expected}]
    assert rows(write_records(data)) == [
        {key: [serialize_with_protobuf(row)] for key in "xy"} for row in array
    ]


@pytest.mark.parametrize("shape", [(6,), (2, 3), (2, 87_383), (8, 87_381), (4, 300_001)])
def test_write_unpacks_f4_rows_that_start_inside_a_byte(shape: tuple[int, ...]) -> None:
    array = make_random_array("float4_e2m1fn", shape)
    data = make_safetensors_header("F4", shape, array.size // 2) + pack_array(array).tobytes()
    assert safetensors.deserialize(data)[0][1]["shape"] == list(shape)
    assert rows(write_records(data)) == [{"x": [serialize_with_protobuf(row)]} for row in array]


@pytest.mark.parametrize(
    ("dtype", "shape", "byte_count", "cause"),
    [
        ("F4", [3], 2, "3 elements of F4, which do not fill a whole number of bytes"),
        ("F4", [], 1, "whole number of bytes"),
        ("F4", [4], 4, "data_offsets do not fit"),
        ("F4", [2**62 + 2], 1, "data_offsets do not fit"),
        ("F6_E2M3", [4], 3, 'TensorFlow has no dtype like "F6_E2M3"'),
        ("F6_E3M2", [4], 3, 'TensorFlow has no dtype like "F6_E3M2"'),
    ],
)
def test_write_rejects_invalid_packed_tensors(
    dtype: str, shape: list[int], byte_count: int, cause: str, tmp_path: Path
) -> None:
    data = make_safetensors_header(dtype, shape, byte_count) + bytes(byte_count)
    assert cause in refusal("write", "-o", tmp_path / "records", "-", input=data)
    assert not list(tmp_path.iterdir())


@pytest.mark.capped
def test_write_unpacks_f4_in_bounded_memory(tmp_path: Path) -> None:
    memory_limit = 128 << 20
    element_count = memory_limit + 2
    source = tmp_path / "weights.safetensors"
    with source.open("wb") as file:
        file.write(make_safetensors_header("F4", [element_count], element_count // 2))
        file.seek(element_count // 2 - 1, io.SEEK_CUR)
        file.write(b"\xc2")

    def limit_address_space() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))

    output = tenwire("write", "-o", "-", "--whole", source, preexec_fn=limit_address_space)
    (record,) = payloads(output)
    assert record.endswith(bytes(element_count - 2) + b"\x02\x0c")
