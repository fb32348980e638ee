"""Build protobuf wire format piece by piece, so that cases can be unusual or invalid."""

import struct
from collections.abc import Iterable


def varint(value: int) -> bytes:
    """Encode a base-128 varint; negative values take ten bytes."""
    value &= 2**64 - 1
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def tag(number: int, wire_type: int) -> bytes:
    return varint(number << 3 | wire_type)


def int_field(number: int, value: int) -> bytes:
    return tag(number, 0) + varint(value)


def len_field(number: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return tag(number, 2) + varint(len(body)) + body


def varints(*values: int) -> bytes:
    return b"".join(map(varint, values))


def f32(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}f", *values)


def f64(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}d", *values)


def words(size: int, values: Iterable[int]) -> bytes:
    return b"".join(value.to_bytes(size, "little") for value in values)


UNKNOWN_FIELDS = {
    "varint": int_field(99, 2**40),
    "fixed64": tag(99, 1) + bytes(8),
    "bytes": len_field(99, b"skip"),
    "fixed32": tag(99, 5) + bytes(4),
    "group": tag(99, 3) + int_field(1, 5) + tag(99, 4),
}
UNKNOWN = UNKNOWN_FIELDS["varint"]
