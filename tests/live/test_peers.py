"""What the README's table says of damage and compression, for each reader in it."""

import ast
import gzip
import sys

import pytest
import tensorflow as tf

import tenwire
from tests.live.records import read
from tests.support.programs import frames, run

FILE = frames([b"first", b"second"])
WITH_TFRECORD = """
import sys, tfrecord
try:
    print(list(map(bytes, tfrecord.reader.tfrecord_iterator(sys.argv[1]))))
except (RuntimeError, MemoryError, OverflowError):
    print(None)
"""


def read_with_tfrecord(path):
    """It cannot be imported beside TensorFlow."""
    return ast.literal_eval(run(sys.executable, "-c", WITH_TFRECORD, path).stdout.decode())


READERS = {
    "tenwire": lambda path: list(tenwire.RecordReader(path)),
    "tensorflow": read,
    "tfrecord": read_with_tfrecord,
}


def records_or_none(reader, data, folder):
    (folder / "in").write_bytes(data)
    try:
        return READERS[reader](folder / "in")
    except tenwire.DataLossError, tf.errors.DataLossError:
        return None


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (FILE, dict.fromkeys(READERS, (b"first", b"second"))),
        (
            FILE.replace(b"first", b"girst"),
            {"tenwire": None, "tensorflow": None, "tfrecord": (b"girst", b"second")},
        ),
        (FILE + bytes(5), {"tenwire": None, "tensorflow": (b"first", b"second")}),
        (
            gzip.compress(FILE, mtime=2**31),
            {"tenwire": (b"first", b"second"), "tensorflow": None, "tfrecord": None},
        ),
    ],
    ids=["intact", "flipped bit", "cut header", "gzip"],
)
def test_readers(data, expected, tmp_path):
    for reader, records in expected.items():
        assert records_or_none(reader, data, tmp_path) == (records and list(records)), reader
