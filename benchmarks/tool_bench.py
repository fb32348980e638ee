"""Times the tool, as whole processes, beside the scripts that TensorFlow's users write.

The scripts run in this process, so their import of TensorFlow is not counted. Takes the tool's
path and the file for the results, which are seconds by workload and then by who did it.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow_peer import example, serialize, write

ROWS = 30_000
SMALL_RECORDS = 500_000


def make_inputs() -> None:
    rng = np.random.default_rng()
    np.save("images.npy", rng.integers(0, 255, (60_000, 28, 28), "u1"))
    np.save("labels.npy", rng.integers(0, 10, 60_000))
    np.save("volumes.npy", rng.random((64, 128, 128, 128), "f4"))
    columns: dict[str, Any] = {f"dense_{i}": rng.normal(size=ROWS).round(5) for i in range(13)}
    columns |= {f"sparse_{i}": rng.integers(0, 1 << 24, ROWS) for i in range(27)}
    wide = [
        dict(zip(columns, row, strict=True))
        for row in zip(*(c.tolist() for c in columns.values()), strict=True)
    ]
    words = ["".join(rng.choice(list("etaoinshr"), rng.integers(2, 9))) for _ in range(1000)]
    narrow = [
        {"id": i, "text": ", ".join(words[i % 950 :][: 5 + i % 40]), "score": i / 8}
        for i in range(4 * ROWS)
    ]
    for name, rows in (("wide", wide), ("narrow", narrow)):
        with Path(f"{name}.csv").open("w", newline="") as file:
            table = csv.DictWriter(file, list(rows[0]))
            table.writeheader()
            table.writerows(rows)
        Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        write(map(example, rows), f"{name}.tfrecord")
    write((rng.bytes(64) for _ in range(SMALL_RECORDS)), "small.tfrecord")


def serialized(path: str) -> Iterator[bytes]:
    return (serialize(row) for row in np.load(path))


def write_pairs() -> None:
    pairs = zip(serialized("images.npy"), np.load("labels.npy").tolist(), strict=True)
    write(example({"image": image, "label": label}) for image, label in pairs)


def write_csv(path: str) -> None:
    with Path(path).open(newline="") as file:
        rows = csv.reader(file)
        keys = next(rows)
        types = [
            str if key == "text" else float if key[:2] in ("de", "sc") else int for key in keys
        ]
        write(
            example({key: to(cell) for key, to, cell in zip(keys, types, row, strict=True)})
            for row in rows
        )


def write_json(path: str) -> None:
    with Path(path).open() as lines:
        write(example(json.loads(line)) for line in lines)


def cat(path: str) -> None:
    with Path("out").open("w") as out:
        for batch in tf.data.TFRecordDataset(path).batch(1024).as_numpy_iterator():
            for record in batch:
                features = tf.train.Example.FromString(record).features.feature
                row = {
                    key: list(getattr(f, f.WhichOneof("kind")).value) for key, f in features.items()
                }
                out.write(json.dumps(row, default=bytes.decode) + "\n")


def count() -> None:
    """Go in batches, not by a Python step for each record. This checks the checksums too."""
    if (
        sum(len(batch) for batch in tf.data.TFRecordDataset("small.tfrecord").batch(4096))
        != SMALL_RECORDS
    ):
        sys.exit("wrong count")


def count_one_by_one() -> None:
    sum(1 for _ in tf.data.TFRecordDataset("small.tfrecord"))


WRITE = "write --no-sync -o out "
WORKLOADS: dict[str, tuple[str, Callable[[], None] | None]] = {
    "images": (WRITE + "image=images.npy label=labels.npy", write_pairs),
    "volumes": (WRITE + "--split volumes.npy", lambda: write(serialized("volumes.npy"))),
    "wide csv": (WRITE + "wide.csv", lambda: write_csv("wide.csv")),
    "narrow csv": (WRITE + "narrow.csv", lambda: write_csv("narrow.csv")),
    "wide json": (WRITE + "wide.jsonl", lambda: write_json("wide.jsonl")),
    "narrow json": (WRITE + "narrow.jsonl", lambda: write_json("narrow.jsonl")),
    "wide cat": ("cat wide.tfrecord", lambda: cat("wide.tfrecord")),
    "narrow cat": ("cat narrow.tfrecord", lambda: cat("narrow.tfrecord")),
    "count": ("count small.tfrecord", count),
    "verify": ("verify small.tfrecord", count),
    "start": ("count /dev/null", None),
}


def best_time(job: Callable[[], object], repetitions: int) -> float:
    times = []
    for _ in range(repetitions):
        for name in ("out", "printed"):
            Path(name).unlink(missing_ok=True)
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def time_tool(tool: Path, arguments: str) -> float:
    def run() -> None:
        with Path("printed").open("w") as out:
            subprocess.run(
                [tool, *arguments.split()], stdout=out, stderr=subprocess.DEVNULL, check=True
            )

    return best_time(run, 5)


def main(tool: Path, results: Path) -> None:
    times: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        make_inputs()
        for name, (arguments, script) in WORKLOADS.items():
            times[name] = {"tenwire": time_tool(tool, arguments)}
            if script is not None:
                times[name]["tensorflow"] = best_time(script, 2)
        times["count"]["loop"] = times["verify"]["loop"] = best_time(count_one_by_one, 1)
    results.write_text(json.dumps(times))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
