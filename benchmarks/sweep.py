"""The sweep: kinds of input that the other benchmarks lack, through Python and the tool.

It has TensorFlow write the inputs to the folder TENWIRE_SWEEP, where the other languages' sweeps
find them. Takes the tool's path, and the file for the results, which are seconds by workload.
"""

import json
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.framework.tensor_pb2 import TensorProto
from tensorflow_peer import example, serialize, write

import tenwire

RNG = np.random.default_rng()
TINY_FILES = 100_000
MILLION = 1_000_000
type Job = Callable[[], object]
# A name, and the ways to do it: Tenwire's, TensorFlow's, and perhaps the limit.
type Workloads = Iterator[tuple[str, Job, Job] | tuple[str, Job, Job, Job]]


def words(count: int, longest: int) -> Any:
    return np.array([RNG.bytes(int(size)) for size in RNG.integers(0, longest, count)], object)


def typed(dtype: Any, field: str, values: Any) -> bytes:
    shape = {"dim": [{"size": len(values)}]}
    proto = TensorProto(
        dtype=dtype.as_datatype_enum, tensor_shape=shape, **{field: values.tolist()}
    )
    return bytes(proto.SerializeToString())


ARRAYS = {
    "few_strings": words(8, 12),
    "many_strings": words(50_000, 200),
    "float16": RNG.random((30, 40)).astype("f2"),
    "rank6": RNG.random((2, 3, 2, 5, 2, 3), "f4"),
}
TYPED = {
    "few_floats": typed(tf.float32, "float_val", RNG.random(8)),
    "few_ints": typed(tf.int32, "int_val", RNG.integers(0, 999, 8)),
    "many_floats": typed(tf.float32, "float_val", RNG.random(MILLION)),
    "many_longs": typed(tf.int64, "int64_val", RNG.integers(-(10**9), 10**10, MILLION)),
    "many_halves": typed(tf.float16, "half_val", RNG.random(MILLION).astype("f2").view("u2")),
}
# All axes are reversed.
TRANSPOSED = {
    "small": RNG.random((13, 6), "f4").T,
    "matrix": RNG.random((1531, 677), "f4").T,
    "rank6": RNG.random((7, 19, 5, 23, 9, 17), "f4").T,
}
MIXED = [RNG.bytes(int(min(size, 8 << 20))) for size in RNG.lognormal(6.5, 2.5, 10_000)]
DECODE = """import numpy, tensorflow as tf
numpy.save(open("out", "wb"), tf.io.parse_tensor(tf.io.read_file("few_floats.pb"), tf.float32))
"""


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def read(files: Any, batch: int) -> None:
    drain(tf.data.TFRecordDataset(files).batch(batch).as_numpy_iterator())


def make_inputs() -> None:
    for name, proto in (TYPED | {name: serialize(array) for name, array in ARRAYS.items()}).items():
        Path(f"{name}.pb").write_bytes(proto)
    for name, array in TRANSPOSED.items():
        np.save(f"transposed_{name}.npy", array)
    Path("most_floats.pb").write_bytes(typed(tf.float32, "float_val", RNG.random(32 * MILLION)))
    np.save("transposed_large.npy", RNG.random((6007, 5303), "f4").T)
    write(MIXED, "mixed")
    Path("tiny").mkdir()
    for number in range(TINY_FILES):
        write([example({"id": number})], f"tiny/part-{number:06}")


def parse(proto: bytes, dtype: Any) -> Any:
    return tf.io.parse_tensor(proto, dtype).numpy()


def proto_of(name: str) -> tuple[bytes, Any]:
    proto = Path(f"{name}.pb").read_bytes()
    return proto, tf.as_dtype(TensorProto.FromString(proto).dtype)


def in_python() -> Workloads:
    def write_mixed() -> None:
        with tenwire.RecordWriter("out", sync=False) as writer:
            drain(map(writer.write, MIXED))

    for name in (*ARRAYS, *TYPED):
        proto, dtype = proto_of(name)
        yield (
            f"SweepParse/{name}",
            partial(tenwire.parse_tensor, proto),
            partial(parse, proto, dtype),
        )
    for kind, arrays in (("Serialize", ARRAYS), ("Transposed", TRANSPOSED)):
        for name, array in arrays.items():
            yield (
                f"Sweep{kind}/{name}",
                partial(tenwire.serialize_tensor, array),
                partial(serialize, array),
            )
    yield "SweepWriteMixed", write_mixed, lambda: write(MIXED)
    yield (
        "SweepReadMixed",
        lambda: drain(iter(tenwire.RecordReader("mixed"))),
        lambda: read("mixed", 64),
    )
    yield "SweepReadTiny", lambda: drain(iter(tenwire.RecordReader("tiny/*"))), read_tiny


def read_tiny() -> None:
    read([entry.path for entry in os.scandir("tiny")], 1024)


def with_the_tool(tool: Path) -> Workloads:
    """Except for the first, TensorFlow is imported already. The limit is `dd`."""

    def run(arguments: str, program: Path | str = tool) -> Job:
        quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return lambda: subprocess.run([program, *arguments.split()], check=True, **quiet)

    def copy_of(name: str, held: str = "16M") -> Job:
        return run(f"if={name} of=out bs={held}", "dd")

    def decode(name: str, dtype: Any) -> None:
        with open("out", "wb") as out:
            np.save(out, parse(Path(f"{name}.pb").read_bytes(), dtype))

    def encode(name: str) -> None:
        Path("out").write_bytes(serialize(np.load(name)))

    Path("decode.py").write_text(DECODE)
    yield (
        "SweepParse/process",
        run("decode few_floats.pb --no-sync -o out"),
        run("decode.py", sys.executable),
        copy_of("few_floats.pb"),
    )
    for name in ("many_floats", "most_floats", "many_longs", "many_halves"):
        yield (
            f"SweepParse/{name}",
            run(f"decode {name}.pb --no-sync -o out"),
            partial(decode, name, proto_of(name)[1]),
            copy_of(f"{name}.pb"),
        )
    for name in ("matrix", "large", "rank6"):
        path = f"transposed_{name}.npy"
        yield (
            f"SweepTransposed/{name}",
            run(f"encode {path} --no-sync -o out"),
            partial(encode, path),
            copy_of(path),
        )
    copy = tf.data.TFRecordDataset("mixed").batch(64)
    yield (
        "SweepCopyMixed",
        run("convert mixed --no-sync -o out"),
        lambda: write(record for batch in copy.as_numpy_iterator() for record in batch),
        copy_of("mixed", "256K"),
    )
    yield "SweepReadMixed", run("verify mixed"), lambda: read("mixed", 64)
    yield "SweepReadTiny", run("verify tiny/*"), read_tiny


def best_time(job: Job) -> float:
    """A job that is too quick for the clock is called many times."""
    times: list[float] = []
    calls, began = 1, time.perf_counter()
    while len(times) < 2 or time.perf_counter() - began < (4 if len(times) < 5 else 0.5):
        Path("out").unlink(missing_ok=True)
        start = time.perf_counter()
        for _ in range(calls):
            job()
        times.append((time.perf_counter() - start) / calls)
        calls = 1000 if times[-1] < 1e-4 else 1
    return min(times)


def main(tool: Path, results: Path) -> None:
    os.chdir(os.environ["TENWIRE_SWEEP"])
    make_inputs()
    os.sync()
    ways = "tenwire", "tensorflow", "limit"
    times = {
        f"{interface} {name}": dict(zip(ways, map(best_time, jobs), strict=False))
        for interface, workloads in (("Python", in_python()), ("Tool", with_the_tool(tool)))
        for name, *jobs in workloads
    }
    results.write_text(json.dumps(times))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
