import collections
import enum
import io
import pickle

import ml_dtypes
import numpy as np
import pytest

import tenwire
from tenwire import FeatureSpec, Schema, Tensor
from tests.support.examples import message, rows, same, tensor, values
from tests.support.package import same_array


def stored(value, schema=None):
    """What libprotobuf finds in an Example of one value."""
    data = tenwire.serialize_example({"x": value}, schema and {"x": schema})
    return values(message("Example", data).features.feature["x"])


def written(records, **options):
    out = io.BytesIO()
    with tenwire.RecordWriter(out, **options) as writer:
        for record in records:
            writer.write(record)
    return rows(out.getvalue())


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("é", ["é".encode()]),
        (b"a\0", [b"a\0"]),
        (bytearray(b"ab"), [b"ab"]),
        (["a", b"b", memoryview(b"c")], [b"a", b"b", b"c"]),
        (np.array(["a", "bc"]), [b"a", b"bc"]),
        (True, [1]),
        (-(2**63), [-(2**63)]),
        (enum.IntEnum("Color", "RED").RED, [1]),
        ((1, 2), [1, 2]),
        (range(2), [0, 1]),
        (np.uint8(7), [7]),
        (np.int64(7), [7]),
        (np.array([1, 2], ">u4")[::-1], [2, 1]),
        ([np.int8(1), np.int8(2)], [1, 2]),
        (0.1, [float(np.float32(0.1))]),
        (float("inf"), [float("inf")]),
        ([1, 2.5], [1.0, 2.5]),
        (np.float32(2**30), [2.0**30]),
        (np.zeros(0, "f4"), []),
        ([], None),
    ],
)
def test_lists(value, expected):
    same([{"x": stored(value)}], [{"x": expected}])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float64(0.1), np.array(0.1)),
        ([np.float64(0.1)], np.array([0.1])),
        (np.ones(2, "f2"), np.ones(2, "f2")),
        (np.uint64(2**63), np.array(2**63, "u8")),
        (np.ones(3, "u1"), np.ones(3, "u1")),
        ([[1, 2]], np.array([[1, 2]])),
        ([[0.5]], np.array([[0.5]], "f4")),
        ([["a"]], np.array([[b"a"]], object)),
        (Tensor(np.ones(2, "i2")), np.ones(2, "i2")),
        (Tensor([]), np.zeros(0, "f4")),
    ],
)
def test_tensors(value, expected):
    (proto,) = stored(value)
    same_array(tensor(proto), expected)


def test_a_first_timestamp_is_refused_with_both_ways_out():
    time = 1_700_000_000.5
    for value in (time, [0.5, time]):
        with pytest.raises(ValueError, match=r'"x".*1700000000\.5.*numpy\.float64.*numpy\.float32'):
            stored(value)
    assert stored(time, FeatureSpec.fixed("float32")) == [1.7e9]
    assert tensor(stored(time, FeatureSpec.tensor("float64"))[0]) == time
    with pytest.raises(ValueError, match="out of the range of float32"):
        stored(1e39, FeatureSpec.fixed("float32"))


def test_a_key_keeps_its_type_and_pythons_numbers_follow_it():
    same(
        written([{"x": 0.5}, {"x": 2}, {"x": []}, {"x": None}]),
        [{"x": [0.5]}, {"x": [2.0]}, {"x": []}, {}],
    )
    exact = written([{"x": np.float64(0)}, {"x": 0.1}, {"x": 3}])
    assert [tensor(row["x"][0]).item() for row in exact] == [0, 0.1, 3]
    for first, second in [(1, 0.5), (0.5, 2**24 + 1), (0.5, "a"), (0.5, np.float64(1)), ("a", 1)]:
        with pytest.raises(ValueError, match=r'feature "x": expected .* as before'):
            written([{"x": first}, {"x": second}])


def test_rows_and_batches_share_the_types_and_a_refusal_leaves_no_trace():
    out = io.BytesIO()
    with tenwire.RecordWriter(out) as writer:
        with pytest.raises(ValueError, match='feature "bad"'):
            writer.write({"x": "text", "bad": object()})
        writer.write_batch({"x": np.array([0.5], "f4")})
        with pytest.raises(ValueError, match="as before"):
            writer.write({"x": "text"})
        writer.write(collections.OrderedDict(x=1))
    same(rows(out.getvalue()), [{"x": [0.5]}, {"x": [1.0]}])


def test_a_schema_names_the_types():
    assert stored(np.ones((2, 2), "u1"), FeatureSpec.fixed("int64", (2, 2))) == [1] * 4
    assert stored(np.ones(2), FeatureSpec.variable(np.float32)) == [1.0, 1.0]
    same_array(tensor(stored([1, 2], FeatureSpec.tensor("int8"))[0]), np.array([1, 2], "i1"))
    assert tensor(stored(2**64 - 1, FeatureSpec.tensor("uint64"))[0]) == 2**64 - 1
    half = tenwire.parse_tensor(stored([1.5], FeatureSpec.tensor(ml_dtypes.bfloat16))[0])
    same_array(half, np.array([1.5], ml_dtypes.bfloat16))


@pytest.mark.parametrize(
    ("value", "spec", "cause"),
    [
        (1, FeatureSpec.fixed("int64", 2), r"expected int64 \[2\], but found int64 \[\]"),
        (0.5, FeatureSpec.fixed("int64"), "list of int64, but found float32"),
        (300, FeatureSpec.tensor("int8"), "int8 cannot hold"),
        (0.5, FeatureSpec.tensor("int8"), "int8 cannot hold"),
        (1e9, FeatureSpec.tensor("float16"), "float16 cannot hold"),
        (np.ones(2), FeatureSpec.tensor("float32"), "found float64"),
        (None, FeatureSpec.fixed("int64"), "no value"),
        ("abc", FeatureSpec.fixed("string", in_steps=True), "a value for each step"),
    ],
)
def test_what_does_not_fit_the_schema(value, spec, cause):
    with pytest.raises(ValueError, match=f'"x": .*{cause}'):
        stored(value, spec)


def test_a_complete_schema_admits_no_other_key():
    with pytest.raises(ValueError, match='feature "y": the schema lacks it'):
        tenwire.serialize_example({"y": 1}, Schema({}, complete=True))
    with pytest.raises(TypeError, match="a key must be a str, unlike 1"):
        tenwire.serialize_example({1: 1})


def test_parses_with_and_without_a_schema():
    grid = np.arange(6.0).reshape(2, 3)
    data = tenwire.serialize_example({"grid": grid, "n": 3, "name": "a", "words": ["b", "c"]})
    features = tenwire.parse_example(data)
    same_array(tensor(features["grid"]), grid)
    same_array(features["n"], np.array([3]))
    assert (features["name"], features["words"]) == (b"a", [b"b", b"c"])
    schema = {
        "grid": FeatureSpec.tensor("float64"),
        "n": FeatureSpec.fixed(int),
        "name": FeatureSpec.fixed(bytes),
        "words": FeatureSpec.variable(str),
        "box": FeatureSpec.fixed("float32", 2, default=-1),
        "gone": FeatureSpec.fixed("int64", optional=True),
    }
    features = tenwire.parse_example(data, schema)
    same_array(features["grid"], grid)
    same_array(features["box"], np.array([-1, -1], "f4"))
    assert type(features["n"]) is np.int64 and features["n"] == 3
    assert (features["name"], features["words"].tolist(), features["gone"]) == (
        b"a",
        [b"b", b"c"],
        None,
    )


def test_sequence_examples():
    frames = np.arange(6, dtype="f4").reshape(3, 2)
    data = tenwire.serialize_sequence_example(
        {"id": 7}, {"frames": frames, "ids": [[1], [], [2, 3]], "none": []}
    )
    lists = message("SequenceExample", data).feature_lists.feature_list
    assert {key: list(map(values, lists[key].feature)) for key in lists} == {
        "frames": frames.tolist(),
        "ids": [[1], [], [2, 3]],
        "none": [],
    }
    schema = {
        "id": FeatureSpec.fixed("int64"),
        "frames": FeatureSpec.fixed("float32", 2, in_steps=True),
        "ids": FeatureSpec.variable("int64", in_steps=True),
    }
    context, parsed = tenwire.parse_sequence_example(data, schema)
    assert context == {"id": 7}
    same_array(parsed["frames"], frames)
    assert [step.tolist() for step in parsed["ids"]] == [[1], [], [2, 3]]
    again = tenwire.serialize_example(tenwire.parse_example(data, schema), schema)
    assert set(message("SequenceExample", again).feature_lists.feature_list) == {"frames", "ids"}


def test_schemas_are_values():
    schema = Schema(
        {"a": FeatureSpec.fixed("int64", [2], default=1), "b": FeatureSpec.tensor("u1", (None, 3))}
    )
    assert pickle.loads(pickle.dumps(schema)) == schema != schema.select("a")
    assert schema["b"] == FeatureSpec("tensor", "uint8", (-1, 3))
    with pytest.raises(ValueError, match='feature "a": a list holds int64, float32 or string'):
        Schema({"a": FeatureSpec.fixed("float64")})
    with pytest.raises(TypeError, match=r"expected a tenwire\.FeatureSpec"):
        Schema({"a": "int64"})
