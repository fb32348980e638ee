"""The package against what TensorFlow wrote and read."""

import hashlib
import io
import re

import ml_dtypes
import numpy as np
import pytest

import tenwire
from tests.support.arrays import layouts
from tests.support.package import same_array
from tests.support.programs import CORPUS, manifest


def cell(folder, text):
    if text.startswith("@"):
        return (CORPUS / folder / text[1:]).read_bytes()
    return bytes.fromhex(text.strip("-"))


def name_of(dtype):
    name = dtype.removeprefix("DT_").lower()
    return {"float": "float32", "double": "float64", "half": "float16"}.get(name, name)


def array_of(row):
    name, data = name_of(row["dtype"]), cell("tensors", row["input"])
    shape = [] if row["shape"] == "-" else [int(size) for size in row["shape"].split(",")]
    if name != "string":
        dtype = [(name, name[1:])] if name[0] == "q" else getattr(ml_dtypes, name, name)
        return np.frombuffer(data, dtype).reshape(shape)
    stream, strings = io.BytesIO(data), []
    while size := stream.read(4):
        strings.append(stream.read(int.from_bytes(size, "little")))
    return np.array(strings, object).reshape(shape)


def test_tensors_in_every_layout():
    rows, beyond_numpy = manifest(CORPUS / "tensors"), 0
    assert len(rows) == 604
    for row in rows:
        expected = cell("tensors", row["expected"])
        try:
            array = array_of(row)
        except ValueError:  # Too many dimensions, or too large ones beside an empty one.
            beyond_numpy += 1
            with pytest.raises(ValueError):
                tenwire.parse_tensor(expected)
            continue
        for layout in (
            layouts(array) if array.dtype.kind in "iufc" and array.dtype.num < 256 else [array]
        ):
            assert tenwire.serialize_tensor(layout) == expected, row["name"]
        same_array(tenwire.parse_tensor(expected, array.dtype), array)
    assert beyond_numpy == 11


def test_every_encoding_of_a_tensor():
    rows = manifest(CORPUS / "parse")
    assert len(rows) == 529
    for row in rows:
        data, dtype = cell("parse", row["input"]), name_of(row["dtype"])
        if row["verdict"] == "error":
            with pytest.raises(ValueError):
                tenwire.parse_tensor(data, dtype)
            continue
        try:
            array = tenwire.parse_tensor(data, dtype)
        except ValueError as error:
            assert re.search("number of dimensions|array is too big", str(error)), row["name"]
            continue
        assert tenwire.serialize_tensor(array) == cell("parse", row["canonical"]), row["name"]


def spell(value):
    if value is None:
        return "none"
    if isinstance(value, (bytes, list)):
        strings = [value] if isinstance(value, bytes) else value
        return f"bytes({','.join('x' + string.hex() for string in strings)})"
    if value.dtype == np.int64:
        return f"int64({','.join(map(str, value))})"
    return f"float({','.join(f'{bits:08x}' for bits in value.view('u4'))})"


def spell_all(features, spell):
    return "{" + ";".join(f"x{key.encode().hex()}={spell(v)}" for key, v in features.items()) + "}"


def to_write(value):
    """An empty list stands for a feature with no kind, so an empty bytes list needs an array."""
    return [] if value is None else np.array(value, object) if isinstance(value, list) else value


def test_examples_and_sequence_examples():
    rows = manifest(CORPUS / "examples")
    assert len(rows) == 172
    for row in rows:
        data, plain = cell("examples", row["input"]), row["message"] == "Example"
        parse = tenwire.parse_example if plain else tenwire.parse_sequence_example
        if row["verdict"] == "error":
            with pytest.raises(ValueError):
                parse(data)
            continue
        if row["name"] == "ex_with_feature_lists":  # Protocol Buffers drops the lists.
            with pytest.raises(ValueError, match="is a SequenceExample"):
                parse(data)
            continue
        if row["name"].endswith("entry_unknown_field"):  # Python's protobuf differs from C++'s.
            continue
        features, lists = (parse(data), None) if plain else parse(data)
        text = spell_all(features, spell)
        if not plain:
            text += spell_all(lists, lambda steps: f"[{'|'.join(map(spell, steps))}]")
        assert text == row["text"], row["name"]
        if plain and features:
            again = tenwire.serialize_example({key: to_write(v) for key, v in features.items()})
            assert again == cell("examples", row["canonical_cpp"]), row["name"]
        elif features and lists:
            again = tenwire.serialize_sequence_example(
                {key: to_write(value) for key, value in features.items()},
                {key: list(map(to_write, steps)) for key, steps in lists.items()},
            )
            assert again == cell("examples", row["canonical_cpp"]), row["name"]


@pytest.mark.parametrize("source", [lambda path: path, lambda path: io.BytesIO(path.read_bytes())])
def test_record_files(source):
    rows = manifest(CORPUS / "records")
    assert len(rows) == 110
    for row in rows:
        name = row["file"]
        reader = tenwire.RecordReader(source(CORPUS / "records" / name))
        if row["origin"] == "misread" or re.search("_really_|zero_bytes|^zlib_concatenated", name):
            assert len(list(reader)) == len(reader) >= int(row["records"]), name
        elif row["origin"] == "damaged":
            with pytest.raises(tenwire.DataLossError):
                list(iter(reader))
        else:
            framed = b"".join(len(record).to_bytes(8, "little") + record for record in reader)
            assert hashlib.sha256(framed).hexdigest() == row["sha256"], name
            assert len(reader) == int(row["records"]), name


def test_writes_tensorflows_files():
    rows = [row for row in manifest(CORPUS / "records") if row["origin"] == "writer"]
    assert rows
    for row in rows:
        path, out = CORPUS / "records" / row["file"], io.BytesIO()
        level = 0 if row["compression"] == "NONE" else 6
        with tenwire.RecordWriter(out, compression=row["compression"], level=level) as writer:
            for record in tenwire.RecordReader(path):
                writer.write(record)
        assert out.getvalue() == path.read_bytes(), row["file"]
