"""Examples and tensors as Python values, through libprotobuf and not through Tenwire."""

import functools
import tempfile
from pathlib import Path

import numpy as np
from google.protobuf import descriptor_pb2, message_factory

from tests.support.programs import ROOT, payloads, run

NUMPY_TYPES = {
    1: "f4",
    2: "f8",
    3: "i4",
    4: "u1",
    5: "i2",
    6: "i1",
    9: "i8",
    10: "?",
    19: "f2",
    23: "u8",
}


@functools.cache
def descriptor_set():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "set"
        run("protoc", f"--descriptor_set_out={path}", "-I", ROOT / "tests", "oracle/messages.proto")
        return path.read_bytes()


@functools.cache
def _classes():
    return message_factory.GetMessages(
        descriptor_pb2.FileDescriptorSet.FromString(descriptor_set()).file
    )


def message(name, data=b""):
    return _classes()[f"tenwire.oracle.{name}"].FromString(data)


def tensor(data):
    proto = message("TensorProto", data)
    shape = [dim.size for dim in proto.tensor_shape.dim]
    if proto.dtype == 7:
        return np.array(list(proto.string_val), object).reshape(shape)
    return np.frombuffer(proto.tensor_content, NUMPY_TYPES[proto.dtype]).reshape(shape)


def values(feature):
    kind = feature.WhichOneof("kind")
    return None if kind is None else list(getattr(feature, kind).value)


def rows(file):
    """Each Example of a TFRecord file as a dict of lists."""
    features = (message("Example", record).features.feature for record in payloads(file))
    return [{key: values(row[key]) for key in row} for row in features]


def same(first, second):
    """Compare with types, so that 1 is not 1.0, and NaN is NaN."""

    def spell(table):
        return [sorted(map(repr, row.items())) for row in table]

    assert spell(first) == spell(second)
