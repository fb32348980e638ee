"""How TensorFlow's users write, for the benchmarks that compare with it."""

from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow as tf


def example(row: Mapping[str, Any]) -> bytes:
    """Fill the message in place, which is faster than through constructors."""
    message = tf.train.Example()
    features = message.features.feature
    for key, value in row.items():
        if isinstance(value, int):
            features[key].int64_list.value.append(value)
        elif isinstance(value, float):
            features[key].float_list.value.append(value)
        elif isinstance(value, list):
            features[key].int64_list.value.extend(value)
        else:
            text = value.encode() if isinstance(value, str) else value
            features[key].bytes_list.value.append(text)
    return bytes(message.SerializeToString())


def serialize(array: object) -> bytes:
    return bytes(tf.io.serialize_tensor(array).numpy())


def write(records: Iterable[bytes], path: str = "out") -> None:
    with tf.io.TFRecordWriter(path) as writer:
        for record in records:
            writer.write(record)
