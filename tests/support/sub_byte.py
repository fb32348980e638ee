"""Arrays of sub-byte dtypes, their packed form, and their TensorProto from libprotobuf."""

from collections.abc import Sequence

import ml_dtypes
import numpy as np

from tests.support.examples import message

BIT_COUNTS = {"int2": 2, "uint2": 2, "int4": 4, "uint4": 4, "float4_e2m1fn": 4}
DTYPE_NUMBERS = {"int4": 29, "uint4": 30, "int2": 31, "uint2": 32, "float4_e2m1fn": 33}


def make_random_array(name: str, shape: Sequence[int]) -> np.ndarray:
    bits = np.random.default_rng(1).integers(0, 1 << BIT_COUNTS[name], shape, np.uint8)
    return bits.view(getattr(ml_dtypes, name))


def pack_array(array: np.ndarray) -> np.ndarray:
    """Return the row-major elements as packed uint8, least significant bits first."""
    column = np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8)
    bits = np.unpackbits(column, axis=1, count=BIT_COUNTS[array.dtype.name], bitorder="little")
    return np.packbits(bits, bitorder="little")


def serialize_with_protobuf(array: np.ndarray) -> bytes:
    proto = message("TensorProto")
    proto.dtype = DTYPE_NUMBERS[array.dtype.name]
    proto.tensor_shape.SetInParent()
    for size in array.shape:
        proto.tensor_shape.dim.add(size=size)
    proto.tensor_content = array.tobytes()
    return proto.SerializeToString()
