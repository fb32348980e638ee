"""The element types that the corpus covers."""

from dataclasses import dataclass

import tensorflow as tf


@dataclass(frozen=True)
class DType:
    """One element type and the TensorProto field that holds its typed values."""

    name: str
    number: int
    size: int  # Bytes per element; 0 for strings.
    value_field: int
    serializable: bool = True  # Whether tf.io.serialize_tensor takes it.
    sub_byte_bits: int | None = None  # Bits of the value, if it does not fill its byte.

    @property
    def label(self) -> str:
        return self.name.removeprefix("DT_").lower()

    @property
    def tf_dtype(self) -> tf.DType:
        return tf.as_dtype(self.number)


DTYPES = {
    dtype.label: dtype
    for dtype in (
        DType("DT_FLOAT", 1, 4, 5),
        DType("DT_DOUBLE", 2, 8, 6),
        DType("DT_INT32", 3, 4, 7),
        DType("DT_UINT8", 4, 1, 7),
        DType("DT_INT16", 5, 2, 7),
        DType("DT_INT8", 6, 1, 7),
        DType("DT_STRING", 7, 0, 8),
        DType("DT_COMPLEX64", 8, 8, 9),
        DType("DT_INT64", 9, 8, 10),
        DType("DT_BOOL", 10, 1, 11),
        DType("DT_QINT8", 11, 1, 7, False),
        DType("DT_QUINT8", 12, 1, 7, False),
        DType("DT_QINT32", 13, 4, 7, False),
        DType("DT_BFLOAT16", 14, 2, 13),
        DType("DT_QINT16", 15, 2, 7, False),
        DType("DT_QUINT16", 16, 2, 7, False),
        DType("DT_UINT16", 17, 2, 7),
        DType("DT_COMPLEX128", 18, 16, 12),
        DType("DT_HALF", 19, 2, 13),
        DType("DT_UINT32", 22, 4, 16),
        DType("DT_UINT64", 23, 8, 17),
        DType("DT_FLOAT8_E5M2", 24, 1, 18, False),
        DType("DT_FLOAT8_E4M3FN", 25, 1, 18, False),
        DType("DT_FLOAT8_E4M3FNUZ", 26, 1, 18, False),
        DType("DT_FLOAT8_E4M3B11FNUZ", 27, 1, 18, False),
        DType("DT_FLOAT8_E5M2FNUZ", 28, 1, 18, False),
        DType("DT_INT4", 29, 1, 7, False, 4),
        DType("DT_UINT4", 30, 1, 7, False, 4),
        DType("DT_INT2", 31, 1, 7, False, 2),
        DType("DT_UINT2", 32, 1, 7, False, 2),
        DType("DT_FLOAT4_E2M1FN", 33, 1, 18, False, 4),
    )
}
STRING = DTYPES["string"]

# A manifest's cases share one random stream. Those of APPENDED_DTYPES are generated last, so that
# adding a dtype changes no existing case.
BASE_DTYPES = [dtype for dtype in DTYPES.values() if dtype.number <= 30]
APPENDED_DTYPES = [dtype for dtype in DTYPES.values() if dtype not in BASE_DTYPES]

# Label -> (bytes per real component, mantissa bits).
FLOAT_LAYOUTS = {
    "half": (2, 10),
    "bfloat16": (2, 7),
    "float": (4, 23),
    "double": (8, 52),
    "complex64": (4, 23),
    "complex128": (8, 52),
}
