"""Serialize a TensorProto, from its parts or with TensorFlow."""

from collections.abc import Sequence

import tensorflow as tf

from .dtypes import DTYPES, DType
from .wire import int_field, len_field

type Shape = Sequence[int]


def shape_field(shape: Shape) -> bytes:
    return len_field(2, *(len_field(2, int_field(1, d) if d else b"") for d in shape))


def tensor_head(label: str, shape: Shape) -> bytes:
    return int_field(1, DTYPES[label].number) + shape_field(shape)


def content_form(dtype: DType, shape: Shape, raw: bytes) -> bytes:
    """Lay out fixed-size elements the way serialize_tensor does."""
    return tensor_head(dtype.label, shape) + (len_field(4, raw) if raw else b"")


def raw_bytes(tensor: tf.Tensor) -> bytes:
    return bytes(tensor.numpy().tobytes())


def serialize(tensor: tf.Tensor) -> bytes:
    return bytes(tf.io.serialize_tensor(tensor).numpy())
