"""The Python package against a running TensorFlow, on inputs that Hypothesis makes up."""

import ml_dtypes
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from tensorflow_serving.apis import predict_pb2

import tenwire
from tests.live.records import read, write
from tests.support.package import python_command, run_example, same_array
from tests.support.programs import run
from tests.support.sub_byte import BIT_COUNTS, make_random_array

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
NUMBERS = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
shapes = arrays.array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=4)
int64s = st.integers(-(2**63), 2**63 - 1)
float32s = st.floats(width=32, allow_nan=False)
keys = st.text(max_size=5)


def serialize(value):
    return tf.io.serialize_tensor(value).numpy()


@st.composite
def tensors(draw):
    """The operation has no kernel for the other dtypes, which the corpus covers."""
    shape = draw(shapes)
    name = draw(st.sampled_from([*NUMBERS, "bfloat16", "string"]))
    if name == "string":
        return draw(arrays.arrays(object, shape, elements=st.binary(max_size=200)))
    if name == "?":
        return draw(arrays.arrays(bool, shape))
    dtype = np.dtype(getattr(ml_dtypes, name, name))
    size = int(np.prod(shape)) * dtype.itemsize
    return np.frombuffer(
        np.random.default_rng(draw(st.integers(0, 99))).bytes(size), dtype
    ).reshape(shape)


@seeded
@given(tensors(), st.data())
def test_tensors_in_any_layout(array, data):
    array = array.transpose(data.draw(st.permutations(range(array.ndim))))
    steps = data.draw(st.tuples(*[st.sampled_from([1, -1, 2, -3])] * array.ndim))
    array = array[*(slice(None, None, step) for step in steps), ...]
    expected = serialize(tf.constant(array.copy(), tf.as_dtype(array.dtype)))
    assert tenwire.serialize_tensor(array) == expected
    if array.dtype.str[1:] in NUMBERS and array.dtype.isbuiltin == 1:
        swapped = array.byteswap().view(array.dtype.newbyteorder())
        assert tenwire.serialize_tensor(swapped) == expected
    same_array(tenwire.parse_tensor(expected), array)


@seeded
@given(tensors())
def test_tensorflows_own_tensors_and_typed_fields(array):
    tensor = tf.constant(array, tf.as_dtype(array.dtype))
    assert tenwire.serialize_tensor(tensor) == serialize(tensor)
    proto = tf.make_tensor_proto(array.ravel()[:1], shape=array.shape) if array.size else None
    if proto is not None and not proto.tensor_content:
        data = proto.SerializeToString()
        expected = serialize(tf.io.parse_tensor(data, tensor.dtype))
        assert tenwire.serialize_tensor(tenwire.parse_tensor(data)) == expected


leaves = st.sampled_from(
    [
        st.booleans(),
        st.integers(-(2**31), 2**31 - 1),
        int64s,
        st.floats(-1e38, 1e38),
        st.integers(-99, 99) | st.floats(-1e38, 1e38),
        st.complex_numbers(allow_nan=False),
        st.text(max_size=4) | st.binary(max_size=4),
        float32s.map(np.float32),
        float32s.map(np.float64),
        int64s.map(np.int64),
        st.integers(-99, 99).map(np.int32),
    ]
)


@seeded
@given(leaves, shapes, st.sampled_from([list, tuple]), st.data())
def test_lists_and_scalars_get_tensorflows_dtype(leaf, shape, sequence, data):
    def nest(sizes):
        return sequence(nest(sizes[1:]) for _ in range(sizes[0])) if sizes else data.draw(leaf)

    value = nest(shape[:3])
    assert tenwire.serialize_tensor(value) == serialize(value)


def feature_of(values):
    kind = {bytes: "bytes_list", int: "int64_list", float: "float_list"}[type(values[0])]
    return tf.train.Feature(**{kind: {"value": values}})


def plain(value):
    return [value] if isinstance(value, bytes) else list(value)


kinds = st.sampled_from([int64s, st.floats(-1e6, 1e6, width=32), st.binary(max_size=9)])
features = st.dictionaries(keys, kinds.flatmap(lambda k: st.lists(k, min_size=1)), min_size=1)
steps = kinds.flatmap(lambda kind: st.lists(st.lists(kind, min_size=1, max_size=3), max_size=3))


@seeded
@given(features)
def test_examples(row):
    example = tf.train.Example(features={"feature": {k: feature_of(v) for k, v in row.items()}})
    assert tf.train.Example.FromString(tenwire.serialize_example(row)) == example
    assert len(tenwire.serialize_example(row)) == example.ByteSize()
    parsed = tenwire.parse_example(example.SerializeToString())
    assert {key: plain(value) for key, value in parsed.items()} == row


@seeded
@given(features, st.dictionaries(keys, steps, min_size=1))
def test_sequence_examples(context, lists):
    example = tf.train.SequenceExample(
        context={"feature": {key: feature_of(values) for key, values in context.items()}},
        feature_lists={
            "feature_list": {
                k: tf.train.FeatureList(feature=map(feature_of, v)) for k, v in lists.items()
            }
        },
    )
    ours = tenwire.serialize_sequence_example(context, lists)
    assert tf.train.SequenceExample.FromString(ours) == example
    parsed = tenwire.parse_sequence_example(example.SerializeToString())
    assert {key: plain(value) for key, value in parsed[0].items()} == context
    assert {key: list(map(plain, value)) for key, value in parsed[1].items()} == lists


@settings(seeded, max_examples=25)
@given(
    st.lists(st.tuples(int64s, st.lists(float32s, max_size=4), st.binary()), min_size=1),
    st.sampled_from([None, "gzip", "zlib"]),
)
def test_columns_through_files(tmp_path_factory, rows, compression):
    path = tmp_path_factory.mktemp("columns") / "ours"
    ids, weights, names = map(list, zip(*rows, strict=True))
    spec = tenwire.FeatureSpec
    schema = {"id": spec.fixed("int64"), "w": spec.variable("float32"), "name": spec.fixed(bytes)}
    with tenwire.RecordWriter(path, schema=schema, compression=compression, sync=False) as writer:
        writer.write_batch({"id": ids, "w": weights, "name": names})
    dataset = tf.data.TFRecordDataset(str(path), (compression or "").upper())
    records = list(dataset.as_numpy_iterator())
    theirs = tf.io.parse_example(
        records,
        {
            "id": tf.io.FixedLenFeature([], tf.int64),
            "w": tf.io.RaggedFeature(tf.float32),
            "name": tf.io.FixedLenFeature([], tf.string),
        },
    )
    assert theirs["id"].numpy().tolist() == ids
    assert theirs["w"].to_list() == weights
    assert theirs["name"].numpy().tolist() == names
    (ours,) = tenwire.Loader(write(path.with_name("theirs"), records), schema, batch_size=len(rows))
    assert [ours[key].tolist() for key in schema] == [ids, weights, names]


def test_a_volume_in_an_example(tmp_path):
    volume = np.random.default_rng(1).random((128, 256, 256), "f4")
    with tenwire.RecordWriter(tmp_path / "ours", sync=False) as writer:
        writer.write({"volume": volume})
    (record,) = read(tmp_path / "ours")
    (stored,) = tf.train.Example.FromString(record).features.feature["volume"].bytes_list.value
    assert stored == serialize(volume)


@settings(seeded, max_examples=40)
@given(st.dictionaries(keys, tensors(), max_size=3), st.none() | int64s)
def test_serving_messages(values, version):
    model = tenwire.ModelSpec("digits", "serve", version)
    request = predict_pb2.PredictRequest(output_filter=["y"])
    response = predict_pb2.PredictResponse()
    for message, slots in ((request, request.inputs), (response, response.outputs)):
        message.model_spec.name, message.model_spec.signature_name = model[:2]
        if version is not None:
            message.model_spec.version.value = version
        for key, array in values.items():
            slots[key].ParseFromString(serialize(tf.constant(array, tf.as_dtype(array.dtype))))
    ours = tenwire.serialize_predict_request(model, values, ["y"])
    assert predict_pb2.PredictRequest.FromString(ours) == request
    parsed = tenwire.parse_predict_response(response.SerializeToString())
    assert (parsed.model, parsed.outputs.keys()) == (model, values.keys())
    for key, array in values.items():
        same_array(parsed.outputs[key], array)


def test_it_imports_after_tensorflow():
    code = """
        import tensorflow as tf, tenwire
        assert tenwire.serialize_tensor([1.5]) == tf.io.serialize_tensor([1.5]).numpy()
    """
    run(*python_command(code, imports="sys"))


def test_it_imports_before_tensorflow_and_keras_learns_from_a_loader(tmp_path):
    assert float(run_example("keras_fit.py", tmp_path).split()[-1]) > 0.95


def test_tensorflow_dtypes_without_dlpack_do_not_abort() -> None:
    strings = tf.constant([b"a", b"bc"])
    for value in (strings, tf.Variable(strings)):
        assert tenwire.serialize_tensor(value) == tf.io.serialize_tensor(strings).numpy()
    variant = tf.data.experimental.to_variant(tf.data.Dataset.range(1))
    for value in (variant, tf.Variable(1).handle):
        with pytest.raises((ValueError, tf.errors.OpError)):
            tenwire.serialize_tensor(value)


@pytest.mark.parametrize("name", BIT_COUNTS)
def test_sub_byte_tensors_of_tensorflow(name: str) -> None:
    array = make_random_array(name, [3, 5])
    parsed = tf.io.parse_tensor(tenwire.serialize_tensor(array), tf.as_dtype(name))
    assert parsed.numpy().tolist() == array.tolist()
    for value, expected in ((parsed, array), (tf.constant(array[1, 1]), array[1, 1])):
        assert tenwire.parse_tensor(tenwire.serialize_tensor(value)).tolist() == expected.tolist()


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float64", "bfloat16"])
def test_lists_of_tensorflows_tensors_keep_their_dtype(dtype):
    for value in ([tf.constant([1], dtype)] * 2, [tf.constant(1, dtype), 2]):
        assert tenwire.serialize_tensor(value) == serialize(value)


def test_a_string_of_tensorflow_is_not_taken_for_its_bytes(tmp_path):
    writer = tenwire.RecordWriter(tmp_path / "out")
    for use in (tenwire.parse_tensor, tenwire.parse_example, writer.write):
        with pytest.raises(TypeError, match=r"its numpy\(\)"):
            use(tf.io.serialize_tensor(1))
    writer.abort()
