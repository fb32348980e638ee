"""Record files and tensors through TensorFlow."""

import numpy as np
import tensorflow as tf


def serialize(array):
    values = np.asarray(array, object) if array.dtype.kind in "SU" else array
    dtype = tf.string if array.dtype.kind in "SU" else None
    return tf.io.serialize_tensor(tf.constant(values, dtype)).numpy()


def write(path, records):
    with tf.io.TFRecordWriter(str(path)) as writer:
        for record in records:
            writer.write(record)
    return path


def read(path):
    return list(tf.data.TFRecordDataset(str(path)).as_numpy_iterator())
