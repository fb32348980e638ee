"""Write parse/: TensorProto encodings and what tf.io.parse_tensor makes of them."""

import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf

from .dtypes import APPENDED_DTYPES, BASE_DTYPES, DTYPES, FLOAT_LAYOUTS, STRING, DType
from .elements import random_element
from .manifest import EMPTY, Row, hex_cell, write_manifest
from .tensor_proto import Shape, content_form, raw_bytes, serialize, shape_field, tensor_head
from .wire import (
    UNKNOWN,
    UNKNOWN_FIELDS,
    f32,
    f64,
    int_field,
    len_field,
    tag,
    varint,
    varints,
    words,
)

type ParseCase = tuple[str, str, bytes]  # Name, label of the dtype asked for, input.
WIDE_VALUES = varints(-1, 256 + 5, 65536 + 7, 2**32 + 9)


def typed_values(rng: random.Random, dtype: DType, count: int) -> tuple[bytes, bytes]:
    """Return `count` random elements in the typed field: (packed, unpacked)."""
    number = dtype.value_field
    elements = [random_element(rng, dtype) for _ in range(count)]
    if dtype is STRING:
        return (b"".join(len_field(number, e) for e in elements),) * 2
    raw = b"".join(elements)
    if number == 18:  # float8_val is bytes, not a repeated field.
        return (len_field(number, raw),) * 2
    if dtype.label in ("float", "double", "complex64", "complex128"):
        size = FLOAT_LAYOUTS[dtype.label][0]
        wire_type = 5 if size == 4 else 1
        items = [raw[i : i + size] for i in range(0, len(raw), size)]
    else:
        signed = dtype.label.startswith(("int", "qint"))
        values = [int.from_bytes(e, "little", signed=signed) for e in elements]
        if signed and dtype.sub_byte_bits:
            values = [v - (1 << (dtype.sub_byte_bits - 1)) for v in values]
        wire_type, items = 0, [varint(v) for v in values]
    return len_field(number, *items), b"".join(tag(number, wire_type) + i for i in items)


def per_dtype_parse_cases(rng: random.Random, dtypes: Iterable[DType]) -> Iterator[ParseCase]:
    for dtype in dtypes:
        label = dtype.label
        shape = [rng.randint(2, 3), rng.randint(2, 4)]
        count, head = math.prod(shape), tensor_head(label, shape)
        packed, unpacked = typed_values(rng, dtype, count)
        bodies = {"values": packed, "no_values": b""}
        if unpacked != packed:
            bodies["unpacked"] = unpacked
        for name, size in (("one_value", 1), ("fill_last", 2), ("too_many", count + 2)):
            bodies[name] = typed_values(rng, dtype, size)[0]
        bodies["values_twice"] = typed_values(rng, dtype, 2)[0] + typed_values(rng, dtype, 2)[1]
        if dtype is not STRING:
            raw = b"".join(random_element(rng, dtype) for _ in range(count))
            bodies["content_short"] = len_field(4, raw[: -dtype.size])
            bodies["content_long"] = len_field(4, raw, b"\0")
            bodies["content_and_values"] = len_field(4, raw) + packed
        for name, body in bodies.items():
            yield f"{label}_{name}", label, head + body


def float_parse_cases(rng: random.Random) -> Iterator[ParseCase]:
    """Yield the cases about message structure, which do not depend on the dtype."""
    raw = f32(rng.uniform(-9, 9), rng.uniform(-9, 9))
    dtype, shape, content = int_field(1, 1), shape_field([2]), len_field(4, raw)
    head, good = dtype + shape, dtype + shape + content
    one = len_field(5, raw[:4])

    def with_dim(*parts: bytes) -> bytes:
        return dtype + len_field(2, len_field(2, *parts)) + content

    def shaped(*dims: int) -> bytes:
        return tensor_head("float", dims)

    cases = {
        "canonical": good,
        "fields_reversed": content + shape + dtype,
        "dtype_twice_last_right": int_field(1, 3) + good,
        "dtype_twice_last_wrong": good + int_field(1, 3),
        "dtype_missing": shape + content,
        "dtype_zero": int_field(1, 0) + shape + content,
        "dtype_unassigned": int_field(1, 77) + shape + content,
        "dtype_ref": int_field(1, 101) + shape + content,
        "dtype_above_32_bits": int_field(1, 2**32 + 1) + shape + content,
        "dtype_wrong_wire_type": len_field(1, b"\1") + shape + content,
        "no_bytes": b"",
        "dtype_only": dtype,
        "shape_missing": dtype + len_field(4, raw[:4]),
        "shape_missing_two_elements": dtype + content,
        "shape_twice_appends": head + shape_field([1]) + content,
        "shape_then_empty_shape": head + shape_field([]) + content,
        "message_twice": good + good,
        "message_twice_values": (head + len_field(5, raw)) * 2,
        "content_twice_last_wins": head + len_field(4, b"abc") + content,
        "content_then_empty_content": good + len_field(4),
        "empty_content_and_values": head + len_field(4) + one,
        "bad_content_and_values": head + len_field(4, b"abc") + len_field(5, raw),
        "content_one_element": head + len_field(4, raw[:4]),
        "content_wrong_wire_type": head + int_field(4, 7),
        "empty_tensor_with_content": shaped(0) + len_field(4, b"abc"),
        "empty_tensor_with_values": shaped(0) + one,
        "values_of_other_dtype": head + len_field(7, varints(1, 2)),
        "values_wrong_wire_type": head + int_field(5, 7),
        "values_empty_run": head + len_field(5),
        "values_ragged_run": head + len_field(5, raw[:7]),
        "values_signalling_nan": head + len_field(5, words(4, [0x7F800001, 0xFFC00015])),
        "unused_field_ragged_run": good + len_field(6, raw[:7]),
        "unused_field_cut_varint": good + len_field(7, b"\x80"),
        "unused_field_bad_resource": good + len_field(14, b"\x0a\x05"),
        "unused_field_bad_variant": good + len_field(15, b"\x0a\x05"),
        "unused_field_good_variant": good + len_field(15, len_field(1, b"name")),
        "version_zero": head + int_field(3, 0) + content,
        "version_seven": head + int_field(3, 7) + content,
        "dim_named": with_dim(int_field(1, 2), len_field(2, b"batch")),
        "dim_name_bad_utf8": with_dim(int_field(1, 2), len_field(2, b"\xff")),
        "dim_size_twice": with_dim(int_field(1, 9), int_field(1, 2)),
        "dim_explicit_zero": dtype + len_field(2, len_field(2, int_field(1, 0))),
        "dim_unknown_field": with_dim(UNKNOWN, int_field(1, 2)),
        "shape_unknown_field": head + len_field(2, UNKNOWN) + content,
        "shape_dim_as_field_1": dtype + len_field(2, len_field(1, int_field(1, 2))) + one,
        "unknown_rank": dtype + len_field(2, int_field(3, 1)) + one,
        "unknown_rank_with_dims": head + len_field(2, int_field(3, 1)) + content,
        "dim_minus_one": shaped(-1) + content,
        "dim_minus_two": shaped(-2),
        "dim_negative_pair": shaped(-1, -2) + content,
        "dim_zero_then_negative": shaped(0, -1),
        "rank254": shaped(*[1] * 254) + one,
        "rank255": shaped(*[1] * 255) + one,
        "rank256": shaped(*[1] * 256) + one,
        "count_2_pow_63": shaped(2**32, 2**31),
        "count_2_pow_64": shaped(2**32, 2**32),
        "count_overflow_then_zero": shaped(2**62, 2**62, 0),
        "count_zero_then_large": shaped(0, 2**62, 2**62),
        "count_max_then_zero": shaped(2**63 - 1, 1, 0),
        "count_large_small_content": shaped(2**40) + content,
        "padded_value_varint": b"\x08\x81\x80\x00" + shape + content,
        "value_varint_10_bytes": b"\x08\x81" + b"\x80" * 8 + b"\0" + shape + content,
        "value_varint_65_bits": b"\x08\x81" + b"\x80" * 8 + b"\2" + shape + content,
        "value_varint_11_bytes": b"\x08\x81" + b"\x80" * 9 + b"\0" + shape + content,
        "tag_5_bytes": b"\x88\x80\x80\x80\x00\x01" + shape + content,
        "tag_6_bytes": b"\x88\x80\x80\x80\x80\x00\x01" + shape + content,
        "length_5_bytes": head + b"\x22\x88\x80\x80\x80\x00" + raw,
        "length_6_bytes": head + b"\x22\x88\x80\x80\x80\x80\x00" + raw,
        "trailing_zero_byte": good + b"\0",
        "field_number_zero": good + b"\x02\x00",
        "field_number_max": good + int_field(2**29 - 1, 1),
        "wire_type_6": good + tag(99, 6),
        "wire_type_7": good + tag(99, 7),
        "group_not_closed": good + tag(99, 3),
        "group_not_opened": good + tag(99, 4),
        "group_closed_by_other": good + tag(99, 3) + tag(98, 4),
        "dim_longer_than_shape": dtype + b"\x12\x02\x12\x02\x08\x02" + content,
    }
    for name, field in UNKNOWN_FIELDS.items():
        cases[f"unknown_{name}"] = field + head + field + content + field
    for size in range(1, len(good)):
        cases[f"cut_at_{size}"] = good[:size]
    for name, data in cases.items():
        yield name, "float", data
    for label in ("int32", "double", "string"):
        yield f"float_asked_as_{label}", label, good
    yield "empty_float_asked_as_int32", "int32", shaped(0)


def value_parse_cases() -> Iterator[ParseCase]:
    """Yield the cases about the values of one particular dtype."""
    table: list[tuple[str, str, Shape, bytes]] = [
        ("content_2", "bool", [2], len_field(4, b"\1\2")),
        ("content_255", "bool", [2], len_field(4, b"\xff\0")),
        ("values_above_1", "bool", [4], len_field(11, varints(2, 0, 256, 2**32))),
        ("unpacked_above_1", "bool", [2], int_field(11, 2) + int_field(11, 2**32)),
        ("negative_in_5_bytes", "int32", [1], len_field(7, varint(2**32 - 2))),
        ("values_in_int_val", "int64", [2], len_field(7, varints(1, 2))),
        ("values_in_int_val", "uint32", [2], len_field(7, varints(1, 2))),
        ("values_in_int_val", "bfloat16", [2], len_field(7, varints(1, 2))),
        ("values_in_float_val", "half", [2], len_field(5, f32(1, 2))),
        ("odd_values", "complex64", [2], len_field(9, f32(1, 2, 3))),
        ("half_a_value", "complex64", [2], len_field(9, f32(1))),
        ("odd_values", "complex128", [2], len_field(12, f64(1, 2, 3))),
        ("content_high_nibble", "int4", [2], len_field(4, b"\xff\x17")),
        ("content_two_per_byte", "int4", [4], len_field(4, b"\x21\x43")),
        ("content", "string", [3], len_field(4, varints(2, 0, 3), b"abcde")),
        ("content_scalar", "string", [], len_field(4, varints(2), b"ab")),
        ("content_all_empty", "string", [2], len_field(4, varints(0, 0))),
        ("content_long_element", "string", [2], len_field(4, varints(130, 1), b"x" * 131)),
        ("content_padded_length", "string", [1], len_field(4, b"\x82\x00ab")),
        ("content_interleaved", "string", [2], len_field(4, b"\2ab\1c")),
        ("content_no_lengths", "string", [], len_field(4, b"abc")),
        ("content_short", "string", [2], len_field(4, varints(2, 2), b"abc")),
        ("content_long", "string", [2], len_field(4, varints(1, 1), b"abc")),
        ("content_few_lengths", "string", [3], len_field(4, varints(0, 0))),
        ("content_and_values", "string", [1], len_field(4, b"\1a") + len_field(8, b"b")),
    ]
    narrow = "int8 uint8 int16 uint16 int32 uint32 half bfloat16 qint8 int4 uint4"
    for label in narrow.split():
        table.append(
            ("out_of_range", label, [4], len_field(DTYPES[label].value_field, WIDE_VALUES))
        )
    for name, label, shape, body in table:
        yield f"{label}_{name}", label, tensor_head(label, shape) + body
    yield "qint8_asked_as_int8", "int8", tensor_head("qint8", []) + len_field(4, b"\1")


def make_tensor_proto_cases(rng: random.Random) -> Iterator[ParseCase]:
    for label, dtype in DTYPES.items():
        if not dtype.serializable:
            continue
        for name, shape in (("scalar", []), ("one", [1]), ("empty", [0]), ("three", [3])):
            values = [rng.randrange(100) for _ in range(math.prod(shape))]
            if dtype is STRING:
                array = np.array([b"%d" % v for v in values], object)
            else:
                array = np.array(values).astype(dtype.tf_dtype.as_numpy_dtype)
            proto = tf.make_tensor_proto(array.reshape(shape))
            yield f"{label}_make_tensor_proto_{name}", label, proto.SerializeToString()


def generate_sub_byte_cases() -> Iterator[ParseCase]:
    """Yield cases of int2, uint2 and float4: high bits, packed content and make_tensor_proto."""
    for label, values in (
        ("int2", [1, -2, 0]),
        ("uint2", [1, 3, 0]),
        ("float4_e2m1fn", [1, -2, 0]),
    ):
        dtype = DTYPES[label]
        assert dtype.sub_byte_bits
        bodies = {
            "content_high_bits": len_field(4, b"\xff\x17\x82\x04"),
            "content_packed": len_field(4, b"\x21\x43"[: dtype.sub_byte_bits // 2]),
            "wide_int_val": len_field(7, WIDE_VALUES),
            "high_bits_in_float8_val": len_field(18, b"\xff\x17"),
        }
        for name, body in bodies.items():
            yield f"{label}_{name}", label, tensor_head(label, [4]) + body
        array = np.array(values, dtype.tf_dtype.as_numpy_dtype)
        slices = {"scalar": array[1], "one": array[1:2], "empty": array[:0], "three": array}
        for name, elements in slices.items():
            proto = tf.make_tensor_proto(elements)
            yield f"{label}_make_tensor_proto_{name}", label, proto.SerializeToString()
    yield "int2_asked_as_uint2", "uint2", tensor_head("int2", []) + len_field(4, b"\1")


def write_parse(folder: Path, rng: random.Random) -> int:
    rows: list[Row] = []
    for name, label, data in (
        *per_dtype_parse_cases(rng, BASE_DTYPES),
        *float_parse_cases(rng),
        *value_parse_cases(),
        *make_tensor_proto_cases(rng),
        *per_dtype_parse_cases(rng, APPENDED_DTYPES),
        *generate_sub_byte_cases(),
    ):
        dtype = DTYPES[label]
        try:
            tensor = tf.io.parse_tensor(data, dtype.tf_dtype)
        except tf.errors.InvalidArgumentError:
            rows.append((name, hex_cell(data), dtype.name, "error", EMPTY))
            continue
        if dtype.serializable:
            canonical = serialize(tensor)
        else:
            canonical = content_form(dtype, tensor.shape.as_list(), raw_bytes(tensor))
        rows.append((name, hex_cell(data), dtype.name, "ok", hex_cell(canonical)))
    assert len({row[0] for row in rows}) == len(rows)
    return write_manifest(folder, "name input dtype verdict canonical", rows)
