"""The Python that `tenwire schema` prints, run by TensorFlow."""

import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from tests.support.arrays import npy
from tests.support.programs import tenwire
from tests.support.sub_byte import BIT_COUNTS, make_random_array

KEY = "a\"b\\\n'é{x}"


def parsed(*files):
    module = {}
    exec(tenwire("schema", "--python", *files), module)

    def plain(value):
        return (
            value.to_list()
            if isinstance(value, tf.RaggedTensor)
            else np.asarray(value.numpy()).tolist()
        )

    return [tf.nest.map_structure(plain, row) for row in module["dataset"]]


def write(path, *objects):
    tenwire("write", "-o", path, "-", input="\n".join(map(json.dumps, objects)).encode())
    return path


def test_it_reads_examples_from_files_of_any_name_and_compression(tmp_path):
    first = {"id": 1, "box": [0.5, 1.0], "ids": [1, 2], "m": [[1, 2]], "rare": [[0.5]], KEY: "x"}
    second = {"id": 2, "box": [2.0, 3.0], "ids": [3], "m": [[1, 2], [3, 4]], KEY: "y"}
    files = write(tmp_path / 'it\'s "1"', first), write(tmp_path / "2.gz", second)
    assert parsed(*files) == [
        {**first, "rare": [[[0.5]]], KEY: b"x"},
        {**second, "rare": [], KEY: b"y"},
    ]


def test_it_reads_sequences(tmp_path):
    lists = {"frames": [[0.5, 1.0], [2.0, 3.0]], "tokens": [[1], [2, 3]], "masks": [[[1]], [[0]]]}
    path = write(
        tmp_path / "x", {"$context": {"id": 7, "ids": [1]}, "$lists": lists}, {"id": 8, "ids": []}
    )
    assert parsed(path) == [
        {"id": 7, "ids": [1], **lists},
        {"id": 8, "ids": [], **{key: [] for key in lists}},
    ]


def test_it_reads_bare_tensors_and_other_records(tmp_path):
    array = np.arange(6, dtype="f2").reshape(2, 3)
    tenwire("write", "-o", tmp_path / "x", "--split", "-", input=npy(array))
    assert parsed(tmp_path / "x") == array.tolist()
    assert parsed(write(tmp_path / "y", {"$bytes": "text"})) == [b"text"]


@pytest.mark.parametrize("name", BIT_COUNTS)
def test_it_reads_sub_byte_tensors(name: str, tmp_path: Path) -> None:
    array = make_random_array(name, [4, 3])
    (tmp_path / "x.npy").write_bytes(npy(array))
    tenwire("write", "-o", "examples", "x=x.npy", "--dtype", name, cwd=tmp_path)
    assert parsed(tmp_path / "examples") == [{"x": row} for row in array.tolist()]
    tenwire("write", "-o", "tensors", "x.npy", "--split", "--dtype", name, cwd=tmp_path)
    assert parsed(tmp_path / "tensors") == array.tolist()
