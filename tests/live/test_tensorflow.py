"""The jar and the tool against a running TensorFlow, in both directions."""

import filecmp
import hashlib
import io
import random
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf.message import DecodeError
from tensorflow.core.framework.tensor_pb2 import TensorProto

from tests.live.records import read, serialize, write
from tests.support.arrays import layouts, npy, random_array
from tests.support.programs import CORPUS, ROOT, java, manifest, run, tenwire
from tests.support.sub_byte import BIT_COUNTS

BRIDGE = Path(__file__).with_name("Bridge.java")
DTYPES = [
    "?",
    "i1",
    "i2",
    "i4",
    "i8",
    "u1",
    "u2",
    "u4",
    "u8",
    "f2",
    "f4",
    "f8",
    "c8",
    "c16",
    "S5",
    "U5",
]


def through_java(kind, records, folder):
    """Have TensorFlow write records, Java take them apart and rebuild them, and read the result."""
    java(BRIDGE, kind, folder / "out", write(folder / "in", records))
    return read(folder / "out")


def random_arrays(seed, count):
    rng = np.random.default_rng(seed)
    shapes = [tuple(rng.integers(0, 12, rng.integers(5))) for _ in range(count)]
    return [np.asarray(random_array(rng, dtype, shape)) for dtype in DTYPES for shape in shapes]


def test_the_founding_job_bit_for_bit(tmp_path):
    bits = np.arange(512**3, dtype=np.uint32) * np.uint32(0x9E3779B1)
    java(BRIDGE, "volume", tmp_path / "ours")
    bare, example = read(tmp_path / "ours")
    spec = {
        "volume": tf.io.FixedLenFeature([], tf.string),
        "label": tf.io.FixedLenFeature([], tf.int64),
    }
    features = tf.io.parse_single_example(example, spec)
    assert features["label"] == 3
    volume = tf.io.parse_tensor(features["volume"], tf.float32).numpy()
    assert volume.shape == (512, 512, 512)
    assert np.array_equal(volume.view(np.uint32).ravel(), bits)

    theirs = serialize(bits.view(np.float32).reshape(512, 512, 512))
    assert np.array_equal(np.frombuffer(bare, np.uint8), np.frombuffer(theirs, np.uint8))
    java(BRIDGE, "tensors", tmp_path / "again", write(tmp_path / "theirs", [theirs]))
    assert filecmp.cmp(tmp_path / "again", tmp_path / "theirs", shallow=False)
    for file in tmp_path.iterdir():
        file.unlink()


def test_java_rewrites_tensors_of_every_dtype(tmp_path):
    arrays = random_arrays(1, 20)
    protos = [serialize(array) for array in arrays]
    assert through_java("tensors", protos, tmp_path) == protos
    assert filecmp.cmp(tmp_path / "in", tmp_path / "out", shallow=False)


def test_java_rewrites_examples(tmp_path):
    rng = np.random.default_rng(2)
    examples = []
    for array in random_arrays(2, 10):
        example = tf.train.Example()
        features = example.features.feature
        features["ids"].int64_list.value.extend(
            random_array(rng, "i8", rng.integers(99)) >> rng.integers(64)
        )
        features["weights"].float_list.value.extend(rng.normal(size=rng.integers(9)))
        features["words"].bytes_list.value.extend(
            word.encode() for word in random_array(rng, "U5", 3)
        )
        features["tensor"].bytes_list.value.append(serialize(array))
        examples.append(example)
    ours = through_java("examples", [each.SerializeToString() for each in examples], tmp_path)
    assert ours == [each.SerializeToString(deterministic=True) for each in examples]


def damaged_protos(count):
    """Yield the corpus's protos with one change each, unless that makes them claim much memory."""
    rng = random.Random(3)
    rows = [row for row in manifest(CORPUS / "parse") if 8 < len(row["input"]) < 400]
    for row in rng.choices(rows, k=count):
        data = bytearray.fromhex(row["input"])
        at = rng.randrange(2, len(data))
        data[at : at + rng.randrange(2)] = rng.choice(
            [b"", rng.randbytes(1), bytes([rng.randrange(9)])]
        )
        try:
            proto = TensorProto.FromString(bytes(data))
        except DecodeError:
            yield bytes(data), tf.float32
            continue
        small = np.prod([abs(float(dim.size)) + 1 for dim in proto.tensor_shape.dim]) < 1e5
        if small and 0 < proto.dtype <= 30 and proto.dtype not in (20, 21):
            yield bytes(data), tf.as_dtype(proto.dtype)


def test_damaged_protos_get_tensorflows_verdict_and_value(tmp_path):
    cases = list(damaged_protos(20_000))
    ours = through_java("tensors", [data for data, _ in cases], tmp_path)
    accepted = 0
    for (data, dtype), result in zip(cases, ours, strict=True):
        try:
            expected = tf.io.parse_tensor(data, dtype).numpy()
        except tf.errors.InvalidArgumentError:
            assert result == b"", data.hex()
            continue
        actual, expected = (
            np.asarray(tf.io.parse_tensor(result, dtype).numpy()),
            np.asarray(expected),
        )
        assert actual.shape == expected.shape, data.hex()
        if dtype == tf.string:
            assert actual.tolist() == expected.tolist(), data.hex()
        else:
            assert actual.tobytes() == expected.tobytes(), data.hex()
        accepted += 1
    assert 3000 < accepted < len(cases) - 3000


def test_the_tool_writes_tensorflows_file(tmp_path):
    arrays = random_arrays(4, 10)
    saved = b"".join(npy(layout) for array in arrays for layout in layouts(array))
    theirs = write(tmp_path / "theirs", [serialize(array) for array in arrays for _ in range(4)])
    assert tenwire("write", "-o", "-", "-", input=saved) == theirs.read_bytes()
    assert int(tenwire("count", theirs)) == 4 * len(arrays)


@pytest.fixture(scope="module")
def rows():
    """Megabytes of noise and pattern, as a .npy file and as TensorFlow's records."""
    array = np.random.default_rng(5).integers(0, 256, (300, 10_000), np.uint8)
    array[::2] %= 7
    return npy(array), [serialize(row) for row in array]


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
@pytest.mark.parametrize("level", range(1, 10))
def test_an_explicit_level_gives_tensorflows_file(compression, level, rows, tmp_path):
    with tf.io.TFRecordWriter(
        str(tmp_path / "x"), tf.io.TFRecordOptions(compression, compression_level=level)
    ) as writer:
        for record in rows[1]:
            writer.write(record)
    flags = ["--compression", compression, "--level", level]
    ours = tenwire("write", "-o", "-", "--split", "-", *flags, input=rows[0])
    assert hashlib.sha256(ours).digest() == hashlib.sha256((tmp_path / "x").read_bytes()).digest()


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
@pytest.mark.parametrize("flags", [[], ["--shards", 3], ["--shards", 400], ["--shard-size", "1MB"]])
def test_tensorflow_reads_all_we_write(compression, flags, rows, tmp_path):
    flags = [*flags, "--compression", compression or "none", "--no-sync"]
    tenwire("write", "-o", tmp_path / "s", "--split", "-", *flags, input=rows[0])
    dataset = tf.data.TFRecordDataset(tf.io.gfile.glob(str(tmp_path / "*")), compression)
    assert sorted(dataset.as_numpy_iterator()) == sorted(rows[1])


@pytest.mark.parametrize("dtype", DTYPES[:-1])
def test_the_tool_decodes_make_tensor_proto(dtype):
    for shape in ([], [1], [3, 2]):
        array = np.arange(1, 1 + int(np.prod(shape))).astype(dtype).reshape(shape)
        proto = tf.make_tensor_proto(array).SerializeToString()
        back = np.load(io.BytesIO(tenwire("decode", "-", "-o", "-", input=proto)))
        assert (back.dtype.kind, back.tolist()) == (array.dtype.kind, array.tolist())


@pytest.mark.parametrize("name", ["bfloat16", "float8_e5m2", *BIT_COUNTS])
def test_the_tool_carries_types_that_numpy_lacks(name):
    dtype = tf.as_dtype(name)
    values = [1, 3, 0] if name.startswith("u") else [1, -2, 0]
    array = np.array(values, dtype.as_numpy_dtype)
    proto = tenwire("encode", "-", "-o", "-", "--dtype", name, input=npy(array))
    assert tf.io.parse_tensor(proto, dtype).numpy().tolist() == values
    for data in (proto, tf.make_tensor_proto(array).SerializeToString()):
        back = np.load(io.BytesIO(tenwire("decode", "-", "-o", "-", input=data)))
        assert back.view(dtype.as_numpy_dtype).tolist() == values


def test_the_generator_reproduces_the_corpus(tmp_path):
    run(sys.executable, "-m", "tests.corpus.generator", "--out", tmp_path, "--seed", 1, cwd=ROOT)
    run("diff", "-r", "-x", "generator", "-x", "README.md", "-x", "__*", CORPUS, tmp_path)
