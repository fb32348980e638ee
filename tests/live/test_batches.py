"""Columns against TensorFlow's parsing operations, and Serving's messages against its own."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2

from tests.live.records import read, serialize, write
from tests.support.arrays import random_array
from tests.support.programs import java

BRIDGE = Path(__file__).with_name("BatchBridge.java")

# As in BatchBridge.java.
CONTEXT = {
    "id": tf.io.FixedLenFeature([], tf.int64),
    "box": tf.io.FixedLenFeature([2, 2], tf.float32, [-1.0] * 4),
    "name": tf.io.FixedLenFeature([], tf.string, "none"),
    "ids": tf.io.RaggedFeature(tf.int64),
    "words": tf.io.RaggedFeature(tf.string),
    "image": tf.io.FixedLenFeature([], tf.string),
}
LISTS = {
    "frames": tf.io.FixedLenSequenceFeature([3], tf.float32, allow_missing=True),
    "tokens": tf.io.RaggedFeature(tf.int64),
}


def through_java(mode, records, folder):
    java(BRIDGE, mode, folder / "out", write(folder / "in", records))
    return read(folder / "out")


def random_message(rng, sequence):
    def integers(count):
        return random_array(rng, "i8", count) >> rng.integers(64)

    message = tf.train.SequenceExample() if sequence else tf.train.Example()
    features = (message.context if sequence else message.features).feature
    features["id"].int64_list.value.extend(integers(1))
    features["image"].bytes_list.value.append(serialize(rng.normal(size=(3, 2)).astype("f2")))
    features["other"].float_list.value.append(1)
    if rng.integers(3):
        features["box"].float_list.value.extend(rng.normal(size=4))
        features["ids"].int64_list.value.extend(integers(rng.integers(200)))
    if rng.integers(3):
        features["name"].bytes_list.value.append(rng.bytes(rng.integers(9)))
        features["words"].bytes_list.value.extend(rng.bytes(3) for _ in range(rng.integers(4)))
    for _ in range(rng.integers(4) if sequence else 0):
        lists = message.feature_lists.feature_list
        lists["frames"].feature.add().float_list.value.extend(rng.normal(size=3))
        lists["tokens"].feature.add().int64_list.value.extend(integers(rng.integers(5)))
    if sequence:
        message.feature_lists.SetInParent()
    return message


@pytest.mark.parametrize("sequence", [False, True])
def test_columns_equal_those_of_the_parsing_operations(sequence, tmp_path):
    rng = np.random.default_rng(7)
    records = [random_message(rng, sequence).SerializeToString() for _ in range(500)]
    if sequence:
        expected, lists, lengths = tf.io.parse_sequence_example(records, CONTEXT, LISTS)
        expected["frames"] = tf.RaggedTensor.from_tensor(lists["frames"], lengths["frames"])
        expected["tokens"] = lists["tokens"]
    else:
        expected = tf.io.parse_example(records, CONTEXT)
    expected["image"] = tf.stack([tf.io.parse_tensor(x, tf.float16) for x in expected["image"]])

    parts = iter(through_java("columns", records, tmp_path))
    for key in [*CONTEXT, *LISTS][: len(expected)]:
        ours = tf.io.parse_tensor(next(parts), expected[key].dtype)
        for offsets in [tf.io.parse_tensor(next(parts), tf.int64) for _ in range(2)]:
            ours = tf.RaggedTensor.from_row_splits(ours, offsets) if len(offsets) else ours
        if isinstance(ours, tf.RaggedTensor):
            assert ours.to_list() == expected[key].to_list(), key
        else:
            assert np.array_equal(ours, expected[key]), key


@pytest.mark.parametrize("sequence", [False, True])
def test_records_survive_an_inferred_schema_and_columns(sequence, tmp_path):
    rng = np.random.default_rng(8)
    messages = [random_message(rng, sequence) for _ in range(500)]
    records = through_java("rewrite", [m.SerializeToString() for m in messages], tmp_path)
    assert [type(messages[0]).FromString(record) for record in records] == messages


def test_serving_messages_equal_those_of_its_own_package(tmp_path):
    rng = np.random.default_rng(9)
    responses, requests = [], []
    for number, dtype in enumerate(["f4", "f2", "i8", "?", "u2", "c8", "S5"]):
        response, request = predict_pb2.PredictResponse(), predict_pb2.PredictRequest()
        response.model_spec.name = "modèle"
        response.model_spec.signature_name = "predict" * (number % 2)
        if number % 3 == 0:
            response.model_spec.version.value = number
        elif number % 3 == 1:
            response.model_spec.version_label = "stable"
        request.model_spec.CopyFrom(response.model_spec)
        for name, shape in [("classes", ()), ("scores", (2, 3))]:
            array = np.asarray(random_array(rng, dtype, shape))
            response.outputs[name].CopyFrom(tf.make_tensor_proto(array))
            value = tf.io.parse_tensor(
                response.outputs[name].SerializeToString(), response.outputs[name].dtype
            )
            request.inputs[name].ParseFromString(tf.io.serialize_tensor(value).numpy())
            request.output_filter.append(name)
        responses.append(response.SerializeToString())
        requests.append(request.SerializeToString(deterministic=True))
    assert through_java("serve", responses, tmp_path) == requests
