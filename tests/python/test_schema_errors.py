"""Records of the wrong type, schemas that match nothing, and inferred schemas that fail."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import tenwire
from tenwire import FeatureSpec, Schema

# A double in field 1, a message in field 2 and a string in field 5.
OTHER_MESSAGE = bytes.fromhex("09 9a9999999999b93f 1204 08011001 2a01 61")
SEQUENCE = tenwire.serialize_sequence_example({"id": 1}, {"x": [1, 2]})
SPECS = [
    FeatureSpec.fixed("int64"),
    FeatureSpec.fixed("int64", default=0),
    FeatureSpec.variable("int64"),
]


def write_records(path: Path, *records: object) -> Path:
    with tenwire.RecordWriter(path, sync=False) as writer:
        for record in records:
            writer.write(record)
    return path


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (SEQUENCE, "is a SequenceExample"),
        (OTHER_MESSAGE, "another Protocol Buffers message, not an Example"),
        (tenwire.serialize_tensor(np.ones(2)), "is a TensorProto, not an Example"),
    ],
    ids=["sequence", "other", "tensor"],
)
@pytest.mark.parametrize("spec", SPECS)
def test_wrong_record_type_is_named(
    tmp_path: Path, record: bytes, cause: str, spec: FeatureSpec
) -> None:
    schema = {"x": spec}
    path = write_records(tmp_path / "a", {"x": 1}, record)
    for read in (
        lambda: tenwire.parse_example(record),
        lambda: tenwire.parse_example(record, schema),
        lambda: tenwire.parse_batch([record], schema),
        lambda: list(tenwire.RecordReader(path).batches(1, schema)),
        lambda: list(tenwire.Loader(path, schema)),
    ):
        with pytest.raises(ValueError, match=cause) as error:
            read()
        assert "default" not in str(error.value)


def test_schema_may_select_the_context_of_a_sequence_example() -> None:
    assert tenwire.parse_example(SEQUENCE, {"id": FeatureSpec.fixed("int64")}) == {"id": 1}
    with pytest.raises(ValueError, match="another Protocol Buffers message"):
        tenwire.parse_sequence_example(OTHER_MESSAGE)


@pytest.mark.parametrize("spec", SPECS)
def test_batches_reject_a_schema_that_matches_nothing(tmp_path: Path, spec: FeatureSpec) -> None:
    path = write_records(tmp_path / "a", *[{"label": 1}] * 3)
    cause = 'matches nothing.* names feature "lable", but the records have feature "label"'
    with pytest.raises(ValueError, match=cause):
        next(tenwire.RecordReader(path).batches(1, {"lable": spec}))
    with pytest.raises(ValueError, match=cause):
        list(tenwire.RecordReader(io.BytesIO(path.read_bytes())).batches(8, {"lable": spec}))


@pytest.mark.parametrize(
    ("sampled", "late", "expected"),
    [
        (1, [1, 2], 'variable("int64")'),
        ([0.5, 1.5], None, 'fixed("float32", (2,), optional=True)'),
        (None, "text", 'fixed("string", optional=True)'),
        (np.ones((2, 3), "u1"), np.ones((4, 3), "u1"), 'tensor("uint8", (-1, 3))'),
        (np.ones((2, 3)), np.float64(1), 'tensor("float64")'),
        (np.float64(1), None, 'tensor("float64", (), optional=True)'),
        (np.ones((2, 3)), np.ones((2, 3), "i4"), 'fixed("string")'),
        (np.ones((2, 3)), [b"a", b"b"], 'variable("string")'),
    ],
)
def test_inferred_schema_prints_the_spec_that_fits(
    tmp_path: Path, sampled: Any, late: Any, expected: str
) -> None:
    records = [tenwire.serialize_example({"id": 0, "x": value}) for value in (sampled, late)]
    path = write_records(tmp_path / "a", *records)
    schema = pickle.loads(pickle.dumps(Schema.infer(path, records=1)))
    with pytest.raises(ValueError, match=r"record 1: .*the schema was inferred") as error:
        list(tenwire.Loader(path, schema))
    printed = str(error.value).partition("pass a schema with ")[2]
    assert printed == f'"x": FeatureSpec.{expected}'
    fitting = {**schema, **eval("{" + printed + "}", {"FeatureSpec": FeatureSpec})}
    assert len(tenwire.parse_batch(records, fitting)["x"]) == 2


def test_inferred_schema_prints_the_spec_of_a_feature_list(tmp_path: Path) -> None:
    schema = Schema.infer(write_records(tmp_path / "a", SEQUENCE)).select("x")
    assert schema.inferred and not Schema(schema).inferred
    for steps in ([[1, 2]], [[]]):
        with pytest.raises(ValueError, match=r'variable\("int64", in_steps=True\)$'):
            tenwire.parse_batch([tenwire.serialize_sequence_example({}, {"x": steps})], schema)
    record = tenwire.serialize_sequence_example({}, {"x": ["text"]})
    with pytest.raises(ValueError, match=r"inferred.*no FeatureSpec fits both"):
        tenwire.parse_batch([record], schema)
    with pytest.raises(ValueError, match=r"but found 1 bytes value$"):
        tenwire.parse_batch([record], dict(schema))


def test_loader_says_that_it_inferred_the_schema(tmp_path: Path) -> None:
    with tenwire.RecordWriter(tmp_path / "a", sync=False) as writer:
        writer.write_batch({"x": np.arange(10_000)})
        writer.write({"x": [1, 2]})
    with pytest.raises(
        ValueError, match=r'record 10000: .*inferred.*FeatureSpec\.variable\("int64"\)'
    ):
        list(tenwire.Loader(tmp_path / "a", batch_size=4096))
