"""Write tensors/: tensors and the bytes that tf.io.serialize_tensor gives for them."""

import math
import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf

from .dtypes import APPENDED_DTYPES, BASE_DTYPES, DTYPES, STRING, DType
from .elements import random_element, special_elements
from .manifest import EMPTY, Row, hex_cell, write_manifest
from .tensor_proto import Shape, content_form, raw_bytes, serialize

MAX_RANK = 254
INLINE_LIMIT = 400  # Tensor bytes above this size go to a file.


@dataclass(frozen=True)
class TensorCase:
    name: str
    dtype: DType
    shape: Shape
    elements: Sequence[bytes]


def tensor_cases(rng: random.Random) -> Iterator[TensorCase]:
    def filled(name: str, dtype: DType, shape: Shape) -> TensorCase:
        elements = [random_element(rng, dtype) for _ in range(math.prod(shape))]
        return TensorCase(f"{dtype.label}_{name}", dtype, shape, elements)

    def dims(rank: int, largest: int) -> list[int]:
        return [rng.randint(1, largest) for _ in range(rank)]

    def tall(rank: int) -> list[int]:
        shape = [1] * rank
        for axis in rng.sample(range(rank), 3):
            shape[axis] = 2
        return shape

    def generate_dtype_cases(dtype: DType) -> Iterator[TensorCase]:
        label = dtype.label
        yield filled("scalar", dtype, [])
        yield TensorCase(f"{label}_scalar_zero", dtype, [], [bytes(dtype.size)])
        yield TensorCase(f"{label}_all_zero", dtype, [2, 3], [bytes(dtype.size)] * 6)
        yield filled("one", dtype, [1])
        yield filled("empty", dtype, [0])
        yield filled("zero_middle", dtype, [*dims(1, 300), 0, *dims(1, 300)])
        for rank, largest in enumerate((20, 6, 4, 3, 2), start=1):
            yield filled(f"rank{rank}", dtype, dims(rank, largest))
        yield filled("rank32", dtype, tall(32))
        if dtype is STRING:
            return
        special = special_elements(dtype)
        yield TensorCase(f"{label}_special", dtype, [len(special)], special)
        for limit in (128, 16384) if dtype.serializable else (128,):
            for count in (limit // dtype.size - 1, limit // dtype.size):
                yield filled(f"payload{count * dtype.size}", dtype, [count])

    for dtype in BASE_DTYPES:
        yield from generate_dtype_cases(dtype)

    for dtype in (DTYPES["float"], DTYPES["uint8"], STRING):
        yield filled("zero_first", dtype, [0, *dims(2, 9)])
        yield filled("zero_last", dtype, [*dims(2, 9), 0])
        yield filled("zero_all", dtype, [0, 0, 0])
        for rank in (31, 33, 64, 65, MAX_RANK - 1, MAX_RANK):
            yield filled(f"rank{rank}", dtype, tall(rank))
        for bits in (7, 14, 16, 21, 28, 31, 32, 35, 42, 49, 56):
            for size in (2**bits - 1, 2**bits):
                yield filled(f"dim{size}", dtype, [size, 0])
        yield filled("dim_max", dtype, [0, 2**63 - 1])
        yield filled("shape_length127", dtype, [1] * 30 + [128, 0])
        yield filled("shape_length128", dtype, [1] * 31 + [0, 0])

    texts = {
        "all_empty": [b"", b"", b""],
        "some_empty": [b"", b"a", b"", b"bc", b""],
        "binary": [b"\0", b"a\0b\0\0", b"\xff\xfe", bytes(range(256))],
        "non_ascii": [s.encode() for s in ("\xe9t\xe9", "\u65e5\u672c", "\U0001f600")],
        "many": [random_element(rng, STRING) for _ in range(rng.randint(1000, 2000))],
    }
    for size in (127, 128, 16383, 16384, 70000):
        texts[f"length{size}"] = [rng.randbytes(size), b"end"]
    for name, elements in texts.items():
        yield TensorCase(f"string_{name}", STRING, [len(elements)], elements)

    for dtype in APPENDED_DTYPES:
        yield from generate_dtype_cases(dtype)


def reshape(flat: tf.Tensor, shape: Shape) -> tf.Tensor:
    """Like tf.reshape, which stops one short of the highest rank a tensor can have."""
    if len(shape) < MAX_RANK:
        return tf.reshape(flat, tf.constant(shape, tf.int64))
    axis = shape.index(1)
    return tf.expand_dims(reshape(flat, [*shape[:axis], *shape[axis + 1 :]]), axis)


def tensor_bytes(case: TensorCase) -> tuple[bytes, bytes]:
    """Return the raw input and the serialized form of one tensor."""
    dtype, shape = case.dtype, case.shape
    if dtype is STRING:
        raw = b"".join(struct.pack("<I", len(e)) + e for e in case.elements)
        return raw, serialize(reshape(tf.constant(case.elements, tf.string), shape))
    raw = b"".join(case.elements)
    if dtype.serializable:
        flat = tf.constant(np.frombuffer(raw, dtype.tf_dtype.as_numpy_dtype))
        expected = serialize(reshape(flat, shape))
        assert expected == content_form(dtype, case.shape, raw), case.name
    else:
        expected = content_form(dtype, case.shape, raw)
        parsed = tf.io.parse_tensor(expected, dtype.tf_dtype)
        assert parsed.shape == case.shape and raw_bytes(parsed) == raw, case.name
        if len(shape) == 1:
            # serialize_sparse writes its values with the same encoder and takes any dtype.
            indices = np.arange(shape[0]).reshape(-1, 1)
            parts = tf.io.serialize_sparse(tf.SparseTensor(indices, parsed, shape))
            assert parts.numpy()[1] == expected, case.name
    return raw, expected


def write_tensors(folder: Path, rng: random.Random) -> int:
    def cell(file_name: str, data: bytes) -> str:
        if len(data) <= INLINE_LIMIT:
            return hex_cell(data)
        (folder / file_name).write_bytes(data)
        return "@" + file_name

    rows: list[Row] = []
    for case in tensor_cases(rng):
        raw, expected = tensor_bytes(case)
        rows.append(
            (
                case.name,
                case.dtype.name,
                ",".join(map(str, case.shape)) or EMPTY,
                cell(f"{case.name}.raw", raw),
                cell(f"{case.name}.pb", expected),
                "serialize_tensor" if case.dtype.serializable else "parse_tensor",
            )
        )
    return write_manifest(folder, "name dtype shape input expected oracle", rows)
