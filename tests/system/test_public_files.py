"""Files that other projects wrote. TENWIRE_PUBLIC_FILES names their folder and its manifest."""

import hashlib
import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import descriptor_pb2

from tests.support.examples import message, rows, tensor
from tests.support.programs import manifest, payloads, tenwire

FOLDER = Path(os.environ["TENWIRE_PUBLIC_FILES"])


def files(*kinds):
    chosen = [row for row in manifest(FOLDER) if row["kind"] in kinds]
    assert chosen
    return pytest.mark.parametrize("row", chosen, ids=lambda row: row["file"])


@files("example", "sequence_example", "event", "other-proto")
def test_records_match_the_manifest(row):
    path = FOLDER / row["file"]
    assert int(tenwire("count", path)) == int(row["records"])
    assert b": OK, " in tenwire("verify", path)
    records = payloads(tenwire("repair", path, "-o", "-"))
    joined = b"".join(len(record).to_bytes(8, "little") + record for record in records)
    assert hashlib.sha256(joined).hexdigest() == row["sha256"]


@files("example", "sequence_example", "event", "other-proto")
def test_records_can_be_shown_converted_and_extracted(row, tmp_path):
    path = FOLDER / row["file"]
    records = payloads(tenwire("convert", path, "-o", "-"))
    assert sorted(payloads(tenwire("convert", path, "-o", "-", "--shuffle", 1))) == sorted(records)
    schema = json.loads(tenwire("schema", path, "--json"))
    kind = {"example": "Example", "sequence_example": "SequenceExample"}.get(row["kind"], "other")
    assert (schema["record_type"], schema["compression"]) == (kind, row["compression"])

    assert tenwire("cat", path, "--pretty").count(b"\n}\n") == len(records)
    back = payloads(tenwire("write", "-o", "-", "-", input=tenwire("cat", path)))
    if kind == "other":
        assert back == records
    else:
        assert [message(kind, data) for data in back] == [message(kind, data) for data in records]

    module = {}
    exec(tenwire("schema", path, "--python"), module)
    assert sum(1 for _ in module["dataset"]) == len(records)

    always = [
        f["key"] for f in schema["features"] if f["records"] == len(records) and f["length"]["min"]
    ]
    tenwire(
        "extract",
        path,
        "-o",
        tmp_path / "out",
        *([] if kind == "other" else ["--feature", always[0]]),
    )
    assert len(list((tmp_path / "out").iterdir())) >= len(records)


@files("event")
def test_events_print_by_name(row, tmp_path):
    types = descriptor_pb2.FileDescriptorSet()
    pending = [tf.compat.v1.Event.DESCRIPTOR.file]
    for file in pending:
        file.CopyToProto(types.file.add())
        pending += [needed for needed in file.dependencies if needed not in pending]
    (tmp_path / "set").write_bytes(types.SerializeToString())
    flags = ["--descriptor-set", tmp_path / "set", "--message", "tensorflow.Event"]
    printed = [
        json.loads(line)["$message"]
        for line in tenwire("cat", FOLDER / row["file"], *flags).splitlines()
    ]
    events = tf.compat.v1.train.summary_iterator(str(FOLDER / row["file"]))
    assert [(event["wall_time"], event.get("step", 0)) for event in printed] == [
        (event.wall_time, event.step) for event in events
    ]


@files("npz", "safetensors")
def test_an_archive_becomes_one_example(row):
    (example,) = rows(tenwire("write", "--whole", FOLDER / row["file"], "-o", "-"))
    assert len(example) == int(row["records"])
    if row["kind"] == "npz":
        for key, array in np.load(FOLDER / row["file"]).items():
            assert repr(tensor(example[key][0])) == repr(array)
        return
    data = (FOLDER / row["file"]).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    for key, (proto,) in example.items():
        begin, end = header[key]["data_offsets"]
        assert message("TensorProto", proto).tensor_content == data[start + begin : start + end]


@files("index")
def test_an_index_is_written_as_dali_wrote_it(row, tmp_path):
    """Its record file is not there, so one with records of the same sizes stands in."""
    index = (FOLDER / row["file"]).read_text()
    with tf.io.TFRecordWriter(str(tmp_path / "x")) as writer:
        for line in index.splitlines():
            writer.write(bytes(int(line.split()[1]) - 16))
    assert tenwire("index", tmp_path / "x", "-o", "-").decode() == index


@files("npy")
def test_arrays_come_back_as_numpy_reads_them(row):
    proto = tenwire("encode", FOLDER / row["file"], "-o", "-")
    assert hashlib.sha256(proto).hexdigest() == row["sha256"]
    back = np.load(io.BytesIO(tenwire("decode", "-", "-o", "-", input=proto)))
    assert np.array_equal(back, np.load(FOLDER / row["file"]))


@files("tensor")
def test_tensors_come_back_as_tensorflow_writes_them(row):
    array = tenwire("decode", FOLDER / row["file"], "-o", "-")
    proto = tenwire("encode", "-", "-o", "-", input=array)
    assert hashlib.sha256(proto).hexdigest() == row["sha256"]
