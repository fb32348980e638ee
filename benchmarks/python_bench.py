"""Times the Python package, or one of its peers, which cannot all share an environment.

Takes who to time and the folder for the results, which are seconds for each item by workload.
Everyone reads files that Tenwire wrote from fresh random data.
"""

import compileall
import json
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np

import tenwire

ROWS = 200_000
FEW = 20_000  # For what goes row by row.
BATCH = 256
RNG = np.random.default_rng()

# A name, the number of items, and what handles them.
type Workloads = Iterator[tuple[str, int, Callable[[], object]]]


class Inputs:
    def __init__(self) -> None:
        self.tensors = {size: RNG.random(size // 4, "f4") for size in (64, 1 << 20, 512 << 20)}
        self.columns: dict[str, Any] = {f"dense_{i}": RNG.random(ROWS, "f4") for i in range(13)}
        self.columns |= {f"sparse_{i}": RNG.integers(0, 1 << 24, ROWS) for i in range(27)}
        lists = (column[:FEW].tolist() for column in self.columns.values())
        self.rows = [dict(zip(self.columns, row, strict=True)) for row in zip(*lists, strict=True)]
        self.mixed = [
            {"text": RNG.bytes(20).hex(), "ids": RNG.integers(0, 30_000, 20 + i % 100).tolist()}
            for i in range(FEW)
        ]
        self.images = RNG.integers(0, 255, (2000, 128, 128, 3), "u1")
        write(lambda writer: writer.write_batch(self.columns), "rows")
        write(lambda writer: drain(map(writer.write, self.mixed * 5)), "mixed")
        write(lambda writer: writer.write_batch({"image": self.images}), "images")
        write(lambda writer: drain(map(writer.write, map(RNG.bytes, [1 << 20] * 256))), "large")
        self.records = tenwire.RecordReader("rows")[:FEW]


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def write(fill: Callable[[tenwire.RecordWriter], object], path: str = "out") -> None:
    with tenwire.RecordWriter(path, sync=False) as writer:
        fill(writer)


def each(
    name: str, function: Callable[[Any], object], items: list[Any]
) -> tuple[str, int, Callable[[], object]]:
    return name, len(items), lambda: drain(map(function, items))


def tensors(
    inputs: Inputs, serialize: Callable[[Any], object], parse: Callable[[bytes], object]
) -> Workloads:
    for size, array in inputs.tensors.items():
        count = max(1, min(FEW, (64 << 20) // size))
        yield each(f"serialize/{size}", serialize, [array] * count)
        yield each(f"parse/{size}", parse, [tenwire.serialize_tensor(array)] * count)


def with_tenwire(inputs: Inputs) -> Workloads:
    yield from tensors(inputs, tenwire.serialize_tensor, tenwire.parse_tensor)
    volume = {"volume": inputs.tensors[512 << 20].reshape(512, 512, 512), "label": 3}
    yield "volume", 1, lambda: write(lambda writer: writer.write(volume))
    yield "dicts", FEW, lambda: write(lambda writer: drain(map(writer.write, inputs.rows)))
    yield "columns", ROWS, lambda: write(lambda writer: writer.write_batch(inputs.columns))
    yield "write mixed", FEW, lambda: write(lambda writer: drain(map(writer.write, inputs.mixed)))
    yield "write raw", FEW, lambda: write(lambda writer: drain(map(writer.write, inputs.records)))
    yield each("serialize row", tenwire.serialize_example, inputs.rows)
    yield each("parse row", tenwire.parse_example, inputs.records)
    for name, count, size in (
        ("rows", ROWS, BATCH),
        ("mixed", 5 * FEW, BATCH),
        ("images", 2000, 32),
    ):
        loader = tenwire.Loader(name, batch_size=size)
        yield f"load {name}", count, lambda: drain(loader)  # noqa: B023
    yield "iterate", ROWS, lambda: drain(iter(tenwire.RecordReader("rows")))
    yield "iterate large", 256, lambda: drain(iter(tenwire.RecordReader("large")))


def with_tensorflow(inputs: Inputs) -> Workloads:
    import tensorflow as tf
    from tensorflow_peer import example, serialize
    from tensorflow_peer import write as write_all

    def parse_row(record: bytes) -> dict[str, object]:
        features = tf.train.Example.FromString(record).features.feature
        return {key: list(getattr(f, f.WhichOneof("kind")).value) for key, f in features.items()}

    def load(path: str, size: int, parse: Callable[[Any], Any]) -> Callable[[], None]:
        batches = tf.data.TFRecordDataset(path, buffer_size=1 << 20).batch(size)
        dataset = batches.map(parse, tf.data.AUTOTUNE).prefetch(tf.data.AUTOTUNE)
        return lambda: drain(dataset)

    def parse_images(records: Any) -> Any:
        protos = tf.io.parse_example(records, {"image": tf.io.FixedLenFeature([], tf.string)})
        return tf.map_fn(lambda p: tf.io.parse_tensor(p, tf.uint8), protos["image"], tf.uint8)

    yield from tensors(inputs, serialize, lambda data: tf.io.parse_tensor(data, tf.float32).numpy())
    volume = inputs.tensors[512 << 20].reshape(512, 512, 512)
    yield "volume", 1, lambda: write_all([example({"volume": serialize(volume), "label": 3})])
    yield "dicts", FEW, lambda: write_all(map(example, inputs.rows))
    yield "write mixed", FEW, lambda: write_all(map(example, inputs.mixed))
    yield "write raw", FEW, lambda: write_all(inputs.records)
    yield each("serialize row", example, inputs.rows)
    yield each("parse row", parse_row, inputs.records)
    wide = {key: tf.io.FixedLenFeature([], c.dtype.name) for key, c in inputs.columns.items()}
    mixed = {"text": tf.io.FixedLenFeature([], tf.string), "ids": tf.io.RaggedFeature(tf.int64)}
    yield "load rows", ROWS, load("rows", BATCH, lambda b: tf.io.parse_example(b, wide))
    yield "load mixed", 5 * FEW, load("mixed", BATCH, lambda b: tf.io.parse_example(b, mixed))
    yield "load images", 2000, load("images", 32, parse_images)
    few = tf.data.TFRecordDataset("rows").take(FEW)
    yield "iterate", FEW, lambda: drain(few.as_numpy_iterator())
    yield "iterate large", 256, lambda: drain(tf.data.TFRecordDataset("large").as_numpy_iterator())


def with_tfrecord(inputs: Inputs) -> Workloads:
    """Its reader checks no checksum, and gives views of a buffer that it reuses."""
    import tfrecord

    def write_dicts() -> None:
        writer = tfrecord.TFRecordWriter("out")
        for row in inputs.rows:
            writer.write({k: (v, "int" if isinstance(v, int) else "float") for k, v in row.items()})
        writer.close()

    yield "dicts", FEW, write_dicts
    yield "iterate", ROWS, lambda: drain(tfrecord.reader.tfrecord_iterator("rows"))
    yield "iterate large", 256, lambda: drain(tfrecord.reader.tfrecord_iterator("large"))


def with_tfx(inputs: Inputs) -> Workloads:
    """It has no reader for one machine, so it gets records in memory, on two threads."""
    from concurrent.futures import ThreadPoolExecutor

    import pyarrow
    from tensorflow_metadata.proto.v0 import schema_pb2
    from tfx_bsl.coders import example_coder

    def load(path: str, types: dict[str, int]) -> Callable[[], None]:
        schema = schema_pb2.Schema(feature=[{"name": k, "type": t} for k, t in types.items()])
        records = list(tenwire.RecordReader(path))
        batches = [records[start : start + BATCH] for start in range(0, len(records), BATCH)]

        def decode(share: list[list[bytes]]) -> None:
            decoder = example_coder.ExamplesToRecordBatchDecoder(schema.SerializeToString())
            drain(map(decoder.DecodeBatch, share))

        return lambda: drain(ThreadPoolExecutor(2).map(decode, (batches[::2], batches[1::2])))

    wide = {key: schema_pb2.FLOAT if key[0] == "d" else schema_pb2.INT for key in inputs.columns}
    yield "load rows", ROWS, load("rows", wide)
    yield "load mixed", 5 * FEW, load("mixed", {"text": schema_pb2.BYTES, "ids": schema_pb2.INT})
    offsets = np.arange(FEW + 1)
    lists = {
        k: pyarrow.LargeListArray.from_arrays(offsets, c[:FEW]) for k, c in inputs.columns.items()
    }
    table = pyarrow.record_batch(lists)
    yield "columns", FEW, lambda: example_coder.RecordBatchToExamplesEncoder().encode(table)


def best_time(job: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 or (len(times) < 15 and sum(times) < 1.5):
        Path("out").unlink(missing_ok=True)
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def import_time(module: str) -> float:
    """Return what importing it adds to NumPy's import, in a new process."""
    compileall.compile_dir(tenwire.__path__[0], quiet=1)  # As pip does when it installs.
    code = f"import numpy; from time import time; t = time(); import {module}; print(time() - t)"
    command = [sys.executable, "-c", code]
    return min(float(subprocess.check_output(command, stderr=subprocess.DEVNULL)) for _ in range(4))


def main(who: str, results: Path) -> None:
    workloads = globals()[f"with_{who}"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        times = {name: {who: best_time(job) / items} for name, items, job in workloads(Inputs())}
    if who in ("tenwire", "tensorflow"):
        times["import"] = {who: import_time(who)}
    (results / f"python-{who}.json").write_text(json.dumps(times))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
