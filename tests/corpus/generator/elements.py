"""Random and edge-case element values for each dtype."""

import random

from .dtypes import FLOAT_LAYOUTS, STRING, DType
from .wire import words


def random_element(rng: random.Random, dtype: DType) -> bytes:
    if dtype is STRING:
        return rng.randbytes(rng.randrange(9))
    bits = 1 if dtype.label == "bool" else dtype.sub_byte_bits
    return bytes([rng.randrange(1 << bits)]) if bits else rng.randbytes(dtype.size)


def special_elements(dtype: DType) -> list[bytes]:
    """Return the bit patterns that a conversion through another type would change."""
    if dtype.label in FLOAT_LAYOUTS:
        size, mantissa = FLOAT_LAYOUTS[dtype.label]
        sign = 1 << (8 * size - 1)
        inf = sign - (1 << mantissa)
        quiet = inf | 1 << (mantissa - 1)
        patterns = [0, 1, inf - 1, inf, quiet, quiet | 0x15, inf | 1, sign - 1]
        raw = words(size, (bits | s for bits in patterns for s in (0, sign)))
    elif dtype.label == "bool":
        raw = b"\0\1"
    elif dtype.sub_byte_bits:
        raw = bytes(range(1 << dtype.sub_byte_bits))
    elif dtype.label.startswith("float8"):
        raw = bytes(range(256))
    else:
        sign = 1 << (8 * dtype.size - 1)
        raw = words(dtype.size, [0, 1, sign - 1, sign, 2 * sign - 1])
    return [raw[i : i + dtype.size] for i in range(0, len(raw), dtype.size)]
